//! Finds an edit's place in a stage's text, in every `#if` branch.

use std::ops::Range;

use super::document::View;
use super::edit::{Needle, NeedleKind, Place};
use crate::glsl::lex;
use crate::glsl::outline;

/// One occurrence of a place.
#[derive(Clone, Debug, Default)]
pub struct Found {
    pub bytes: Range<usize>,
    /// For a chunk, its segments, which its bytes cannot tell if it is empty or starts with another.
    pub segments: Option<Range<usize>>,
    /// For a function, the bytes between its braces.
    pub body: Option<Range<usize>>,
    /// For a regex, its groups.
    pub groups: Vec<Option<Range<usize>>>,
}

/// The step of a place that was not found.
#[derive(Clone, Debug)]
pub struct Lost {
    pub alternatives: Vec<Needle>,
    /// The step before it, in which it was searched for.
    pub inside: Option<Needle>,
}

/// Every occurrence of a place in order, and the alternative of its last step that was used.
pub fn find<'a>(place: &'a Place, view: &View) -> Result<(&'a Needle, Vec<Found>), Box<Lost>> {
    let mut scopes = vec![Found { bytes: 0..view.text.len(), ..Found::default() }];
    let mut used = None::<&Needle>;
    for step in place.steps() {
        let search = |needle| {
            let within = |scope: &Found| occurrences(needle, view, scope.body.clone().unwrap_or(scope.bytes.clone()));
            Some((needle, scopes.iter().flat_map(within).collect::<Vec<_>>())).filter(|(_, found)| !found.is_empty())
        };
        let lost = || Box::new(Lost { alternatives: step.to_vec(), inside: used.cloned() });
        let (needle, found) = step.iter().find_map(search).ok_or_else(lost)?;
        (used, scopes) = (Some(needle), found);
    }
    Ok((used.expect("an edit has a place"), scopes))
}

fn occurrences(needle: &Needle, view: &View, scope: Range<usize>) -> Vec<Found> {
    if !matches!(needle.kind, NeedleKind::Chunk) {
        return find_in_text(needle, &view.text[scope.clone()], scope.start);
    }
    let mut found = Vec::<Found>::new();
    for (_, segments) in view.includes.iter().filter(|(name, _)| *name == needle.text) {
        // An override and the original that it includes are one place.
        if found.last().and_then(|last| last.segments.as_ref()).is_none_or(|last| last.end <= segments.start) {
            found.push(Found { bytes: view.bytes(segments), segments: Some(segments.clone()), ..Found::default() });
        }
    }
    found
}

/// The occurrences of anything but a chunk in a text that starts at `offset`.
pub fn find_in_text(needle: &Needle, text: &str, offset: usize) -> Vec<Found> {
    let moved = |range: Range<usize>| range.start + offset..range.end + offset;
    match &needle.kind {
        NeedleKind::Chunk => Vec::new(),
        NeedleKind::Function => outline::definitions(text, &needle.text)
            .map(|function| Found {
                bytes: moved(function.whole),
                body: Some(moved(function.body)),
                ..Found::default()
            })
            .collect(),
        NeedleKind::Text => token_runs(&needle.text, text)
            .into_iter()
            .map(|run| Found { bytes: moved(run), ..Found::default() })
            .collect(),
        NeedleKind::Regex(regex) => regex
            .captures_iter(text)
            .map(|groups| Found {
                bytes: moved(groups.get_match().range()),
                groups: groups.iter().map(|group| group.map(|group| moved(group.range()))).collect(),
                ..Found::default()
            })
            .collect(),
    }
}

/// The runs of `text` that have the tokens of `wanted`. They do not overlap.
fn token_runs(wanted: &str, text: &str) -> Vec<Range<usize>> {
    let wanted: Vec<_> = lex(wanted).map(|token| &wanted[token.range]).collect();
    let tokens: Vec<_> = lex(text).map(|token| token.range).collect();
    let (mut runs, mut at) = (Vec::new(), 0);
    while let Some(run) = tokens.get(at..at + wanted.len()).filter(|run| !run.is_empty()) {
        if run.iter().zip(&wanted).all(|(token, wanted)| text[token.clone()] == **wanted) {
            runs.push(run[0].start..run[run.len() - 1].end);
            at += run.len();
        } else {
            at += 1;
        }
    }
    runs
}
