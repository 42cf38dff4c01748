//! Evaluates the integer expressions of `#if`, `#elif` and `#line`.

use super::macros::Context;
use super::{Halt, Preprocessor};
use crate::base::diagnostic::Code;
use crate::base::limits;
use crate::glsl::condition::{Binary, Condition, Malformed, Node};
use crate::glsl::lexer::LexemeKind;
use crate::glsl::problem::Detail;
use crate::glsl::token::{Token, integer_value};

/// Why a part of a condition has no value. That is no fault in what `&&` or `||` skips.
#[derive(Clone, Copy)]
enum Valueless {
    Undefined(Token),
    Operation { operator: Token, left: i32, right: i32 },
}

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, name: Token, line: &[Token]) -> Result<bool, Halt> {
        let tokens = self.expand_all(line, Context::Condition)?;
        let value = match Condition::parse(&tokens, |token| self.shape(token)) {
            Ok(condition) => self.evaluate(&condition, u32::MAX.into())?,
            Err(malformed) => return self.malformed(malformed, name, &tokens),
        };
        self.recycle(tokens);
        Ok(value != 0)
    }

    /// The line and the file number of `#line`.
    pub(super) fn line_operands(&mut self, name: Token, line: &[Token]) -> Result<(u32, Option<u32>), Halt> {
        let tokens = self.expand_all(line, Context::Plain)?;
        let mut rest = tokens.as_slice();
        let number = self.line_operand(name, &mut rest)?;
        let file = if rest.is_empty() { None } else { Some(self.line_operand(name, &mut rest)?) };
        self.expect_end(name, rest);
        Ok((number, file))
    }

    fn line_operand(&mut self, name: Token, rest: &mut &[Token]) -> Result<u32, Halt> {
        match Condition::parse_front(rest, |token| self.shape(token)) {
            Ok((operand, length)) => {
                *rest = &rest[length..];
                Ok(self.evaluate(&operand, i32::MAX as u64)? as u32)
            }
            Err(malformed) => self.malformed(malformed, name, rest),
        }
    }

    /// What the parser sees of a token. Expansion has dealt with `defined`, so every word is a plain operand.
    fn shape(&self, token: Token) -> &str {
        match token.kind {
            LexemeKind::Word | LexemeKind::Number => "0",
            _ => self.text.slice(token.spelled),
        }
    }

    fn evaluate(&mut self, condition: &Condition<Token>, greatest_literal: u64) -> Result<i32, Halt> {
        let value = condition.fold(|node: Node<Token, Result<Result<i32, Valueless>, Halt>>| {
            Ok(match node {
                Node::Operand(token) | Node::Defined(token) if token.is_word() => Err(Valueless::Undefined(token)),
                Node::Operand(token) | Node::Defined(token) => Ok(self.literal(token, greatest_literal)?),
                Node::Unary(operator, operand) => operand?.map(|operand| operator.apply(operand)),
                Node::Binary(operator, token, left, right) => combine(operator, token, left?, right?),
            })
        })?;
        match value {
            Ok(value) => Ok(value),
            Err(Valueless::Undefined(token)) => self.undefined(token),
            Err(Valueless::Operation { operator, left, right }) => {
                let spelling = self.text.slice(operator.spelled);
                self.halt(Code::Syntax, operator, format!("`{left} {spelling} {right}` has no value"))
            }
        }
    }

    fn malformed<T>(&mut self, malformed: Malformed, name: Token, tokens: &[Token]) -> Result<T, Halt> {
        match malformed {
            Malformed::TooDeep { at } => {
                let message = format!("this expression is nested more than {} deep", limits::MACRO_DEPTH);
                self.halt(Code::Limit, tokens[at], message)
            }
            Malformed::Expected { what, at } => match tokens[..at].last() {
                // In `F( 1 )`, the slip is that no macro took the arguments.
                Some(&word) if word.is_word() => self.undefined(word),
                last => self.expected(what, tokens.get(at), *last.unwrap_or(&name)),
            },
        }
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

    fn undefined<T>(&mut self, token: Token) -> Result<T, Halt> {
        let name = self.text.slice(token.spelled);
        if name == "defined" {
            return self.halt(Code::Syntax, token, "in WebGL, `defined` cannot come from a macro");
        }
        let problem = self.report(Code::Undeclared, token, format!("the macro `{name}` is not defined"));
        problem.help(format!("unlike C, GLSL ES does not take it for 0: test `defined( {name} )` first"));
        problem.detail = Detail::Undeclared { name: name.into() };
        Err(Halt)
    }
}

fn combine(
    operator: Binary,
    token: Token,
    left: Result<i32, Valueless>,
    right: Result<i32, Valueless>,
) -> Result<i32, Valueless> {
    let left = left?;
    if let Some(value) = operator.decided_by(left) {
        return Ok(value);
    }
    let right = right?;
    operator.apply(left, right).ok_or(Valueless::Operation { operator: token, left, right })
}
