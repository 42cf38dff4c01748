//! The chunks that a project sees: a library's, with the project's own laid over them.

use std::sync::Arc;

use super::{Chunk, Chunks, Library};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::{Owner, Span};
use crate::glsl::lex;

#[derive(Clone)]
pub struct Catalog {
    pub library: Arc<dyn Library>,
    pub own: Arc<Chunks>,
}

impl Catalog {
    pub fn chunk(&self, name: &str) -> Option<&Chunk> {
        self.own.get(name).or_else(|| self.library.chunk(name))
    }

    /// Every chunk that `#include` can bring, the project's own first.
    pub fn chunks(&self) -> impl Iterator<Item = &Chunk> + Clone {
        let stock = self.library.chunks().values().filter(|chunk| !self.own.contains_key(&*chunk.name));
        self.own.values().chain(stock)
    }

    /// The same, without the project's overrides of library chunks.
    pub fn stock(&self) -> Catalog {
        let mut own = Chunks::clone(&self.own);
        own.retain(|name, _| self.library.chunk(name).is_none());
        Catalog { library: self.library.clone(), own: Arc::new(own) }
    }

    /// The chunk in whose text a span lies.
    pub fn chunk_at(&self, span: &Span) -> Option<&Chunk> {
        self.own.values().chain(self.library.chunks().values()).find(|chunk| {
            Arc::ptr_eq(&chunk.code.source, &span.source)
                && (chunk.code.range.start..=chunk.code.range.end).contains(&span.range.start)
        })
    }

    /// A chunk with its comments, where the library has those.
    pub fn authored_chunk(&self, chunk: &Chunk) -> Span {
        let authored = (chunk.code.source.owner == Owner::Library).then(|| self.library.authored(chunk));
        authored.flatten().unwrap_or_else(|| chunk.code.clone())
    }

    /// The same tokens in the text that the library's authors wrote, which has comments and real lines.
    pub fn authored(&self, span: &Span) -> Span {
        if span.source.owner != Owner::Library {
            return span.clone();
        }
        let moved = || {
            let chunk = self.chunk_at(span)?;
            let authored = self.library.authored(chunk)?;
            let wanted = span.range.start - chunk.code.range.start..span.range.end - chunk.code.range.start;
            let mut pairs = lex(chunk.code.text())
                .zip(lex(authored.text()))
                .take_while(|(runs, written)| {
                    chunk.code.text()[runs.range.clone()] == authored.text()[written.range.clone()]
                })
                .filter(|(runs, _)| {
                    runs.range.end > wanted.start && runs.range.start < wanted.end.max(wanted.start + 1)
                })
                .map(|(_, written)| written.range);
            let first = pairs.next()?;
            Some(authored.slice(first.start..pairs.last().unwrap_or(first).end))
        };
        moved().unwrap_or_else(|| span.clone())
    }

    /// Points a diagnostic at the library's authored text.
    pub fn present(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        for span in diagnostic.span.iter_mut().chain(diagnostic.labels.iter_mut().map(|(span, _)| span)) {
            *span = self.authored(span);
        }
        diagnostic
    }
}
