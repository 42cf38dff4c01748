//! A change to the user's files that removes a fault.
//!
//! Whoever finds a fault says what to write in plain text, with `\n` between lines. [`TextEdit::spell`] is the one
//! place that knows how a file spells it, and [`TextEdit::apply`] the one that puts it in.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::base::source::{Source, Span};
use crate::base::toml_string;

/// Changes that belong together. The compiler's fixes have its own kind of place, until they are traced to spans.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix<Place = Span> {
    /// An order, such as "write `1.0`".
    pub title: String,
    /// Whether this is the one plain reading, which `shadergraft fix` may try without asking.
    pub safe: bool,
    /// Whether it leaves the programs of other releases as they are, where a simpler fix of the fault does not.
    pub spares_other_releases: bool,
    pub changes: Vec<Change<Place>>,
}

/// Plain text, and where it goes. Inside a TOML string, it is part of the string's value.
#[derive(Clone, Debug, PartialEq)]
pub struct Change<Place = Span> {
    pub place: Place,
    pub side: Side,
    pub text: String,
}

/// Where a change's text goes. An insertion holds on to a neighbour, because the point between two texts of an
/// assembled shader lies in two files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Before,
    Instead,
    After,
}

/// Text as it goes into a file in place of a span: escaped, and with the file's line ends.
#[derive(Clone, Debug, PartialEq)]
pub struct TextEdit {
    pub span: Span,
    pub text: String,
}

impl<Place> Fix<Place> {
    /// A fix that is the one plain reading of the fault.
    pub fn safe(title: impl Into<String>) -> Self {
        Fix { title: title.into(), safe: true, spares_other_releases: false, changes: Vec::new() }
    }

    /// A fix that is offered, and that only a person should choose.
    pub fn guess(title: impl Into<String>) -> Self {
        Fix { safe: false, ..Fix::safe(title) }
    }

    /// A safe fix that puts one text at each of some places.
    pub fn writing(text: &str, places: &[Place]) -> Self
    where
        Place: Clone,
    {
        places.iter().fold(Fix::safe(format!("write `{text}`")), |fix, place| fix.replace(place.clone(), text))
    }

    /// Leaves a safe fix safe only if a condition holds.
    pub fn safe_if(mut self, condition: bool) -> Self {
        self.safe &= condition;
        self
    }

    pub fn into_guess(self) -> Self {
        self.safe_if(false)
    }

    pub fn with(mut self, change: Change<Place>) -> Self {
        self.changes.push(change);
        self
    }

    pub fn replace(self, place: Place, text: impl Into<String>) -> Self {
        self.change(place, Side::Instead, text.into())
    }

    pub fn insert_before(self, place: Place, text: impl Into<String>) -> Self {
        self.change(place, Side::Before, text.into())
    }

    pub fn insert_after(self, place: Place, text: impl Into<String>) -> Self {
        self.change(place, Side::After, text.into())
    }

    /// The same fix in the text that was written, if `origin` finds each of its places there.
    pub fn traced(&self, mut origin: impl FnMut(&Place, Side) -> Option<Span>) -> Option<Fix> {
        let mut changes = Vec::new();
        for Change { place, side, text } in &self.changes {
            let change = Change { place: origin(place, *side)?, side: *side, text: text.clone() };
            // An unrolled loop has many copies of one text.
            if !changes.contains(&change) {
                changes.push(change);
            }
        }
        Some(Fix {
            title: self.title.clone(),
            safe: self.safe,
            spares_other_releases: self.spares_other_releases,
            changes,
        })
    }

    fn change(self, place: Place, side: Side, text: String) -> Self {
        self.with(Change { place, side, text })
    }
}

impl Fix {
    /// What to do to the files, in the order of each file. No two edits overlap.
    pub fn edits(&self) -> Vec<TextEdit> {
        TextEdit::spell(&self.changes)
    }

    /// Whether it changes something, and only text that is the user's to change.
    pub fn is_users(&self) -> bool {
        let is_editable = |change: &Change| change.place.is_users() && !change.place.source.is_in_package();
        !self.changes.is_empty() && self.changes.iter().all(is_editable)
    }
}

impl Change {
    /// The bytes that give way to the text.
    pub fn range(&self) -> Range<usize> {
        let Range { start, end } = self.place.range;
        match self.side {
            Side::Before => start..start,
            Side::Instead => start..end,
            Side::After => end..end,
        }
    }
}

impl TextEdit {
    /// Spells changes that do not overlap for the files that they go into.
    pub fn spell<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Vec<TextEdit> {
        let mut files = IndexMap::<_, (&Arc<Source>, Vec<_>)>::new();
        for change in changes {
            let source = &change.place.source;
            let (_, plain) = files.entry(&source.path).or_insert((source, Vec::new()));
            plain.push((change.range(), change.text.clone()));
        }
        let mut edits = Vec::new();
        for (source, mut plain) in files.into_values() {
            plain.sort_by_key(|(range, _)| (range.start, range.end));
            for (range, text) in toml_string::escape_edits(source, plain) {
                edits.push(TextEdit { span: source.span(range), text: text.replace('\n', source.line_end) });
            }
        }
        edits
    }

    /// Makes one file's edits in its text as it is saved, of which every other byte stays.
    pub fn apply<'a>(edits: impl IntoIterator<Item = &'a TextEdit>, saved: &str) -> String {
        // Spans count neither a byte order mark nor the `\r` of `\r\n`.
        let mut saved_at = if saved.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let mut counted = 0;
        let mut advance_to = |offset: usize| {
            while counted < offset && saved_at < saved.len() {
                saved_at += if saved.as_bytes()[saved_at..].starts_with(b"\r\n") { 2 } else { 1 };
                counted += 1;
            }
            saved_at
        };
        let (mut result, mut copied) = (String::with_capacity(saved.len()), 0);
        for edit in edits {
            result.push_str(&saved[copied..advance_to(edit.span.range.start)]);
            result.push_str(&edit.text);
            copied = advance_to(edit.span.range.end);
        }
        result + &saved[copied..]
    }
}
