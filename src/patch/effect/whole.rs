//! Compiles both stages of an effect as one shader, with the names as they are written.
//!
//! It is a fragment shader, since that stage allows the most. The rules of each stage are applied later, to what its
//! slots reach, so one function may use `fwidth` and another `gl_VertexID`.

use std::sync::Arc;

use super::faults;
use super::items::Item;
use super::tokens::{self, Token};
use crate::base::diagnostic::{Error, Result};
use crate::base::source::{Owner, Source, Span};
use crate::base::stage::Stage;
use crate::base::traced::Traced;
use crate::glsl::{self, Compiler, Declared, Shader};

pub const VERSION: &str = "#version 300 es\nprecision highp float;\nprecision highp int;\n";

/// The path of the text that we write around an effect's own.
pub const GENERATED: &str = "<effect>";

/// The inputs that the fragment stage lacks. Uniforms stand in for them, under a prefix that `unmask` takes off.
const VERTEX_INPUTS: [&str; 2] = ["gl_VertexID", "gl_InstanceID"];
const STAND_IN: &str = "fx000000_";

pub struct Whole {
    pub items: Vec<Item>,
    pub text: Traced,
    pub shader: Arc<Shader>,
    /// Where each item starts in the text.
    starts: Vec<usize>,
}

impl Whole {
    pub fn compile(items: Vec<Item>, compiler: &Compiler) -> Result<Whole> {
        let stand_ins = VERTEX_INPUTS.map(|name| format!("uniform int {STAND_IN}{name};\n")).concat();
        // `main` comes first, so that a brace that is never closed is missed at the user's last token.
        let mut text = generated(&format!("{VERSION}{stand_ins}void main() {{}}\n"));
        let mut starts = Vec::with_capacity(items.len());
        for item in &items {
            starts.push(text.len());
            let stood_in = |token: &Token| match VERTEX_INPUTS.iter().find(|name| token.is(name)) {
                Some(name) => token.respelled(&format!("{STAND_IN}{name}")),
                None => token.clone(),
            };
            tokens::print(&mut text, &item.tokens.iter().map(stood_in).collect::<Vec<_>>());
        }
        let compiled = compiler.compile(Stage::Fragment, &text);
        if let Some(shader) = compiled.shader {
            return Ok(Whole { items, text, shader, starts });
        }
        let mut diagnostics = Vec::new();
        for problem in &compiled.problems {
            let item = starts.partition_point(|&start| start <= problem.place.range.start).checked_sub(1);
            let diagnostic = faults::diagnose(problem, &text);
            diagnostics.push(match item {
                Some(item) => faults::explain(diagnostic, problem, &items[item]),
                None => diagnostic,
            });
        }
        // The type of a uniform with a default is compiled twice.
        diagnostics.dedup_by(|a, b| (a.code, &a.span) == (b.code, &b.span));
        Err(Error { diagnostics })
    }

    /// Where a part of a function or a global was written.
    pub fn span<T>(&self, declared: &Declared<T>, span: glsl::TokenRange) -> Span {
        self.text.origin(self.shader.place(declared, span).range).expect("a shader is not empty")
    }

    /// The index of the item that declares a function or a global, whose name is at `name`. `main` has none.
    pub fn item_of<T>(&self, declared: &Declared<T>, name: glsl::TokenRange) -> Option<usize> {
        let offset = self.shader.place(declared, name).range.start;
        self.starts.partition_point(|&start| start <= offset).checked_sub(1)
    }
}

/// Text of ours, in which no user can change anything.
pub fn generated(text: &str) -> Traced {
    Traced::from(&Source::new(GENERATED, text, Owner::Generated).whole())
}
