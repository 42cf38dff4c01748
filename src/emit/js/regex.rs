//! Translates a patch's regex to JavaScript's syntax, for the flags `gu`.
//!
//! Both take the leftmost match and the first alternative, so only the spelling differs. Outside its comments GLSL is
//! ASCII, so a class keeps its ASCII members, and has all other characters if it has any.

use std::fmt::Write;

use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// `pattern` has been compiled already.
pub fn translate(pattern: &str) -> String {
    let mut text = String::new();
    write(&regex_syntax::parse(pattern).expect("the regex has been compiled"), &mut text);
    text
}

fn write(hir: &Hir, text: &mut String) {
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).chars().for_each(|c| write_char(c, text)),
        HirKind::Class(class) => write_class(class, text),
        HirKind::Look(look) => text.push_str(assertion(*look)),
        HirKind::Repetition(repetition) => {
            write_grouped(&repetition.sub, text);
            match (repetition.min, repetition.max) {
                (0, None) => text.push('*'),
                (1, None) => text.push('+'),
                (min, None) => *text += &format!("{{{min},}}"),
                (min, Some(max)) => *text += &format!("{{{min},{max}}}"),
            }
            if !repetition.greedy {
                text.push('?');
            }
        }
        HirKind::Capture(capture) => {
            text.push('(');
            write(&capture.sub, text);
            text.push(')');
        }
        HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, text)),
        HirKind::Alternation(alternatives) => {
            for (index, alternative) in alternatives.iter().enumerate() {
                text.push_str(if index == 0 { "(?:" } else { "|" });
                write(alternative, text);
            }
            text.push(')');
        }
    }
}

fn write_grouped(hir: &Hir, text: &mut String) {
    if matches!(hir.kind(), HirKind::Class(_) | HirKind::Capture(_) | HirKind::Alternation(_)) {
        return write(hir, text);
    }
    text.push_str("(?:");
    write(hir, text);
    text.push(')');
}

fn write_class(class: &Class, text: &mut String) {
    let ranges: Vec<(char, char)> = match class {
        Class::Unicode(class) => class.iter().map(|range| (range.start(), range.end())).collect(),
        Class::Bytes(class) => class.iter().map(|range| (range.start().into(), range.end().into())).collect(),
    };
    text.push('[');
    for &(first, last) in ranges.iter().filter(|(first, _)| first.is_ascii()) {
        write_member(first, text);
        if last > first {
            text.push('-');
            write_member(last.min('\x7f'), text);
        }
    }
    if ranges.iter().any(|(_, last)| !last.is_ascii()) {
        text.push_str("\\x80-\\u{10ffff}");
    }
    text.push(']');
}

fn write_member(c: char, text: &mut String) {
    if c == '-' { text.push_str("\\-") } else { write_char(c, text) }
}

fn write_char(c: char, text: &mut String) {
    if c.is_ascii_control() {
        write!(text, "\\x{:02x}", u32::from(c)).expect("a string takes any text");
        return;
    }
    if r"^$\.*+?()[]{}|/".contains(c) {
        text.push('\\');
    }
    text.push(c);
}

fn assertion(look: Look) -> &'static str {
    match look {
        Look::Start => "^",
        Look::End => "$",
        Look::StartLF | Look::StartCRLF => r"(?<![^\n])",
        Look::EndLF | Look::EndCRLF => r"(?![^\n])",
        Look::WordAscii | Look::WordUnicode => r"\b",
        Look::WordAsciiNegate | Look::WordUnicodeNegate => r"\B",
        Look::WordStartAscii | Look::WordStartUnicode => r"\b(?=\w)",
        Look::WordEndAscii | Look::WordEndUnicode => r"\b(?!\w)",
        Look::WordStartHalfAscii | Look::WordStartHalfUnicode => r"(?<!\w)",
        Look::WordEndHalfAscii | Look::WordEndHalfUnicode => r"(?!\w)",
    }
}
