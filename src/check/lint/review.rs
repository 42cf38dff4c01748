//! Runs the rules that follow data, once a material has passed. They see a few of its programs, which are made again.

use rustc_hash::FxHashSet;

use super::analysis::{Analysis, is_own};
use super::dead_write::DeadWrites;
use super::sighting::{self, Seen};
use super::{
    divergent_derivative, dropped_feature, late_color, low_precision, missing_return, portable_limit, undefined_math,
    unknown_macro, unset_variable, unwritten_varying,
};
use crate::base::diagnostic::{Diagnostic, Identity};
use crate::base::source::Span;
use crate::base::stage::{Stage, Stages};
use crate::base::variant::Variant;
use crate::check::{Checker, Program};
use crate::glsl::{self, Resource, Shader};
use crate::graft::Graft;
use crate::library::{Pass, Setup};

/// What the check of one graft leaves for the review.
pub struct Evidence {
    /// Its valid programs, the listed and the smallest first.
    pub seen: Vec<Seen>,
    /// If it was proved, variants that stand for all those which were not compiled.
    pub sample: Vec<Variant>,
}

/// The warnings of one material. Without `is_whole`, an application may bring variants that nobody has checked.
pub fn review(grafts: &[(&Graft, Evidence)], is_whole: bool, checker: &Checker) -> Vec<Diagnostic> {
    let (warnings, identities, dead_writes, followed) = Default::default();
    let mut review = Review { checker, warnings, identities, dead_writes, followed };
    for (graft, Evidence { seen, .. }) in grafts.iter().filter(|(_, evidence)| !evidence.seen.is_empty()) {
        for warning in unknown_macro::check(graft) {
            review.keep(warning);
        }
        for sample in sighting::samples(seen) {
            review.analyse(graft, sample);
        }
        review.measure(graft, seen);
    }
    if is_whole {
        for (graft, evidence) in grafts {
            review.seek_readers(graft, evidence);
        }
        review.warnings.extend(review.dead_writes.finish());
    }
    review.warnings
}

struct Review<'a> {
    checker: &'a Checker<'a>,
    warnings: Vec<Diagnostic>,
    identities: FxHashSet<Identity>,
    dead_writes: DeadWrites,
    /// The fingerprints of the stages in which the writes have been followed.
    followed: FxHashSet<u128>,
}

/// A program that has been compiled again.
struct Remade<'a> {
    program: &'a Program<'a>,
    shaders: Stages<&'a Shader>,
    fingerprints: Stages<u128>,
}

impl Review<'_> {
    /// Keeps the first report of each fault.
    fn keep(&mut self, warning: Diagnostic) {
        if self.identities.insert(warning.identity()) {
            self.warnings.push(warning);
        }
    }

    fn analyse(&mut self, graft: &Graft, seen: &Seen) {
        let found = remake_side(graft, &seen.variant, seen.side, self.checker, |remade| {
            let analyses = remade.analyses();
            for stage in Stage::ALL.into_iter().filter(|&stage| sighting::may_be_changed(graft, stage)) {
                self.followed.insert(remade.fingerprints[stage]);
                self.dead_writes.add(stage, analyses[stage].as_ref(), seen.is_listed);
            }
            findings(&analyses, seen.is_listed)
        });
        for (stage, warning) in found.unwrap_or_default() {
            if !self.identities.contains(&warning.identity()) {
                let variant = self.witness(graft, seen, &warning.identity());
                self.keep(graft.present(warning, Some(stage), Some(&variant)));
            }
        }
    }

    /// The variant without the features that a warning can do without. A proof packs many into each.
    fn witness(&self, graft: &Graft, seen: &Seen, sought: &Identity) -> Variant {
        let mut variant = seen.variant.clone();
        for key in seen.variant.features.keys().filter(|key| !seen.is_listed && graft.material.key_span(key).is_none())
        {
            let mut smaller = variant.clone();
            smaller.features.shift_remove(key);
            let has_it =
                |remade: Remade| findings(&remade.analyses(), false).iter().any(|(_, it)| it.identity() == *sought);
            if remake_side(graft, &smaller, seen.side, self.checker, has_it) == Some(true) {
                variant = smaller;
            }
        }
        variant
    }

    /// Reports each resource in the smallest listed variant that runs short of it where the stock program does not.
    fn measure(&mut self, graft: &Graft, seen: &[Seen]) {
        let mut short = seen.iter().filter(|seen| seen.is_listed && !seen.sighting.is_portable).peekable();
        let stock = short.peek().and(graft.base()).and_then(|_| graft.stock().ok());
        let (mut reported, mut tried) = (FxHashSet::default(), FxHashSet::default());
        for seen in short.filter(|seen| tried.insert(Stage::ALL.map(|stage| seen.sighting.fingerprints[stage]))) {
            let checker = self.checker;
            remake_side(graft, &seen.variant, seen.side, checker, |Remade { program, shaders, .. }| {
                for (stage, shader) in shaders.iter() {
                    for shortfall in glsl::shortfalls(shader) {
                        let key = (stage, shortfall.resource);
                        if reported.contains(&key)
                            || stock.as_ref().is_some_and(|it| runs_short(it, seen, key, checker))
                        {
                            continue;
                        }
                        reported.insert(key);
                        if let Some(warning) = portable_limit::warning(program, shader, &shortfall, first_change(graft))
                        {
                            self.keep(graft.present(warning, Some(stage), Some(&seen.variant)));
                        }
                    }
                }
            });
        }
    }

    /// Tries more programs for as long as a write has been dead in all so far. The fullest have the most readers.
    fn seek_readers(&mut self, graft: &Graft, evidence: &Evidence) {
        for variant in &evidence.sample {
            self.follow_writes(graft, variant);
        }
        for seen in evidence.seen.iter().rev() {
            let is_new = |stage| !self.followed.contains(&seen.sighting.fingerprints[stage]);
            if Stage::ALL.into_iter().any(|stage| is_new(stage) && self.dead_writes.has_suspects(graft, stage)) {
                self.follow_writes(graft, &seen.variant);
            }
        }
    }

    fn follow_writes(&mut self, graft: &Graft, variant: &Variant) {
        if !Stage::ALL.into_iter().any(|stage| self.dead_writes.has_suspects(graft, stage)) {
            return;
        }
        for setup in graft.setups(variant).unwrap_or_default() {
            remake(graft, variant, &setup, self.checker, |Remade { program, shaders, fingerprints }| {
                for (stage, shader) in shaders.iter() {
                    if self.dead_writes.has_suspects(graft, stage) && self.followed.insert(fingerprints[stage]) {
                        self.dead_writes.add(stage, Analysis::of(shader, program).as_ref(), false);
                    }
                }
            });
        }
    }
}

