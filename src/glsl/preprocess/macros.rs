//! Defining macros and expanding them.
//!
//! What is still to be scanned lies on a stack, with its first token on top. A macro's replacement is pushed over a
//! marker, and the macro does not expand again until the marker comes off.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Halt, Preprocessor};
use crate::base::diagnostic::{Code, Fix};
use crate::base::limits;
use crate::glsl::counted;
use crate::glsl::lexer::LexemeKind;
use crate::glsl::problem::Detail;
use crate::glsl::token::{Bytes, Id, Token};

/// No line end is a token, so its kind is free to mark the end of a replacement.
const MARKER: LexemeKind = LexemeKind::Newline;

pub(super) struct Macros {
    by_name: FxHashMap<Id, Macro>,
    /// The parameters and bodies of all definitions.
    pool: Vec<Token>,
    /// The macros that are being expanded, or whose arguments are being read.
    depth: usize,
    /// How many tokens expansion has handled.
    work: usize,
}

#[derive(Clone)]
enum Macro {
    Number(u32),
    Line,
    File,
    Defined(Definition),
}

#[derive(Clone)]
struct Definition {
    name: Bytes,
    parameters: Option<Range<usize>>,
    body: Range<usize>,
    /// Its replacement is being scanned.
    expanding: bool,
    /// How many of its uses are having their arguments read.
    invocations: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    /// The arguments of a macro may go on in the text.
    Code,
    /// `defined` is an operator.
    Condition,
    Plain,
}

impl Macros {
    pub fn new() -> Self {
        let by_name = FxHashMap::with_capacity_and_hasher(200, Default::default());
        Self { by_name, pool: Vec::with_capacity(256), depth: 0, work: 0 }
    }

    #[inline(always)]
    pub fn has(&self, name: Id) -> bool {
        self.by_name.contains_key(&name)
    }

    fn update(&mut self, name: Id, change: impl FnOnce(&mut Definition)) {
        if let Some(Macro::Defined(definition)) = self.by_name.get_mut(&name) {
            change(definition);
        }
    }

    fn end_replacement(&mut self, marker: Token) {
        self.update(marker.id, |definition| definition.expanding = false);
        self.depth -= 1;
    }

    /// Whether two definitions have the same tokens, with white space between the same ones.
    fn same(&self, first: &Definition, second: &Definition) -> bool {
        let ids = |range: &Range<usize>| self.pool[range.clone()].iter().map(|token| token.id);
        let gaps = |definition: &Definition| {
            self.pool[definition.body.clone()].windows(2).map(|pair| pair[0].spelled.end == pair[1].spelled.start)
        };
        first.parameters.is_some() == second.parameters.is_some()
            && first.parameters.iter().flat_map(ids).eq(second.parameters.iter().flat_map(ids))
            && ids(&first.body).eq(ids(&second.body))
            && gaps(first).eq(gaps(second))
    }
}

