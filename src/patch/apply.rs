//! Applies edits to one stage, in order.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::document::{Content, Document, Group, Segment, Time, View};
use super::edit::{Action, Count, Edit, Needle, NeedleKind, times};
use super::fault::Fault;
use super::order;
use super::search::{self, Found, Lost};
use crate::base::diagnostic::{Cause, Code, Diagnostic, Fix};
use crate::base::limits;
use crate::base::stage::Stage;
use crate::base::traced::Traced;
use crate::glsl::lex;
use crate::library::Catalog;

/// How many of an ambiguous place's occurrences are shown.
const SHOWN: usize = 3;

/// Makes each edit whose place is found. The edit at index `i` has the time `i + 1`.
pub fn apply(document: &mut Document, edits: &[&Edit], stage: Stage, catalog: &Catalog, faults: &mut Vec<Fault>) {
    let mut failed = Vec::<&Edit>::new();
    for (index, edit) in edits.iter().enumerate() {
        if document.is_abandoned() || failed.len() == limits::SHADER_PROBLEMS {
            break;
        }
        let view = document.view();
        let earlier = &edits[..index];
        match search::find(&edit.place, &view) {
            Ok((needle, found)) => match choose(edit, needle, found, &view, stage) {
                Ok(found) => {
                    Splicer { edit, needle, earlier, catalog, faults }.splice(document, &view, &found);
                    continue;
                }
                Err(diagnostic) => faults.push(Fault::Explained(diagnostic)),
            },
            // The place would have come from an edit that is reported already.
            Err(lost) if failed.iter().any(|failed| would_add(failed, &lost)) => {}
            Err(lost) => faults.push(removal(edit, earlier, document).map_or(Fault::Lost(lost), Fault::from)),
        }
        failed.push(edit);
    }
}

/// Holds the occurrences to the edit's `count`, and picks its `nth`.
fn choose(
    edit: &Edit,
    needle: &Needle,
    found: Vec<Found>,
    view: &View,
    stage: Stage,
) -> Result<Vec<Found>, Box<Diagnostic>> {
    let is_found = format!("{} is found {} in the {stage} stage", needle.describe(), times(found.len()));
    let (code, message, help) = match (edit.count, &edit.nth) {
        (Count::Exactly(count), _) if found.len() > count => (
            Code::AnchorAmbiguous,
            format!("{is_found}, but must be found {}", times(count)),
            format!(
                "narrow the place with `chunk`, `function` or a longer text; or say `count = {}` to edit them all, \
                 with `nth` to pick one",
                found.len()
            ),
        ),
        (Count::Exactly(count), _) if found.len() < count => (
            Code::AnchorNotFound,
            format!("{is_found}, but must be found {}", times(count)),
            format!("if that is right for this library, say `count = {}` or `count = \"all\"`", found.len()),
        ),
        (_, Some((nth, _))) if *nth > found.len() => {
            (Code::AnchorNotFound, format!("{is_found}, but `nth` is {nth}"), "`nth` counts from 1".into())
        }
        (_, Some((nth, _))) => return Ok(vec![found[nth - 1].clone()]),
        (_, None) => return Ok(found),
    };
    let mut diagnostic = Diagnostic::new(code, message).at(needle.span.clone()).caused_by(Cause::Text).help(help);
    if edit.count != Count::Exactly(found.len()) && edit.count != Count::OneOrMore {
        let fix = edit.table().and_then(|table| table.fix_key("count", &found.len().to_string()));
        diagnostic = diagnostic.fixes(fix.map(Fix::into_guess));
    }
    for (index, found) in found.iter().enumerate().take(SHOWN) {
        let first_line = view.text[found.bytes.clone()].find('\n').unwrap_or(found.bytes.len());
        let chunk = view.chunk_at(found.bytes.start).map(|chunk| format!(", in `{chunk}`")).unwrap_or_default();
        let origin = view.text.origin(found.bytes.start..found.bytes.start + first_line);
        diagnostic.labels.extend(origin.map(|origin| (origin, format!("number {}{chunk}", index + 1))));
    }
    Err(Box::new(diagnostic))
}

