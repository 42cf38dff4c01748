//! Reports problems, and keeps one slip from being reported many times.

use std::ops::Range;

use super::scope::{Named, Symbol};
use super::{Checker, Effect, Outcome, Reported};
use crate::diagnostic::Code;
use crate::glsl::builtin;
use crate::glsl::parse::types;
use crate::glsl::problem::{Detail, Place, Problem, Punctuation};
use crate::glsl::token::Token;
use crate::glsl::tree::{ExprId, ExprKind, Span, UnaryOp};
use crate::glsl::types::{Literal, Scalar, Type};
use crate::{limits, suggest};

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
    pub(super) fn error(&mut self, code: Code, span: Span, message: impl Into<String>) -> &mut Problem {
        let problem = self.parser.text.problem(code, self.tokens_of(span), message);
        self.push_problem(problem)
    }

    /// Something is written where the language does not allow it.
    pub(super) fn misplaced(&mut self, span: Span, message: impl Into<String>) -> &mut Problem {
        self.error(Code::Syntax, span, message)
    }

    /// A value or a type cannot be used as it is.
    pub(super) fn mismatch(&mut self, span: Span, message: impl Into<String>) -> &mut Problem {
        self.error(Code::TypeMismatch, span, message)
    }

    pub(super) fn push_problem(&mut self, problem: Problem) -> &mut Problem {
        self.item.spoiled = true;
        self.problems.truncate(limits::SHADER_PROBLEMS - 1);
        self.problems.push(problem);
        self.problems.last_mut().expect("one was just pushed")
    }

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

    pub(super) fn has_given_up(&self) -> bool {
        self.problems.len() + self.hidden >= limits::SHADER_PROBLEMS
            || self.problems.last().is_some_and(|last| last.code == Code::Limit)
    }

    /// Gives up on a construct because of a problem that was reported earlier.
    pub(super) fn already_reported<T>(&mut self) -> Outcome<T> {
        self.item.spoiled = true;
        Err(Reported)
    }

    /// Takes each name in tokens that could not be checked as perhaps declared there.
    pub(super) fn excuse(&mut self, tokens: Range<u32>) {
        let pairs = self.tokens[tokens.start as usize..tokens.end as usize].windows(2);
        let may_declare = |before: &Token| before.is_word() || [",", "]", "}"].iter().any(|symbol| before.is(symbol));
        let stray = |before: &Token| before.kind == crate::glsl::lexer::LexemeKind::Stray;
        self.excused.extend(pairs.filter(|pair| may_declare(&pair[0]) || stray(&pair[0])).map(|pair| pair[1].id));
        self.body.skipped = true;
    }

    fn tokens_of(&self, span: Span) -> &[Token] {
        let index = |offset: u32| ((self.item.first_token + offset) as usize).min(self.tokens.len());
        &self.tokens[index(span.start)..index(span.end)]
    }

    pub(super) fn place(&self, span: Span) -> Place {
        self.parser.text.place(self.tokens_of(span))
    }

    pub(super) fn place_of_token(&self, token: u32) -> Place {
        self.parser.text.place(&self.tokens[token as usize..=token as usize])
    }

    /// The code of a span, if it is short enough to quote.
    pub(super) fn quote(&self, span: Span) -> Option<&str> {
        self.parser.text.original.get(self.place(span).range).filter(|code| code.len() <= 40 && !code.contains('\n'))
    }

    /// Binds a name in the innermost scope.
    pub(super) fn declare(&mut self, named: Named, symbol: Symbol) -> Outcome<()> {
        if let Some(earlier) = self.scopes.in_innermost(named.id) {
            let token = earlier.token;
            // Later code may mean either of the two.
            (earlier.symbol, earlier.meaning) = (Symbol::Spoiled, 0);
            return self.redefinition(named, token, format!("`{}` is already declared in this scope", named.name));
        }
        if self.body.result.is_some() {
            self.scopes.insert(named.id, symbol, self.item.first_token + named.span.start, 0);
        } else {
            self.emit(Effect::Symbol(named.id, symbol, named.span.start));
        }
        Ok(())
    }

    /// Binds a name whose declaration had an error.
    pub(super) fn declare_spoiled(&mut self, named: Named) {
        self.item.spoiled = true;
        if self.scopes.in_innermost(named.id).is_none() {
            self.scopes.insert(named.id, Symbol::Spoiled, self.item.first_token + named.span.start, 0);
        }
    }

    pub(super) fn redefinition<T>(&mut self, named: Named, earlier: u32, message: String) -> Outcome<T> {
        let earlier = self.place_of_token(earlier);
        let problem = self.error(Code::Redefinition, named.span, message).label(earlier, "first declared here");
        problem.detail = Detail::Redefinition { name: named.name.to_string() };
        problem.stop()
    }

    pub(super) fn refuse_reserved(&mut self, named: Named) {
        let name = named.name.as_str();
        let why = match ["gl_", "webgl_", "_webgl_"].into_iter().find(|prefix| name.starts_with(prefix)) {
            Some(prefix) => format!("starts with `{prefix}`"),
            None if name.as_bytes().windows(2).any(|pair| pair == b"__") => "has two underscores in a row".into(),
            None => return,
        };
        self.misplaced(named.span, format!("the name `{name}` is reserved, because it {why}"))
            .help("choose another name");
    }

    /// Reports a name that is not in scope, unless that has been done. `what` is the kind of thing that it should be.
    pub(super) fn undeclared<T>(&mut self, named: Named, what: &str, reason: Option<String>) -> Outcome<T> {
        if !self.excused.insert(named.id) {
            return self.already_reported();
        }
        let help = reason.or_else(|| self.declared_later(named)).or_else(|| self.nearest_name(named.name, what));
        let problem = self.error(Code::Undeclared, named.span, format!("cannot find {what} `{}`", named.name));
        problem.detail = Detail::Undeclared { name: named.name.to_string() };
        problem.maybe_help(help).stop()
    }

    /// Help for a name that the shader declares, but further down or in a block that has ended.
    fn declared_later(&self, named: Named) -> Option<String> {
        let is_type = |token: &Token| match crate::glsl::parse::word(token.id, self.dialect.version) {
            Some(word) => matches!(word, crate::glsl::parse::Word::Type(_)) || token.is("void") || token.is("struct"),
            None => token.is_word(),
        };
        let declares = |pair: &[Token]| pair[1].id == named.id && is_type(&pair[0]);
        let (before, after) = self.tokens.split_at((self.item.first_token + named.span.start) as usize);
        let name = named.name;
        let in_function = &before[self.item.first_token as usize..];
        if let Some(at) = in_function.windows(2).rposition(declares) {
            if !in_function[at..].iter().any(|token| token.is(";")) {
                return Some(format!("`{name}` cannot be used in its own declaration"));
            }
            return Some(format!("`{name}` is declared earlier, but in a block that has ended"));
        }
        // Of what follows, only this function and the top level count.
        let mut depth: i64 = before.iter().map(|token| i64::from(token.is("{")) - i64::from(token.is("}"))).sum();
        let mut floor = depth;
        let found = after.windows(2).any(|pair| {
            depth += i64::from(pair[0].is("{") || pair[0].is("(")) - i64::from(pair[0].is("}") || pair[0].is(")"));
            floor = floor.min(depth).max(0);
            depth <= floor && declares(pair)
        });
        found.then(|| format!("`{name}` is declared further down, and a name must be declared before it is used"))
    }

    fn nearest_name(&self, name: &str, what: &str) -> Option<String> {
        let fits = |symbol: &Symbol| match symbol {
            Symbol::Struct(_) => what != "variable",
            Symbol::Functions(_) => what == "function",
            _ => what == "variable",
        };
        let own = self.scopes.entries().iter().filter(|entry| fits(&entry.symbol));
        let mut names: Vec<&str> =
            own.map(|entry| self.parser.text.slice(self.tokens[entry.token as usize].spelled)).collect();
        let types = types(self.dialect.version);
        match what {
            "variable" => builtin::predeclared_names(self.dialect).for_each(|name| names.push(name)),
            "function" => builtin::function_names(self.dialect).for_each(|name| names.push(name)),
            _ => {}
        }
        names.extend(types.iter().map(|(name, _)| name.as_str()).filter(|_| what != "variable"));
        let translated = FROM_OTHER_LANGUAGES.iter().find(|(foreign, ours)| *foreign == name && names.contains(ours));
        translated.map(|(_, ours)| format!("in GLSL it is `{ours}`")).or_else(|| suggest::did_you_mean(name, names))
    }

    /// Refuses a value that is not of the type that its place needs. `place` reads as in "`x` needs `float`".
    pub(super) fn expect_type(
        &mut self,
        value: ExprId,
        expected: &Type,
        place: impl FnOnce() -> String,
    ) -> Outcome<()> {
        let found = &self.body.expressions[value];
        if found.ty == *expected {
            return Ok(());
        }
        let message = format!("mismatched types: {} needs `{expected}`, but this is `{}`", place(), found.ty);
        let (span, help) = (found.span, self.conversion_help(value, expected));
        self.mismatch(span, message).maybe_help(help).stop()
    }

    /// How to write `value` so that it has the type `wanted`.
    pub(super) fn conversion_help(&self, value: ExprId, wanted: &Type) -> Option<String> {
        let expr = &self.body.expressions[value];
        let (from, to) = (expr.ty.scalar()?, wanted.scalar()?);
        let code = self.quote(expr.span).unwrap_or("...");
        let is_number = match expr.kind {
            ExprKind::Unary(UnaryOp::Negate, operand) => {
                matches!(self.body.expressions[operand].kind, ExprKind::Literal)
            }
            ref kind => matches!(kind, ExprKind::Literal),
        };
        let (has, needs) = (expr.ty.components() as usize, wanted.components() as usize);
        let rewritten = match (expr.constant.as_deref().filter(|_| is_number), wanted) {
            (Some([Literal::Int(x)]), &Type::FLOAT) => format!("{x}.0"),
            (Some([Literal::Int(x @ 0..)]), &Type::UINT) => format!("{x}u"),
            (Some([Literal::Float(x)]), &Type::INT) if x.fract() == 0.0 => format!("{x}"),
            (Some([Literal::Int(x)]), _) if to == Scalar::Float => format!("{wanted}( {x}.0 )"),
            _ if has == needs || has == 1 || from != to && has > needs => format!("{wanted}( {code} )"),
            _ if matches!(expr.ty, Type::Matrix { .. }) || matches!(wanted, Type::Matrix { .. }) => {
                return (matches!((&expr.ty, wanted), (Type::Matrix { .. }, Type::Matrix { .. })))
                    .then(|| format!("write `{wanted}( {code} )`"));
            }
            _ if has > needs => {
                return Some(format!("take the components that you need, as with `.{}`", &"xyzw"[..needs]));
            }
            _ => format!("{wanted}( {code}{}, 1.0 )", ", 0.0".repeat(needs - has - 1)),
        };
        Some(format!("GLSL ES converts nothing by itself: write `{rewritten}`"))
    }

    /// Blames unbalanced braces for what they did to the top-level tokens just checked. Gives the token to go on from.
    pub(super) fn account_for_braces(&mut self, tokens: Range<u32>, problems_before: usize) -> u32 {
        let outline = self.parser.outline;
        let previous = |this: &Self, token: u32| this.place_of_token(token.max(1) - 1).range;
        let supplied = outline.supplied.get(outline.supplied.partition_point(|&token| token < tokens.start));
        if let Some(&token) = supplied.filter(|token| tokens.contains(token)) {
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

/// Names from HLSL, WGSL, C and desktop GLSL.
#[rustfmt::skip]
const FROM_OTHER_LANGUAGES: &[(&str, &str)] = &[
    ("float2", "vec2"), ("float3", "vec3"), ("float4", "vec4"), ("float3x3", "mat3"), ("float4x4", "mat4"),
    ("vec2f", "vec2"), ("vec3f", "vec3"), ("vec4f", "vec4"), ("f32", "float"), ("i32", "int"), ("u32", "uint"),
    ("lerp", "mix"), ("frac", "fract"), ("fmod", "mod"), ("atan2", "atan"), ("rsqrt", "inversesqrt"), ("fabs", "abs"),
    ("ddx", "dFdx"), ("ddy", "dFdy"), ("dpdx", "dFdx"), ("dpdy", "dFdy"), ("tex2D", "texture"), ("tex2D", "texture2D"),
];