impl<'a> Remade<'a> {
    /// The fragment stage is most of the work, and is left out where it is all the library's.
    fn analyses(&self) -> Stages<Option<Analysis<'a>>> {
        Stages::from_fn(|stage| {
            let is_needed = stage == Stage::Vertex || sighting::may_be_changed(self.program.graft, stage);
            if is_needed { Analysis::of(self.shaders[stage], self.program) } else { None }
        })
    }
}

/// What the rules that need only one program say of it.
fn findings(analyses: &Stages<Option<Analysis>>, is_listed: bool) -> Vec<(Stage, Diagnostic)> {
    let mut found = Vec::new();
    for (stage, analysis) in analyses.iter() {
        let Some(analysis) = analysis else { continue };
        let material = &analysis.program.graft.material;
        let mut warnings = missing_return::check(analysis);
        warnings.extend(unset_variable::check(analysis, is_listed && material.variants.is_some()));
        warnings.extend(undefined_math::check(analysis));
        warnings.extend(divergent_derivative::check(analysis));
        if material.key_span("precision").is_some() || !sighting::has_lowered_precision(analysis.program.variant) {
            warnings.extend(low_precision::check(analysis));
        }
        found.extend(warnings.into_iter().map(|warning| (stage, warning)));
    }

    let Stages { vertex: Some(vertex), fragment } = analyses else { return found };
    if vertex.program.graft.subject.pass == Pass::Color {
        let fragment = fragment.as_ref();
        found.extend(fragment.and_then(|it| late_color::check(vertex, it, is_listed)).map(|it| (Stage::Fragment, it)));
        found.extend(unwritten_varying::point_size(vertex, fragment, is_listed).map(|it| (Stage::Vertex, it)));
        if is_listed {
            found.extend(dropped_feature::check(vertex, fragment));
        }
    }
    found
}

/// Compiles a program, and hands it on if both stages compile.
fn remake<T>(
    graft: &Graft,
    variant: &Variant,
    setup: &Setup,
    checker: &Checker,
    visit: impl FnOnce(Remade) -> T,
) -> Option<T> {
    let program = Program::assemble(graft, variant, setup).ok()?;
    let compiled =
        Stages::from_fn(|stage| checker.compiler.compile_in(setup.webgl, stage, &program.shaders[stage].text));
    let shaders = Stages::try_from_fn(|stage| compiled[stage].shader.as_deref().ok_or(())).ok()?;
    let fingerprints = compiled.as_ref().map(|compiled| compiled.fingerprint);
    Some(visit(Remade { program: &program, shaders, fingerprints }))
}

/// The same for the program of a variant that draws one side, or for its only one.
fn remake_side<T>(
    graft: &Graft,
    variant: &Variant,
    side: Option<&str>,
    checker: &Checker,
    visit: impl FnOnce(Remade) -> T,
) -> Option<T> {
    let setups = graft.setups(variant).ok()?;
    remake(graft, variant, setups.iter().find(|setup| setup.side == side).or(setups.first())?, checker, visit)
}

/// Whether another graft lacks a resource in the same variant.
fn runs_short(graft: &Graft, seen: &Seen, (stage, resource): (Stage, Resource), checker: &Checker) -> bool {
    let lacks = |remade: Remade| glsl::shortfalls(remade.shaders[stage]).iter().any(|it| it.resource == resource);
    remake_side(graft, &seen.variant, seen.side, checker, lacks) == Some(true)
}

/// The place that stands for a graft's patches.
fn first_change(graft: &Graft) -> Option<Span> {
    let defines = graft.material.patches.declarations.defines.values().map(|define| define.name.clone());
    graft.edits().map(|edit| edit.headline()).chain(defines).find(is_own)
}