fn would_add(edit: &Edit, lost: &Lost) -> bool {
    let holds = |glsl: &str, needle: &Needle| match needle.kind {
        NeedleKind::Chunk => glsl.contains(&format!("<{}>", needle.text)),
        _ => !search::find_in_text(needle, glsl, 0).is_empty(),
    };
    edit.actions.iter().any(|(_, glsl)| lost.alternatives.iter().any(|needle| holds(&glsl.text, needle)))
}

/// Looks back for the edit that took the place away.
fn removal(edit: &Edit, earlier: &[&Edit], document: &Document) -> Option<Diagnostic> {
    let (needle, culprit) = earlier.iter().enumerate().rev().find_map(|(time, culprit)| {
        search::find(&edit.place, &document.view_at(time)).ok().map(|(needle, _)| (needle, culprit))
    })?;
    let (place, theirs) = (needle.describe(), &culprit.span.source);
    let diagnostic = if Arc::ptr_eq(theirs, &edit.span.source) {
        Diagnostic::new(Code::AnchorNotFound, format!("{place} was removed by an earlier edit of this patch"))
            .help("each edit sees the result of those before it: swap the two, or join them")
    } else {
        let (theirs, ours) = (theirs.path.display(), edit.span.source.path.display());
        Diagnostic::new(
            Code::PatchConflict,
            format!("{place} was removed by `{theirs}`, before `{ours}` could edit it"),
        )
        .help(format!("list `{ours}` first in `patches`, or let `{theirs}` keep what it replaces"))
    };
    let removal = culprit.place.steps().next_back().map_or(&culprit.span, |step| &step[0].span);
    Some(diagnostic.at(needle.span.clone()).label(removal.clone(), "removed by this edit"))
}

struct Splicer<'a> {
    edit: &'a Edit,
    needle: &'a Needle,
    earlier: &'a [&'a Edit],
    catalog: &'a Catalog,
    faults: &'a mut Vec<Fault>,
}

