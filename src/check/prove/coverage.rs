//! What a proof says of itself: in JSON, in the summary, and as the warning `unproved`.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::Proof;
use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::base::limits;
use crate::graft::Graft;

/// How far one base of a material was proved on one library, its shadow programs included.
#[derive(Clone, Debug, Serialize)]
pub struct ProofCoverage {
    pub material: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    pub library: String,
    /// Whether no combination of the features fails to compile or link because of the patches.
    pub proved: bool,
    pub features: usize,
    /// How far counts of lights and the like went.
    pub bound: usize,
    /// How many programs it took.
    pub programs: usize,
    /// The macros that bear on the patches, and that the library's prefix can set but no variant does.
    pub unreached: Vec<String>,
    /// Whether a `variants` table holds some features to its values.
    #[serde(skip)]
    has_listed_keys: bool,
}

/// The same, under the names that `materials[].sweeps` has.
#[derive(Clone, Debug, Serialize)]
pub struct Swept {
    pub features: usize,
    pub bearing: Vec<String>,
    /// How many were compiled.
    pub combinations: usize,
    /// Whether those stand for all.
    pub exhaustive: bool,
}

/// Why a proof stopped short.
#[derive(Debug)]
pub enum Unproved {
    Programs,
    Questions,
    Conditions,
    Brackets,
    /// Counts would have to go this far.
    Count(usize),
    /// The compiler accepts what the reading of the text cannot follow.
    Unread,
    /// The library has no program for most variants.
    Refusals,
    /// Something failed that is an error of its own.
    Failed(Error),
}

impl From<Error> for Unproved {
    fn from(error: Error) -> Unproved {
        Unproved::Failed(error)
    }
}

impl From<&Proof> for Swept {
    fn from(proof: &Proof) -> Swept {
        let exhaustive = proof.unproved.is_none();
        Swept { features: proof.features, bearing: proof.bearing.clone(), combinations: proof.programs, exhaustive }
    }
}

impl ProofCoverage {
    /// One for each base of a material. `proofs` has each graft, its proof if that ran, and whether it has no fault.
    pub fn of_material(proofs: &[(&Graft, Option<&Proof>, bool)]) -> Result<Vec<ProofCoverage>> {
        let Some((first, ..)) = proofs.first() else { return Ok(Vec::new()) };
        let library = &first.catalog.library;
        let unseen: BTreeSet<_> =
            proofs.iter().flat_map(|(_, proof, _)| *proof).flat_map(|proof| &proof.unseen).collect();
        let unreached = library.unreached(&unseen.into_iter().map(String::as_str).collect::<Vec<_>>())?;

        let mut bases = Vec::new();
        for passes in proofs.chunk_by(|(one, ..), (other, ..)| one.subject.kind == other.subject.kind) {
            let ran = || passes.iter().flat_map(|(_, proof, _)| *proof);
            let is_whole = |proof: &Proof| proof.unproved.is_none();
            let bears = |name: &&String| ran().any(|proof| proof.unseen.contains(*name));
            bases.push(ProofCoverage {
                material: first.material.name.clone(),
                base: passes[0].0.subject.kind.base().map(String::from),
                library: library.name().to_owned(),
                proved: passes.iter().all(|(_, proof, is_sound)| *is_sound && proof.is_some_and(is_whole)),
                features: ran().map(|proof| proof.features).max().unwrap_or(0),
                bound: ran().map(|proof| proof.bound).min().unwrap_or(0),
                programs: ran().map(|proof| proof.programs).sum(),
                unreached: unreached.iter().filter(bears).cloned().collect(),
                has_listed_keys: first.material.variants.as_ref().is_some_and(|table| !table.is_empty()),
            });
        }
        Ok(bases)
    }
}

impl Proof {
    /// What to say if it stopped short.
    pub fn diagnostics(&self, graft: &Graft) -> Vec<Diagnostic> {
        const SPLIT: &str =
            "split long statements that name many conditional things, or rule features out with `needs`";
        let (why, help) = match &self.unproved {
            None => return Vec::new(),
            Some(Unproved::Failed(error)) => {
                let placed = |found: &Diagnostic| match found.span {
                    Some(_) => found.clone(),
                    None => found.clone().at(graft.material.span.clone()),
                };
                return error.diagnostics.iter().map(|found| graft.present(placed(found), None, None)).collect();
            }
            Some(Unproved::Programs) => (format!("it takes more than {} programs", limits::PROOF_PROGRAMS), SPLIT),
            Some(Unproved::Questions) => {
                (format!("it takes more than {} questions to the library", limits::PROOF_QUESTIONS), SPLIT)
            }
            Some(Unproved::Conditions) => ("its conditions are too many to decide".into(), SPLIT),
            Some(Unproved::Brackets) => (
                format!("its conditionals cut it into statements in more than {} ways", limits::PROOF_CUTS),
                "close each bracket, and end each statement, in the branch that starts it",
            ),
            Some(Unproved::Count(needed)) => (
                format!("counts would have to go up to {needed}, and the limit is {}", limits::PROOF_COUNT),
                "list the counts that you use under `variants`",
            ),
            Some(Unproved::Unread) => (
                "it uses the preprocessor in a way that the proof cannot follow".into(),
                "keep directives out of a macro's arguments, and do without `__LINE__`",
            ),
            Some(Unproved::Refusals) => (
                format!("{} refuses most of its variants", graft.catalog.library.name()),
                "list the variants that you use under `variants`",
            ),
        };
        let warning = Diagnostic::new(Code::Unproved, format!("this material is not proved for every variant: {why}"));
        vec![graft.present(warning.at(graft.material.span.clone()).help(help), None, None)]
    }
}

/// The line of the summary, for all the bases of one material on one library.
pub struct Summary<'a>(pub &'a [ProofCoverage]);

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let all = || self.0.iter();
        let features = all().map(|base| base.features).max().unwrap_or(0);
        let up_to = if all().any(|base| base.features != features) { "up to " } else { "" };
        let bases = if self.0.len() > 1 { format!(" on {} bases", self.0.len()) } else { String::new() };
        if !all().all(|base| base.proved) {
            let programs: usize = all().map(|base| base.programs).sum();
            let plural = if programs == 1 { "" } else { "s" };
            return write!(f, "not proved: tried {programs} program{plural} of {up_to}{features} features{bases}");
        }
        let bound = all().map(|base| base.bound).min().unwrap_or(0);
        write!(
            f,
            "proved to compile in every combination of {up_to}{features} features{bases}, with counts up to {bound}"
        )?;
        if all().any(|base| base.has_listed_keys) {
            write!(f, " and the keys of its `variants` as listed")?;
        }
        let unreached: indexmap::IndexSet<_> = all().flat_map(|base| &base.unreached).collect();
        if !unreached.is_empty() {
            write!(f, ", but no variant sets {}", crate::base::suggest::listed(unreached))?;
        }
        Ok(())
    }
}
