//! Checks a whole material on one library: each base, each pass, and the lints that need them all.

use std::sync::Arc;

use rayon::prelude::*;

use super::lint::{self, Coverage, UncheckedCode};
use super::{ArrayLengths, CheckedProgram, Checker, Program, ProofCoverage, Swept, compare_with_library};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::variant::Variant;
use crate::graft::Graft;
use crate::library::{Catalog, Pass, Setup};
use crate::patch::effect::{idle_parts, stale_discards};
use crate::project::Material;

/// How far a check goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// As [`Depth::Quick`], and on one base if the material names none. For an answer while the user types.
    Glance,
    /// The listed variants, with no second opinion from the library. For a module after a save.
    Quick,
    /// The listed variants.
    Listed,
    /// Every variant that the library can make.
    Swept,
}

/// What came of checking a material on one library.
#[derive(Default)]
pub struct Outcome<'a> {
    pub diagnostics: Vec<Diagnostic>,
    pub programs: usize,
    /// One of each for each base, if the material was to be proved.
    pub coverage: Vec<ProofCoverage>,
    pub sweeps: Vec<Swept>,
    /// Present unless there is an error.
    pub checked: Option<CheckedMaterial<'a>>,
}

/// A material that has passed on one library. Only [`check_material`] makes one, and `emit` takes nothing else.
///
/// It holds no program, since 65,536 of them would not fit in memory. Each is made again when it is asked for, mostly
/// from the checker's caches.
pub struct CheckedMaterial<'a> {
    grafts: Vec<Graft>,
    listed: Vec<Variant>,
    array_lengths: ArrayLengths,
    checker: Arc<Checker<'a>>,
}

pub fn check_material<'a>(
    material: &Arc<Material>,
    catalog: &Catalog,
    depth: Depth,
    checker: &Arc<Checker<'a>>,
    unchecked: &mut UncheckedCode,
) -> Outcome<'a> {
    let mut outcome = Outcome::default();
    let is_narrowed = depth == Depth::Glance && material.kinds.is_empty();
    let material = &if is_narrowed { Arc::new(on_first_base(material, catalog)) } else { material.clone() };
    let listed = material.listed_variants();
    let mut grafts = Vec::new();
    for graft in Graft::all(catalog, material) {
        match graft {
            Ok(graft) => grafts.push(graft),
            Err(error) => outcome.diagnostics.extend(crate::Error::from(error).diagnostics),
        }
    }
    if let Some(first) = grafts.first()
        && !matches!(depth, Depth::Glance | Depth::Quick)
    {
        outcome.diagnostics.extend(compare_with_library(first, &listed[0]));
    }

    let is_swept = depth == Depth::Swept;
    let coverages: Vec<_> = grafts.iter().map(Coverage::new).collect();
    let mut array_lengths = ArrayLengths::default();
    let check = |(graft, coverage)| super::check(graft, &listed, is_swept, checker, coverage);
    let results: Vec<_> = grafts.par_iter().zip(&coverages).map(check).collect();
    if is_swept {
        let is_sound = !outcome.diagnostics.iter().any(Diagnostic::is_error);
        let proofs = grafts
            .iter()
            .zip(&results)
            .map(|(graft, checked)| (graft, checked.proof.as_ref(), is_sound && checked.is_sound()));
        match ProofCoverage::of_material(&proofs.collect::<Vec<_>>()) {
            Ok(coverage) => outcome.coverage = coverage,
            Err(error) => outcome.diagnostics.extend(error.diagnostics),
        }
    }
    let is_cut_short = results.iter().flat_map(|checked| &checked.proof).any(|proof| proof.unproved.is_some());
    let is_swept = is_swept && !is_cut_short;
    let mut evidence = Vec::new();
    for ((graft, coverage), checked) in grafts.iter().zip(&coverages).zip(results) {
        outcome.diagnostics.extend(lint::stale_shadow(graft, coverage, &listed, checked.proof.is_some()));
        evidence.push((graft, checked.evidence));
        outcome.diagnostics.extend(checked.diagnostics);
        outcome.programs += checked.programs;
        if graft.subject.pass == Pass::Color {
            outcome.sweeps.extend(checked.proof.as_ref().map(Swept::from));
        }
        array_lengths.merge(checked.array_lengths);
    }

    outcome.diagnostics.extend(effect_warnings(material, &grafts, is_narrowed));

    let has_passed = !outcome.diagnostics.iter().any(Diagnostic::is_error);
    let is_whole = has_passed && (is_swept || material.variants.is_some());
    if has_passed {
        outcome.diagnostics.extend(lint::review(&evidence, is_whole, checker));
    }
    for (graft, coverage) in grafts.iter().zip(&coverages) {
        unchecked.add(graft, coverage, is_whole, is_swept);
    }
    outcome.diagnostics.retain(|diagnostic| diagnostic.is_error() || !lint::is_allowed(diagnostic, material));
    if has_passed {
        outcome.checked = Some(CheckedMaterial { grafts, listed, array_lengths, checker: checker.clone() });
    }
    outcome
}

fn on_first_base(material: &Material, catalog: &Catalog) -> Material {
    let mut material = material.clone().on(&*catalog.library);
    material.kinds.truncate(1);
    material
}

impl CheckedMaterial<'_> {
    pub fn material(&self) -> &Material {
        &self.grafts[0].material
    }

    /// One for each base, and after each its shadow passes. There is at least one.
    pub fn grafts(&self) -> &[Graft] {
        &self.grafts
    }

    pub fn listed_variants(&self) -> &[Variant] {
        &self.listed
    }

    pub fn array_lengths(&self) -> &ArrayLengths {
        &self.array_lengths
    }

    pub fn targets(&self) -> &[crate::project::Target] {
        &self.checker.targets
    }

    /// The program of one of its grafts for one setup of a listed variant.
    pub fn program(&self, graft: &Graft, variant: &Variant, setup: &Setup) -> Result<CheckedProgram> {
        let program = Program::assemble(graft, variant, setup)?;
        let translation = self.checker.judge(program.texts(), true).translation;
        Ok(CheckedProgram { glsl: program.shaders.map(|shader| Some(shader.text)), translation })
    }
}

/// What each effect has earned on its own, its parts that do nothing on any base, and holes that its shadow lacks.
fn effect_warnings(material: &Material, grafts: &[Graft], has_other_bases: bool) -> Vec<Diagnostic> {
    let colors: Vec<_> = grafts.iter().filter(|graft| graft.subject.pass == Pass::Color).collect();
    let sites: Vec<_> = colors.iter().flat_map(|graft| &graft.site).collect();
    let bases = match colors.as_slice() {
        [only] => only.base().map_or("these sources".into(), |base| format!("`{base}`")),
        _ => "any base of this material".to_owned(),
    };
    let mut warnings = Vec::new();
    for effect in material.patches.effects() {
        warnings.extend(effect.warnings.iter().cloned());
        if !sites.is_empty() && !has_other_bases {
            warnings.extend(idle_parts(effect, &sites, &bases));
        }
    }
    if colors.len() < grafts.len() {
        warnings.extend(stale_discards(material.patches.effects()));
    }
    warnings
}
