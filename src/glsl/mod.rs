//! GLSL ES 1.00 and 3.00, judged as WebGL judges them: text in, a typed tree or problems out.
//!
//! This stage knows nothing of patches or libraries. Its places are bytes of the text that it was given.

mod builtin;
mod cache;
mod check;
pub(crate) mod condition;
mod expand;
pub(crate) mod flow;
mod fold;
mod lexer;
mod link;
pub(crate) mod outline;
mod parse;
mod preprocess;
mod problem;
#[cfg(test)]
mod tests;
mod token;
mod tree;
mod types;
pub(crate) mod vocabulary;
mod webgl;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use self::builtin::{Builtin, BuiltinVariable, Level, Lookup};
use self::cache::{Cache, Key};
pub(crate) use self::expand::{ExpandedToken, expand_macros};
pub(crate) use self::lexer::{Lexeme, LexemeKind, lex, lex_lines};
pub(crate) use self::link::{LinkedProgram, Resource, Shortfall, link, shortfalls};
pub(crate) use self::problem::{Detail, Place, Problem, Punctuation};
pub(crate) use self::tree::*;
pub(crate) use self::types::*;
pub(crate) use self::webgl::WebGl;
use crate::base::diagnostic::Code;
use crate::base::stage::Stage;

/// Compiles shaders, and does the work that they have in common once. Share one among all threads.
pub(crate) struct Compiler {
    parsed: Cache<parse::Parsed>,
    checked: Cache<check::Checked>,
    /// Many features change one stage only, so the same text comes again.
    compiled: Cache<Compiled>,
}

#[derive(Clone)]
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

impl Default for Compiler {
    /// Each cache holds some 20 MB at most. Its capacity is in tokens, of which a three.js shader has about 4,000.
    fn default() -> Self {
        Self { parsed: Cache::new(150_000), checked: Cache::new(300_000), compiled: Cache::new(500_000) }
    }
}

impl Compiler {
    /// Compiles a shader in the oldest context that has its version.
    pub fn compile(&self, stage: Stage, text: &str) -> Compiled {
        self.compile_in(WebGl::default(), stage, text)
    }

    pub fn compile_in(&self, webgl: WebGl, stage: Stage, text: &str) -> Compiled {
        let key = xxhash_rust::xxh3::xxh3_128_with_seed(text.as_bytes(), cache::digest((webgl, stage)));
        if let Some(known) = self.compiled.get(key) {
            return Compiled::clone(&known);
        }
        let compiled = self.compile_anew(webgl, stage, text);
        if let Some(shader) = &compiled.shader {
            let weight = shader.positions.len() + 2 * compiled.live.len() + shader.folded / 8;
            self.compiled.insert(key, Arc::new(compiled.clone()), weight);
        }
        compiled
    }

    fn compile_anew(&self, webgl: WebGl, stage: Stage, text: &str) -> Compiled {
        let text = token::Text::new(webgl, stage, text);
        let source = preprocess::preprocess(&text);
        let fingerprint = fingerprint(stage, &source);
        let (mut shader, mut problems) = (None, source.problems);
        let outline = parse::Outline::new(source.tokens, source.version);
        let parser = parse::Parser { text: &text, outline: &outline, cache: &self.parsed };
        let settings = check::Settings {
            extensions: &source.extensions,
            invariant_all: source.invariant_all,
            complete: source.trusted_until.is_none(),
        };
        let is_trusted = |problem: &Problem| source.trusted_until.is_none_or(|end| problem.place.range.start < end);
        match check::check(&parser, &self.checked, &settings) {
            Ok(checked) => shader = problems.is_empty().then(|| Arc::new(checked)),
            Err(found) => problems.extend(found.into_iter().filter(is_trusted)),
        }
        problems.sort_by_key(|problem| problem.place.range.start);
        // A slip in a macro shows at each use, with the same label.
        let mut seen = rustc_hash::FxHashSet::default();
        problems.retain(|problem| {
            let cause = match problem.labels.first() {
                Some((place, _)) if problem.code == Code::Syntax => place,
                _ => &problem.place,
            };
            seen.insert((problem.message.clone(), cause.range.clone()))
        });
        Compiled { shader, problems, live: source.live, fingerprint }
    }
}

/// The problems and the live text of the preprocessor, with no later step.
#[cfg(any(fuzzing, test))]
pub(crate) fn preprocess_alone(stage: Stage, text: &str) -> (Vec<Problem>, Vec<Range<usize>>) {
    let source = preprocess::preprocess(&token::Text::new(WebGl::default(), stage, text));
    (source.problems, source.live)
}

fn fingerprint(stage: Stage, source: &preprocess::Preprocessed) -> u128 {
    let mut key = Key::with_capacity(source.tokens.len() + 8);
    key.add(cache::digest((stage, source.version, source.invariant_all, &source.extensions, source.problems.len())));
    source.tokens.iter().for_each(|token| key.add(token.id.0));
    key.finish()
}

/// A number with its noun, as in "2 arguments".
fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
