//! Why a material cannot be grafted, as data. `check::help` puts it into words, and says what to write.

use super::Graft;
use crate::base::diagnostic::Error;
use crate::base::stage::Stage;
use crate::patch::Fault;

pub(crate) enum Failure {
    /// Nothing could be put together, and the library has no more to say about it.
    Refused(Error),
    /// Some includes or edits failed. The graft has all the others, so that what is missing can be looked for in it.
    Incomplete { graft: Box<Graft>, faults: Vec<(Stage, Fault)> },
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Failure::Refused(error)
    }
}
