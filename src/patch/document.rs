//! One stage's text with its includes expanded, as edits change it.
//!
//! Rules:
//! - Nothing is deleted. A segment records the edits that added and removed it, so the text can be read as
//!   it was before any edit, and an edit can be told from the library's text afterwards.
//! - Each included chunk, and each piece of inserted GLSL, lies between an `Open` and its `Close`. The
//!   pairs nest.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::edit::Action;
use super::fault::Fault;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::traced::Traced;
use crate::library::{Catalog, Chunk};

/// Counts the edits applied to a document. The library's text is added at 0.
pub type Time = usize;

#[derive(Clone, Debug, Default)]
pub struct Document {
    pub segments: Vec<Segment>,
    intake: Intake,
}

/// How much a document has taken in, which bounds the work however includes multiply.
#[derive(Clone, Copy, Debug, Default)]
struct Intake {
    bytes: usize,
    /// Set by a cycle or a limit, after which nothing more is expanded.
    is_abandoned: bool,
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub content: Content,
    pub added: Time,
    pub removed: Option<Time>,
}

#[derive(Clone, Debug)]
pub enum Content {
    Text(Traced),
    Open(Group),
    Close,
}

#[derive(Clone, Debug)]
pub enum Group {
    Include(Box<Include>),
    /// `chunk` is the place, if that was a whole chunk.
    Insertion {
        action: Action,
        chunk: Option<String>,
    },
    /// What `[structs]`, `[uniforms]`, `[attributes]` and `[varyings]` declare.
    Declarations,
}

#[derive(Clone, Debug)]
pub struct Include {
    /// The name as the line spells it.
    pub name: String,
    /// The text that the chunk stands in for, indentation included. Empty for a program's top chunk.
    pub line: Traced,
    pub chunk: Chunk,
}

/// A document's text at one time.
pub struct View {
    pub text: Traced,
    /// Where each segment starts in the text, and then the text's length.
    starts: Vec<usize>,
    /// The includes in the text, each before those inside it, with the segments from `Open` to `Close`.
    pub includes: Vec<(String, Range<usize>)>,
}

/// As in three.js, an include starts its line, and counts in dead branches and block comments too.
static INCLUDE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^[ \t]*#include +<([0-9A-Za-z_./-]+)>").unwrap());

impl Document {
    /// A stage that starts from the user's own source.
    pub fn of_source(source: impl Into<Traced>, catalog: &Catalog, faults: &mut Vec<Fault>) -> Document {
        let mut document = Document::default();
        document.segments = document.expand(&source.into(), 0, catalog, faults);
        document
    }

    /// A stage that starts from a program's top chunk, or from the project's chunk of that name.
    pub fn of_program(top: &Chunk, catalog: &Catalog, faults: &mut Vec<Fault>) -> Document {
        let mut expander =
            Expander { segments: Vec::new(), open: Vec::new(), intake: Intake::default(), time: 0, catalog, faults };
        let chunk = catalog.own.get(&*top.name).unwrap_or(top);
        expander.include(Include { name: top.name.to_string(), line: Traced::default(), chunk: chunk.clone() });
        Document { segments: expander.segments, intake: expander.intake }
    }

    /// The text as it is now.
    pub fn view(&self) -> View {
        self.view_at(Time::MAX)
    }

    /// The text as it was once the edit of this time was made.
    pub fn view_at(&self, time: Time) -> View {
        let mut view = View { text: Traced::default(), starts: Vec::new(), includes: Vec::new() };
        let mut open = Vec::new();
        for (index, segment) in self.segments.iter().enumerate() {
            view.starts.push(view.text.len());
            let is_there = segment.added <= time && segment.removed.is_none_or(|removed| removed > time);
            match &segment.content {
                Content::Text(text) if is_there => view.text.push(text),
                Content::Text(_) => {}
                Content::Open(Group::Include(include)) if is_there => {
                    open.push(Some(view.includes.len()));
                    view.includes.push((include.name.clone(), index..index));
                }
                Content::Open(_) => open.push(None),
                Content::Close => {
                    if let Some(include) = open.pop().flatten() {
                        view.includes[include].1.end = index + 1;
                    }
                }
            }
        }
        view.starts.push(view.text.len());
        view
    }

    /// The segments of a group that holds `text`, with its includes expanded.
    pub(super) fn group(
        &mut self,
        group: Group,
        text: &Traced,
        time: Time,
        catalog: &Catalog,
        faults: &mut Vec<Fault>,
    ) -> Vec<Segment> {
        let segment = |content| Segment { content, added: time, removed: None };
        let mut segments = vec![segment(Content::Open(group))];
        segments.extend(self.expand(text, time, catalog, faults));
        segments.push(segment(Content::Close));
        segments
    }

    /// Splits segments so that one starts at each of these bytes of `view`.
    pub(super) fn split(&mut self, view: &View, mut offsets: Vec<usize>) {
        offsets.sort_unstable();
        offsets.dedup();
        let mut reversed = Vec::with_capacity(self.segments.len() + offsets.len());
        for (mut segment, &start) in self.segments.drain(..).zip(&view.starts).rev() {
            while let Some(offset) = offsets.pop_if(|offset| *offset > start) {
                if let (Content::Text(text), None) = (&mut segment.content, segment.removed)
                    && offset - start < text.len()
                {
                    reversed.push(Segment { content: Content::Text(text.split_off(offset - start)), ..segment });
                }
            }
            reversed.push(segment);
        }
        reversed.reverse();
        self.segments = reversed;
    }

