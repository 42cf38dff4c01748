//! What is kept of each valid program for the rules that run afterwards, and the choice of the few programs that they
//! analyse.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::analysis::is_own;
use super::{dropped_feature, late_color};
use crate::base::stage::{Stage, Stages};
use crate::base::variant::{Setting, Variant};
use crate::check::{Program, Verdict};
use crate::glsl;
use crate::graft::Graft;
use crate::library::Setup;

/// What the rules need to know of a program to tell whether it has anything new for them.
pub struct Sighting {
    /// Each stretch of the user's text between directives, together with whether it is compiled.
    pieces: Stages<Vec<u64>>,
    converts_output: bool,
    pub(super) fingerprints: Stages<u128>,
    pub(super) is_portable: bool,
}

/// A variant that was checked, and one of its programs.
pub struct Seen {
    pub(super) variant: Variant,
    pub(super) side: Option<&'static str>,
    /// Whether the user asked for the variant. The plain one of a material with no table counts.
    pub(super) is_listed: bool,
    pub(super) sighting: Arc<Sighting>,
    /// What may give the user's code in a stage a new meaning. Only listed variants are judged for these.
    aspects: Vec<(Stage, &'static str)>,
}

impl Sighting {
    /// `None` for a program that is not valid, or that is all the library's.
    pub fn of(program: &Program, verdict: &Verdict) -> Option<Sighting> {
        let shaders = verdict.shaders()?;
        let graft = program.graft;
        let is_changed = Stage::ALL.into_iter().any(|stage| may_be_changed(graft, stage));
        if !verdict.problems.is_empty() || (!is_changed && graft.subject.defines.is_empty()) {
            return None;
        }
        Some(Sighting {
            pieces: Stages::from_fn(|stage| pieces(program, verdict, stage)),
            converts_output: late_color::converts_output(shaders.fragment),
            fingerprints: verdict.compiled.as_ref().map(|it| it.as_ref().map_or(0, |compiled| compiled.fingerprint)),
            is_portable: shaders.iter().all(|(_, shader)| glsl::shortfalls(shader).is_empty()),
        })
    }
}

impl Seen {
    pub fn new(graft: &Graft, (variant, setup): (&Variant, &Setup), is_listed: bool, sighting: Arc<Sighting>) -> Seen {
        let mut aspects = Vec::new();
        if is_listed {
            aspects.extend(dropped_feature::turned_on(graft, variant, setup).iter().map(|it| (it.stage, it.key)));
            if setup.points {
                aspects.push((Stage::Vertex, "points"));
            }
            if has_lowered_precision(variant) {
                aspects.extend(Stage::ALL.map(|stage| (stage, "precision")));
            }
            if sighting.converts_output || late_color::is_raw_on_canvas(graft, variant) {
                aspects.push((Stage::Fragment, "conversion"));
            }
        }
        Seen { variant: variant.clone(), side: setup.side, is_listed, sighting, aspects }
    }
}

/// Whether a stage can have code that is not the library's, or lack some that is.
pub(super) fn may_be_changed(graft: &Graft, stage: Stage) -> bool {
    graft.base().is_none() || !graft.catalog.own.is_empty() || graft.edits().any(|edit| edit.stages.contains(&stage))
}

pub(super) fn has_lowered_precision(variant: &Variant) -> bool {
    matches!(variant.features.get("precision"), Some(Setting::Text(precision)) if precision != "highp")
}

/// Each stretch goes by where it was written, so the copies that unrolling makes are one. The stage itself is one too,
/// for the edits that only remove.
fn pieces(program: &Program, verdict: &Verdict, stage: Stage) -> Vec<u64> {
    let shader = &program.shaders[stage];
    let mut pieces = vec![stage as u64];
    for (bytes, origin) in shader.body.runs().filter(|(_, origin)| is_own(origin)) {
        let text = &shader.body.as_bytes()[bytes.clone()];
        let directives = memchr::memchr_iter(b'#', text);
        let next_lines = directives.filter_map(|at| Some(at + memchr::memchr(b'\n', &text[at..])? + 1));
        for start in next_lines.chain([0]) {
            let is_live = verdict.is_live(stage, shader.in_text(bytes.start + start));
            let written = (Arc::as_ptr(&origin.source), origin.range.start + start);
            pieces.push(FxBuildHasher.hash_one((stage, written, is_live)));
        }
    }
    pieces
}

/// The first of `seen` to compile each piece of the user's code, the first to leave it out, and the first to do either
/// with each aspect. However many variants there are, that is a handful.
pub(super) fn samples(seen: &[Seen]) -> Vec<&Seen> {
    let (mut met, mut kinds) = (FxHashSet::default(), FxHashSet::default());
    let mut samples = Vec::new();
    for one in seen {
        let known = met.len();
        for (stage, pieces) in one.sighting.pieces.iter() {
            let aspects = one.aspects.iter().filter(|(own, _)| *own == stage).map(|&(_, aspect)| aspect);
            for aspect in aspects.chain([""]).filter(|&aspect| kinds.insert((pieces, aspect))) {
                met.extend(pieces.iter().map(|&piece| (piece, aspect)));
            }
        }
        if met.len() > known {
            samples.push(one);
        }
    }
    samples
}
