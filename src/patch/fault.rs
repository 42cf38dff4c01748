//! An include or an edit that could not be made.

use super::search::Lost;
use crate::base::diagnostic::{Cause, Code, Diagnostic};
use crate::base::source::Span;
use crate::base::stage::Stage;

pub enum Fault {
    /// An `#include` names no chunk.
    UnknownChunk { name: String, span: Span },
    /// An edit's place was never there.
    Lost(Box<Lost>),
    /// A fault of which the patches alone tell all there is to tell.
    Explained(Box<Diagnostic>),
}

impl Fault {
    /// What is wrong, without the help that only a search of the library can give.
    pub fn diagnostic(&self, stage: Stage) -> Diagnostic {
        match self {
            Fault::UnknownChunk { name, span } => {
                let fault = Diagnostic::new(Code::UnknownChunk, format!("there is no chunk `{name}` to include"));
                fault.at(span.clone()).caused_by(Cause::Name(name.clone()))
            }
            Fault::Lost(lost) => {
                let wanted: Vec<_> = lost.alternatives.iter().map(|needle| needle.describe()).collect();
                let inside =
                    lost.inside.as_ref().map(|inside| format!("{} of ", inside.describe())).unwrap_or_default();
                let message = format!("cannot find {} in {inside}the {stage} stage", wanted.join(" or "));
                Diagnostic::new(Code::AnchorNotFound, message)
                    .at(lost.alternatives[0].span.clone())
                    .caused_by(Cause::Text)
            }
            Fault::Explained(diagnostic) => Diagnostic::clone(diagnostic),
        }
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Fault::Explained(Box::new(diagnostic))
    }
}
