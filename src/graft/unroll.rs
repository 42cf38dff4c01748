//! What a library does to a body for one variant: it puts in the counts, and then unrolls loops.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::{Graft, is_raw};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::limits;
use crate::base::stage::Stage;
use crate::base::traced::Traced;
use crate::glsl::lex;
use crate::library::Unrolling;

const LOOP_INDEX: &str = "UNROLLED_LOOP_INDEX";

/// The runs of capitals, digits and `_` that have an `_` between capitals. A library replaces its counts
/// as substrings, so each replacement falls inside one of these.
pub fn count_words(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let belongs = |byte: &&u8| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_');
    let mut words = Vec::<Range<usize>>::new();
    for at in memchr::memchr_iter(b'_', bytes) {
        let between_capitals =
            at > 0 && bytes[at - 1].is_ascii_uppercase() && bytes.get(at + 1).is_some_and(u8::is_ascii_uppercase);
        if between_capitals && words.last().is_none_or(|last| last.end <= at) {
            let (before, after) =
                (bytes[..at].iter().rev().take_while(belongs), bytes[at..].iter().take_while(belongs));
            words.push(at - before.count()..at + after.count());
        }
    }
    words
}

pub fn put_counts(body: &Traced, words: &[Range<usize>], counts: &[(String, String)]) -> Traced {
    let replacements = words.iter().filter_map(|word| {
        counts.iter().find(|(name, _)| *name == body[word.clone()]).map(|(_, count)| (word.clone(), count.as_str()))
    });
    let mut result = Traced::default();
    push_replaced(&mut result, body, 0..body.len(), replacements);
    result
}

/// How to unroll a loop whose bounds are counts that have not been put in.
#[derive(Clone, Copy)]
struct OpenCounts<'a> {
    /// The most that a word can be, if it is a count.
    most: &'a dyn Fn(&str) -> Option<usize>,
    /// A directive to open a conditional around each iteration. Its index and the loop's two bounds follow it.
    guard: &'a str,
}

/// A stage's body for all counts at once.
#[derive(Default)]
pub struct OpenBody {
    pub text: Traced,
    /// The offset at which a prefix goes.
    pub prefix_at: usize,
    /// Each word that has [`LOOP_INDEX`] as a part, in a loop that a count bounds.
    pasted: Vec<String>,
    /// If there are any, the body with only its other loops unrolled.
    rest: String,
}

impl OpenBody {
    /// The last iteration that matters to the pasted words: the first whose word the shader lacks, or a later one whose
    /// word it has. One far past the others, such as `f90`, is taken to be unrelated.
    pub fn pasted_reach(&self, prefix: &str) -> usize {
        if self.pasted.is_empty() {
            return 0;
        }
        let texts = [&self.rest, prefix].into_iter();
        let names: FxHashSet<_> = texts.flat_map(|text| lex(text).map(move |token| &text[token.range])).collect();
        let reach = |word: &String| {
            let is_there = |index: &usize| names.contains(&*word.replace(LOOP_INDEX, &index.to_string()));
            (0..).take_while(is_there).count().max((0..limits::PROOF_COUNT).rfind(is_there).unwrap_or(0))
        };
        self.pasted.iter().map(reach).max().unwrap_or(0)
    }
}

impl Graft {
    /// See [`OpenCounts`].
    pub fn open_body(
        &self,
        stage: Stage,
        unrolling: Unrolling,
        most: &dyn Fn(&str) -> Option<usize>,
        guard: &str,
    ) -> Result<OpenBody> {
        let mut pasted = Vec::new();
        let text = unroll_with(self.body[stage].clone(), unrolling, OpenCounts { most, guard }, &mut pasted)?;
        let prefix_at = if is_raw(&self.subject.kind, self.subject.pass) { self.after_raw_defines(&text) } else { 0 };
        let rest =
            if pasted.is_empty() { String::new() } else { unroll(self.body[stage].clone(), unrolling)?.to_string() };
        Ok(OpenBody { text, prefix_at, pasted, rest })
    }
}

pub fn unroll(body: Traced, unrolling: Unrolling) -> Result<Traced> {
    unroll_with(body, unrolling, OpenCounts { most: &|_| None, guard: "" }, &mut Vec::new())
}

fn unroll_with(mut body: Traced, unrolling: Unrolling, counts: OpenCounts, pasted: &mut Vec<String>) -> Result<Traced> {
    const EXACT_HEAD: &str = r"for \( int i = ([0-9A-Z_]+); i < ([0-9A-Z_]+); i \+\+ \) \{";
    const ANY_HEAD: &str = r"for *\( *int +i *= *([0-9A-Z_]+) *; *i *< *([0-9A-Z_]+) *; *i *\+\+ *\) *\{";
    fn marked(head: &str) -> Regex {
        pattern(&format!(r"#pragma\x20unroll_loop_start\s+{head}"))
    }
    static UNMARKED: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"#pragma unroll_loop\s+{EXACT_HEAD}")));
    static MARKED_EXACTLY: LazyLock<Regex> = LazyLock::new(|| marked(EXACT_HEAD));
    static MARKED: LazyLock<Regex> = LazyLock::new(|| marked(&ANY_HEAD.replace(' ', r"\s")));
    static END: LazyLock<Regex> = LazyLock::new(|| pattern(r"\}\s+#pragma unroll_loop_end"));
    static BRACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\}"));

    if unrolling.marked_end {
        let head = if unrolling.any_spacing { &MARKED } else { &MARKED_EXACTLY };
        body = unroll_matches(&body, head, &END, unrolling, counts, pasted)?;
    }
    if unrolling.unmarked_end {
        body = unroll_matches(&body, &UNMARKED, &BRACE, unrolling, counts, pasted)?;
    }
    Ok(body)
}

