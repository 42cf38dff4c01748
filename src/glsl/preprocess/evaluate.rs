//! The integer expressions of `#if`, `#elif` and `#line`.

use super::macros::Context;
use super::{Halt, Preprocessor};
use crate::base::diagnostic::Code;
use crate::base::limits;
use crate::glsl::lexer::LexemeKind;
use crate::glsl::problem::Detail;
use crate::glsl::token::{Token, integer_value};

/// What is left of a directive's line, with its macros expanded.
struct Cursor<'a> {
    rest: &'a [Token],
    last: Token,
    depth: usize,
    greatest_literal: u64,
}

impl Cursor<'_> {
    fn next(&mut self) -> Option<Token> {
        self.last = *self.rest.split_off_first()?;
        Some(self.last)
    }
}

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, name: Token, line: &[Token]) -> Result<bool, Halt> {
        let tokens = self.expand_all(line, Context::Condition)?;
        let mut cursor = Cursor { rest: &tokens, last: name, depth: 0, greatest_literal: u32::MAX.into() };
        let value = self.binary(&mut cursor, 0, true)?;
        if let Some(extra) = cursor.rest.first() {
            return self.expected("an operator or the end of the condition", Some(extra), name);
        }
        self.recycle(tokens);
        Ok(value != 0)
    }

    /// The line and the file number of `#line`.
    pub(super) fn line_operands(&mut self, name: Token, line: &[Token]) -> Result<(u32, Option<u32>), Halt> {
        let tokens = self.expand_all(line, Context::Plain)?;
        let mut cursor = Cursor { rest: &tokens, last: name, depth: 0, greatest_literal: i32::MAX as u64 };
        let number = self.binary(&mut cursor, 0, true)? as u32;
        let file = if cursor.rest.is_empty() { None } else { Some(self.binary(&mut cursor, 0, true)? as u32) };
        self.expect_end(name, cursor.rest);
        Ok((number, file))
    }

    /// Reads the operators that bind tighter than `floor`. What `&&` or `||` skips does not `count`: it may name
    /// undefined macros, or divide by zero.
    fn binary(&mut self, cursor: &mut Cursor, floor: u8, counts: bool) -> Result<i32, Halt> {
        let mut left = self.unary(cursor, counts)?;
        while let Some(&token) = cursor.rest.first() {
            let operator = self.text.slice(token.spelled);
            let precedence = match operator {
                "||" => 1,
                "&&" => 2,
                "|" => 3,
                "^" => 4,
                "&" => 5,
                "==" | "!=" => 6,
                "<" | ">" | "<=" | ">=" => 7,
                "<<" | ">>" => 8,
                "+" | "-" => 9,
                "*" | "/" | "%" => 10,
                _ => 0,
            };
            if precedence <= floor {
                break;
            }
            cursor.next();
            let decided = operator == "||" && left != 0 || operator == "&&" && left == 0;
            let right = self.binary(cursor, precedence, counts && !decided)?;
            left = match apply(operator, left, right) {
                None if counts => {
                    return self.halt(Code::Syntax, token, format!("`{left} {operator} {right}` has no value"));
                }
                value => value.unwrap_or(0),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, cursor: &mut Cursor, counts: bool) -> Result<i32, Halt> {
        let Some(token) = cursor.next() else { return self.expected("an integer", None, cursor.last) };
        if cursor.depth == limits::MACRO_DEPTH {
            let message = format!("this expression is nested more than {} deep", limits::MACRO_DEPTH);
            return self.halt(Code::Limit, token, message);
        }
        cursor.depth += 1;
        let value = match (token.kind, self.text.slice(token.spelled)) {
            (LexemeKind::Number, _) => self.literal(token, cursor.greatest_literal)?,
            (LexemeKind::Word, _) if !counts => 0,
            (LexemeKind::Word, name) => return self.undefined(token, name),
            (_, "+") => self.unary(cursor, counts)?,
            (_, "-") => self.unary(cursor, counts)?.wrapping_neg(),
            (_, "~") => !self.unary(cursor, counts)?,
            (_, "!") => i32::from(self.unary(cursor, counts)? == 0),
            (_, "(") => {
                let value = self.binary(cursor, 0, counts)?;
                match cursor.next() {
                    Some(close) if close.is(")") => value,
                    other => return self.expected("`)`", other.as_ref(), cursor.last),
                }
            }
            _ => return self.expected("an integer", Some(&token), token),
        };
        cursor.depth -= 1;
        Ok(value)
    }

    fn literal(&mut self, token: Token, greatest: u64) -> Result<i32, Halt> {
        if let Some(value) = token.computed_value() {
            return Ok(value as i32);
        }
        let spelling = self.text.slice(token.spelled);
        match integer_value(spelling.strip_suffix(['u', 'U']).unwrap_or(spelling)) {
            Some(value) if value <= greatest => Ok(value as i32),
            Some(_) => self.halt(Code::Syntax, token, format!("`{spelling}` does not fit in 32 bits")),
            None => self.halt(Code::Syntax, token, format!("a directive takes only integers, not `{spelling}`")),
        }
    }

    fn undefined<T>(&mut self, token: Token, name: &str) -> Result<T, Halt> {
        if name == "defined" {
            return self.halt(Code::Syntax, token, "in WebGL, `defined` cannot come from a macro");
        }
        let problem = self.report(Code::Undeclared, token, format!("the macro `{name}` is not defined"));
        problem.help(format!("unlike C, GLSL ES does not take it for 0: test `defined( {name} )` first"));
        problem.detail = Detail::Undeclared { name: name.into() };
        Err(Halt)
    }
}

fn apply(operator: &str, left: i32, right: i32) -> Option<i32> {
    Some(match operator {
        "||" => i32::from(left != 0 || right != 0),
        "&&" => i32::from(left != 0 && right != 0),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "==" => i32::from(left == right),
        "!=" => i32::from(left != right),
        "<" => i32::from(left < right),
        ">" => i32::from(left > right),
        "<=" => i32::from(left <= right),
        ">=" => i32::from(left >= right),
        "<<" => left.checked_shl(right as u32)?,
        // Chromium shifts zeros in.
        ">>" => (left as u32).checked_shr(right as u32)? as i32,
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" if right != 0 => left.saturating_div(right),
        "%" if right != 0 => left.wrapping_rem(right),
        _ => return None,
    })
}
