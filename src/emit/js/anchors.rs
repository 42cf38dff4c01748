//! Gives each change an anchor: a short run of tokens by which the module finds its place again.
//!
//! Where it can, the anchor is the place that the patch names, as that is what its author expects to last.
//! The tokens here are those of `runtime/splice.js`, and not GLSL's.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::changes::{Change, Host};
use super::code::Code;
use crate::patch::{Action, Edit, NeedleKind, find_in_text};

/// The tokens of an anchor that no patch names.
const SHORT: usize = 8;
/// A place of more tokens than this is found by its two ends.
const LONG: usize = 48;

/// The `Splice`s of `runtime/types.d.ts` for a text. `edits` are those of the stage, in order.
pub fn splices(host: &Host, edits: &[&Edit]) -> Code {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"//.*|/\*(?s:.)*?\*/|(?-u:\w)+|\S").unwrap());
    let is_comment = |token: &str| token.starts_with("//") || token.starts_with("/*");
    let tokens = TOKEN.find_iter(&host.text).filter(|token| !is_comment(token.as_str()));
    let text = Text { text: &host.text, tokens: tokens.map(|token| token.range()).collect() };

    // A change that has to take in the tokens next to it may then reach into another.
    let mut aligned = Vec::<(Change, Change)>::new();
    for mut change in host.changes.iter().cloned() {
        while let Some((last, _)) = aligned.pop_if(|(_, last)| last.range.end > text.align(&change).range.start) {
            change = last.join(change, &host.text);
        }
        aligned.push((change.clone(), text.align(&change)));
    }

    let mut splices = Vec::<(Place, String, Vec<(Action, String)>)>::new();
    for (_, change) in aligned {
        let edit = change.time.checked_sub(1).and_then(|index| edits.get(index));
        let file = edit.and_then(|edit| edit.span.source.path.file_name());
        let patch = file.map_or("a chunk".into(), |name| name.to_string_lossy().into_owned());
        let (place, action) =
            edit.and_then(|edit| text.named_place(&change, edit)).unwrap_or_else(|| text.place(&change));
        let glsl = text.padded(&change);
        match splices.last_mut().filter(|last| last.0 == place && last.1 == patch) {
            Some((.., actions)) if actions.iter().all(|(earlier, _)| *earlier != action) => {
                actions.push((action, glsl))
            }
            _ => splices.push((place, patch, vec![(action, glsl)])),
        }
    }
    let splice = |(place, patch, actions): (Place, String, Vec<(Action, String)>)| {
        let actions = actions.into_iter().map(|(action, glsl)| (action.key(), Code::text(&glsl)));
        Code::object([("patch", Code::text(&patch))].into_iter().chain(text.describe(&place)).chain(actions))
    };
    Code::Array(splices.into_iter().map(splice).collect())
}

#[derive(PartialEq)]
struct Place {
    /// Indices of tokens. For a function, those up to the bracket after its name.
    tokens: Range<usize>,
    is_function: bool,
}

struct Text<'a> {
    text: &'a str,
    tokens: Vec<Range<usize>>,
}

