//! Where an edit's place has gone.

use super::history::{self, Namespace};
use super::{Advice, rewrite};
use crate::base::diagnostic::{Diagnostic, Fix};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::base::suggest::{Guess, pasted, retyped};
use crate::base::toml_string;
use crate::base::variant::Variant;
use crate::glsl::lex;
use crate::glsl::outline::{Outline, Role};
use crate::graft::Graft;
use crate::patch::{Edit, Lost, Needle, NeedleKind, View, find_in_text};

/// Adds what the library tells of a place that was not found. That may be nothing.
pub fn lost_place(mut diagnostic: Diagnostic, lost: &Lost, stage: Stage, graft: &Graft) -> Diagnostic {
    let edit = rewrite::edit_at(graft, &lost.alternatives[0].span).filter(|edit| edit.table().is_some());
    let search = Search { graft, stage, view: graft.documents[stage].view(), lost, edit };
    let first_of = |find: &dyn Fn(&Needle) -> Option<Advice>| lost.alternatives.iter().find_map(find);
    let explanation = first_of(&with_pasted_character)
        .or_else(|| first_of(&|needle| search.outside(needle, lost.inside.as_ref()?).map(Advice::from)))
        .or_else(|| first_of(&|needle| search.in_other_stage(needle)))
        .or_else(|| first_of(&|needle| search.in_prefix(needle).map(Advice::from)))
        .or_else(|| first_of(&|needle| search.as_include(needle)))
        .or_else(|| first_of(&|needle| search.in_comment(needle).map(Advice::from)))
        .or_else(|| first_of(&|needle| search.in_other_release(needle)))
        .or_else(|| first_of(&|needle| search.in_other_chunk(needle).map(Advice::from)));
    let mut advice = explanation.unwrap_or_else(|| {
        let (nearest, found_at) =
            lost.alternatives.iter().find_map(|needle| search.nearest(needle)).unwrap_or_default();
        diagnostic.labels.extend(found_at.map(|span| (span, "the nearest match".into())));
        let renamed = first_of(&|needle| search.with_renamed_word(needle)).unwrap_or_default();
        Advice { help: [nearest.help, renamed.help].concat(), fixes: [renamed.fixes, nearest.fixes].concat() }
    });
    if edit.is_none() {
        advice.fixes.clear();
    }
    advice.give(diagnostic)
}

fn with_pasted_character(needle: &Needle) -> Option<Advice> {
    let help = lex(&needle.text).find_map(|token| pasted(&needle.text[token.range]))?;
    Some(Advice::from(help).fixes([retyped(&needle.span)]))
}

