//! `unchecked-code`: lines of a patch that no checked variant compiles.
//!
//! A fault in them would first show in a browser. List a variant that turns their `#if` on, or sweep. An
//! edit that its own filters skip counts only if the whole patch is skipped.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::Coverage;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;
use crate::glsl::outline::Outline;
use crate::graft::Graft;

/// Gathers over a whole run, since a line that one material or library compiles has been checked.
/// `None` marks what is settled; a warning is what to say if nothing settles it.
#[derive(Default)]
pub struct UncheckedCode {
    lines: BTreeMap<Span, Option<Diagnostic>>,
    patches: BTreeMap<PathBuf, Option<Diagnostic>>,
}

impl UncheckedCode {
    /// Takes in a checked graft. If it was not checked in full, `is_whole` is false and it settles its lines.
    pub fn add(&mut self, graft: &Graft, coverage: &Coverage, is_whole: bool, is_swept: bool) {
        let help = match is_swept {
            true => "the sweep never turns it on: check the spelling, or set the macro under `defines` in `variants`",
            false => "add a variant that turns it on to `variants`, or run `check --sweep`",
        };
        let unless_allowed = |warning: Diagnostic| {
            Some(graft.present(warning, None, None))
                .filter(|warning| is_whole && !super::is_allowed(warning, &graft.material))
        };
        let unseen = coverage.unseen.lock().unwrap();
        let outlines = (!unseen.is_empty()).then(|| graft.body.as_ref().map(|body| Outline::of(body)));
        for line in &coverage.lines {
            let warning = outlines.as_ref().filter(|_| unseen.contains(line)).and_then(|outlines| {
                let (stage, offset) =
                    graft.body.iter().find_map(|(stage, body)| Some((stage, body.offsets_of(line).next()?)))?;
                let guards: Vec<_> = outlines[stage].guards(offset).map(ToString::to_string).collect();
                let mut warning =
                    Diagnostic::new(Code::Unchecked, "no checked variant compiles this code").at(line.clone());
                warning.notes.extend((!guards.is_empty()).then(|| format!("it is under {}", guards.join(" and "))));
                unless_allowed(warning.help(help))
            });
            settle(self.lines.entry(line.clone()).or_insert(warning.clone()), warning);
        }
        for patch in
            graft.material.patches.list.iter().filter(|patch| patch.effect.is_none() && !patch.edits.is_empty())
        {
            let is_skipped = !graft.edits().any(|edit| Arc::ptr_eq(&edit.span.source, &patch.source));
            let warning = is_skipped.then(|| {
                Diagnostic::new(Code::Unchecked, "every edit of this patch is skipped, so it changes nothing")
                    .at(patch.edits[0].span.clone())
                    .label(patch.named.clone(), "the patch is listed here")
                    .help("widen `versions` or `bases`, or add edits for this library")
            });
            let warning = warning.and_then(unless_allowed);
            settle(self.patches.entry(patch.source.path.clone()).or_insert(warning.clone()), warning);
        }
    }

    /// One warning for each run of lines, and for each patch that is skipped.
    pub fn finish(self) -> Vec<Diagnostic> {
        let mut runs = Vec::<Diagnostic>::new();
        let mut is_in_run = false;
        for (line, warning) in self.lines {
            let last = runs
                .last_mut()
                .filter(|last| is_in_run && warning.as_ref().is_some_and(|next| next.notes == last.notes));
            is_in_run = warning.is_some();
            match last.and_then(|last| last.span.as_mut()) {
                Some(run) if is_continued_by(run, &line) => run.range.end = line.range.end,
                _ => runs.extend(warning),
            }
        }
        runs.into_iter().chain(self.patches.into_values().flatten()).collect()
    }
}

fn settle(known: &mut Option<Diagnostic>, new: Option<Diagnostic>) {
    known.take_if(|_| new.is_none());
}

fn is_continued_by(run: &Span, line: &Span) -> bool {
    let between = run.source.text.get(run.range.end..line.range.start);
    run.source.path == line.source.path && between.is_some_and(|between| !between.contains("[[edit]]"))
}
