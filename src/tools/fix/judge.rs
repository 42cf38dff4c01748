//! Decides from two checks whether the fixes between them helped.
//!
//! An error that is new after a fix was either caused by it or hidden by its fault. It counts as hidden if its material
//! was failing on that library, an error of the same phase or an earlier one went away there, and it does not lie in
//! what the fix wrote. What a fix writes into a macro may be anywhere.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::diagnostic::{Cause, Code, Diagnostic, TextEdit};
use crate::base::files::Files;
use crate::base::source::Span;
use crate::driver::Report;

/// When a fault shows. One phase runs only if those before it have passed. Linking is a part of compiling, since a
/// fault of either in one variant keeps others from being tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Reading,
    Grafting,
    Compiling,
    Warning,
}

pub enum Judgement<'a> {
    Helps,
    /// These errors lie where the fixes wrote. If safe fixes mend them too, they were hidden; if not, a guess was wrong.
    HelpsIfMended(Vec<&'a Diagnostic>),
    Harms,
}

/// Fixes that were made together.
pub struct Trial<'a> {
    pub files: &'a Files,
    /// By real path.
    pub edits: &'a BTreeMap<PathBuf, Vec<TextEdit>>,
    /// The faults that they are for.
    pub targets: &'a [&'a Diagnostic],
}

impl Phase {
    pub fn of(fault: &Diagnostic) -> Phase {
        match fault.code {
            _ if !fault.is_error() => Phase::Warning,
            Code::UnknownFeature | Code::Library => Phase::Compiling,
            // An effect is compiled when it is read.
            _ if fault.context.stage.is_none() => Phase::Reading,
            Code::UnknownChunk | Code::AnchorNotFound | Code::AnchorAmbiguous | Code::PatchConflict => Phase::Grafting,
            _ => Phase::Compiling,
        }
    }
}

