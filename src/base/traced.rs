//! Text in which every byte knows where it was written.

use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::base::diagnostic::Side;
use crate::base::source::Span;

/// A string made of runs, each with an origin. Runs are never empty, and cover the text in order.
#[derive(Clone, Debug, Default)]
pub struct Traced {
    text: String,
    runs: Vec<Run>,
}

#[derive(Clone, Debug)]
struct Run {
    start: usize,
    origin: Span,
    /// Whether the run is a copy of its origin. If not, all of it stands for all of the origin, as a
    /// parameter's value does for `${name}`.
    verbatim: bool,
}

impl Traced {
    /// Text that stands for something spelt otherwise at `origin`.
    pub fn standing_for(text: &str, origin: &Span) -> Traced {
        let mut traced = Traced::default();
        traced.push_for(text, origin);
        traced
    }

    pub fn push_span(&mut self, span: &Span) {
        self.push_run(span.text(), span.clone(), true);
    }

    /// Appends text that stands for something spelt otherwise at `origin`.
    pub fn push_for(&mut self, text: &str, origin: &Span) {
        self.push_run(text, origin.clone(), false);
    }

    pub fn push(&mut self, other: &Traced) {
        self.push_part(other, 0..other.len());
    }

    pub fn push_part(&mut self, other: &Traced, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        for index in other.run_index(range.start)..=other.run_index(range.end - 1) {
            let (run, whole) = (&other.runs[index], other.run_range(index));
            let part = whole.start.max(range.start)..whole.end.min(range.end);
            self.push_run(&other.text[part.clone()], run.origin_of(part), run.verbatim);
        }
    }

    pub fn part(&self, range: Range<usize>) -> Traced {
        let mut part = Traced::default();
        part.push_part(self, range);
        part
    }

    /// Keeps the text before `at`, and returns the rest.
    pub fn split_off(&mut self, at: usize) -> Traced {
        let rest = self.part(at..self.len());
        self.text.truncate(at);
        self.runs.truncate(self.runs.partition_point(|run| run.start < at));
        if let Some(last) = self.runs.last_mut() {
            last.origin = last.origin_of(last.start..at);
        }
        rest
    }

    /// Where these bytes were written. If that is in several places, the first. `None` for an empty text.
    pub fn origin(&self, range: Range<usize>) -> Option<Span> {
        let last = self.len().checked_sub(1)?;
        let (start, end) = (range.start.min(self.len()), range.end.min(self.len()));
        let first = self.run_index(start.min(last));
        let mut origin = self.runs[first].origin_of(start..end.min(self.run_range(first).end));
        for index in first + 1..=self.run_index(end.saturating_sub(1).min(last)) {
            let whole = self.run_range(index);
            let next = self.runs[index].origin_of(whole.start..whole.end.min(end));
            if Arc::ptr_eq(&next.source, &origin.source) && next.range.start == origin.range.end {
                origin.range.end = next.range.end;
            }
        }
        Some(origin)
    }

    /// Where to make a change on one side of some bytes, if the user's file spells them as they are here. What a
    /// parameter, a count or a loop's index went into is not spelt so.
    pub fn written(&self, bytes: Range<usize>, side: Side) -> Option<Span> {
        let range = match side {
            Side::Before => bytes.start..self.ceil_char_boundary(bytes.start + 1),
            Side::Instead => bytes,
            Side::After => self.floor_char_boundary(bytes.end.checked_sub(1)?)..bytes.end,
        };
        let origin = self.origin(range.clone()).filter(Span::is_users)?;
        match self.get(range)? {
            seen if seen == origin.text() => Some(origin),
            // A declaration that is made from a table stands for the whole string that gives its type.
            seen if side == Side::Instead && origin.text().starts_with(['"', '\'']) => origin.sole(seen),
            _ => None,
        }
    }

    /// Each byte here that comes from the first byte of `span`.
    pub fn offsets_of(&self, span: &Span) -> impl Iterator<Item = usize> {
        let at = span.range.start;
        let is_from = move |run: &&Run| Arc::ptr_eq(&run.origin.source, &span.source) && run.origin.range.contains(&at);
        self.runs
            .iter()
            .filter(is_from)
            .map(move |run| run.start + if run.verbatim { at - run.origin.range.start } else { 0 })
    }

    /// The bytes of each stretch that has one origin, in order.
    pub fn runs(&self) -> impl Iterator<Item = (Range<usize>, &Span)> {
        self.runs.iter().enumerate().map(|(index, run)| (self.run_range(index), &run.origin))
    }

    /// Whether any of it was written in the file of `span`.
    pub fn draws_on(&self, span: &Span) -> bool {
        self.runs.iter().any(|run| run.origin.source.path == span.source.path)
    }

    /// Whether the byte at `offset` is the user's own.
    pub fn is_users(&self, offset: usize) -> bool {
        offset < self.len() && self.runs[self.run_index(offset)].origin.is_users()
    }

    fn push_run(&mut self, text: &str, origin: Span, verbatim: bool) {
        if !text.is_empty() {
            self.runs.push(Run { start: self.text.len(), origin, verbatim });
            self.text.push_str(text);
        }
    }

    fn run_index(&self, offset: usize) -> usize {
        self.runs.partition_point(|run| run.start <= offset).saturating_sub(1)
    }

    fn run_range(&self, index: usize) -> Range<usize> {
        self.runs[index].start..self.runs.get(index + 1).map_or(self.text.len(), |next| next.start)
    }
}

impl Run {
    fn origin_of(&self, part: Range<usize>) -> Span {
        if self.verbatim {
            self.origin.slice(part.start - self.start..part.end - self.start)
        } else {
            self.origin.clone()
        }
    }
}

impl From<&Span> for Traced {
    fn from(span: &Span) -> Traced {
        let mut traced = Traced::default();
        traced.push_span(span);
        traced
    }
}

impl Deref for Traced {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::{Owner, Source};

    #[test]
    fn every_byte_keeps_its_origin_through_cuts_and_joins() {
        let mut random = fastrand::Rng::with_seed(1);
        let text: String = (0..200).map(|_| random.alphanumeric()).collect();
        let mut traced = Traced::from(&Source::new("a", &text, Owner::User).whole());
        for _ in 0..100 {
            let mut rest = traced.split_off(random.usize(..=traced.len()));
            let start = random.usize(..=traced.len());
            rest.push_part(&traced, start..traced.len());
            rest.push_part(&traced, 0..start);
            traced = rest;
            assert_eq!(traced.len(), 200);
            for at in 0..traced.len() {
                assert_eq!(traced.origin(at..at + 1).unwrap().text(), &traced[at..at + 1]);
            }
        }
    }
}