impl Preprocessor<'_> {
    pub(super) fn predefine(&mut self) {
        let places = [("__LINE__", Macro::Line), ("__FILE__", Macro::File)];
        let numbers = self.text.webgl.predefined(self.out.version).map(|(name, value)| (name, Macro::Number(value)));
        self.macros.by_name.clear();
        self.macros.by_name.extend(places.into_iter().chain(numbers).map(|(name, value)| (Id::of(name), value)));
    }

    pub(super) fn define(&mut self, directive: Token, line: &[Token]) -> Result<(), Halt> {
        let Some((&name, mut rest)) = line.split_first().filter(|(name, _)| name.is_word()) else {
            return self.expected("the name of a macro", line.first(), directive);
        };
        let spelling = self.text.slice(name.spelled);
        let earlier = self.macros.by_name.get(&name.id).cloned();
        if spelling.starts_with("GL_") || name.is("defined") || !matches!(earlier, None | Some(Macro::Defined(_))) {
            self.report(Code::Syntax, name, format!("`{spelling}` is reserved, and cannot be defined as a macro"));
            return Ok(());
        }
        let has_parameters = rest.first().is_some_and(|open| open.is("(") && open.spelled.start == name.spelled.end);
        let parameters = if has_parameters { Some(self.parameters(&mut rest)?) } else { None };
        let start = self.macros.pool.len();
        self.macros.pool.extend_from_slice(rest);
        let body = start..self.macros.pool.len();
        let definition = Definition { name: name.spelled, parameters, body, expanding: false, invocations: 0 };

        let Some(Macro::Defined(earlier)) = earlier else {
            self.macros.by_name.insert(name.id, Macro::Defined(definition));
            return Ok(());
        };
        if !self.macros.same(&earlier, &definition) {
            let place = self.text.place(&[Token { used: earlier.name, ..name }]);
            let message = format!("the macro `{spelling}` is already defined as something else");
            let mut line = self.text.place(&[name]);
            line.range.start = self.text.original[..line.range.start].rfind('#').unwrap_or(line.range.start);
            let fix =
                Fix::guess(format!("add `#undef {spelling}`")).insert_before(line, format!("#undef {spelling}\n"));
            let problem = self.report(Code::Redefinition, name, message).label(place, "first defined here");
            problem.help(format!("rename it, or put `#undef {spelling}` before it")).fix(fix);
            problem.detail = Detail::Redefinition { name: spelling.into() };
        }
        Ok(())
    }

    /// Moves the names between the parentheses at the start of `rest` into the pool.
    fn parameters(&mut self, rest: &mut &[Token]) -> Result<Range<usize>, Halt> {
        let start = self.macros.pool.len();
        loop {
            let (separator, name) = (rest[0], rest.get(1));
            if separator.is(")") || name.is_some_and(|close| close.is(")")) {
                *rest = &rest[if separator.is(")") { 1 } else { 2 }..];
                return Ok(start..self.macros.pool.len());
            }
            let Some(&name) = name.filter(|name| name.is_word()) else {
                return self.expected("the name of a parameter", name, separator);
            };
            if self.macros.pool[start..].iter().any(|earlier| earlier.id == name.id) {
                let message = format!("the macro has two parameters named `{}`", self.text.spelling(&name));
                return self.halt(Code::Redefinition, name, message);
            }
            if self.macros.pool.len() - start == limits::MACRO_PARAMETERS {
                let message = format!("the macro has more than {} parameters", limits::MACRO_PARAMETERS);
                return self.halt(Code::Limit, name, message);
            }
            self.macros.pool.push(name);
            *rest = &rest[2..];
            if !rest.first().is_some_and(|next| next.is(",") || next.is(")")) {
                return self.expected("`,` or `)`", rest.first(), name);
            }
        }
    }

    pub(super) fn undefine(&mut self, directive: Token, line: &[Token]) -> Result<(), Halt> {
        let Some(&name) = line.first().filter(|name| name.is_word()) else {
            return self.expected("the name of a macro", line.first(), directive);
        };
        self.expect_end(directive, &line[1..]);
        let why = match self.macros.by_name.get(&name.id) {
            None | Some(Macro::Defined(Definition { expanding: false, invocations: 0, .. })) => {
                self.macros.by_name.remove(&name.id);
                return Ok(());
            }
            Some(Macro::Defined(_)) => "is being expanded",
            Some(_) => "is built in",
        };
        self.report(Code::Syntax, name, format!("`{}` {why}, and cannot be undefined", self.text.spelling(&name)));
        Ok(())
    }

    /// Expands tokens that stand on their own: a directive's line, or an argument.
    pub(super) fn expand_all(&mut self, tokens: &[Token], context: Context) -> Result<Vec<Token>, Halt> {
        let (mut pending, mut out) = (self.buffer(), self.buffer());
        pending.extend(tokens.iter().rev());
        self.expand(&mut pending, context, &mut out)?;
        self.recycle(pending);
        Ok(out)
    }

    /// Scans until nothing is pending.
    pub(super) fn expand(
        &mut self,
        pending: &mut Vec<Token>,
        context: Context,
        out: &mut Vec<Token>,
    ) -> Result<(), Halt> {
        while let Some(token) = pending.pop() {
            if token.kind == MARKER {
                self.macros.end_replacement(token);
            } else if !token.is_word() || token.inert {
                out.push(token);
            } else if context == Context::Condition && token.is("defined") && token.spelled == token.used {
                out.push(self.defined(token, pending)?);
            } else {
                match self.macros.by_name.get(&token.id).cloned() {
                    None => out.push(token),
                    Some(Macro::Number(value)) => out.push(token.computed(value)),
                    // In the body of a macro, it is the line on which the use of the macro ends.
                    Some(Macro::Line) => out.push(token.computed(self.line_number(token.used.end - 1))),
                    Some(Macro::File) => out.push(token.computed(self.numbering.file)),
                    Some(Macro::Defined(Definition { expanding: true, .. })) => {
                        out.push(Token { inert: true, ..token })
                    }
                    Some(Macro::Defined(definition)) => {
                        if definition.parameters.is_some() && !self.take_open_parenthesis(pending, context)? {
                            out.push(token);
                        } else {
                            self.replace(token, &definition, pending, context)?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn defined(&mut self, operator: Token, pending: &mut Vec<Token>) -> Result<Token, Halt> {
        let open = pending.pop_if(|open| open.is("("));
        let Some(name) = pending.pop_if(|name| name.is_word()) else {
            return self.expected("the name of a macro", pending.last(), open.unwrap_or(operator));
        };
        if open.is_some() && pending.pop_if(|close| close.is(")")).is_none() {
            return self.expected("`)`", pending.last(), name);
        }
        Ok(operator.computed(self.macros.has(name.id).into()))
    }

    fn take_open_parenthesis(&mut self, pending: &mut Vec<Token>, context: Context) -> Result<bool, Halt> {
        while let Some(marker) = pending.pop_if(|token| token.kind == MARKER) {
            self.macros.end_replacement(marker);
        }
        if pending.is_empty() && context == Context::Code {
            pending.extend(self.next_in_text()?);
        }
        Ok(pending.pop_if(|open| open.is("(")).is_some())
    }

    /// Puts the body of a macro, with its arguments, in front of what is pending.
    fn replace(
        &mut self,
        name: Token,
        definition: &Definition,
        pending: &mut Vec<Token>,
        context: Context,
    ) -> Result<(), Halt> {
        self.macros.depth += 1;
        if self.macros.depth > limits::MACRO_DEPTH {
            return self.halt(Code::Limit, name, format!("macros are nested more than {} deep", limits::MACRO_DEPTH));
        }
        let (arguments, used) = match &definition.parameters {
            Some(parameters) => self.arguments(name, definition.name, parameters.len(), pending, context)?,
            None => (Vec::new(), name.used),
        };
        self.macros.update(name.id, |definition| definition.expanding = true);
        pending.push(Token { kind: MARKER, ..name });
        for index in definition.body.clone().rev() {
            let token = self.macros.pool[index];
            let parameters = &self.macros.pool[definition.parameters.clone().unwrap_or_default()];
            match parameters.iter().position(|parameter| parameter.id == token.id) {
                Some(position) => {
                    self.spend(name, arguments[position].len() + 1)?;
                    pending.extend(arguments[position].iter().rev());
                }
                None => {
                    self.spend(name, 1)?;
                    pending.push(Token { used, ..token });
                }
            }
        }
        arguments.into_iter().for_each(|argument| self.recycle(argument));
        Ok(())
    }

    /// Reads and expands the arguments after `(`. Also gives the bytes of the whole use.
    fn arguments(
        &mut self,
        name: Token,
        defined_at: Bytes,
        expected: usize,
        pending: &mut Vec<Token>,
        context: Context,
    ) -> Result<(Vec<Vec<Token>>, Bytes), Halt> {
        let spelling = self.text.slice(name.spelled);
        self.macros.update(name.id, |definition| definition.invocations += 1);
        let (mut arguments, mut argument, mut markers, mut open) = (Vec::new(), self.buffer(), Vec::new(), 0);
        let close = loop {
            if pending.is_empty() && context == Context::Code {
                pending.extend(self.next_in_text()?);
            }
            self.spend(name, 1)?;
            match pending.pop() {
                None => {
                    return self.halt(Code::Syntax, name, format!("the `(` of the macro `{spelling}` is never closed"));
                }
                // These macros stay in progress until the arguments are expanded, or one could expand for ever.
                Some(marker) if marker.kind == MARKER => markers.push(marker),
                Some(close) if open == 0 && close.is(")") => break close,
                Some(comma) if open == 0 && comma.is(",") => arguments.push(std::mem::take(&mut argument)),
                Some(token) => {
                    open += i32::from(token.is("(")) - i32::from(token.is(")"));
                    argument.push(token);
                }
            }
        };
        if expected > 0 || !arguments.is_empty() || !argument.is_empty() {
            arguments.push(argument);
        }
        if arguments.len() != expected {
            let (takes, given) = (counted(expected, "argument"), arguments.len());
            let place = self.text.place(&[Token { used: defined_at, ..name }]);
            let message = format!("the macro `{spelling}` takes {takes}, but is given {given}");
            self.report(Code::Syntax, name, message).label(place, "defined here");
            return Err(Halt);
        }
        let inner = if context == Context::Code { Context::Plain } else { context };
        for argument in &mut arguments {
            let expanded = self.expand_all(argument, inner)?;
            let written = std::mem::replace(argument, expanded);
            self.recycle(written);
        }
        markers.into_iter().for_each(|marker| self.macros.end_replacement(marker));
        self.macros.update(name.id, |definition| definition.invocations -= 1);
        Ok((arguments, Bytes { start: name.used.start, end: name.used.end.max(close.used.end) }))
    }

    #[inline(always)]
    fn spend(&mut self, name: Token, tokens: usize) -> Result<(), Halt> {
        self.macros.work += tokens;
        if self.macros.work > limits::SHADER_TOKENS {
            return self.halt(
                Code::Limit,
                name,
                format!("macros expand to more than {} tokens", limits::SHADER_TOKENS),
            );
        }
        Ok(())
    }
}
