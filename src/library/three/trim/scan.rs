//! Finds the braces and the comments of JavaScript, and steps over strings, templates and regular expressions.

use std::ops::Range;

use memchr::{memchr2, memchr3, memmem};

/// After one of these, a `/` starts a regular expression.
const KEYWORDS: [&str; 14] = [
    "await",
    "case",
    "delete",
    "do",
    "else",
    "in",
    "instanceof",
    "new",
    "of",
    "return",
    "throw",
    "typeof",
    "void",
    "yield",
];

pub enum Mark {
    Open(usize),
    Close(usize),
    /// A block comment.
    Comment(Range<usize>),
}

pub struct Scanner<'a> {
    source: &'a str,
    at: usize,
    /// For each open brace, whether it is the `${` of a template.
    open: Vec<bool>,
    /// The last comments, from the end of the code before them.
    comments: Range<usize>,
}

impl<'a> Scanner<'a> {
    pub fn of(source: &'a str) -> Self {
        Scanner { source, at: 0, open: Vec::new(), comments: 0..0 }
    }

    /// How many braces are open.
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Whether it has come to the end with all closed. If it stops short, it may have misread anything before.
    pub fn is_finished(&self) -> bool {
        self.at == self.source.len() && self.open.is_empty()
    }

    /// The end of the string whose text starts at `at`.
    fn string_end(&self, quote: u8, mut at: usize) -> Option<usize> {
        let bytes = self.source.as_bytes();
        loop {
            at += memchr3(quote, b'\\', b'\n', bytes.get(at..)?)?;
            match bytes[at] {
                b'\\' => at += 2,
                b'\n' => return None,
                _ => return Some(at + 1),
            }
        }
    }

    /// Where code goes on after the text of a template that starts at `at`.
    fn template_end(&mut self, mut at: usize) -> Option<usize> {
        let bytes = self.source.as_bytes();
        loop {
            at += memchr3(b'`', b'\\', b'$', bytes.get(at..)?)?;
            match bytes[at..] {
                [b'`', ..] => return Some(at + 1),
                [b'$', b'{', ..] => {
                    self.open.push(true);
                    return Some(at + 2);
                }
                [b'$', ..] => at += 1,
                _ => at += 2,
            }
        }
    }

    /// The end of the regular expression whose text starts at `at`.
    fn regex_end(&self, mut at: usize) -> Option<usize> {
        let mut is_in_class = false;
        loop {
            match *self.source.as_bytes().get(at)? {
                b'\n' => return None,
                b'\\' => at += 1,
                b'[' => is_in_class = true,
                b']' => is_in_class = false,
                b'/' if !is_in_class => return Some(at + 1),
                _ => {}
            }
            at += 1;
        }
    }

    /// The text up to the last code before `at`.
    fn code_before(&self, at: usize) -> &'a str {
        let before = self.source[..at].trim_ascii_end();
        if before.len() <= self.comments.end { &self.source[..self.comments.start] } else { before }
    }

    fn pass_comment(&mut self, comment: Range<usize>) -> usize {
        self.comments = self.code_before(comment.start).len()..comment.end;
        comment.end
    }

    /// Whether the `/` at `at` stands where an operand is due.
    fn starts_regex(&self, at: usize) -> bool {
        let before = self.code_before(at);
        let word = &before[before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '$').len()..];
        let is_increment = before.ends_with("++") || before.ends_with("--");
        let is_operator = before.ends_with(|c| "(,=:[!&|?{};+-*%<>~^".contains(c)) && !is_increment;
        is_operator || KEYWORDS.contains(&word)
    }
}

impl Iterator for Scanner<'_> {
    type Item = Mark;

    fn next(&mut self) -> Option<Mark> {
        let bytes = self.source.as_bytes();
        loop {
            let mut at = self.at;
            while at < bytes.len() && !IS_OF_NOTE[bytes[at] as usize] {
                at += 1;
            }
            self.at = at;
            self.at = match bytes[at..] {
                [] => return None,
                [b'{', ..] => {
                    self.open.push(false);
                    self.at += 1;
                    return Some(Mark::Open(at));
                }
                [b'}', ..] => {
                    if !self.open.pop()? {
                        self.at += 1;
                        return Some(Mark::Close(at));
                    }
                    self.template_end(at + 1)?
                }
                [b'/', b'*', ref inside @ ..] => {
                    self.at = self.pass_comment(at..at + memmem::find(inside, b"*/")? + "/**/".len());
                    return Some(Mark::Comment(at..self.at));
                }
                [b'/', b'/', ..] => {
                    self.pass_comment(at..memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |length| at + length))
                }
                [b'/', ..] if self.starts_regex(at) => self.regex_end(at + 1)?,
                [b'/', ..] => at + 1,
                [b'`', ..] => self.template_end(at + 1)?,
                [quote, ..] => self.string_end(quote, at + 1)?,
            };
        }
    }
}

static IS_OF_NOTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = matches!(byte as u8, b'{' | b'}' | b'/' | b'`' | b'"' | b'\'');
        byte += 1;
    }
    table
};
