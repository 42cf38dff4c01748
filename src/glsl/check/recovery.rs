//! Goes on after code that does not parse, without reporting one slip many times.

use std::ops::Range;

use super::Checker;
use crate::base::diagnostic::Code;
use crate::glsl::lexer::LexemeKind;
use crate::glsl::problem::{Detail, Problem, Punctuation};
use crate::glsl::token::Token;

impl Checker<'_> {
    /// A second piece that fails on one line is most likely the rest of the first.
    pub(super) fn report_unparsed(&mut self, problem: Problem) {
        let between =
            self.last_unparsed.and_then(|last| self.parser.text.original.get(last..problem.place.range.start));
        self.last_unparsed = Some(problem.place.range.start);
        self.item.spoiled = true;
        if between.is_none_or(|between| between.contains(['\n', '\r'])) {
            self.push_problem(problem);
        } else {
            self.hidden += 1;
        }
    }

    /// Takes each name in tokens that could not be checked as perhaps declared there.
    pub(super) fn excuse(&mut self, tokens: Range<u32>) {
        let pairs = self.tokens[tokens.start as usize..tokens.end as usize].windows(2);
        let may_declare = |before: &Token| before.is_word() || [",", "]", "}"].iter().any(|symbol| before.is(symbol));
        let stray = |before: &Token| before.kind == LexemeKind::Stray;
        self.excused.extend(pairs.filter(|pair| may_declare(&pair[0]) || stray(&pair[0])).map(|pair| pair[1].id));
        self.body.skipped = true;
    }

    /// Blames unbalanced braces for what they did to the top-level tokens just checked. Gives the token to go on from.
    pub(super) fn account_for_braces(&mut self, tokens: Range<u32>, problems_before: usize) -> u32 {
        let outline = self.parser.outline;
        let previous = |this: &Self, token: u32| this.place_of_token(token.max(1) - 1).range;
        if let Some(token) = outline.supplied_in(tokens.clone()) {
            // A syntax error inside shows better where the brace was left out.
            let inside = self.problems[problems_before..].iter_mut().find_map(|problem| match &mut problem.detail {
                Detail::Syntax { fault, .. } => Some(fault),
                _ => None,
            });
            if let Some(fault) = inside {
                *fault = Some(Punctuation::MissingBrace);
                return tokens.end;
            }
            let at_end = tokens.end as usize == self.tokens.len() && outline.supplied.last() == Some(&(tokens.end - 1));
            let message = if at_end { "expected `}`, found the end of the shader" } else { "expected `}` before this" };
            let mut problem = Problem::new(Code::Syntax, self.place_of_token(token), message);
            if let Some(opener) = tokens.clone().find(|&index| self.tokens[index as usize].is("{")) {
                problem.label(self.place_of_token(opener), "this `{`, or one after it, is never closed");
            }
            problem.detail = Detail::Syntax { previous: previous(self, token), fault: Some(Punctuation::MissingBrace) };
            self.push_problem(problem);
        }

        let spilled = outline.spilled.get(outline.spilled.partition_point(|spill| spill.end <= tokens.start));
        let Some(spill) = spilled.filter(|spill| spill.start <= tokens.start && self.problems.len() > problems_before)
        else {
            return tokens.end;
        };
        self.problems.truncate(problems_before + 1);
        if !outline.starts_function(tokens.start as usize) {
            let at = self.problems[problems_before].place.clone();
            let message = "a `}` is extra or a `{` is missing, which leaves this outside any function";
            self.problems[problems_before] = Problem::new(Code::Syntax, at, message);
            if spill.start > 0 {
                let end = self.place_of_token(spill.start - 1);
                self.problems[problems_before].label(end, "the function ends here");
            }
        }
        self.problems[problems_before].detail =
            Detail::Syntax { previous: previous(self, tokens.start), fault: Some(Punctuation::ExtraBrace) };
        self.excuse(tokens.start..spill.end);
        self.last_unparsed = Some(self.place_of_token(spill.end - 1).range.start);
        tokens.end.max(spill.end)
    }
}