impl Text<'_> {
    /// The same change, starting and ending at the edges of tokens.
    fn align(&self, change: &Change) -> Change {
        let Range { start, end } = change.range;
        let is_edge = |offset| self.starting_at(offset).is_some() || self.ending_at(offset).is_some();
        let blanks = self.text[end..].len() - self.text[end..].trim_start_matches([' ', '\t']).len();
        if start == end && is_edge(start) {
            return change.clone();
        } else if start == end && change.glsl.ends_with('\n') && self.starting_at(end + blanks).is_some() {
            return Change { range: end + blanks..end + blanks, ..change.clone() };
        }
        // Past the first and the last token there is only white space, which may as well stay.
        let first = self.tokens.partition_point(|token| token.start <= start).saturating_sub(1);
        let last = self.tokens.partition_point(|token| token.end < end).min(self.tokens.len() - 1);
        let range = self.tokens[first].start..self.tokens[last].end;
        let (before, after) = (self.text.get(range.start..start), self.text.get(end..range.end));
        let glsl = [before.unwrap_or_default(), &change.glsl, after.unwrap_or_default()].concat();
        Change { range, glsl, ..change.clone() }
    }

    /// The place that an edit names, if the change is at its edge or is all of it.
    fn named_place(&self, change: &Change, edit: &Edit) -> Option<(Place, Action)> {
        edit.place.steps().next_back()?.iter().find_map(|needle| {
            let found: Vec<_> = match needle.kind {
                NeedleKind::Chunk => self.includes(&needle.text).map(|bytes| (bytes, None)).collect(),
                _ => find_in_text(needle, self.text, 0).into_iter().map(|found| (found.bytes, found.body)).collect(),
            };
            found.into_iter().find_map(|(bytes, body)| {
                let is_at = |offset| change.range == (offset..offset);
                let action = match (change.action, &body) {
                    _ if change.range == bytes => Action::Replace,
                    (Action::Before, _) if is_at(bytes.start) => Action::Before,
                    (Action::After, _) if is_at(bytes.end) => Action::After,
                    (Action::Start, Some(body)) if is_at(body.start) => Action::Start,
                    (Action::End, Some(body)) if is_at(body.end) => Action::End,
                    _ => return None,
                };
                let tokens = self.starting_at(bytes.start)?..self.ending_at(bytes.end)? + 1;
                let place = match body {
                    Some(body) => self.function(tokens, self.ending_at(body.start)?)?,
                    None => Place { tokens, is_function: false },
                };
                (!place.tokens.is_empty()).then_some((place, action))
            })
        })
    }

    /// A place made of the tokens that a change replaces, or of those next to it on its line.
    fn place(&self, change: &Change) -> (Place, Action) {
        let Range { start, end } = change.range;
        let shares_line = |token: &Range<usize>| !self.text[token.start.min(start)..token.end.max(end)].contains('\n');
        let (tokens, action) = match (self.ending_at(end), self.starting_at(start)) {
            (Some(last), Some(first)) if start < end => (first..last + 1, Action::Replace),
            (Some(last), _) => {
                let count =
                    self.tokens[..=last].iter().rev().take(SHORT).take_while(|token| shares_line(token)).count();
                (last + 1 - count..last + 1, Action::After)
            }
            (None, first) => {
                let first = first.expect("an aligned change touches a token");
                let count = self.tokens[first..].iter().take(SHORT).take_while(|token| shares_line(token)).count();
                (first..first + count, Action::Before)
            }
        };
        (Place { tokens, is_function: false }, action)
    }

    /// A function's head, unless `#if` branches would mislead the module when it counts braces.
    fn function(&self, whole: Range<usize>, open: usize) -> Option<Place> {
        let head = whole.start..whole.clone().find(|&index| self.spelling(index) == "(")? + 1;
        let mut depth = 0;
        let close = (open..self.tokens.len()).find(|&index| {
            depth += i32::from(self.spelling(index) == "{") - i32::from(self.spelling(index) == "}");
            depth == 0
        });
        (close == Some(whole.end - 1)).then_some(Place { tokens: head, is_function: true })
    }

    /// GLSL of several lines gets a line end on each side that has one already. That reads better, and
    /// keeps its directives and comments apart from what other hooks put there.
    fn padded(&self, change: &Change) -> String {
        let Change { range, glsl, .. } = change;
        let glsl = glsl.strip_prefix(' ').filter(|rest| rest.starts_with('\n')).unwrap_or(glsl);
        let pad = |is_wanted: bool| if is_wanted && glsl.contains('\n') && !glsl.ends_with('\\') { "\n" } else { "" };
        let before = self.text[..range.start].trim_end_matches([' ', '\t']);
        let lead = pad((before.is_empty() || before.ends_with('\n')) && !glsl.starts_with('\n'));
        let trail = pad(self.text[range.end..].chars().next().is_none_or(|next| next == '\n') && !glsl.ends_with('\n'));
        [lead, glsl, trail].concat()
    }

    fn describe(&self, place: &Place) -> Vec<(&'static str, Code)> {
        let Range { start, end } = place.tokens;
        if place.is_function {
            vec![("at", self.anchor(start..end)), ("isFunction", Code::raw(true))]
        } else if place.tokens.len() > LONG {
            vec![("at", self.anchor(start..start + SHORT)), ("through", self.anchor(end - SHORT..end))]
        } else {
            vec![("at", self.anchor(start..end))]
        }
    }

    fn anchor(&self, tokens: Range<usize>) -> Code {
        let is_match = |start: &usize| tokens.clone().zip(*start..).all(|(a, b)| self.spelling(a) == self.spelling(b));
        let starts: Vec<_> = (0..=self.tokens.len() - tokens.len()).filter(is_match).collect();
        let mut text = String::new();
        for index in tokens.clone() {
            let is_apart = index > tokens.start && self.tokens[index - 1].end < self.tokens[index].start;
            text.extend([if is_apart { " " } else { "" }, self.spelling(index)]);
        }
        if starts.len() == 1 {
            return Code::text(&text);
        }
        let nth = starts.partition_point(|&start| start <= tokens.start);
        Code::object([("text", Code::text(&text)), ("nth", Code::raw(nth)), ("count", Code::raw(starts.len()))])
    }

    /// The bytes of each `#include` of a chunk.
    fn includes(&self, chunk: &str) -> impl Iterator<Item = Range<usize>> {
        let is_include = move |run: &&[Range<usize>]| {
            run.iter().map(|token| &self.text[token.clone()]).eq(["#", "include", "<", chunk, ">"])
        };
        self.tokens.windows(5).filter(is_include).map(|run| run[0].start..run[4].end)
    }

    fn spelling(&self, token: usize) -> &str {
        &self.text[self.tokens[token].clone()]
    }

    fn starting_at(&self, offset: usize) -> Option<usize> {
        self.tokens.binary_search_by_key(&offset, |token| token.start).ok()
    }

    fn ending_at(&self, offset: usize) -> Option<usize> {
        self.tokens.binary_search_by_key(&offset, |token| token.end).ok()
    }
}
