//! What is wrong with a hook as it stands, and what of it a patch cannot say.

use indexmap::IndexSet;

use super::difference::Difference;
use super::modules::UserModules;
use super::run::{Miss, Outcome, Remark};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::Span;
use crate::base::stage::{Stage, Stages};
use crate::base::suggest::{did_you_mean, listed};
use crate::base::variant::Setting;
use crate::check::help::history::Namespace;
use crate::check::help::{self, history};
use crate::glsl::{lex, outline};
use crate::graft::Graft;
use crate::library::Catalog;
use crate::patch::{Lost, Needle, NeedleKind, find_in_text};

/// Finds the place in the user's files of what the JavaScript reports.
pub struct Places<'a> {
    pub modules: &'a UserModules,
    /// Where the hook is set. What has no better place is put here.
    pub site: Span,
}

impl Places<'_> {
    pub fn diagnostic(&self, code: Code, remark: &Remark) -> Diagnostic {
        let mut diagnostic = self.at_frame(Diagnostic::new(code, &remark.message), &remark.stack, |frame| frame);
        if let Some((start, end)) = remark.at {
            diagnostic.span = Some(self.modules.entry.span(start..end));
        } else if let Some(word) = &remark.word {
            diagnostic.span = Some(self.mention(word));
        }
        diagnostic.notes.extend(remark.note.clone());
        diagnostic.maybe_help(remark.help.clone())
    }

    /// Points at the innermost frame of the user's own, and labels the innermost of all if that is a library's.
    fn at_frame(&self, diagnostic: Diagnostic, stack: &str, refine: impl Fn(Span) -> Span) -> Diagnostic {
        let frames = self.modules.places(stack);
        let own = frames.iter().find(|frame| frame.is_users()).unwrap_or(&self.site).clone();
        match frames.into_iter().next() {
            Some(innermost) if !innermost.is_users() => diagnostic.at(own).label(refine(innermost), "in this library"),
            Some(_) => diagnostic.at(refine(own)),
            None => diagnostic.at(own),
        }
    }

    /// The first place from the site on at which the file has a word.
    fn mention(&self, word: &str) -> Span {
        let source = &self.site.source;
        let behind = source.text[self.site.range.start..].find(word).map(|at| self.site.range.start + at);
        behind.or(source.text.find(word)).map_or(self.site.clone(), |at| source.span(at..at + word.len()))
    }
}

pub fn of(outcome: &Outcome, places: &Places, stock: &Graft) -> Vec<Diagnostic> {
    let misses = outcome.misses.iter().map(|miss| unmatched(miss, places, stock));
    misses.chain(outcome.remarks.iter().map(|remark| places.diagnostic(Code::PartialImport, remark))).collect()
}

/// Fails if the hook includes a chunk that this release lacks, as three.js would.
pub fn refuse_unknown_chunks(outcome: &Outcome, places: &Places, catalog: &Catalog) -> Result<()> {
    for (_, shader) in outcome.stages.iter() {
        for include in outline::directives(&shader.expanded).filter(|directive| directive.name == "include") {
            let name = include.rest.trim_matches(['<', '>']);
            if include.rest.starts_with('<') && !name.contains('>') && catalog.chunk(name).is_none() {
                return Err(unknown_chunk(name, catalog).at(places.mention(name)).into());
            }
        }
    }
    Ok(())
}

/// A name that three.js never had is likely of a chunk that another file of the app adds.
fn unknown_chunk(name: &str, catalog: &Catalog) -> Diagnostic {
    let message = format!("the hook includes `{name}`, and {} has no such chunk", catalog.library.name());
    match history::explain(Namespace::Chunk, name, catalog.library.revision()) {
        Some(history) => Diagnostic::new(Code::UnknownChunk, message).help(history),
        None => Diagnostic::new(Code::Import, message)
            .maybe_help(did_you_mean(name, catalog.library.chunks().keys().map(|name| &**name)))
            .help("if another file adds it to `ShaderChunk`, write a wrapper that imports both"),
    }
}

