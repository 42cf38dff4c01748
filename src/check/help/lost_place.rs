//! Where a place or a chunk that was not found has gone.

use super::history::{self, Namespace};
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::base::suggest::{did_you_mean, pasted};
use crate::base::variant::Variant;
use crate::glsl::lex;
use crate::glsl::outline::{Outline, Role};
use crate::graft::{Failure, Graft};
use crate::library::Catalog;
use crate::patch::{Fault, Lost, Needle, NeedleKind, View, find_in_text};

/// The diagnostics of a graft that failed, with their help. Every command gets them through this, by `?`.
impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        let (graft, faults) = match failure {
            Failure::Refused(error) => return error,
            Failure::Incomplete { graft, faults } => (graft, faults),
        };
        let explain = |(stage, fault): (Stage, Fault)| {
            let diagnostic = fault.diagnostic(stage);
            let explained = match &fault {
                Fault::UnknownChunk { name, .. } => unknown_chunk(diagnostic, name, &graft.catalog),
                Fault::Lost(lost) => or_show_text(lost_place(diagnostic, lost, stage, &graft), stage, &graft),
                Fault::Explained(_) => diagnostic,
            };
            graft.present(explained, Some(stage), None)
        };
        Error { diagnostics: faults.into_iter().map(explain).collect() }
    }
}

fn unknown_chunk(diagnostic: Diagnostic, name: &str, catalog: &Catalog) -> Diagnostic {
    let nearest = || did_you_mean(name, catalog.chunks().map(|chunk| &*chunk.name));
    let help = history::explain(Namespace::Chunk, name, catalog.library.revision()).or_else(nearest);
    diagnostic.help(help.unwrap_or("`shadergraft chunks` lists the chunks that there are".into()))
}

fn or_show_text(diagnostic: Diagnostic, stage: Stage, graft: &Graft) -> Diagnostic {
    if !diagnostic.help.is_empty() {
        return diagnostic;
    }
    let material = &graft.material.name;
    diagnostic
        .help(format!("`shadergraft expand --material {material} --stage {stage} --stock` prints the text to search"))
}

pub fn lost_place(mut diagnostic: Diagnostic, lost: &Lost, stage: Stage, graft: &Graft) -> Diagnostic {
    let search = Search { graft, stage, view: graft.documents[stage].view() };
    let first_of = |find: &dyn Fn(&Needle) -> Option<String>| lost.alternatives.iter().find_map(find);
    if let Some(help) = super::shadow_pass(graft) {
        return diagnostic.help(help);
    }
    let help = first_of(&|needle| lex(&needle.text).find_map(|token| pasted(&needle.text[token.range])))
        .or_else(|| first_of(&|needle| search.outside(needle, lost.inside.as_ref()?)))
        .or_else(|| first_of(&|needle| search.in_other_stage(needle)))
        .or_else(|| first_of(&|needle| search.in_prefix(needle)))
        .or_else(|| first_of(&|needle| search.in_comment(needle)))
        .or_else(|| first_of(&|needle| search.in_other_release(needle)))
        .or_else(|| first_of(&|needle| search.in_other_chunk(needle)));
    if help.is_none() {
        let nearest = lost.alternatives.iter().find_map(|needle| search.nearest(needle));
        diagnostic
            .labels
            .extend(nearest.as_ref().and_then(|(_, span)| Some((span.clone()?, "the nearest match".into()))));
        diagnostic.help.extend(nearest.map(|(help, _)| help));
        let texts = lost.alternatives.iter().filter(|needle| matches!(needle.kind, NeedleKind::Text));
        let mut names = texts.flat_map(|needle| lex(&needle.text).map(|token| &needle.text[token.range]));
        let revision = graft.catalog.library.revision();
        let gone = |name| history::explain(Namespace::Glsl, name, revision).filter(|_| !search.has_word(name));
        diagnostic.help.extend(names.find_map(gone));
    }
    diagnostic.help.extend(help);
    diagnostic
}

struct Search<'a> {
    graft: &'a Graft,
    stage: Stage,
    view: View,
}