    /// The index after the `Close` of the group that opens at `open`.
    pub fn group_end(&self, open: usize) -> usize {
        let mut depth = 0;
        let close = self.segments[open..].iter().position(|segment| {
            match segment.content {
                Content::Open(_) => depth += 1,
                Content::Close => depth -= 1,
                Content::Text(_) => {}
            }
            depth == 0
        });
        close.map_or(self.segments.len(), |close| open + close + 1)
    }

    /// The chunk in which, or next to which, an edit put this byte.
    pub fn place_at<'a>(&'a self, view: &'a View, offset: usize) -> Option<&'a str> {
        let open = self.segments[..=view.segments(&(offset..offset + 1)).start].iter().rev();
        let inserted = open.into_iter().find_map(|segment| match &segment.content {
            Content::Open(Group::Insertion { chunk, .. }) => Some(chunk.as_deref()),
            Content::Open(Group::Declarations) => Some(Some("declarations")),
            _ => None,
        });
        inserted.flatten().or(view.chunk_at(offset))
    }

    /// All that edits have removed.
    pub fn removed_text(&self) -> String {
        let removed = self.segments.iter().filter(|segment| segment.removed.is_some());
        removed
            .filter_map(|segment| if let Content::Text(text) = &segment.content { Some(&**text) } else { None })
            .collect()
    }

    pub fn is_abandoned(&self) -> bool {
        self.intake.is_abandoned
    }

    fn expand(&mut self, text: &Traced, time: Time, catalog: &Catalog, faults: &mut Vec<Fault>) -> Vec<Segment> {
        let mut expander =
            Expander { segments: Vec::new(), open: Vec::new(), intake: self.intake, time, catalog, faults };
        expander.text(text);
        self.intake = expander.intake;
        expander.segments
    }
}

impl View {
    /// The bytes of these segments.
    pub fn bytes(&self, segments: &Range<usize>) -> Range<usize> {
        self.starts[segments.start]..self.starts[segments.end]
    }

    /// The fewest segments that hold these bytes. Segments must start at both ends.
    pub(super) fn segments(&self, bytes: &Range<usize>) -> Range<usize> {
        let first = self.starts.partition_point(|&start| start <= bytes.start) - 1;
        first..self.starts.partition_point(|&start| start < bytes.end).max(first)
    }

    /// The innermost chunk that holds this byte.
    pub fn chunk_at(&self, offset: usize) -> Option<&str> {
        let holder = self.includes.iter().rfind(|(_, segments)| self.bytes(segments).contains(&offset));
        holder.map(|(name, _)| name.as_str())
    }
}

struct Expander<'a> {
    segments: Vec<Segment>,
    /// The code of the chunks being expanded.
    open: Vec<Span>,
    intake: Intake,
    time: Time,
    catalog: &'a Catalog,
    faults: &'a mut Vec<Fault>,
}

impl Expander<'_> {
    fn text(&mut self, text: &Traced) {
        // An empty chunk must not make an include free.
        const OVERHEAD: usize = 256;
        self.intake.bytes += text.len() + OVERHEAD;
        if self.intake.bytes > limits::TEXT_SIZE
            && let Some(span) = self.open.last().cloned().or(text.origin(0..0))
        {
            let message = format!("this makes a shader larger than the limit of {} MiB", limits::TEXT_SIZE >> 20);
            self.abandon(Code::Limit, message, span.slice(0..0));
        }
        let mut copied = 0;
        for line in INCLUDE.find_iter(text) {
            if self.intake.is_abandoned {
                return;
            }
            self.push_text(text.part(copied..line.start()));
            copied = line.end();
            let name = line.start() + line.as_str().find('<').unwrap_or(0) + 1..line.end() - 1;
            let span = text.origin(name.clone()).expect("a match is not empty");
            if let Some(chunk) = self.resolve(&text[name.clone()], span) {
                self.include(Include { name: text[name].to_owned(), line: text.part(line.range()), chunk });
            }
        }
        self.push_text(text.part(copied..text.len()));
    }

    fn resolve(&mut self, name: &str, span: Span) -> Option<Chunk> {
        let is_open = |chunk: &Chunk| {
            self.open.iter().any(|open| std::sync::Arc::ptr_eq(&open.source, &chunk.code.source) && *open == chunk.code)
        };
        // Inside an override, its name means the library's chunk.
        let candidates = [self.catalog.own.get(name), self.catalog.library.chunk(name)];
        match candidates.iter().flatten().find(|chunk| !is_open(chunk)) {
            Some(chunk) if self.open.len() < limits::INCLUDE_DEPTH => return Some((*chunk).clone()),
            Some(_) => {
                let message = format!("includes nest deeper than the limit of {}", limits::INCLUDE_DEPTH);
                self.abandon(Code::Limit, message, span);
            }
            None if candidates.iter().any(Option::is_some) => {
                self.abandon(Code::Cycle, format!("chunk `{name}` includes itself"), span);
            }
            None => self.faults.push(Fault::UnknownChunk { name: name.to_owned(), span }),
        }
        None
    }

    fn include(&mut self, include: Include) {
        let code = include.chunk.code.clone();
        self.push(Content::Open(Group::Include(Box::new(include))));
        self.open.push(code.clone());
        self.text(&Traced::from(&code));
        self.open.pop();
        self.push(Content::Close);
    }

    fn push_text(&mut self, text: Traced) {
        if !text.is_empty() {
            self.push(Content::Text(text));
        }
    }

    fn push(&mut self, content: Content) {
        self.segments.push(Segment { content, added: self.time, removed: None });
    }

    fn abandon(&mut self, code: Code, message: String, span: Span) {
        if !std::mem::replace(&mut self.intake.is_abandoned, true) {
            self.faults.push(Diagnostic::new(code, message).at(span).into());
        }
    }
}
