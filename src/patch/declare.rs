//! Writes the GLSL for `[structs]`, `[uniforms]`, `[attributes]` and `[varyings]`, where it is needed.

use std::cell::LazyCell;
use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::Patches;
use super::apply::insert;
use super::declarations::{Declarations, Global, Written};
use super::document::{Document, Group, Time};
use super::types::{Element, Type};
use crate::base::stage::{Stage, Stages};
use crate::base::traced::Traced;
use crate::glsl::outline::{self, Outline, Role};
use crate::glsl::{Precision, Scalar, lex};
use crate::library::Catalog;

/// The time of the declarations, which follow every edit.
const LAST: Time = Time::MAX - 1;

/// Declares, at the top of each stage, the names that the user's code in that stage uses. A name that only
/// the library's code has is the library's, and is left alone. The effects' preludes follow.
pub fn declare(documents: &mut Stages<Document>, patches: &Patches, raw: bool, catalog: &Catalog) {
    let declarations = &patches.declarations;
    let views = documents.as_ref().map(Document::view);
    let defines: Vec<_> = declarations.defines.values().map(|define| define.value.to_string()).collect();
    let used = views.as_ref().map(|view| {
        let in_defines = defines.iter().flat_map(|value| lex(value).map(|token| &value[token.range]));
        mentions(&view.text, declarations).into_iter().chain(in_defines).collect::<FxHashSet<_>>()
    });
    for stage in Stage::ALL {
        let text = &views[stage].text;
        let is_es3 = outline::directives(text).next().is_some_and(|first| first.rest.trim_start().starts_with("300"));
        let mut writer = Writer { text: Traced::default(), declarations, stage, raw, in_out: raw && is_es3 };
        if raw {
            writer.defines();
        }
        let mut needed = IndexSet::new();
        for (name, global) in &declarations.globals {
            let is_needed = match &global.value {
                Global::Struct(_) => used[stage].contains(name.as_str()),
                Global::Uniform(uniform) => {
                    uniform.declare && uniform.names.contains(name) && used[stage].contains(name.as_str())
                }
                Global::Attribute(_) => stage == Stage::Vertex && used[stage].contains(name.as_str()),
                Global::Varying { .. } => used.iter().any(|(_, used)| used.contains(name.as_str())),
            };
            if is_needed {
                require(name, declarations, &mut needed, &mut FxHashSet::default());
            }
        }
        needed.into_iter().for_each(|name| writer.global(name, &declarations.globals[name]));
        for block in patches.list.iter().flat_map(|patch| &patch.prelude[stage]) {
            writer.text.push(block);
        }
        if !writer.text.is_empty() {
            let (document, offset) = (&mut documents[stage], outline::header_end(text));
            document.split(&views[stage], vec![offset]);
            let index = if offset == 0 { 0 } else { document.view().segments(&(offset - 1..offset)).end };
            let segments = document.group(Group::Declarations, &writer.text, LAST, catalog, &mut Vec::new());
            insert(document, vec![(index, segments)]);
        }
    }
}

/// The declared names that the user's code has, but for fields and parameters that are only spelt the same.
fn mentions<'a>(text: &'a Traced, declarations: &Declarations) -> Vec<&'a str> {
    let outline = LazyCell::new(|| Outline::of(text));
    let is_namesake = |word: &Range<usize>| {
        outline.find(&text[word.clone()]).any(|found| match found.role {
            Role::Field => found.range == *word,
            Role::Local(_) => outline.function_bytes(word.start).is_some_and(|function| {
                function.contains(&found.range.start) && !text[function.start..found.range.start].contains('{')
            }),
            _ => false,
        })
    };
    let (mut names, mut follows_dot) = (Vec::new(), false);
    for token in lex(text) {
        let word = &text[token.range.clone()];
        let is_candidate = !follows_dot && declarations.globals.contains_key(word) && text.is_users(token.range.start);
        if is_candidate && !is_namesake(&token.range) {
            names.push(word);
        }
        follows_dot = word == ".";
    }
    names
}

/// Adds a name to `needed`, after the structs that its type is made of.
fn require<'a>(
    name: &'a str,
    declarations: &'a Declarations,
    needed: &mut IndexSet<&'a str>,
    met: &mut FxHashSet<&'a str>,
) {
    if needed.contains(name) || !met.insert(name) {
        return;
    }
    let types = match &declarations.globals[name].value {
        Global::Struct(fields) => fields.iter().map(|(_, ty)| ty).collect(),
        Global::Uniform(uniform) => vec![&uniform.ty],
        Global::Attribute(ty) | Global::Varying { ty, .. } => vec![ty],
    };
    for ty in types {
        if let Element::Struct(inner) = &ty.element
            && declarations.fields(&ty.element).is_some()
        {
            require(inner, declarations, needed, met);
        }
    }
    needed.insert(name);
}

struct Writer<'a> {
    text: Traced,
    declarations: &'a Declarations,
    stage: Stage,
    /// A raw shader has no prefix to give it defines and a default precision.
    raw: bool,
    /// Whether to write `in` and `out`. A prefix defines `attribute` and `varying` as those.
    in_out: bool,
}

impl Writer<'_> {
    fn defines(&mut self) {
        for (name, define) in &self.declarations.defines {
            self.text.push_for(&define.value.directive(name), &define.name);
        }
    }

    fn global(&mut self, name: &str, global: &Written<Global>) {
        let (qualifier, ty) = match (&global.value, self.in_out, self.stage) {
            (Global::Struct(fields), ..) => {
                self.text.push_for(&format!("struct {name} {{ "), &global.name);
                for (field, ty) in fields {
                    self.variable(ty, field, &ty.span);
                    self.text.push_for(" ", &ty.span);
                }
                return self.text.push_for("};\n", &global.name);
            }
            (Global::Uniform(uniform), ..) => ("uniform", &uniform.ty),
            (Global::Attribute(ty), false, _) => ("attribute", ty),
            (Global::Varying { ty, .. }, false, _) => ("varying", ty),
            (Global::Varying { ty, .. }, true, Stage::Vertex) => ("out", ty),
            (Global::Attribute(ty) | Global::Varying { ty, .. }, true, _) => ("in", ty),
        };
        let flat = if matches!(global.value, Global::Varying { flat: true, .. }) { "flat " } else { "" };
        self.text.push_for(&format!("{flat}{qualifier} "), &global.name);
        self.variable(ty, name, &global.name);
        self.text.push_for("\n", &global.name);
    }

    fn variable(&mut self, ty: &Type, name: &str, name_span: &crate::base::source::Span) {
        let element = ty.element.in_glsl();
        let takes_precision = !matches!(ty.element, Element::Struct(_)) && ty.element.scalar() != Some(Scalar::Bool);
        let precision = ty.precision.or((self.raw && takes_precision).then_some(Precision::High));
        let precision = precision.map(|precision| format!("{precision} ")).unwrap_or_default();
        self.text.push_for(&format!("{precision}{element} "), &ty.span);
        self.text.push_for(name, name_span);
        let length = ty.length.as_ref().map(|length| format!("[ {length} ]")).unwrap_or_default();
        self.text.push_for(&format!("{length};"), &ty.span);
    }
}