impl Splicer<'_> {
    fn splice(&mut self, document: &mut Document, view: &View, found: &[Found]) {
        let in_text = found.iter().filter(|found| found.segments.is_none());
        let ranges = in_text.flat_map(|found| [&found.bytes].into_iter().chain(&found.body));
        document.split(view, ranges.flat_map(|range| [range.start, range.end]).collect());
        let split = document.view();

        let time = self.earlier.len() + 1;
        let places: Vec<_> =
            found.iter().map(|found| found.segments.clone().unwrap_or_else(|| split.segments(&found.bytes))).collect();
        // Found before anything is removed, which would hide what a place lies in.
        let is_same_place = |added: Time| self.earlier.get(added - 1).is_some_and(|edit| edit.place.names(self.needle));
        let wants_end = self.edit.actions.iter().any(|(action, _)| *action == Action::After);
        let ends = if wants_end { order::ends_of(document, &places, is_same_place) } else { Vec::new() };

        let mut insertions = Vec::new();
        for (nth, (found, place)) in found.iter().zip(places).enumerate() {
            let body = found.body.clone().unwrap_or_default();
            for (action, glsl) in &self.edit.actions {
                let index = match action {
                    Action::Before | Action::Replace => place.start,
                    Action::After => ends[nth],
                    Action::Start => order::past_additions(document, split.segments(&(body.start - 1..body.start)).end),
                    Action::End => split.segments(&(body.end..body.end + 1)).start,
                };
                if *action == Action::Replace {
                    remove(document, place.clone(), time);
                }
                if !document.is_abandoned() {
                    let text = self.set_apart(fill_groups(&glsl.text, found, view), *action, found, &view.text);
                    let group = Group::Insertion {
                        action: *action,
                        chunk: found.segments.as_ref().map(|_| self.needle.text.clone()),
                    };
                    insertions.push((index, document.group(group, &text, time, self.catalog, self.faults)));
                }
            }
        }
        insert(document, insertions);
    }

    /// Adds the line ends or spaces that keep GLSL from running into the text around it.
    fn set_apart(&self, glsl: Traced, action: Action, found: &Found, text: &str) -> Traced {
        let Some(origin) = glsl.origin(0..0) else { return glsl };
        let body = found.body.clone().unwrap_or_default();
        let (left, right) = match action {
            Action::Before => (&text[..found.bytes.start], &text[found.bytes.start..]),
            Action::Replace => (&text[..found.bytes.start], &text[found.bytes.end..]),
            Action::After => (&text[..found.bytes.end], &text[found.bytes.end..]),
            Action::Start => (&text[..body.start], &text[body.start..]),
            Action::End => (&text[..body.end], &text[body.end..]),
        };
        let starts_line = left.trim_end_matches([' ', '\t']).bytes().next_back().is_none_or(|last| last == b'\n');
        let ends_line = right.bytes().next().is_none_or(|next| next == b'\n');
        let (own_lines, gap) = match self.needle.kind {
            NeedleKind::Chunk | NeedleKind::Function => (true, "\n"),
            NeedleKind::Text => (self.is_at_directive(&glsl, action, &text[found.bytes.clone()], ends_line), " "),
            NeedleKind::Regex(_) => (false, ""),
        };
        let last_line = glsl.rsplit('\n').next().unwrap_or_default();
        // An empty chunk still has a line to itself where the `#include` is kept, as the emitted module keeps it.
        let lead = if own_lines || glsl.trim_start_matches([' ', '\t']).starts_with('#') {
            if starts_line && action != Action::After { "" } else { "\n" }
        } else {
            if starts_line || left.ends_with([' ', '\t']) { "" } else { gap }
        };
        let trail = if own_lines || last_line.trim_start().starts_with('#') || last_line.contains("//") {
            if ends_line && action != Action::Before { "" } else { "\n" }
        } else {
            if right.starts_with(char::is_whitespace) || last_line.is_empty() { "" } else { gap }
        };
        let length = glsl.len() - usize::from(own_lines && glsl.ends_with('\n'));
        let mut padded = Traced::standing_for(lead, &origin);
        padded.push_part(&glsl, 0..length);
        padded.push_for(trail, &glsl.origin(length..length).unwrap_or(origin));
        padded
    }

    /// Whether GLSL goes in front of a directive, or is a statement that goes behind a whole one.
    fn is_at_directive(&self, glsl: &str, action: Action, place: &str, ends_line: bool) -> bool {
        let is_statement = lex(glsl).last().is_some_and(|last| matches!(&glsl[last.range], ";" | "}"));
        let last_line = place.rsplit('\n').next().unwrap_or_default().trim_start();
        match action {
            Action::Before => place.starts_with('#'),
            Action::After => last_line.starts_with('#') && ends_line && is_statement,
            _ => false,
        }
    }
}

/// Puts a regex's groups in place of `$1` or `${1}`.
fn fill_groups(glsl: &Traced, found: &Found, view: &View) -> Traced {
    static GROUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$(?:([0-9])|\{([0-9]+)\})").unwrap());
    let (mut filled, mut copied) = (Traced::default(), 0);
    for reference in GROUP.captures_iter(glsl) {
        let (_, [number]) = reference.extract();
        if let Some(group) = number.parse().ok().and_then(|number: usize| found.groups.get(number)) {
            filled.push_part(glsl, copied..reference.get_match().start());
            filled.push_part(&view.text, group.clone().unwrap_or_default());
            copied = reference.get_match().end();
        }
        // The document refuses this much already.
        if filled.len() > limits::TEXT_SIZE {
            break;
        }
    }
    filled.push_part(glsl, copied..glsl.len());
    filled
}

/// Removes the text of these segments, and the groups that lie wholly among them.
fn remove(document: &mut Document, segments: Range<usize>, time: Time) {
    for index in segments.clone() {
        let is_inside = match document.segments[index].content {
            Content::Text(_) => true,
            Content::Open(_) => document.group_end(index) <= segments.end,
            Content::Close => false,
        };
        if is_inside {
            document.segments[index].removed.get_or_insert(time);
        }
    }
}

/// Puts each run of segments in front of the one at its index.
pub(super) fn insert(document: &mut Document, mut insertions: Vec<(usize, Vec<Segment>)>) {
    insertions.sort_by_key(|(index, _)| *index);
    let mut old = std::mem::take(&mut document.segments).into_iter();
    let mut taken = 0;
    for (index, segments) in insertions {
        document.segments.extend(old.by_ref().take(index - taken));
        document.segments.extend(segments);
        taken = index;
    }
    document.segments.extend(old);
}
