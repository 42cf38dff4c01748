//! What `WebGLRenderer` cannot do with a uniform, and what a module has to do for it when a program is built.

use indexmap::IndexSet;

use super::programs::property;
use crate::base::diagnostic::{self, Diagnostic, Error, Result};
use crate::emit::esm::code::{Code, quote};
use crate::emit::esm::{Fed, Module, Script};
use crate::glsl::{LexemeKind, lex};
use crate::graft::Graft;
use crate::patch::Length;
use crate::patch::effect::guarded_name;

const SHARED_NAME: Script = Script(include_str!("runtime/shared-name.js"));
const GROWING: Script = Script(include_str!("runtime/growing.js"));

/// Refuses each uniform that three.js cannot upload, or that it would overwrite.
pub fn require_feedable(uniforms: &[Fed], grafts: &[&Graft]) -> Result<()> {
    let mut faults = Vec::new();
    for fed in uniforms {
        let fault = |message: String| Diagnostic::new(diagnostic::Code::Untranslatable, message).at(fed.span.clone());
        if let Some(matrix) = &fed.held.oblong {
            let message = format!("three.js cannot upload `{}`: it has no setter for a `{}`", fed.name, matrix.element);
            faults.push(fault(message).help("use a square matrix, or an array of vectors"));
        } else if let Some(graft) = overwriter(fed, grafts)? {
            let program = graft.base().map_or("a ShaderMaterial".to_owned(), |base| format!("`{base}`"));
            let message = format!("three.js has a uniform `{}` in {program}, and would overwrite this one", fed.name);
            faults.push(fault(message).help("rename it; or, to read three.js's value, leave it out of `[uniforms]`"));
        }
    }
    Error::unless_empty(faults)
}

/// A program in which three.js writes to a uniform of the same name.
fn overwriter<'a>(fed: &Fed, grafts: &[&'a Graft]) -> Result<Option<&'a Graft>> {
    if fed.is_private() {
        return Ok(None);
    }
    for graft in grafts {
        if graft.catalog.library.supplies(&graft.subject, &fed.name)? {
            return Ok(Some(graft));
        }
    }
    Ok(None)
}

/// The `feeds` of `runtime/types.d.ts`.
pub fn feeds(module: &mut Module, grafts: &[&Graft]) -> Vec<Code> {
    let mut feeds = Vec::new();
    for fed in &module.uniforms {
        if let (Some(Length::Expression(length)), Some(item)) = (&fed.ty.length, &fed.held.item)
            && let Some(length) = length_function(length)
            && let Some(name) = fed.names.first()
        {
            let call = format!("growing({}, {length}, ", quote(name));
            feeds.push(Code::around(call, Code::thunk(item.clone()), ")"));
        }
    }
    if !feeds.is_empty() {
        module.include(GROWING);
    }
    feeds.extend(shared_names(module, grafts));
    // An effect that sets the size of points has to know this, which three.js multiplies in before it uploads `size`.
    if grafts.iter().any(|graft| graft.body.vertex.contains("sg_pixelRatio")) {
        let uniform = "{ get value() { return renderer.getPixelRatio(); } }";
        feeds.push(Code::Raw(format!("(shader, renderer) => (shader.uniforms.sg_pixelRatio = {uniform})")));
    }
    feeds
}

/// A feed for each name that an effect declares as it is written, and that a foreign hook may declare too.
fn shared_names(module: &mut Module, grafts: &[&Graft]) -> Vec<Code> {
    let mut names = IndexSet::new();
    for patch in grafts.iter().flat_map(|graft| &graft.material.patches.list) {
        for (stage, blocks) in patch.prelude.iter() {
            names.extend(
                blocks.iter().filter_map(|block| guarded_name(block)).map(|(name, guard)| (stage, name, guard)),
            );
        }
    }
    let feed = |(stage, name, guard)| {
        module.include(SHARED_NAME);
        Code::Raw(format!("sharing({}, {}, {})", quote(property(stage)), quote(name), quote(guard)))
    };
    names.into_iter().map(feed).collect()
}

/// An array's length as a function of the macros' values, if it is plain arithmetic.
fn length_function(length: &str) -> Option<String> {
    let mut terms = Vec::new();
    let mut follows_word = false;
    for token in lex(length) {
        let text = &length[token.range];
        terms.push(match token.kind {
            LexemeKind::Word => format!("count('{text}')"),
            LexemeKind::Number => text.parse::<u32>().ok()?.to_string(),
            // A call, as of `max`, is not arithmetic.
            _ if text == "(" && follows_word => return None,
            _ if ["+", "-", "*", "/", "(", ")"].contains(&text) => text.to_owned(),
            _ => return None,
        });
        follows_word = token.kind == LexemeKind::Word;
    }
    Some(format!("(count) => {}", terms.join(" ")))
}
