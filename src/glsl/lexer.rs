//! Splits text into lexemes, as the preprocessor sees them. Any text will do: nothing here is an error.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lexeme {
    pub kind: LexemeKind,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LexemeKind {
    /// An identifier or a keyword.
    Word,
    /// Anything that starts as a number does, such as `1.0e-3` or `2x`.
    Number,
    /// An operator, a bracket or other punctuation, `#` included.
    Symbol,
    /// One character that GLSL has no use for.
    Stray,
    Newline,
    /// A block comment that runs to the end of the text.
    OpenComment,
}

/// The lexemes of `text`, without white space, line ends and comments.
pub(crate) fn lex(text: &str) -> impl Iterator<Item = Lexeme> {
    Lexer { text, at: 0 }.filter(|lexeme| !matches!(lexeme.kind, LexemeKind::Newline | LexemeKind::OpenComment))
}

/// The lexemes of `text` with its line ends, which end directives.
pub(crate) fn lex_lines(text: &str) -> impl Iterator<Item = Lexeme> {
    Lexer { text, at: 0 }
}

pub(super) struct Lexer<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl Iterator for Lexer<'_> {
    type Item = Lexeme;

    #[inline(always)]
    fn next(&mut self) -> Option<Lexeme> {
        let bytes = self.text.as_bytes();
        loop {
            let start = self.at;
            let rest = &bytes[start..];
            let (kind, length) = match rest {
                [] => return None,
                [b' ' | b'\t' | 0x0b | 0x0c, ..] => {
                    self.at += 1;
                    continue;
                }
                [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (LexemeKind::Word, word_length(rest)),
                [b'\r', b'\n', ..] => (LexemeKind::Newline, 2),
                [b'\n' | b'\r', ..] => (LexemeKind::Newline, 1),
                [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (LexemeKind::Number, number_length(rest)),
                [b'/', b'/', ..] => {
                    self.at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                    continue;
                }
                [b'/', b'*', inside @ ..] => match memchr::memmem::find(inside, b"*/") {
                    Some(length) => {
                        self.at += length + 4;
                        continue;
                    }
                    None => (LexemeKind::OpenComment, rest.len()),
                },
                [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (LexemeKind::Symbol, 3),
                [first @ (b'+' | b'-' | b'<' | b'>' | b'&' | b'|' | b'^'), second, ..] if first == second => {
                    (LexemeKind::Symbol, 2)
                }
                [b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'>' | b'=' | b'!' | b'&' | b'|' | b'^', b'=', ..] => {
                    (LexemeKind::Symbol, 2)
                }
                [b'!' | b'#' | b'%' | b'&' | b'('..=b'/' | b':'..=b'?' | b'[' | b']' | b'^' | b'{'..=b'~', ..] => {
                    (LexemeKind::Symbol, 1)
                }
                _ => (LexemeKind::Stray, self.text[start..].chars().next().map_or(1, char::len_utf8)),
            };
            self.at += length;
            return Some(Lexeme { kind, range: start..self.at });
        }
    }
}

fn word_length(bytes: &[u8]) -> usize {
    const IN_WORD: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < 128 {
            table[byte as usize] = u8::is_ascii_alphanumeric(&byte) || byte == b'_';
            byte += 1;
        }
        table
    };
    bytes.iter().position(|&byte| !IN_WORD[usize::from(byte)]).unwrap_or(bytes.len())
}

/// A sign belongs to the number only in the exponent of a decimal float: `0xe+1` is a sum.
fn number_length(bytes: &[u8]) -> usize {
    let run = |from: usize, belongs: fn(u8) -> bool| from + bytes[from..].iter().take_while(|&&b| belongs(b)).count();
    let mantissa = run(0, |byte| byte.is_ascii_digit() || byte == b'.');
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[mantissa..] {
        let end = run(mantissa + 2, |byte| byte.is_ascii_digit());
        return end + usize::from(matches!(bytes.get(end), Some(b'f' | b'F')));
    }
    run(mantissa, |byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.')
}
