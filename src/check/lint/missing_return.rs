//! `missing-return`: the end of a function with a result can be reached.
//!
//! WebGL asks only that there is a `return` somewhere. On the other paths the result is zero on some GPUs, and on
//! others whatever a register held. End the function in a `return`.

use rustc_hash::FxHashSet;

use super::analysis::{Analysis, ending_in, zero};
use crate::base::diagnostic::{Cause, Code, Diagnostic};

pub(super) fn check(analysis: &Analysis) -> Vec<Diagnostic> {
    let (mut warnings, mut reported) = (Vec::new(), FxHashSet::default());
    for &function in analysis.flow.open_ended.iter().filter(|function| reported.insert(function.signature.id)) {
        let Some(span) = analysis.own_name(function) else { continue };
        let message = format!("`{}` can end without returning a value", function.signature.name);
        let mut warning = Diagnostic::new(Code::MissingReturn, message)
            .at(span)
            .help("end it in a `return`, or give its last `if` an `else` or its `switch` a `default` that returns")
            .caused_by(Cause::Text);
        if let (Some(end), Some(zero)) = (analysis.own_end(function), zero(&function.signature.result)) {
            warning = warning.label(end.clone(), "this can be reached");
            warning = warning.fix(ending_in(&format!("return {zero};"), end));
        }
        warnings.push(warning);
    }
    warnings
}