impl Trial<'_> {
    pub fn judge<'a>(&self, before: &Report, after: &'a Report) -> Judgement<'a> {
        if self.targets.iter().any(|target| after.diagnostics.iter().any(|fault| self.has_stayed(target, fault))) {
            return Judgement::Harms;
        }
        let mut gone: Vec<_> = before.diagnostics.iter().collect();
        let mut new: Vec<_> = after.diagnostics.iter().filter(|fault| fault.is_error()).collect();
        pair_off(&mut gone, &mut new, |old, fault| self.has_stayed(old, fault));
        // A fix may copy an edit, and with it that edit's other faults.
        let is_target = |old: &Diagnostic| self.targets.iter().any(|target| target.identity() == old.identity());
        pair_off(&mut gone, &mut new, |old, fault| !is_target(old) && is_alike(old, fault));

        // One diagnostic stands for every material that has the fault, so it does not show which were sound.
        let has_broken_a_material = before.materials.iter().zip(&after.materials).any(|(was, is)| {
            (&was.material, &was.library) == (&is.material, &is.library) && was.errors == 0 && is.errors > 0
        });
        if has_broken_a_material && self.targets.iter().any(|target| target.is_error()) {
            return Judgement::Harms;
        }

        let (mut suspects, is_in_a_macro) = (Vec::new(), self.changes_a_macro());
        for error in new {
            let is_on_its_library = |old: &&Diagnostic| match (&old.context.library, &error.context.library) {
                (Some(theirs), Some(ours)) => theirs == ours,
                _ => true,
            };
            let went: Vec<_> = gone.iter().copied().filter(is_on_its_library).collect();
            if went.iter().any(|old| could_hide(old, error)) {
                suspects.extend((is_in_a_macro || self.lies_at_a_change(error)).then_some(error));
            } else if went.iter().any(|old| !old.is_error() && is_target(old)) {
                // The fix of a warning may turn code on that this release has never compiled.
                suspects.push(error);
            } else {
                return Judgement::Harms;
            }
        }
        if suspects.is_empty() { Judgement::Helps } else { Judgement::HelpsIfMended(suspects) }
    }

    /// Whether a fault from before the edits is one from after them.
    fn has_stayed(&self, old: &Diagnostic, fault: &Diagnostic) -> bool {
        let is_at_its_place = match (&old.span, &fault.span) {
            (Some(was), Some(is)) => was.source.path == is.source.path && self.moved(was) == is.range.start,
            (was, is) => was.is_none() && is.is_none(),
        };
        is_at_its_place && is_of_one_kind(old, fault)
    }

    /// Where a span starts after the edits.
    fn moved(&self, span: &Span) -> usize {
        let mut moved = span.range.start;
        for (old, new) in self.ranges(span) {
            if old.end <= span.range.start {
                moved = new.end + (span.range.start - old.end);
            } else if old.start < span.range.start {
                moved = new.start;
            }
        }
        moved
    }

    /// Whether an edit is in the body of a `#define`. In a TOML string, `\n` may end its line.
    fn changes_a_macro(&self) -> bool {
        static OPEN_DEFINE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"#(?:\s|\\t)*define\b(?:\\\\\\n|\\[^n]|[^\\\n])*\z").unwrap());
        self.edits
            .values()
            .flatten()
            .any(|TextEdit { span, .. }| OPEN_DEFINE.is_match(&span.source.text[..span.range.start]))
    }

    fn lies_at_a_change(&self, error: &Diagnostic) -> bool {
        // Nothing checks the statement around an unknown name, so a wrong guess at one shows anywhere in it. But it
        // does not make another name unknown.
        let has_guessed =
            error.code == Code::TypeMismatch && self.targets.iter().any(|target| target.code == Code::Undeclared);
        let mut spans = error.span.iter().chain(error.labels.iter().map(|(span, _)| span));
        spans.any(|span| {
            self.ranges(span).iter().any(|(old, new)| {
                let is_inside = new.start <= span.range.start && span.range.end <= new.end;
                let between = span.range.end.min(new.end)..span.range.start.max(new.start);
                let between = span.source.text.get(between).unwrap_or_default();
                is_inside || (has_guessed && !old.is_empty() && !between.contains([';', '{', '}']))
            })
        })
    }

    /// The bytes that each edit of a span's file took, and those that it left.
    fn ranges(&self, span: &Span) -> Vec<(Range<usize>, Range<usize>)> {
        let (mut ranges, mut old_end, mut new_end) = (Vec::new(), 0, 0);
        for edit in self.edits.get(&self.files.real_path(&span.source.path)).into_iter().flatten() {
            let old = edit.span.range.clone();
            let start = new_end + old.start.saturating_sub(old_end);
            (old_end, new_end) = (old.end, start + edit.text.replace("\r\n", "\n").len());
            ranges.push((old, start..new_end));
        }
        ranges
    }
}

fn could_hide(old: &Diagnostic, error: &Diagnostic) -> bool {
    let (earlier, later) = (Phase::of(old), Phase::of(error));
    // Only code that was not parsed can hide a declaration.
    let is_plain_to_see = earlier == later && error.code == Code::Redefinition && old.code != Code::Syntax;
    earlier <= later && !(is_plain_to_see && later == Phase::Compiling)
}

fn is_of_one_kind(one: &Diagnostic, other: &Diagnostic) -> bool {
    (one.code, &one.cause, &one.context.library) == (other.code, &other.cause, &other.context.library)
        && (one.cause != Cause::Unstated || one.message == other.message)
}

fn is_alike(one: &Diagnostic, other: &Diagnostic) -> bool {
    let text =
        |fault: &'_ Diagnostic| fault.span.as_ref().map(|span| (span.source.path.clone(), span.text().to_owned()));
    is_of_one_kind(one, other) && text(one) == text(other)
}

/// Takes the pairs that match out of both lists.
fn pair_off(
    old: &mut Vec<&Diagnostic>,
    new: &mut Vec<&Diagnostic>,
    matches: impl Fn(&Diagnostic, &Diagnostic) -> bool,
) {
    new.retain(|fault| match old.iter().position(|old| matches(old, fault)) {
        Some(index) => {
            old.remove(index);
            false
        }
        None => true,
    });
}
