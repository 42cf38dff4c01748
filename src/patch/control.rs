//! The range of a uniform's slider.

use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::Span;

/// `min`, `max` and `step`. They describe a control, and nothing holds a value to them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Control {
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
}

impl Control {
    /// Refuses, at `span`, a range that no slider can have.
    pub fn new(min: Option<f64>, max: Option<f64>, step: Option<f64>, span: &Span) -> Result<Control> {
        let message = match (min, max, step) {
            _ if [min, max, step].iter().flatten().any(|number| !number.is_finite()) => {
                "`min`, `max` and `step` are finite numbers".to_owned()
            }
            (Some(min), Some(max), _) if min > max => format!("`min` is {min}, which is above the `max` of {max}"),
            (_, _, Some(step)) if step <= 0.0 => format!("`step` is {step}, but must be above zero"),
            _ => return Ok(Control { min, max, step }),
        };
        Err(Diagnostic::new(Code::Config, message).at(span.clone()).into())
    }

    /// This, with what it leaves unsaid taken from another declaration of the same uniform.
    pub fn or(self, other: Control) -> Control {
        Control { min: self.min.or(other.min), max: self.max.or(other.max), step: self.step.or(other.step) }
    }
}
