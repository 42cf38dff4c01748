//! Changes to a script's text, and the way back from a place in the result to the place that the user wrote.

use std::ops::Range;

use oxc_span::Span;

#[derive(Default)]
pub struct Splices {
    list: Vec<Splice>,
}

struct Splice {
    range: Range<usize>,
    /// Orders those that start at one byte, so that wrappers nest.
    rank: (Side, isize, isize),
    text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Close,
    Between,
    Open,
    Replace,
}

/// For each run of a result: its first byte, and the bytes of the original that it copies or stands for.
pub struct Origins(Vec<(usize, Range<usize>)>);

impl Splices {
    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.push(span, (Side::Replace, -(span.size() as isize), 0), text.into());
    }

    pub fn erase(&mut self, span: Span) {
        self.replace(span, " ");
    }

    /// Puts text between two nodes, outside the wrappers of both.
    pub fn insert(&mut self, at: u32, text: impl Into<String>) {
        self.push(Span::empty(at), (Side::Between, 0, 0), text.into());
    }

    /// Of two wrappers around the same span, the earlier is outside.
    pub fn wrap(&mut self, span: Span, before: &str, after: &str) {
        let (size, order) = (span.size() as isize, self.list.len() as isize);
        self.push(Span::empty(span.start), (Side::Open, -size, order), format!(" {before}"));
        self.push(Span::empty(span.end), (Side::Close, size, -order), after.to_owned());
    }

    fn push(&mut self, span: Span, rank: (Side, isize, isize), text: String) {
        self.list.push(Splice { range: span.start as usize..span.end as usize, rank, text });
    }

    /// A change inside text that another replaces is dropped.
    pub fn apply(mut self, original: &str) -> (String, Origins) {
        self.list.sort_by_key(|splice| (splice.range.start, splice.rank));
        let (mut result, mut runs, mut copied) = (String::new(), Vec::new(), 0);
        for Splice { range, text, .. } in self.list {
            if range.start < copied {
                continue;
            }
            runs.push((result.len(), copied..range.start));
            result.push_str(&original[copied..range.start]);
            result.push_str(&text);
            copied = range.end;
        }
        runs.push((result.len(), copied..original.len()));
        result.push_str(&original[copied..]);
        (result, Origins(runs))
    }
}

impl Origins {
    /// The byte of the original that a byte of the result comes from. Added text comes from where it was added.
    pub fn of(&self, byte: usize) -> usize {
        let (start, original) = &self.0[self.0.partition_point(|(start, _)| *start <= byte) - 1];
        (original.start + byte - start).min(original.end)
    }
}