/// The macros that the new code tests but that were off when the hook ran, if the script can define them or if the
/// patch does nothing without them.
pub fn switches_left_off(
    outcome: &Outcome,
    differences: &Stages<Difference>,
    places: &Places,
    stock: &Graft,
) -> Option<Diagnostic> {
    let script = &places.modules.entry;
    let mut tested = IndexSet::new();
    for (_, difference) in differences.iter() {
        for unit in difference.added().map(|unit| &difference.new.text[unit.clone()]) {
            if outline::directives(unit).any(|directive| ["if", "ifdef", "elif"].contains(&directive.name)) {
                tested.extend(lex(unit).map(|token| &unit[token.range]));
            }
        }
    }
    let is_inert = differences.iter().all(|(_, difference)| difference.is_all_conditional());
    tested.retain(|name| {
        let is_off = matches!(outcome.defines.get(*name), None | Some(Setting::Bool(false) | Setting::Int(0)));
        let is_stock = stock.body.iter().any(|(_, body)| lex(body).any(|token| &body[token.range] == *name));
        let is_own = differences.iter().any(|(_, difference)| difference.defines(name));
        is_off
            && !is_stock
            && (script.macros.contains_key(*name) || (is_inert && !is_own && name.contains(char::is_uppercase)))
    });
    // One message gives one reason.
    if tested.iter().any(|name| script.macros.contains_key(*name)) {
        tested.retain(|name| script.macros.contains_key(*name));
    }
    let first = places.mention(tested.first()?);
    let (first, reason) = match script.macros.get(tested[0]) {
        Some(bytes) => (script.span(bytes.clone()), "which the file can turn on"),
        None => (first, "on which all its code depends"),
    };
    let message = format!("the patch leaves off {}, {reason}", listed(&tested));
    let help = "set each that you want in `[defines]`, or list it under `defines` in the material's `variants`";
    Some(Diagnostic::new(Code::PartialImport, message).at(first).help(help))
}

fn unmatched(miss: &Miss, places: &Places, stock: &Graft) -> Diagnostic {
    let pattern = miss.pattern.trim();
    let first_line = pattern.lines().next().unwrap_or_default();
    // The engine gives the place of the call, and the pattern may be on a later line.
    let pattern_near = |call: Span| {
        let text = &call.source.text;
        let from = text[..call.range.start].rfind('\n').map_or(0, |end| end + 1);
        match text[from..].find(first_line) {
            Some(at) if text[from..from + at].matches('\n').count() <= 2 => {
                call.source.span(from + at..from + at + first_line.len())
            }
            _ => call,
        }
    };
    let shown = if pattern.contains('\n') { format!("{first_line} ...") } else { pattern.to_owned() };
    let message = format!("this replace matches nothing in {}: `{shown}`", stock.catalog.library.name());
    let warning = places
        .at_frame(Diagnostic::new(Code::UnmatchedReplace, message), &miss.stack, pattern_near)
        .note("the hook does nothing here, and so neither does the patch");

    let chunk = pattern.strip_prefix("#include <").and_then(|name| name.strip_suffix('>'));
    let chunk = chunk.filter(|name| !name.contains('>'));
    let kind = if chunk.is_some() { NeedleKind::Chunk } else { NeedleKind::Text };
    let needle = Needle::new(kind, chunk.unwrap_or(pattern), warning.span.as_ref().unwrap_or(&places.site));

    let is_vertex = miss.text.contains("_vertex>") || miss.text.contains("gl_Position");
    let stage = if is_vertex { Stage::Vertex } else { Stage::Fragment };
    let view = stock.documents[stage].view();
    let found = find_in_text(&needle, &view.text, 0).into_iter().next();
    if miss.is_regex {
        warning
    } else if !find_in_text(&needle, &miss.text, 0).is_empty() {
        warning.help("the text is there with other white space; a patch's `text` ignores that")
    } else if let Some(chunk) = found
        .and_then(|found| view.chunk_at(found.bytes.start))
        .filter(|chunk| miss.text.contains(&format!("<{chunk}>")))
    {
        warning.help(format!(
            "it is in the chunk `{chunk}`, of which a hook sees only the `#include`; a patch's `text` looks inside"
        ))
    } else if chunk.is_some_and(|chunk| view.includes.iter().any(|(name, _)| name == chunk)) {
        warning.help(
            "an earlier replace has removed it, or it is inside another chunk; a patch's `chunk` looks at any depth",
        )
    } else {
        let lost = Lost { alternatives: vec![needle], inside: None };
        let mut explained = stock.catalog.present(help::lost_place(warning, &lost, stage, stock));
        // They are written for a patch file.
        explained.fixes.clear();
        explained
    }
}
