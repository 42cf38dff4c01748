//! `unchecked-code`: lines of a patch that no checked variant compiles.
//!
//! A fault in them would first show in a browser. List a variant that turns their `#if` on, or sweep. An
//! edit that its own filters skip counts only if the whole patch is skipped.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::Coverage;
use super::removal::{Removed, tokens};
use super::unknown_macro::{self, Excuse};
use crate::base::diagnostic::{Cause, Code, Diagnostic};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::glsl::outline::{Guard, Outline};
use crate::graft::Graft;

/// The other places of one cause that a warning shows.
const MOST_LABELS: usize = 3;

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
        let unless_allowed = |warning: Diagnostic| {
            Some(graft.present(warning, None, None))
                .filter(|warning| is_whole && !super::is_allowed(warning, &graft.material))
        };
        let unseen = coverage.unseen.lock().unwrap();
        let mut warnings = BTreeMap::new();
        for stage in Stage::ALL.into_iter().filter(|_| is_whole && !unseen.is_empty()) {
            warnings.extend(unseen_lines(graft, stage, &coverage.lines, &unseen, is_swept));
        }
        for line in &coverage.lines {
            let warning = warnings.get(line).cloned().and_then(unless_allowed);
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

    /// One warning for each condition in each file, and for each patch that is skipped.
    pub fn finish(self) -> Vec<Diagnostic> {
        let mut causes = IndexMap::<_, Vec<Diagnostic>>::new();
        let mut previous = None;
        for (line, warning) in self.lines {
            let Some(warning) = warning else {
                previous = None;
                continue;
            };
            let key = (line.source.path.clone(), warning.cause.clone());
            let is_next = previous.replace(key.clone()).as_ref() == Some(&key);
            let runs = causes.entry(key).or_default();
            match runs.last_mut() {
                Some(Diagnostic { code: Code::UnknownMacro, .. }) => {}
                Some(Diagnostic { span: Some(run), .. }) if is_next && is_continued_by(run, &line) => {
                    run.range.end = line.range.end;
                }
                _ => runs.push(warning),
            }
        }
        causes.into_values().filter_map(joined).chain(self.patches.into_values().flatten()).collect()
    }
}

/// What to say of each line of a stage that no program has compiled, if anything.
fn unseen_lines(
    graft: &Graft,
    stage: Stage,
    lines: &[Span],
    unseen: &FxHashSet<Span>,
    is_swept: bool,
) -> Vec<(Span, Diagnostic)> {
    let body = &graft.body[stage];
    let (outline, removed) = (Outline::of(body), Removed::of(graft, stage));
    let mut compiled: Vec<_> =
        lines.iter().filter(|line| !unseen.contains(line)).flat_map(|line| body.offsets_of(line)).collect();
    compiled.sort_unstable();
    let mut warnings = Vec::new();
    // A line that only repeats what the patch replaces is as much the library's as it was before.
    for line in lines.iter().filter(|line| unseen.contains(line) && !removed.has(tokens(line.text()))) {
        let Some(offset) = body.offsets_of(line).next() else { continue };
        let mut warning = Diagnostic::new(Code::Unchecked, "no checked variant compiles this code").at(line.clone());
        // The cause is the outermost branch that is not known to be taken.
        let around = outline.branches.iter().filter(|(_, bytes)| bytes.contains(&offset));
        let has_compiled =
            |start, end| compiled.get(compiled.partition_point(|&at| at < start)).is_some_and(|&at| at < end);
        let untaken: Vec<_> =
            around.filter(|(_, it)| !has_compiled(it.start, it.end)).map(|(guard, _)| guard).collect();
        // The language's version is the release's to choose, so this is a branch for other releases.
        if untaken.iter().any(|guard| guard.macros().contains(&"__VERSION__")) {
            continue;
        }
        match untaken.iter().find_map(|guard| unknown_macro::excuse(graft, body, guard)) {
            Some(Excuse::Told) => continue,
            Some(Excuse::NewMacro(unknown)) => warning = *unknown,
            None => {
                let guards: Vec<_> = untaken.iter().map(ToString::to_string).collect();
                warning.notes.extend((!guards.is_empty()).then(|| format!("it is under {}", guards.join(" and "))));
                warning = warning
                    .help(help(graft, &untaken, is_swept))
                    .caused_by(Cause::Name(guards.into_iter().next().unwrap_or_default()));
            }
        }
        warnings.push((line.clone(), warning));
    }
    warnings
}

fn help(graft: &Graft, untaken: &[&Guard], is_swept: bool) -> &'static str {
    // No variant has taken the branch, so it takes a macro that the library knows nothing of, and no other.
    let is_users = |name: &str| {
        !graft.catalog.library.can_set(name) && !graft.catalog.chunks().any(|chunk| chunk.code.text().contains(name))
    };
    let takes_defines = |guard: &&Guard| {
        guard.macros().into_iter().any(is_users)
            && guard.holds(|name| (!is_users(name)).then_some(false)) != Some(false)
    };
    if !is_swept {
        "add a variant that turns it on to `variants`, or run `check --sweep`"
    } else if untaken.first().is_some_and(takes_defines) {
        "no variant turns it on: check the spelling, or set the macro under `defines` in `variants`"
    } else {
        "no variant of this base turns it on: check the condition, or remove the code"
    }
}

/// The warning of the first run of lines that have one cause, with the others beside it.
fn joined(runs: Vec<Diagnostic>) -> Option<Diagnostic> {
    let more = runs.len().saturating_sub(1 + MOST_LABELS);
    let mut runs = runs.into_iter();
    let mut first = runs.next()?;
    for span in runs.take(MOST_LABELS).filter_map(|run| run.span) {
        first = first.label(span.first_line(), "nor this");
    }
    first.notes.extend((more > 0).then(|| format!("the same condition leaves out {more} more of its places")));
    Some(first)
}

fn settle(known: &mut Option<Diagnostic>, new: Option<Diagnostic>) {
    known.take_if(|_| new.is_none());
}

fn is_continued_by(run: &Span, line: &Span) -> bool {
    let between = run.source.text.get(run.range.end..line.range.start);
    run.source.path == line.source.path && between.is_some_and(|between| !between.contains("[[edit]]"))
}
