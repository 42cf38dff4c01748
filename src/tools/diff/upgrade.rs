//! The changes of another library that a project would silently undo, because it replaces what changed.

use indexmap::IndexMap;

use super::{FileDiff, Listing};
use crate::base::source::Span;
use crate::glsl::lex;
use crate::glsl::outline;
use crate::graft::Graft;
use crate::library::Library;
use crate::patch::{Action, Needle, NeedleKind, find_in_text};

/// For each chunk or function that the grafts replace whole, how it differs in `other`.
pub fn replaced_upstream(grafts: &[Graft], other: &dyn Library) -> Vec<FileDiff> {
    let mut diffs = IndexMap::new();
    for graft in grafts {
        let library = &*graft.catalog.library;
        for (what, by, chunk, function) in replaced(graft, other.revision()) {
            let Some(old) = text(library, &chunk, function) else { continue };
            let moved = || other.chunks().keys().find_map(|chunk| text(other, chunk, Some(function?)));
            let new = text(other, &chunk, function).or_else(moved);
            if new.as_ref().is_some_and(|new| tokens(&old).eq(tokens(new))) {
                continue;
            }
            let fate = if new.is_some() { "would undo this change" } else { "is left behind: it is gone" };
            let listing = |text: &str| Listing::of_text(text, Some(chunk.as_str().into()));
            let name = |library: &dyn Library| format!("{chunk} ({})", library.name());
            let diff =
                FileDiff::new((name(library), &listing(&old)), (name(other), &listing(&new.unwrap_or_default())));
            let heading = format!("{by} replaces {what} whole, and {fate} in {}", other.name());
            diffs.entry(heading.clone()).or_insert(diff.map(|diff| diff.with_heading(heading)));
        }
    }
    diffs.into_values().flatten().collect()
}

/// What is replaced in words, where, the chunk, and the function if it is only that.
/// An edit that `versions` keeps out of the `other` revision undoes nothing there.
fn replaced(graft: &Graft, other: Option<u32>) -> Vec<(String, Span, String, Option<&Needle>)> {
    let stock = graft.documents.as_ref().map(|document| document.view_at(0));
    let keeps = |glsl: &str, name: &str| {
        outline::directives(glsl).any(|line| line.name == "include" && line.rest == format!("<{name}>"))
    };
    let (kind, pass, mut found) = (&graft.subject.kind, graft.subject.pass, Vec::new());
    for edit in graft.edits().filter(|edit| edit.place.pattern.is_empty() && edit.applies(kind, pass, other)) {
        let Some((_, glsl)) = edit.actions.iter().find(|(action, _)| *action == Action::Replace) else { continue };
        let views = || edit.stages.iter().map(|stage| &stock[*stage]);
        let chunk_of = |needle: &Needle| match needle.kind {
            NeedleKind::Chunk => {
                views().flat_map(|view| &view.includes).map(|(name, _)| &**name).find(|name| *name == needle.text)
            }
            _ => views().find_map(|view| view.chunk_at(find_in_text(needle, &view.text, 0).first()?.bytes.start)),
        };
        let needles = edit.place.steps().next_back().unwrap_or_default();
        if let Some((needle, chunk)) = needles.iter().find_map(|needle| Some((needle, chunk_of(needle)?)))
            && !keeps(&glsl.text, chunk)
        {
            let function = Some(needle).filter(|needle| matches!(needle.kind, NeedleKind::Function));
            found.push((needle.describe(), needle.span.clone(), chunk.to_owned(), function));
        }
    }
    for (name, _) in stock.iter().flat_map(|(_, view)| &view.includes) {
        if let Some(own) = graft.catalog.own.get(name).filter(|own| !keeps(own.code.text(), name)) {
            found.push((format!("chunk `{name}`"), own.code.clone(), name.clone(), None));
        }
    }
    found
}

fn text(library: &dyn Library, chunk: &str, function: Option<&Needle>) -> Option<String> {
    let code = library.chunk(chunk)?.code.text();
    let Some(function) = function else { return Some(code.to_owned()) };
    let definitions: Vec<_> = find_in_text(function, code, 0).into_iter().map(|found| &code[found.bytes]).collect();
    (!definitions.is_empty()).then(|| definitions.join("\n"))
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    lex(text).map(|token| &text[token.range])
}
