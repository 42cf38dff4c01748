//! The tokens that preprocessing leaves, and the way back from them to the text.

use std::borrow::Cow;
use std::ops::Range;

use super::lexer::{Lexeme, LexemeKind};
use super::problem::{Place, Problem};
use super::webgl::WebGl;
use crate::base::diagnostic::{Code, Fix};
use crate::base::stage::Stage;
use crate::base::suggest::Lookalike;

/// Stands for a spelling, in every shader and on every thread, with no table to share.
///
/// Up to eight bytes are kept as they are. Longer spellings are hashed to 63 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Id(pub u64);

impl Id {
    /// No UTF-8 has this byte.
    const COMPUTED: u64 = 0xff << 32;

    #[inline(always)]
    pub fn of(spelling: &str) -> Self {
        let bytes = spelling.as_bytes();
        if bytes.len() > 8 {
            return Self(xxhash_rust::xxh3::xxh3_64(bytes) | 1 << 63);
        }
        Self(bytes.iter().rev().fold(0, |id, &byte| id << 8 | u64::from(byte)))
    }

    /// The same as `Id::of(&text[range])`, in one load for a short spelling.
    #[inline(always)]
    fn in_text(text: &str, range: Range<usize>) -> Self {
        match text.as_bytes()[range.start..].first_chunk() {
            Some(&bytes) if range.len() <= 8 => Self(u64::from_le_bytes(bytes) & u64::MAX >> (64 - 8 * range.len())),
            _ => Self::of(&text[range]),
        }
    }
}

/// Bytes of [`Text::joined`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Bytes {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub id: Id,
    pub kind: LexemeKind,
    /// It named a macro while that macro was being expanded, and so never expands.
    pub inert: bool,
    pub spelled: Bytes,
    /// For a token from the body of a macro, the use of the macro. Otherwise where it is spelled.
    pub used: Bytes,
}

impl Token {
    #[inline(always)]
    pub fn new(text: &str, lexeme: Lexeme) -> Self {
        let bytes = Bytes { start: lexeme.range.start as u32, end: lexeme.range.end as u32 };
        Self { id: Id::in_text(text, lexeme.range), kind: lexeme.kind, inert: false, spelled: bytes, used: bytes }
    }

    /// A number that is spelled nowhere, such as the value of `__LINE__`, in place of this token.
    pub fn computed(self, value: u32) -> Self {
        Self { id: Id(Id::COMPUTED | u64::from(value)), kind: LexemeKind::Number, ..self }
    }

    pub fn computed_value(&self) -> Option<u32> {
        (self.id.0 & !u64::from(u32::MAX) == Id::COMPUTED).then_some(self.id.0 as u32)
    }

    #[inline(always)]
    pub fn is(&self, spelling: &str) -> bool {
        self.id == Id::of(spelling)
    }

    #[inline(always)]
    pub fn is_word(&self) -> bool {
        self.kind == LexemeKind::Word
    }
}

/// The text of one stage.
pub(super) struct Text<'a> {
    pub stage: Stage,
    pub webgl: WebGl,
    pub original: &'a str,
    /// The text with each line that ends in a backslash joined to the next.
    pub joined: Cow<'a, str>,
    /// Where `joined` lacks bytes, and how many it lacks up to and including there.
    cuts: Vec<(u32, u32)>,
}

impl<'a> Text<'a> {
    pub fn new(webgl: WebGl, stage: Stage, original: &'a str) -> Self {
        let (mut joined, mut cuts, mut copied) = (String::new(), Vec::new(), 0);
        for at in memchr::memchr_iter(b'\\', original.as_bytes()) {
            let length = match original.as_bytes()[at + 1..] {
                [b'\r', b'\n', ..] => 3,
                [b'\n' | b'\r', ..] => 2,
                _ => continue,
            };
            joined.push_str(&original[copied..at]);
            copied = at + length;
            cuts.push((joined.len() as u32, (copied - joined.len()) as u32));
        }
        let joined = if cuts.is_empty() { Cow::Borrowed(original) } else { Cow::Owned(joined + &original[copied..]) };
        Self { stage, webgl, original, joined, cuts }
    }

