//! Makes one stage of an effect into native code that a node material's program can hold.
//!
//! Its uniforms, attributes and varyings become plain variables. A function `start` fills them, and a function for each
//! slot runs it. All that goes in or out passes through a port: a variable whose name `runtime/native.js` knows.

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexSet;
use serde::Serialize;

use super::PREFIX;
use super::lookups::{Lookups, Supplied};
use super::ports::{Input, Ports};
use super::words::{self, Layout, Start};
use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::base::source::Span;
use crate::base::stage::{Stage, Stages};
use crate::base::traced::Traced;
use crate::glsl::{self, Builtin, Compiler, Declared, ExprId, ExprKind, Function, Global, LexemeKind, Problem};
use crate::glsl::{Sampler, Shader, Type, lex};
use crate::lower::{self, write};
use crate::patch::effect::{Effect, Role, unmask};

/// The `Library` of `runtime/types.d.ts`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Native {
    wgsl: String,
    glsl: String,
    inputs: Vec<Input>,
    lookups: Vec<(u32, Supplied)>,
    reads_words: bool,
}

/// `None` if the effect has no slot in this stage.
pub fn write(effect: &Effect, stage: Stage, layout: &mut Layout) -> Result<Option<Native>> {
    let Some(code) = &effect.stages[stage] else { return Ok(None) };
    let mut rewrite = Rewrite { text: &code.text, shader: &code.shader, changes: BTreeMap::new() };
    let mut ports = Ports::new(effect, stage)?;
    let mut units = Vec::new();
    for variable in effect.variables.iter().filter(|variable| matches!(variable.role, Role::Uniform { .. })) {
        let Some(global) = code.shader.global(&variable.private) else { continue };
        let start = layout.place(&variable.name, &global.ty);
        for unit in start.unit..start.unit + words::units_in(&global.ty) {
            units.push((unit, layout.units[unit as usize].ty));
        }
        ports.on_start(&rewrite.uniform(global, start));
    }
    for (name, private) in &ports.renames {
        rewrite.rename(name, private);
    }
    let mut lookups = Lookups::new(stage, units);
    rewrite.lookups(&mut lookups);
    let samplers = rewrite.declarations()?;

    let whole = effect.source.span(0..0);
    let mut text = Traced::standing_for(&lookups.definitions(&samplers), &whole);
    text.push_for(&ports.declarations(), &whole);
    text.push(&rewrite.finish());
    text.push_for(&ports.functions(), &whole);
    let text = add_prefix(&text);

    let word = format!("{PREFIX}word");
    let reads_words = text.contains(&format!("{word}("));
    let word_stub = format!("uvec4 {word}(int index) {{ return uvec4(0); }}\n");
    let stubs: Vec<_> = lookups.stubs().chain([(word, word_stub)]).collect();
    let wgsl = translate(&text, stage, &stubs, &ports.main(), &whole)?;
    Ok(Some(Native { wgsl, glsl: text.to_string(), inputs: ports.inputs, lookups: lookups.supplied(), reads_words }))
}

/// Changes to the stage's text, by where each starts.
struct Rewrite<'a> {
    text: &'a Traced,
    shader: &'a Shader,
    changes: BTreeMap<usize, (usize, String)>,
}

