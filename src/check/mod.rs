//! Checks the variants of a material, and reports each fault once, where the user can fix it.

mod array_lengths;
mod blame;
mod checker;
mod fault;
pub mod help;
pub mod lint;
mod listed_types;
mod material;
mod program;
mod prove;
mod reference;
mod shaders;
mod translate;
mod trial;
mod unhandled;

use std::sync::atomic::Ordering;

pub use array_lengths::ArrayLengths;
pub use checker::{Checker, Progress, Texts, Verdict};
pub use material::{CheckedMaterial, Depth, Outcome, check_material};
pub use program::Program;
use prove::Proof;
pub use prove::{ProofCoverage, Summary, Swept};
use reference::compare_with_library;
pub use shaders::{CheckedShaders, check_shaders};
pub use translate::{CheckedProgram, Translation};
use trial::{Origin, Trials};

use crate::base::diagnostic::{Cause, Code, Diagnostic, Severity};
use crate::base::variant::Variant;
use crate::check::lint::{Coverage, Evidence};
use crate::graft::Graft;
use crate::library::Pass;

/// What came of checking one graft.
struct GraftOutcome {
    pub diagnostics: Vec<Diagnostic>,
    pub programs: usize,
    pub proof: Option<Proof>,
    pub array_lengths: ArrayLengths,
    pub evidence: Evidence,
}

impl GraftOutcome {
    /// Whether no variant was found to fail because of the patches.
    fn is_sound(&self) -> bool {
        !self.diagnostics.iter().any(|found| found.is_error() || found.code == Code::UnhandledFeature)
    }
}

/// Checks the listed variants, and then with `sweep` proves all the others.
fn check(graft: &Graft, listed: &[Variant], sweep: bool, checker: &Checker, coverage: &Coverage) -> GraftOutcome {
    let trials = Trials::new(graft, checker, coverage);
    trials.run(listed, Origin::Listed);
    let grounds: Vec<_> = listed.iter().map(|variant| graft.subject.pass.reached_by(variant.clone())).collect();
    let is_shadow = graft.subject.pass != Pass::Color;
    if is_shadow && sweep {
        trials.run(&grounds, Origin::Swept);
    } else if is_shadow && trials.programs.load(Ordering::Relaxed) == 0 {
        // The emitted module brings the shadow programs, so they never go unchecked.
        let first = grounds.iter().position(|ground| graft.has_program(ground)).unwrap_or(0);
        trials.run(&grounds[first..=first], Origin::Swept);
    }
    let proof = (sweep && !trials.has_listed_errors()).then(|| prove::prove(&trials, listed));
    let mut diagnostics: Vec<_> = proof.iter().flat_map(|proof| proof.diagnostics(graft)).collect();
    // The proof starts from a variant that has been counted.
    let proved = proof.as_ref().map_or(0, |proof| proof.programs.saturating_sub(1));
    let programs = trials.programs.load(Ordering::Relaxed) + proved;
    let array_lengths = std::mem::take(&mut *trials.array_lengths.lock().unwrap());
    let sample = proof.as_ref().map(|proof| proof.sample.clone()).unwrap_or_default();
    let evidence = Evidence { seen: trials.take_seen(), sample };
    let (findings, refusals) = trials.finish();
    let (findings, unhandled): (Vec<_>, Vec<_>) = findings.into_iter().partition(|found| found.unhandled.is_empty());
    diagnostics.extend(blame::diagnose_all(&findings, graft, checker));
    diagnostics.extend(unhandled::diagnose(&unhandled, graft, checker));
    diagnostics.extend(refusals.into_iter().filter_map(|(origin, variant, refusal)| match (origin, refusal.code) {
        (Origin::Swept, Code::ImpossibleVariant) => None,
        (Origin::Swept, Code::LibraryFault) => Some(graft.present(refusal, None, Some(&variant))),
        _ => Some(place_refusal(refusal, &variant, graft, programs > 0 || is_shadow)),
    }));
    // An error may be why the proof stopped, and comes first in any case.
    if diagnostics.iter().any(Diagnostic::is_error) {
        diagnostics.retain(|found| found.code != Code::Unproved);
    }
    GraftOutcome { diagnostics, programs, proof, array_lengths, evidence }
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
        unhandled: Default::default(),
        rank: rank.clone(),
        variant: variant.clone(),
        setup: setup.clone(),
    };
    faults.into_iter().filter_map(|fault| blame::diagnose(&finding(fault), graft, checker)).collect()
}

/// Points a library's refusal of a listed variant at the `variants` table.
fn place_refusal(mut refusal: Diagnostic, variant: &Variant, graft: &Graft, has_others: bool) -> Diagnostic {
    // A product of lists cannot leave out the combinations that do not exist.
    if refusal.code == Code::LibraryFault || (refusal.code == Code::ImpossibleVariant && !has_others) {
        (refusal.code, refusal.severity) = (Code::Library, Severity::Error);
    }
    if refusal.span.is_none() && refusal.code != Code::Io {
        let key = match &refusal.cause {
            Cause::VariantKeys(keys) => keys.iter().find_map(|key| graft.material.key_span(key)),
            _ => None,
        };
        refusal.place(key.unwrap_or(&graft.material.span).clone());
    }
    let variant = (refusal.code != Code::UnknownFeature).then_some(variant);
    graft.present(refusal, None, variant)
}
