//! What a diagnostic is about, as data, and what makes two of them the same fault.

use super::{Code, Diagnostic};
use crate::base::source::{Owner, Span};

/// What is at fault, beyond the code and the place. Code that needs to know reads this, and never the message.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// Only the message tells this fault from another at its place.
    #[default]
    Unstated,
    /// The text at the place. The message may differ between variants and stages, in a count or a type.
    Text,
    /// A variable, function, macro, chunk or key of this name.
    Name(String),
    /// These keys of a variant, which the library refuses.
    VariantKeys(Vec<String>),
    /// The GPU has too little of this, such as "texture units".
    Resource(&'static str),
    /// naga refuses what was lowered, which is a fault of ours.
    Lowering,
}

/// Equal for two reports of one fault, from whichever variants, stages and materials.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity {
    code: Code,
    place: Option<Span>,
    cause: Cause,
    /// What tells faults apart where the place and the cause cannot.
    wording: String,
}

impl Identity {
    pub fn new(code: Code, span: Option<&Span>, cause: &Cause, message: &str) -> Identity {
        let (place, wording) = match (span, cause) {
            // A prefix is new for each variant, so its offsets mean nothing in another.
            (Some(span), Cause::Text) if span.source.owner == Owner::Generated => (None, span.text()),
            (Some(span), Cause::Unstated) if span.source.owner == Owner::Generated => (None, message),
            (Some(span), _) if span.source.owner == Owner::Generated => (None, ""),
            (None, _) | (_, Cause::Unstated | Cause::VariantKeys(_)) => (span.cloned(), message),
            (Some(span), _) => (Some(span.clone()), ""),
        };
        Identity { code, place, cause: cause.clone(), wording: wording.to_owned() }
    }
}

impl Diagnostic {
    pub fn identity(&self) -> Identity {
        Identity::new(self.code, self.span.as_ref(), &self.cause, &self.message)
    }
}