    pub fn spelling(&self, token: &Token) -> Cow<'_, str> {
        token.computed_value().map_or_else(|| self.slice(token.spelled).into(), |value| value.to_string().into())
    }

    pub fn slice(&self, bytes: Bytes) -> &str {
        &self.joined[bytes.start as usize..bytes.end as usize]
    }

    /// The same bytes in the original text.
    #[inline]
    pub fn range(&self, Bytes { start, end }: Bytes) -> Range<u32> {
        if self.cuts.is_empty() {
            return start..end;
        }
        let restore = |at: u32, cuts: usize| at + self.cuts[..cuts].last().map_or(0, |&(_, lacking)| lacking);
        let start = restore(start, self.cuts.partition_point(|&(at, _)| at <= start));
        start..restore(end, self.cuts.partition_point(|&(at, _)| at < end)).max(start)
    }

    pub fn place(&self, tokens: &[Token]) -> Place {
        Place::covering(self.stage, tokens.iter().map(|token| self.range(token.used)))
    }

    /// Where a token is written, which for one that a macro gave is in its definition or its arguments.
    pub fn spelled_at(&self, token: &Token) -> Place {
        Place::covering(self.stage, std::iter::once(self.range(token.spelled)))
    }

    /// A problem with these tokens. Where a macro gave some of them, a label shows its definition.
    pub fn problem(&self, code: Code, tokens: &[Token], message: impl Into<String>) -> Problem {
        let mut problem = Problem::new(code, self.place(tokens), message);
        let mut expanded = tokens.iter().filter(|token| token.spelled != token.used).peekable();
        if let Some(&&first) = expanded.peek() {
            let line = self.line_around(first.spelled);
            let on_line = expanded.filter(|token| line.contains(&(token.spelled.start as usize)));
            let place = Place::covering(self.stage, on_line.map(|token| self.range(token.spelled)));
            let name = self.slice(first.used).split(|c: char| c != '_' && !c.is_ascii_alphanumeric()).next();
            problem.label(place, format!("the macro `{}` expands to this", name.unwrap_or_default()));
        }
        problem
    }

    pub fn on_one_line(&self, first: Bytes, second: Bytes) -> bool {
        self.line_around(first).contains(&(second.start as usize))
    }

    fn line_around(&self, bytes: Bytes) -> Range<usize> {
        let (before, after) = self.joined.as_bytes().split_at(bytes.end as usize);
        let start = memchr::memrchr2(b'\n', b'\r', before).map_or(0, |at| at + 1);
        start..before.len() + memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len())
    }

    /// The problem of a character that GLSL has no use for. Most come from pasting code out of a web page.
    pub fn stray(&self, token: Token) -> Problem {
        let character = self.slice(token.spelled).chars().next().unwrap_or_default();
        let mut fixes = Vec::new();
        let (what, help) = match (character, Lookalike::of(character)) {
            ('‘' | '’' | '“' | '”', Some(quote)) => (quote.what, "GLSL has no strings".into()),
            (_, Some(pasted)) => {
                let mut place = self.spelled_at(&token);
                place.range.end = place.range.start + character.len_utf8();
                fixes.push(Fix::safe(pasted.remedy()).replace(place, &pasted.plain));
                (pasted.what.clone(), pasted.remedy())
            }
            ('\'' | '"' | '`', _) => (format!("a quote ({character})"), "GLSL has no strings".into()),
            ('\\', _) => {
                ("`\\`".into(), "a backslash joins two lines only as the very last character of the first".into())
            }
            _ if character.is_ascii() => (format!("`{character}`"), "it is allowed only in comments".into()),
            _ => {
                let what = format!("`{character}` (U+{:04X})", u32::from(character));
                (what, "outside comments, GLSL is written in ASCII".into())
            }
        };
        let mut problem = self.problem(Code::Syntax, &[token], format!("{what} cannot be used in GLSL code"));
        problem.help(help).fixes = fixes;
        problem
    }
}

/// The value of an integer literal without its suffix, or `u64::MAX` for one that is greater.
pub(super) fn integer_value(digits: &str) -> Option<u64> {
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&digits[2..], 16),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    let valid = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    valid.then(|| u64::from_str_radix(digits, radix).unwrap_or(u64::MAX))
}
