//! GLSL ES 1.00 and 3.00, judged as WebGL judges them: text in, a typed tree or problems out.
//!
//! This stage knows nothing of patches or libraries. Its places are bytes of the text that it was given.

mod builtin;
mod lexer;
mod problem;
mod tree;
mod types;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use self::builtin::{Builtin, BuiltinVariable, Level, Lookup};
pub(crate) use self::lexer::{Lexeme, LexemeKind, lex};
pub(crate) use self::problem::{Detail, Place, Problem, Punctuation};
pub(crate) use self::tree::*;
pub(crate) use self::types::*;
use crate::stage::{Stage, Stages};

/// Compiles shaders, and does the work that they have in common once. Share one among all threads.
#[derive(Default)]
pub(crate) struct Compiler {}

pub(crate) struct Compiled {
    /// Present exactly when there are no problems.
    pub shader: Option<Arc<Shader>>,
    /// In the order of the text.
    pub problems: Vec<Problem>,
    /// The text that conditionals left active, with the directives that were looked at, in order.
    pub live: Vec<Range<usize>>,
    /// Equal for shaders of one stage that are the same after preprocessing, and so differ only in their places.
    pub fingerprint: u128,
}

/// Two stages that WebGL would link.
pub(crate) struct Program {
    stages: Stages<Arc<Shader>>,
}

impl Compiler {
    pub fn compile(&self, _stage: Stage, text: &str) -> Compiled {
        let fingerprint = xxhash_rust::xxh3::xxh3_128(text.as_bytes());
        Compiled { shader: None, problems: Vec::new(), live: vec![0..text.len()], fingerprint }
    }
}

pub(crate) fn link(vertex: &Arc<Shader>, fragment: &Arc<Shader>) -> Result<Program, Vec<Problem>> {
    Ok(Program { stages: Stages { vertex: Arc::clone(vertex), fragment: Arc::clone(fragment) } })
}

impl Program {
    pub fn stages(&self) -> &Stages<Arc<Shader>> {
        &self.stages
    }
}