impl Rewrite<'_> {
    fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.changes.insert(range.start, (range.end, text.into()));
    }

    fn range_of(&self, function: &Declared<Function>, id: ExprId) -> Range<usize> {
        self.shader.place(function, function.expressions[id].span).range
    }

    fn rename(&mut self, name: &str, private: &str) {
        if let Some(global) = self.shader.global(name) {
            self.replace(self.shader.place(global, global.span).range, private);
        }
        for (_, place) in self.shader.accesses().filter(|(access, _)| access.global.name == name) {
            self.replace(place.range, private);
        }
    }

    /// Puts a function that reads the uniform, or one element of it, after its declaration. Gives the statement that
    /// fills the variable.
    fn uniform(&mut self, global: &Declared<Global>, start: Start) -> String {
        let (name, element) = (&global.name, global.ty.element());
        let reader = format!("{PREFIX}{name}_at");
        let (words, units) = (words::words_in(element), words::units_in(element));
        let last = global.ty.length().unwrap_or(1) - 1;
        let definition = format!(
            ";\n{element} {reader}(int index) {{\nindex = clamp(index, 0, {last});\n\
             int word = {} + {words} * index, unit = {} + {units} * index;\nreturn {};\n}}",
            start.word,
            start.unit,
            words::read(element, Start { word: 0, unit: 0 })
        );
        let declared = self.shader.place(global, global.span).range.end;
        let end = declared + self.text[declared..].find(';').expect("a declaration ends");
        self.replace(end..end + 1, definition);

        if global.ty.length().is_none() {
            format!("{name} = {reader}(0);")
        } else if self.redirect_indices(global, &reader) {
            String::new()
        } else {
            format!("for (int i = 0; i <= {last}; i++) {name}[i] = {reader}(i);")
        }
    }

    /// Reads an array's elements straight from the buffer, since to copy a long one would cost every pixel. Says whether
    /// that leaves no use of the whole array's value.
    fn redirect_indices(&mut self, array: &Global, reader: &str) -> bool {
        let mut other_uses = 0;
        for function in &self.shader.functions {
            let is_array = |kind: &ExprKind| matches!(kind, ExprKind::Global(global) if global.name == array.name);
            for expr in function.expressions.iter() {
                match expr.kind {
                    ExprKind::Index(base, index) if is_array(&function.expressions[base].kind) => {
                        let (base, index) = (self.range_of(function, base), self.range_of(function, index));
                        let whole = self.shader.place(function, expr.span).range;
                        let open = base.end + self.text[base.end..index.start].find('[').expect("an index opens");
                        let close = whole.start + self.text[whole].rfind(']').expect("an index closes");
                        if self.text[base.start..open].trim_end() == array.name {
                            self.replace(base.start..open + 1, format!("{reader}(int("));
                            self.replace(close..close + 1, "))");
                            other_uses -= 1;
                        }
                    }
                    ExprKind::Length(base) if is_array(&function.expressions[base].kind) => other_uses -= 1,
                    ref kind if is_array(kind) => other_uses += 1,
                    _ => {}
                }
            }
        }
        other_uses == 0
    }

    fn lookups(&mut self, lookups: &mut Lookups) {
        for function in &self.shader.functions {
            for expr in function.expressions.iter() {
                let ExprKind::Builtin(builtin @ (Builtin::Texture(_) | Builtin::TextureSize), arguments) = &expr.kind
                else {
                    continue;
                };
                let types = arguments.iter().map(|id| function.expressions[*id].ty.clone()).collect();
                let start = self.shader.place(function, expr.span).range.start;
                let name = lex(&self.text[start..]).find(|lexeme| lexeme.kind == LexemeKind::Word);
                let name = name.expect("a call has a name").range;
                self.replace(start + name.start..start + name.end, lookups.stand_in(*builtin, types, expr.ty.clone()));
            }
        }
    }

    /// Takes out the header, `main`, and the qualifiers that a plain variable cannot have. Gives the samplers' types.
    fn declarations(&mut self) -> Result<IndexSet<Sampler>> {
        let main = self.shader.place(self.shader.main(), self.shader.main().span).range.start;
        let main = self.text[..main].rfind("void").expect("`main` has a type");
        self.replace(main..self.text.len(), "");
        let after_version = self.text.find('\n').map_or(0, |end| end + 1);
        self.replace(0..after_version, "");

        let (mut samplers, mut depth, mut precision) = (IndexSet::new(), 0, None);
        let mut lexemes = lex(&self.text[..main]).skip_while(|lexeme| lexeme.range.start < after_version);
        while let Some(lexeme) = lexemes.next() {
            let word = &self.text[lexeme.range.clone()];
            match word {
                "(" | "{" => depth += 1,
                ")" | "}" => depth -= 1,
                "uniform" | "in" | "out" | "flat" | "smooth" if depth == 0 => self.replace(lexeme.range.clone(), ""),
                "precision" => {
                    let end = lexemes.find(|lexeme| &self.text[lexeme.range.clone()] == ";");
                    self.replace(lexeme.range.start..end.expect("a statement ends").range.end, "");
                }
                _ => {}
            }
            if let Some(Type::Sampler(sampler)) = Type::named(word) {
                if sampler.shadow {
                    let fault = Diagnostic::new(Code::Untranslatable, format!("the `nodes` target has no `{word}`"));
                    let span = self.text.origin(lexeme.range).expect("a word is not empty");
                    return Err(fault
                        .at(span)
                        .help("read the depth with a `sampler2D`, and compare it yourself")
                        .into());
                }
                samplers.insert(sampler);
                if let Some(precision) = precision.take() {
                    self.replace(precision, "");
                }
            }
            precision = matches!(word, "lowp" | "mediump" | "highp").then_some(lexeme.range);
        }
        Ok(samplers)
    }

    fn finish(&self) -> Traced {
        let (mut result, mut copied) = (Traced::default(), 0);
        for (&start, (end, text)) in &self.changes {
            result.push_part(self.text, copied..start.max(copied));
            if start >= copied {
                result.push_for(text, &self.text.origin(start..*end).expect("a stage is not empty"));
            }
            copied = copied.max(*end);
        }
        result
    }
}

/// Gives the prefix to the effect's private names, which another module may have too, and to the samplers' structs.
fn add_prefix(text: &Traced) -> Traced {
    let (mut result, mut copied) = (Traced::default(), 0);
    for lexeme in lex(text) {
        let word = &text[lexeme.range.clone()];
        if unmask(word) != word || matches!(Type::named(word), Some(Type::Sampler(_))) {
            result.push_part(text, copied..lexeme.range.start);
            result.push_for(&format!("{PREFIX}{word}"), &text.origin(lexeme.range.clone()).expect("it is not empty"));
            copied = lexeme.range.end;
        }
    }
    result.push_part(text, copied..text.len());
    result
}

/// Compiles the code as a shader of its own, which also shows that its GLSL is valid.
fn translate(code: &Traced, stage: Stage, stubs: &[(String, String)], main: &str, whole: &Span) -> Result<String> {
    let mut text = Traced::standing_for("#version 300 es\nprecision highp float;\nprecision highp int;\n", whole);
    for (_, definition) in stubs {
        text.push_for(definition, whole);
    }
    text.push(code);
    text.push_for(main, whole);

    let supplied: Vec<_> = stubs.iter().map(|(name, _)| name.clone()).collect();
    let written = || {
        let compiled = Compiler::default().compile(stage, &text);
        let shader = compiled.shader.ok_or(compiled.problems)?;
        let lowered = lower::lower(glsl::link(Stages::from_fn(|it| (it == stage).then(|| shader.clone())))?)?;
        write::guarded(&lowered, stage, || write::hosted::write(&lowered, stage, PREFIX, &supplied))
    };
    let diagnose = |problem: Problem| {
        let reason = unmask(&problem.message.replace(PREFIX, ""));
        let fault = Diagnostic::new(Code::Untranslatable, format!("this cannot run on WebGPURenderer: {reason}"));
        fault.at(text.origin(problem.place.range).expect("a shader is not empty")).maybe_help(problem.help)
    };
    written().map_err(|problems| Error { diagnostics: problems.into_iter().map(diagnose).collect() })
}
