//! Checks the variants of a material, and reports each fault once, where the user can fix it.

mod blame;
mod checker;
mod fault;
mod reference;
mod sweep;
mod trial;

use std::sync::atomic::Ordering;

pub use checker::{Checker, Progress, Verdict};
pub use fault::{Program, without_numbers};
pub use reference::compare_with_library;
pub use sweep::Swept;
pub use trial::Sink;
use trial::{Origin, Trials};

use crate::assemble::Graft;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::lint::Coverage;
use crate::variant::Variant;

/// What came of checking one graft.
pub struct Checked {
    pub diagnostics: Vec<Diagnostic>,
    pub programs: usize,
    pub swept: Option<Swept>,
}

/// Checks the listed variants, each of whose programs goes to `sink`, and then those of a sweep.
pub fn check(
    graft: &Graft,
    listed: &[Variant],
    sweep: bool,
    checker: &Checker,
    coverage: &Coverage,
    sink: Option<Sink>,
) -> Checked {
    let trials = Trials::new(graft, checker, coverage);
    trials.run(listed, Origin::Listed, sink, |_| ());
    let (swept, mut diagnostics) = match (sweep && !trials.has_listed_errors()).then(|| sweep::sweep(&trials, listed)) {
        Some(Err(error)) => (None, error.diagnostics),
        swept => (swept.and_then(Result::ok), Vec::new()),
    };
    let programs = trials.programs.load(Ordering::Relaxed);
    let (findings, refusals) = trials.finish();
    diagnostics.extend(findings.iter().filter_map(|finding| blame::diagnose(finding, graft, checker)));
    let (made_up, listed): (Vec<_>, _) = refusals.into_iter().partition(|(origin, _, refusal)| {
        *origin == Origin::Swept && matches!(refusal.code, Code::LibraryFault | Code::UnknownFeature)
    });
    diagnostics.extend(listed.into_iter().map(|(_, variant, refusal)| place_refusal(refusal, &variant, graft)));
    if let Some((_, smallest, _)) = made_up.first() {
        let message = format!("the sweep skipped the variants that {} cannot draw", graft.catalog.library.name());
        let mut note = Diagnostic::new(Code::LibraryFault, message);
        note.notes = made_up.iter().map(|(_, variant, refusal)| format!("`{variant}`: {}", refusal.message)).collect();
        diagnostics.push(graft.present(note, None, Some(smallest)));
    }
    Checked { diagnostics, programs, swept }
}

/// The errors of one program, for a caller that does not go through variants.
#[cfg(feature = "render")]
pub fn diagnose_program(program: &Program, verdict: &Verdict, checker: &Checker) -> Vec<Diagnostic> {
    let Program { graft, variant, setup, .. } = *program;
    let faults = if verdict.problems.is_empty() { Vec::new() } else { program.faults(verdict) };
    let rank = trial::Rank::new(variant, None, Origin::Drawn, 0);
    let finding = |fault| trial::Finding {
        fault,
        is_stock: false,
        rank: rank.clone(),
        variant: variant.clone(),
        setup: setup.clone(),
    };
    faults.into_iter().filter_map(|fault| blame::diagnose(&finding(fault), graft, checker)).collect()
}

/// Points a library's refusal of a listed variant at the `variants` table.
fn place_refusal(mut refusal: Diagnostic, variant: &Variant, graft: &Graft) -> Diagnostic {
    if refusal.code == Code::LibraryFault {
        (refusal.code, refusal.severity) = (Code::Library, Severity::Error);
    }
    if refusal.span.is_none() && refusal.code != Code::Io {
        let named = refusal.message.split('`').skip(1).step_by(2);
        let key =
            graft.material.variants.as_ref().and_then(|variants| named.into_iter().find_map(|name| variants.key(name)));
        refusal.span = Some(key.unwrap_or(&graft.material.span).clone());
    }
    let variant = (refusal.code != Code::UnknownFeature).then_some(variant);
    graft.present(refusal, None, variant)
}
