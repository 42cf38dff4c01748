//! `#if` and its family, and the search for the end of a dead branch.

use super::{Halt, Preprocessor};
use crate::base::diagnostic::Code;
use crate::glsl::lexer::LexemeKind;
use crate::glsl::token::Token;

pub(super) struct Conditional {
    /// The name of the directive that opened it.
    opener: Token,
    taken: bool,
    in_else: bool,
}

impl Preprocessor<'_> {
    /// Obeys `#if`, `#ifdef` or `#ifndef`.
    pub(super) fn open_conditional(&mut self, name: Token, line: &[Token]) -> Result<(), Halt> {
        let taken = if name.is("if") {
            self.condition(name, line)?
        } else {
            let Some(subject) = line.first().filter(|subject| subject.is_word()) else {
                return self.expected("the name of a macro", line.first(), name);
            };
            self.expect_end(name, &line[1..]);
            self.macros.has(subject.id) == name.is("ifdef")
        };
        self.conditionals.push(Conditional { opener: name, taken, in_else: false });
        if taken { Ok(()) } else { self.skip_dead_branches() }
    }

    /// Obeys `#elif`, `#else` or `#endif` at the end of a live branch.
    pub(super) fn end_live_branch(&mut self, name: Token, line: &[Token]) -> Result<(), Halt> {
        if self.next_branch(name, line)? { Ok(()) } else { self.skip_dead_branches() }
    }

    /// Whether the text after this `#elif`, `#else` or `#endif` is live.
    fn next_branch(&mut self, name: Token, line: &[Token]) -> Result<bool, Halt> {
        let spelling = || self.text.spelling(&name);
        let Some(mut conditional) = self.conditionals.pop() else {
            return self.halt(Code::Syntax, name, format!("`#{}` has no `#if` before it", spelling()));
        };
        if conditional.in_else && !name.is("endif") {
            let message = format!("`#{}` cannot follow `#else`", spelling());
            let opener = self.text.place(&[conditional.opener]);
            self.report(Code::Syntax, name, message).label(opener, "the conditional starts here");
            return Err(Halt);
        }
        let live = if name.is("elif") {
            !conditional.taken && self.condition(name, line)?
        } else {
            self.expect_end(name, line);
            conditional.in_else = true;
            !conditional.taken
        };
        if name.is("endif") {
            return Ok(true);
        }
        conditional.taken |= live;
        self.conditionals.push(conditional);
        Ok(live)
    }

    /// Moves the lexer to the next live text.
    fn skip_dead_branches(&mut self) -> Result<(), Halt> {
        let outer = self.conditionals.len();
        self.end_live_text(self.lexer.at);
        self.live_from = self.lexer.text.len();
        while let Some(hash) = self.next_dead_directive()? {
            let line_start = self.lexer.at;
            let Some(name) = self.lexer.next().filter(|name| name.kind == LexemeKind::Word) else {
                self.lexer.at = line_start;
                continue;
            };
            let name = Token::new(self.lexer.text, name);
            let nested = self.conditionals.len() > outer;
            if name.is("if") || name.is("ifdef") || name.is("ifndef") {
                self.conditionals.push(Conditional { opener: name, taken: true, in_else: false });
            } else if name.is("endif") || !nested && (name.is("else") || name.is("elif")) {
                let line = self.line()?;
                let live = self.next_branch(name, &line)?;
                self.recycle(line);
                if !nested {
                    self.live_from = hash;
                    if live {
                        break;
                    }
                    self.end_live_text(self.lexer.at);
                    self.live_from = self.lexer.text.len();
                }
            }
        }
        Ok(())
    }

    /// Moves the lexer past the next `#` that starts a line outside comments, and gives its offset.
    fn next_dead_directive(&mut self) -> Result<Option<usize>, Halt> {
        let bytes = self.lexer.text.as_bytes();
        let mut at = self.lexer.at;
        // The end of a comment that has nothing but blanks and comments between it and the start of its line.
        let mut blank_until = None;
        while let Some(found) = memchr::memchr2(b'#', b'/', &bytes[at..]).map(|offset| at + offset) {
            let starts_line = || {
                let indent =
                    bytes[..found].iter().rev().take_while(|b| matches!(b, b' ' | b'\t' | 0x0b | 0x0c)).count();
                blank_until == Some(found - indent) || matches!(bytes[..found - indent], [.., b'\n' | b'\r'])
            };
            at = match &bytes[found..] {
                [b'#', ..] if starts_line() => {
                    self.lexer.at = found + 1;
                    return Ok(Some(found));
                }
                [b'/', b'/', rest @ ..] => found + 2 + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                [b'/', b'*', rest @ ..] => {
                    let Some(length) = memchr::memmem::find(rest, b"*/") else { return self.open_comment(found) };
                    blank_until = starts_line().then_some(found + length + 4);
                    found + length + 4
                }
                _ => found + 1,
            };
        }
        self.lexer.at = bytes.len();
        Ok(None)
    }

    pub(super) fn expect_conditionals_closed(&mut self) -> Result<(), Halt> {
        let Some(Conditional { opener, .. }) = self.conditionals.pop() else { return Ok(()) };
        let message = format!("this `#{}` is never closed with `#endif`", self.text.spelling(&opener));
        self.halt(Code::Syntax, opener, message)
    }
}