fn unroll_matches(
    body: &Traced,
    head: &Regex,
    tail: &Regex,
    unrolling: Unrolling,
    counts: OpenCounts,
    pasted: &mut Vec<String>,
) -> Result<Traced> {
    static INDEX: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\[\s*i\s*\]|{LOOP_INDEX}")));
    let (mut result, mut copied, mut searched) = (Traced::default(), 0, 0);
    while let Some(found) = head.captures_at(body, searched) {
        let (head, bounds) = (found.get_match().range(), found.extract::<2>().1);
        searched = head.end;
        let is_number = |bound: &str| bound.bytes().all(|byte| byte.is_ascii_digit());
        let [first, end] = bounds.map(|bound| is_number(bound).then(|| bound.parse().unwrap_or(usize::MAX)));
        let is_guarded = first.is_none() || end.is_none();
        let (first, end) = (first.or((counts.most)(bounds[0]).and(Some(0))), end.or((counts.most)(bounds[1])));
        let (Some(first), Some(end)) = (first, end) else { continue };
        let Some(tail) = tail.find_at(body, body.ceil_char_boundary(head.end + 1)) else { break };
        let inside = head.end..tail.start();
        let iterations = end.saturating_sub(first);
        if iterations > limits::UNROLL_ITERATIONS || result.len() + iterations * inside.len() > limits::TEXT_SIZE {
            let (most, size) = (limits::UNROLL_ITERATIONS, limits::TEXT_SIZE >> 20);
            let message = format!("unrolling this loop goes past the limit of {most} iterations or {size} MiB");
            let span = body.origin(found.get(2).map_or(head, |bound| bound.range())).expect("a match is not empty");
            return Err(Diagnostic::new(Code::Limit, message).at(span).into());
        }
        let uses: Vec<_> = INDEX
            .find_iter(&body[inside.clone()])
            .filter(|index| match index.as_str() {
                LOOP_INDEX => unrolling.index_macro,
                subscript => unrolling.any_spacing || subscript == "[ i ]",
            })
            .map(|index| inside.start + index.start()..inside.start + index.end())
            .collect();
        if is_guarded && unrolling.index_macro {
            let words = body[inside.clone()].split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            let is_pasted = |word: &&str| {
                word.contains(LOOP_INDEX) && !word.starts_with(LOOP_INDEX) && !word.starts_with(char::is_numeric)
            };
            pasted.extend(words.filter(is_pasted).map(String::from));
        }
        result.push_part(body, copied..head.start);
        let origin = body.origin(head).expect("a match is not empty");
        for iteration in first..end {
            if is_guarded {
                result.push_for(&format!("\n{} {iteration} {} {}\n", counts.guard, bounds[0], bounds[1]), &origin);
            }
            let (subscript, number) = (format!("[ {iteration} ]"), iteration.to_string());
            let value =
                |range: &Range<usize>| if body[range.clone()].starts_with('[') { &*subscript } else { &*number };
            push_replaced(&mut result, body, inside.clone(), uses.iter().map(|range| (range.clone(), value(range))));
            if is_guarded {
                result.push_for("\n#endif\n", &origin);
            }
        }
        (copied, searched) = (tail.end(), tail.end());
    }
    result.push_part(body, copied..body.len());
    Ok(result)
}

fn push_replaced<'a>(
    result: &mut Traced,
    body: &Traced,
    part: Range<usize>,
    replacements: impl Iterator<Item = (Range<usize>, &'a str)>,
) {
    let mut copied = part.start;
    for (range, text) in replacements {
        result.push_part(body, copied..range.start);
        copied = range.end;
        result.push_for(text, &body.origin(range).expect("a match is not empty"));
    }
    result.push_part(body, copied..part.end);
}

fn pattern(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::{Owner, Source};

    fn assemble(text: &str, unrolling: Unrolling) -> String {
        let body = Traced::from(&Source::new("body", text, Owner::User).whole());
        let counts = [("NUM_LIGHTS".to_owned(), "2".to_owned())];
        unroll(put_counts(&body, &count_words(&body), &counts), unrolling).unwrap().to_string()
    }

    #[test]
    fn a_marked_loop_may_nest_braces() {
        let text = "#pragma unroll_loop_start\nfor(int i=0;i<NUM_LIGHTS;i++){ if ( a[i] ) { f( UNROLLED_LOOP_INDEX, i ); } }\n#pragma unroll_loop_end\n";
        let unrolling = Unrolling { marked_end: true, any_spacing: true, index_macro: true, ..Unrolling::default() };
        assert_eq!(assemble(text, unrolling), " if ( a[ 0 ] ) { f( 0, i ); }  if ( a[ 1 ] ) { f( 1, i ); } \n");
    }

    #[test]
    fn the_old_loop_needs_exact_spaces() {
        let unrolling = Unrolling { unmarked_end: true, ..Unrolling::default() };
        let exact = "#pragma unroll_loop\nfor ( int i = 0; i < NUM_LIGHTS; i ++ ) {a[ i ]+b[i];}";
        assert_eq!(assemble(exact, unrolling), "a[ 0 ]+b[i];a[ 1 ]+b[i];");
        assert!(assemble(&exact.replace("i ++", "i++"), unrolling).starts_with("#pragma"));
    }
}
