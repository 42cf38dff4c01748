//! Declares names, and explains those that are missing.

use super::scope::{Named, Symbol};
use super::{Checker, Effect, Outcome};
use crate::base::diagnostic::{Code, Fix};
use crate::base::suggest::Guess;
use crate::glsl::builtin;
use crate::glsl::parse::{Word, types, word};
use crate::glsl::problem::{Advice, Detail, Place};
use crate::glsl::token::Token;

/// What a name would have to be, where it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Variable,
    Function,
    Type,
}

impl Checker<'_> {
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

    /// Reports a name that is not in scope, unless that has been done.
    pub(super) fn undeclared<T>(&mut self, named: Named, what: Wanted, reason: Option<String>) -> Outcome<T> {
        if !self.excused.insert(named.id) {
            return self.already_reported();
        }
        let help = reason.or_else(|| self.declared_later(named));
        let advice = help.map(Advice::from).or_else(|| self.nearest_name(named, what));
        let what = match what {
            Wanted::Variable => "variable",
            Wanted::Function => "function",
            Wanted::Type => "type",
        };
        let problem = self.error(Code::Undeclared, named.span, format!("cannot find {what} `{}`", named.name));
        problem.detail = Detail::Undeclared { name: named.name.to_string() };
        problem.advise(advice).stop()
    }

    /// Help for a name that the shader declares, but further down or in a block that has ended.
    fn declared_later(&self, named: Named) -> Option<String> {
        let is_type = |token: &Token| match word(token.id, self.dialect.version) {
            Some(word) => matches!(word, Word::Type(_)) || token.is("void") || token.is("struct"),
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

    /// Where a name that is not in scope is written, from this use to the end of its function.
    fn uses_of(&self, named: Named) -> Vec<Place> {
        let first = (self.item.first_token + named.span.start) as usize;
        let mut depth: i64 =
            self.tokens[..first].iter().map(|token| i64::from(token.is("{")) - i64::from(token.is("}"))).sum();
        let mut places = vec![self.spelled_at(named.span)];
        for pair in self.tokens[first..].windows(2) {
            depth += i64::from(pair[0].is("{")) - i64::from(pair[0].is("}"));
            if depth <= 0 {
                break;
            } else if pair[1].id == named.id && !pair[0].is(".") {
                places.push(self.parser.text.spelled_at(&pair[1]));
            }
        }
        places
    }

    fn nearest_name(&self, named: Named, what: Wanted) -> Option<Advice> {
        let name = named.name.as_str();
        let fits = |symbol: &Symbol| match symbol {
            Symbol::Struct(_) => what != Wanted::Variable,
            Symbol::Functions(_) => what == Wanted::Function,
            _ => what == Wanted::Variable,
        };
        let own = self.scopes.entries().iter().filter(|entry| fits(&entry.symbol));
        let mut names: Vec<&str> =
            own.map(|entry| self.parser.text.slice(self.tokens[entry.token as usize].spelled)).collect();
        let types = types(self.dialect.version);
        match what {
            Wanted::Variable => builtin::predeclared_names(self.dialect).for_each(|name| names.push(name)),
            Wanted::Function => builtin::function_names(self.dialect).for_each(|name| names.push(name)),
            Wanted::Type => {}
        }
        if what != Wanted::Variable {
            names.extend(types.iter().map(|(name, _)| name.as_str()));
        }
        let translated = FROM_OTHER_LANGUAGES.iter().find(|(foreign, ours)| *foreign == name && names.contains(ours));
        let uses = self.uses_of(named);
        match translated {
            // `fmod` and `mod` differ below zero.
            Some((_, ours)) => Some(Advice::new(
                format!("in GLSL it is `{ours}`"),
                [Fix::writing(ours, &uses).safe_if(name != "fmod")],
            )),
            None => Some(Advice::guessing(&Guess::new(name, names)?, &uses)),
        }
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
