//! What is wrong with a shader, in terms of its own text.

use std::ops::Range;

use crate::base::diagnostic::{Cause, Code, Fix};
use crate::base::stage::Stage;
use crate::base::suggest::Guess;

/// One reason for which WebGL would refuse a shader or a program.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Problem {
    pub code: Code,
    pub message: String,
    pub place: Place,
    /// Other places that explain it: a macro's definition, an earlier declaration, the other stage.
    pub labels: Vec<(Place, String)>,
    pub help: Option<String>,
    pub detail: Detail,
    pub fixes: Vec<Fix<Place>>,
}

/// Bytes of the text that was compiled for a stage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub stage: Stage,
    pub range: Range<usize>,
}

/// What a caller that knows where the text came from needs, to blame the right text or give better help.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Detail {
    None,
    /// No variable, function or type in scope has this name. The help names the nearest that is.
    Undeclared {
        name: String,
    },
    /// A struct has no such field.
    NoField {
        structure: String,
        name: String,
    },
    /// The function exists, but not for these arguments. The help lists its signatures, and each of the shader's own
    /// has a label.
    NoOverload {
        name: String,
        arguments: Vec<String>,
        /// Those of the shader's own overloads.
        signatures: Vec<String>,
    },
    /// The first label is the earlier definition.
    Redefinition {
        name: String,
    },
    /// The GPU has too little of something. `takers` has each declaration's name, share and place.
    Exhausted {
        resource: &'static str,
        takers: Vec<(String, u64, Place)>,
    },
    /// naga refuses what was lowered.
    Lowering,
    /// The place is the token that does not fit, and `previous` is the one before it.
    Syntax {
        previous: Range<usize>,
        fault: Option<Punctuation>,
    },
}

/// A slip whose cause may lie well before the token at which it shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Punctuation {
    /// It belongs after the previous token.
    MissingSemicolon,
    /// Some `{` before the place is never closed.
    MissingBrace,
    /// Some `}` at or before the place closes nothing.
    ExtraBrace,
}

/// A line of help, and the fixes that do what it says.
pub(super) struct Advice {
    pub help: String,
    pub fixes: Vec<Fix<Place>>,
}

impl Advice {
    pub fn new(help: impl Into<String>, fixes: impl IntoIterator<Item = Fix<Place>>) -> Advice {
        Advice { help: help.into(), fixes: fixes.into_iter().collect() }
    }

    pub fn guessing(guess: &Guess, places: &[Place]) -> Advice {
        Advice::new(guess.help(), guess.fixes(places))
    }
}

impl From<String> for Advice {
    fn from(help: String) -> Advice {
        Advice::new(help, [])
    }
}

impl Problem {
    pub fn new(code: Code, place: Place, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            place,
            labels: Vec::new(),
            help: None,
            detail: Detail::None,
            fixes: Vec::new(),
        }
    }

    pub(super) fn label(&mut self, place: Place, text: impl Into<String>) -> &mut Self {
        self.labels.push((place, text.into()));
        self
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Offers a fix in the compiled text. It reaches the user only where that text is theirs, as they wrote it.
    pub fn fix(&mut self, fix: Fix<Place>) -> &mut Self {
        self.fixes.push(fix);
        self
    }

    pub(super) fn advise(&mut self, advice: Option<Advice>) -> &mut Self {
        if let Some(Advice { help, fixes }) = advice {
            (self.help, self.fixes) = (Some(help), fixes);
        }
        self
    }

    pub fn cause(&self) -> Cause {
        match &self.detail {
            Detail::Undeclared { name }
            | Detail::NoField { name, .. }
            | Detail::NoOverload { name, .. }
            | Detail::Redefinition { name } => Cause::Name(name.clone()),
            Detail::Exhausted { resource, .. } => Cause::Resource(resource),
            Detail::Lowering => Cause::Lowering,
            Detail::None | Detail::Syntax { .. } => Cause::Text,
        }
    }
}

impl Place {
    /// The least range that holds all of `ranges`. A macro can put tokens out of their order in the text.
    pub(super) fn covering(stage: Stage, ranges: impl Iterator<Item = Range<u32>>) -> Self {
        let all = ranges.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end)).unwrap_or(0..0);
        Self { stage, range: all.start as usize..all.end as usize }
    }
}