impl Search<'_> {
    fn has_word(&self, word: &str) -> bool {
        lex(&self.view.text).any(|token| self.view.text[token.range] == *word)
    }

    fn outside(&self, needle: &Needle, scope: &Needle) -> Option<String> {
        let found = find_in_text(needle, &self.view.text, 0).into_iter().next()?;
        let chunk =
            self.view.chunk_at(found.bytes.start).map_or("your own code".into(), |chunk| format!("chunk `{chunk}`"));
        Some(format!("it is in {chunk}, outside {}", scope.describe()))
    }

    fn in_other_stage(&self, needle: &Needle) -> Option<String> {
        let other = self.graft.documents[self.stage.other()].view();
        let is_there =
            other.includes.iter().any(|(name, _)| *name == needle.text) && matches!(needle.kind, NeedleKind::Chunk);
        (is_there || !find_in_text(needle, &other.text, 0).is_empty())
            .then(|| format!("it exists only in the other stage: did you mean `stage = \"{}\"`?", self.stage.other()))
    }

    fn in_prefix(&self, needle: &Needle) -> Option<String> {
        let setups = self.graft.setups(&Variant::default()).ok()?;
        find_in_text(needle, &setups.first()?.prefix[self.stage], 0).first()?;
        Some("it exists only in the prefix that the library generates, which edits never see; `chunk = \"common\"` is near the top".into())
    }

    fn in_comment(&self, needle: &Needle) -> Option<String> {
        let wanted = needle.text.trim();
        if let (NeedleKind::Text, Some(name)) = (&needle.kind, wanted.strip_prefix("#include")) {
            let name = name.trim_matches([' ', '<', '>']);
            return Some(format!("includes are expanded before a text is searched for: write `chunk = \"{name}\"`"));
        }
        let catalog = &self.graft.catalog;
        let is_in = |text: &str| match &needle.kind {
            NeedleKind::Regex(regex) => regex.is_match(text),
            NeedleKind::Text => comments(text).any(|comment| comment.contains(wanted)),
            _ => false,
        };
        let chunks = self.view.includes.iter().filter_map(|(name, _)| catalog.chunk(name));
        let found = chunks.into_iter().find(|chunk| is_in(catalog.authored_chunk(chunk).text()));
        match (found, &needle.kind) {
            (Some(chunk), NeedleKind::Regex(_)) => Some(format!(
                "it matches `{}` only with the comments and spacing of the sources; the build that runs has neither",
                chunk.name
            )),
            (Some(chunk), _) => {
                Some(format!("it exists only in a comment, in `{}`: choose the code next to it", chunk.name))
            }
            (None, NeedleKind::Text) if lex(wanted).next().is_none() => {
                Some("this text is only a comment, and comments are never matched: choose the code next to it".into())
            }
            _ => None,
        }
    }

    fn in_other_release(&self, needle: &Needle) -> Option<String> {
        let namespace = match needle.kind {
            NeedleKind::Chunk => Namespace::Chunk,
            NeedleKind::Function => Namespace::Glsl,
            NeedleKind::Text | NeedleKind::Regex(_) => return None,
        };
        let history = history::explain(namespace, &needle.text, self.graft.catalog.library.revision())?;
        Some(format!(
            "{history}\na place may be a list, of which the first that exists is used, and `versions` limits an edit"
        ))
    }

    fn in_other_chunk(&self, needle: &Needle) -> Option<String> {
        let is_included = |name: &str| self.view.includes.iter().any(|(included, _)| included == name);
        let chunk =
            self.graft.catalog.chunks().filter(|chunk| !is_included(&chunk.name)).find(|chunk| match needle.kind {
                NeedleKind::Chunk => *chunk.name == *needle.text,
                _ => !find_in_text(needle, chunk.code.text(), 0).is_empty(),
            })?;
        let tree =
            self.graft.base().map(|base| format!("; `shadergraft chunks --program {base}` shows those that it does"));
        let is = if matches!(needle.kind, NeedleKind::Chunk) { "the library has" } else { "it is in" };
        Some(format!("{is} `{}`, but this program does not include it{}", chunk.name, tree.unwrap_or_default()))
    }

    fn nearest(&self, needle: &Needle) -> Option<(String, Option<Span>)> {
        let text = &self.view.text;
        match needle.kind {
            NeedleKind::Chunk => {
                Some((did_you_mean(&needle.text, self.view.includes.iter().map(|(name, _)| &**name))?, None))
            }
            NeedleKind::Function => {
                let outline = Outline::of(text);
                let functions = outline.declarations.iter().filter(|found| found.role == Role::Function);
                Some((did_you_mean(&needle.text, functions.map(|found| found.name))?, None))
            }
            NeedleKind::Text => {
                let bytes = nearest_text(&needle.text, text)?;
                let spelling = text[bytes.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
                Some((format!("did you mean `{spelling}`?"), text.origin(bytes)))
            }
            NeedleKind::Regex(_) => None,
        }
    }
}

/// What lies between the tokens of a text.
fn comments(text: &str) -> impl Iterator<Item = &str> {
    let tokens = lex(text).map(|token| token.range).chain(std::iter::once(text.len()..text.len()));
    tokens.scan(0, move |start, token| Some(&text[std::mem::replace(start, token.end)..token.start]))
}

/// The run of tokens that is spelt most like `wanted`, among those of about its length that share most of its words.
fn nearest_text(wanted: &str, text: &str) -> Option<std::ops::Range<usize>> {
    /// Comparing costs the square of the length, and a long text is known by its start.
    const MOST_TOKENS: usize = 40;
    let wanted: Vec<_> = lex(wanted).take(MOST_TOKENS).map(|token| &wanted[token.range]).collect();
    let tokens: Vec<_> = lex(text).map(|token| token.range).collect();
    let spelling = |run: &[std::ops::Range<usize>]| run.iter().map(|token| &text[token.clone()]).collect::<String>();
    let weight = |run: &[std::ops::Range<usize>]| -> usize {
        wanted.iter().filter(|word| run.iter().any(|token| text[token.clone()] == ***word)).map(|word| word.len()).sum()
    };
    let mut starts: Vec<_> =
        tokens.windows(wanted.len().max(1)).enumerate().map(|(start, run)| (weight(run), start)).collect();
    starts.sort_by_key(|&(weight, start)| (std::cmp::Reverse(weight), start));
    let candidates = starts.iter().take(if wanted.len() == 1 { usize::MAX } else { 64 }).flat_map(|&(_, start)| {
        let lengths = wanted.len().saturating_sub(4).max(1)..=wanted.len() + 4 * usize::from(wanted.len() > 1);
        let tokens = &tokens;
        lengths.filter_map(move |length| tokens.get(start..start + length))
    });
    let joined = wanted.concat();
    // A run that leaves other brackets open would break the edit that it is offered for.
    let balance =
        |text: &str| text.matches(['(', '[', '{']).count() as isize - text.matches([')', ']', '}']).count() as isize;
    let wanted_balance = balance(&joined);
    let scored = candidates.map(|run| {
        let spelt = spelling(run);
        (balance(&spelt) != wanted_balance, strsim::normalized_levenshtein(&joined, &spelt), run)
    });
    let (.., run) =
        scored.filter(|(_, score, _)| *score >= 0.6).min_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)))?;
    Some(run[0].start..run[run.len() - 1].end)
}
