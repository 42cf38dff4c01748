//! Keeps GLSL that is added behind one place in the order applied, so that later code can use earlier code.

use std::ops::Range;

use super::document::{Content, Document, Group, Time};
use super::edit::Action;

/// Skips what earlier edits put behind the place that ends at this segment.
pub fn past_additions(document: &Document, mut index: usize) -> usize {
    while let Some(Content::Open(Group::Insertion { action: Action::After | Action::Start, .. })) =
        document.segments.get(index).map(|segment| &segment.content)
    {
        index = document.group_end(index);
    }
    index
}

/// The segment at which `after` puts its GLSL, for each of an edit's places.
///
/// A replacement may bring its place back, as `#include` does a chunk. What was added behind the original then stands
/// behind the whole replacement, and new GLSL goes behind that. `is_same_place` says whether the edit of a time was
/// made at the same place.
pub fn ends_of(document: &Document, places: &[Range<usize>], is_same_place: impl Fn(Time) -> bool) -> Vec<usize> {
    let replacements: Vec<_> = (document.segments.iter().enumerate())
        .filter(|(_, segment)| {
            matches!(segment.content, Content::Open(Group::Insertion { action: Action::Replace, .. }))
        })
        .map(|(open, _)| open..document.group_end(open))
        .collect();
    let mut ends: Vec<_> = places.iter().map(|place| past_additions(document, place.end)).collect();
    // Inner replacements come later, and the outermost one has the last word.
    for replacement in replacements.iter().rev() {
        let first = places.partition_point(|place| place.start < replacement.start);
        let inside = places[first..].iter().take_while(|place| place.end <= replacement.end).count();
        // Several, as in the branches of an `#if`, each need the GLSL for themselves.
        if inside != 1 {
            continue;
        }
        let start = past_removed(document, replacement.end);
        let end = past_additions(document, start);
        let mut additions = std::iter::successors(Some(start), |&open| (open < end).then(|| document.group_end(open)));
        if additions.any(|open| open < end && is_same_place(document.segments[open].added)) {
            ends[first] = end;
        }
    }
    ends
}

/// Skips what a replacement took the place of.
fn past_removed(document: &Document, mut index: usize) -> usize {
    while let Some(segment) = document.segments.get(index)
        && segment.removed.is_some()
    {
        index = if matches!(segment.content, Content::Open(_)) { document.group_end(index) } else { index + 1 };
    }
    index
}
