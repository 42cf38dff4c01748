//! Reports problems.

use super::{Checker, Outcome, Reported};
use crate::base::diagnostic::{Code, Fix};
use crate::base::limits;
use crate::glsl::problem::{Place, Problem};
use crate::glsl::token::Token;
use crate::glsl::tree::TokenRange;

impl Problem {
    /// Gives up on the construct that has this problem.
    pub(super) fn stop<T>(&mut self) -> Outcome<T> {
        Err(Reported)
    }

    pub(super) fn maybe_help(&mut self, help: Option<String>) -> &mut Self {
        self.help = help;
        self
    }
}

impl Checker<'_> {
    pub(super) fn error(&mut self, code: Code, span: TokenRange, message: impl Into<String>) -> &mut Problem {
        let problem = self.parser.text.problem(code, self.tokens_of(span), message);
        self.push_problem(problem)
    }

    /// Something is written where the language does not allow it.
    pub(super) fn misplaced(&mut self, span: TokenRange, message: impl Into<String>) -> &mut Problem {
        self.error(Code::Syntax, span, message)
    }

    /// A value or a type cannot be used as it is.
    pub(super) fn mismatch(&mut self, span: TokenRange, message: impl Into<String>) -> &mut Problem {
        self.error(Code::TypeMismatch, span, message)
    }

    pub(super) fn push_problem(&mut self, problem: Problem) -> &mut Problem {
        self.item.spoiled = true;
        self.problems.truncate(limits::SHADER_PROBLEMS - 1);
        self.problems.push(problem);
        self.problems.last_mut().expect("one was just pushed")
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.problems.len() + self.hidden >= limits::SHADER_PROBLEMS
            || self.problems.last().is_some_and(|last| last.code == Code::Limit)
    }

    /// Gives up on a construct because of a problem that was reported earlier.
    pub(super) fn already_reported<T>(&mut self) -> Outcome<T> {
        self.item.spoiled = true;
        Err(Reported)
    }

    fn tokens_of(&self, span: TokenRange) -> &[Token] {
        let index = |offset: u32| ((self.item.first_token + offset) as usize).min(self.tokens.len());
        &self.tokens[index(span.start)..index(span.end)]
    }

    pub(super) fn place(&self, span: TokenRange) -> Place {
        self.parser.text.place(self.tokens_of(span))
    }

    pub(super) fn place_of_token(&self, token: u32) -> Place {
        self.parser.text.place(&self.tokens[token as usize..=token as usize])
    }

    /// Where the last token of a span is written.
    pub(super) fn spelled_at(&self, span: TokenRange) -> Place {
        self.tokens_of(span).last().map_or(self.place(span), |token| self.parser.text.spelled_at(token))
    }

    /// A fix that puts text around some code. There is none where a macro gives the code an end that it does not show.
    pub(super) fn wrap(&self, span: TokenRange, before: &str, after: &str) -> Option<Fix<Place>> {
        let tokens = self.tokens_of(span);
        if [tokens.first()?, tokens.last()?].iter().any(|token| token.spelled != token.used) {
            return None;
        }
        let title = format!("write `{before}{}{after}`", self.quote(span).unwrap_or("..."));
        Some(Fix::safe(title).insert_before(self.place(span), before).insert_after(self.place(span), after))
    }

    /// The code of a span, if it is short enough to quote.
    pub(super) fn quote(&self, span: TokenRange) -> Option<&str> {
        self.parser.text.original.get(self.place(span).range).filter(|code| code.len() <= 40 && !code.contains('\n'))
    }
}