struct Search<'a> {
    graft: &'a Graft,
    stage: Stage,
    view: View,
    lost: &'a Lost,
    /// The edit, if a file has its table.
    edit: Option<&'a Edit>,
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

    fn in_other_stage(&self, needle: &Needle) -> Option<Advice> {
        let other = self.graft.documents[self.stage.other()].view();
        let is_there =
            other.includes.iter().any(|(name, _)| *name == needle.text) && matches!(needle.kind, NeedleKind::Chunk);
        if !is_there && find_in_text(needle, &other.text, 0).is_empty() {
            return None;
        }
        let value = format!("\"{}\"", self.stage.other());
        let fix = self.edit.and_then(|edit| edit.table()?.fix_key("stage", &value));
        let help = format!("it exists only in the other stage: did you mean `stage = {value}`?");
        // The place is as likely to be the slip as the stage.
        Some(Advice::from(help).fixes(fix).into_guesses())
    }

    fn in_prefix(&self, needle: &Needle) -> Option<String> {
        let setups = self.graft.setups(&Variant::default()).ok()?;
        find_in_text(needle, &setups.first()?.prefix[self.stage], 0).first()?;
        Some("it exists only in the prefix that the library generates, which edits never see; `chunk = \"common\"` is near the top".into())
    }

    fn as_include(&self, needle: &Needle) -> Option<Advice> {
        let (NeedleKind::Text, Some(name)) = (&needle.kind, needle.text.trim().strip_prefix("#include")) else {
            return None;
        };
        let name = name.trim_matches([' ', '<', '>']);
        let fix = || {
            let table = self.edit?.table()?;
            let (key, value) = table.get("text")?;
            let is_plain = table.get("chunk").is_none() && value == needle.span && !name.contains(['>', '\n']);
            let fix = Fix::safe(format!("write `chunk = \"{name}\"`")).replace(key, "chunk");
            is_plain.then(|| fix.replace(toml_string::content(&value), name))
        };
        let help = format!("includes are expanded before a text is searched for: write `chunk = \"{name}\"`");
        Some(Advice::from(help).fixes(fix()))
    }

    fn in_comment(&self, needle: &Needle) -> Option<String> {
        let wanted = needle.text.trim();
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

    fn in_other_release(&self, needle: &Needle) -> Option<Advice> {
        let namespace = match needle.kind {
            NeedleKind::Chunk => Namespace::Chunk,
            NeedleKind::Function => Namespace::Glsl,
            NeedleKind::Text | NeedleKind::Regex(_) => return None,
        };
        let absence = history::absence(namespace, &needle.text, self.graft.catalog.library.revision())?;
        let lists = "a place may be a list, of which the first that exists is used, and `versions` limits an edit";
        let mut advice = Advice::from(format!("{}\n{lists}", absence.describe()));
        let is_here =
            |name: &str| self.view.includes.iter().any(|(included, _)| included == name) || self.has_word(name);
        for relative in absence.relatives.iter().filter(|relative| is_here(relative)) {
            advice.fixes.push(self.add_alternative(relative).safe_if(absence.relatives.len() == 1));
        }
        Some(advice)
    }

    /// For a text with a word that this release lacks.
    fn with_renamed_word(&self, needle: &Needle) -> Option<Advice> {
        let NeedleKind::Text = needle.kind else { return None };
        let (mut advice, mut text, mut copied) = (Advice::default(), String::new(), 0);
        for token in lex(&needle.text) {
            let word = &needle.text[token.range.clone()];
            let Some(absence) = history::absence(Namespace::Glsl, word, self.graft.catalog.library.revision()) else {
                continue;
            };
            if self.has_word(word) {
                continue;
            } else if advice.help.is_empty() {
                advice.help.push(absence.describe());
            }
            if let [relative] = absence.relatives[..] {
                text.extend([&needle.text[copied..token.range.start], relative]);
                copied = token.range.end;
            }
        }
        let renamed = Needle { text: text + &needle.text[copied..], ..needle.clone() };
        if copied > 0 && !find_in_text(&renamed, &self.view.text, 0).is_empty() {
            advice.fixes.push(self.add_alternative(&renamed.text));
        }
        (!advice.help.is_empty()).then_some(advice)
    }

    fn add_alternative(&self, text: &str) -> Fix {
        rewrite::add_alternative(self.lost.alternatives.last().expect("a step has a needle"), text)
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

    /// What is most like the needle, and for a text where that is.
    fn nearest(&self, needle: &Needle) -> Option<(Advice, Option<Span>)> {
        let text = &self.view.text;
        let guess = match needle.kind {
            NeedleKind::Chunk => Guess::new(&needle.text, self.view.includes.iter().map(|(name, _)| &**name))?,
            NeedleKind::Function => {
                let outline = Outline::of(text);
                let functions = outline.declarations.iter().filter(|found| found.role == Role::Function);
                Guess::new(&needle.text, functions.map(|found| found.name))?
            }
            NeedleKind::Text => {
                let bytes = nearest_text(&needle.text, text)?;
                let spelling = text[bytes.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
                let fixes =
                    [Fix::writing(&spelling, &[toml_string::content(&needle.span)]), self.add_alternative(&spelling)];
                let advice = Advice::from(format!("did you mean `{spelling}`?")).fixes(fixes);
                return Some((advice.into_guesses(), text.origin(bytes)));
            }
            NeedleKind::Regex(_) => return None,
        };
        Some((Advice::from(guess.help()).fixes(guess.fixes(&[toml_string::content(&needle.span)])), None))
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
