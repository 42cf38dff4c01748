//! Reads out of an edited document what has to be done to each of the library's texts.
//!
//! Edits of text that other edits added are folded away, so each change is relative to stock text alone.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::glsl::lex;
use crate::patch::{Action, Content, Document, Group, Segment, Time};

/// What a stage needs done to it.
#[derive(Debug, Default)]
pub struct Changes {
    /// The user's own text with all its edits, where the stage does not start from the library's.
    pub source: Option<String>,
    /// The lines that go in front of everything.
    pub declarations: Vec<String>,
    pub top: Host,
    /// The library's chunks that were edited, each after those that bring it, by the name in its `#include`.
    pub chunks: Vec<(String, Host)>,
}

/// A text of the library, with its `#include` lines, and the changes to it in order.
#[derive(Debug, Default)]
pub struct Host {
    pub text: String,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub range: Range<usize>,
    pub glsl: String,
    /// The first edit that has a part in it.
    pub time: Time,
    pub action: Action,
}

impl Changes {
    pub fn of(document: &Document) -> Changes {
        let mut reader = Reader { document, uses: FxHashMap::default(), numbered: 0, chunks: Vec::new() };
        for segment in document.segments.iter().filter(|segment| segment.removed.is_none()) {
            if let Content::Open(Group::Include(include)) = &segment.content {
                *reader.uses.entry(&include.chunk.name).or_default() += usize::from(!include.chunk.code.is_users());
            }
        }
        let is_stock_top = |segment: &Segment| match &segment.content {
            Content::Open(Group::Include(include)) => include.line.is_empty() && !include.chunk.code.is_users(),
            _ => false,
        };
        let mut changes = Changes::default();
        let all = 0..document.segments.len();
        match document.segments.iter().position(is_stock_top) {
            Some(top) if document.segments[top].removed.is_none() => {
                let has_declarations = matches!(document.segments[0].content, Content::Open(Group::Declarations));
                let (first, mut declarations) =
                    (if has_declarations { document.group_end(0) } else { 0 }, String::new());
                reader.literal(0..first, &mut declarations);
                changes.declarations = declarations.lines().map(String::from).collect();
                // What an edit puts around the top chunk goes to the start and the end of its text.
                let end = document.group_end(top);
                changes.top = reader.host([first..top, top + 1..end - 1, end..all.end]);
            }
            _ => reader.literal(all, changes.source.insert(String::new())),
        }
        changes.chunks = reader.chunks;
        changes
    }
}

struct Reader<'a> {
    document: &'a Document,
    /// How often the stage includes each of the library's chunks.
    uses: FxHashMap<&'a str, usize>,
    numbered: usize,
    chunks: Vec<(String, Host)>,
}

impl Reader<'_> {
    /// A text of the library that these runs of segments hold, with its changes.
    fn host(&mut self, runs: impl IntoIterator<Item = Range<usize>>) -> Host {
        let (mut host, mut next) = (Host::default(), 0);
        for index in runs.into_iter().flatten() {
            if index < next {
                continue;
            }
            let segment = &self.document.segments[index];
            next = if let Content::Open(_) = segment.content { self.document.group_end(index) } else { index + 1 };
            let (mut glsl, mut action) = (String::new(), Action::Replace);
            let stock = match &segment.content {
                Content::Text(text) => text,
                Content::Open(Group::Include(include)) => {
                    let line = include.line.trim_start();
                    host.text.push_str(&include.line[..include.line.len() - line.len()]);
                    self.literal(index..next, &mut glsl);
                    if !host.ends_at_line_start() {
                        glsl.insert(0, '\n');
                    }
                    line
                }
                Content::Open(group) => {
                    action = if let Group::Insertion { action, .. } = group { *action } else { Action::After };
                    self.literal(index..next, &mut glsl);
                    ""
                }
                Content::Close => "",
            };
            let range = host.text.len()..host.text.len() + stock.len();
            host.text.push_str(stock);
            let is_kept = segment.removed.is_none() && matches!(segment.content, Content::Text(_));
            if !is_kept && glsl != stock {
                let time = segment.removed.filter(|_| !stock.is_empty()).unwrap_or(segment.added);
                host.push(Change { range, glsl, time, action });
            }
        }
        host
    }

    /// Appends the text of some segments, with an `#include` line for each of the library's chunks.
    fn literal(&mut self, segments: Range<usize>, text: &mut String) {
        let mut index = segments.start;
        while index < segments.end {
            match &self.document.segments[index] {
                Segment { removed: Some(_), .. } => {}
                Segment { content: Content::Text(part), .. } => text.push_str(part),
                Segment { content: Content::Open(Group::Include(include)), .. } if !include.chunk.code.is_users() => {
                    if !ends_at_line_start(text) {
                        text.push('\n');
                    }
                    let inside = index + 1..self.document.group_end(index) - 1;
                    let (position, host) = (self.chunks.len(), self.host(Some(inside.clone())));
                    if host.changes.is_empty() {
                        text.push_str(if text.is_empty() { include.line.trim_start() } else { &include.line });
                    } else if lex(&host.text).next().is_none() {
                        // There is no token to hold on to, and nothing of the library's to keep.
                        self.literal(inside.clone(), text);
                    } else {
                        let name = self.name_for(&include.chunk.name);
                        text.push_str(&format!("#include <{name}>"));
                        self.chunks.insert(position, (name, host));
                    }
                    index = inside.end;
                }
                _ => {}
            }
            index += 1;
        }
    }

    /// A name that means this use of an edited chunk, and no other.
    fn name_for(&mut self, chunk: &str) -> String {
        if self.uses[chunk] == 1 {
            return chunk.to_owned();
        }
        self.numbered += 1;
        format!("{chunk}/{}", self.numbered)
    }
}

impl Host {
    fn push(&mut self, change: Change) {
        let touched = self.changes.pop_if(|last| last.range.end == change.range.start);
        self.changes.push(match touched {
            Some(last) => last.join(change, &self.text),
            None => change,
        });
    }

    /// Whether the text so far, as changed, has only blanks on its last line.
    fn ends_at_line_start(&self) -> bool {
        let end = self.text.trim_end_matches([' ', '\t']).len();
        match self.changes.last().filter(|last| last.range.end >= end) {
            Some(last) => ends_at_line_start(&[&self.text[..last.range.start], &last.glsl].concat()),
            None => ends_at_line_start(&self.text),
        }
    }
}

impl Change {
    /// One change that does both this and a later one.
    pub fn join(self, later: Change, text: &str) -> Change {
        let glsl = [&self.glsl, &text[self.range.end..later.range.start], &later.glsl].concat();
        let first = if self.time <= later.time { &self } else { &later };
        Change { range: self.range.start..later.range.end, glsl, time: first.time, action: first.action }
    }
}

fn ends_at_line_start(text: &str) -> bool {
    text.trim_end_matches([' ', '\t']).bytes().next_back().is_none_or(|last| last == b'\n')
}
