//! Tells directives apart, and obeys those that are neither conditionals nor definitions.

use super::{Halt, Preprocessor};
use crate::base::diagnostic::Code;
use crate::base::stage::Stage;
use crate::base::suggest;
use crate::glsl::problem::Advice;
use crate::glsl::token::{Bytes, Token, integer_value};
use crate::glsl::tree::Version;
use crate::glsl::webgl::Extension;

const DIRECTIVES: [&str; 13] = [
    "define",
    "undef",
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "error",
    "pragma",
    "extension",
    "version",
    "line",
];

/// What `__LINE__` and `__FILE__` give. Lines are counted only when asked for.
#[derive(Default)]
pub(super) struct Numbering {
    /// An offset in the original text, and how many lines end before it.
    counted: (usize, u32),
    /// What `#line` adds.
    shift: u32,
    pub file: u32,
}

impl Preprocessor<'_> {
    pub(super) fn directive(&mut self, hash: Token) -> Result<(), Halt> {
        let whole = self.line()?;
        if let Some((&name, line)) = whole.split_first() {
            match self.text.slice(name.spelled) {
                "if" | "ifdef" | "ifndef" => self.open_conditional(name, line)?,
                "elif" | "else" | "endif" => self.end_live_branch(name, line)?,
                "define" => self.define(name, line)?,
                "undef" => self.undefine(name, line)?,
                "version" => self.version(name, line)?,
                "extension" => self.extension(name, line)?,
                "pragma" => self.pragma(line),
                "line" => self.set_line(name, line)?,
                "error" => {
                    let all = Bytes { start: hash.spelled.start, end: whole[whole.len() - 1].spelled.end };
                    return self.halt(Code::Syntax, name, format!("the shader stops at `{}`", self.text.slice(all)));
                }
                unknown => {
                    let pasted = line.iter().find_map(|token| suggest::pasted(self.text.slice(token.spelled)));
                    let advice = match unknown {
                        _ if pasted.is_some() => pasted.map(Advice::from),
                        "include" => {
                            Some(Advice::new("an include is written `#include <name>`, at the start of its line", []))
                        }
                        _ => suggest::Guess::new(unknown, DIRECTIVES)
                            .map(|guess| Advice::guessing(&guess, &[self.text.spelled_at(&name)])),
                    };
                    let problem = self.report(Code::Syntax, name, format!("GLSL ES has no directive `#{unknown}`"));
                    if problem.help.is_none() {
                        problem.advise(advice);
                    }
                    return Err(Halt);
                }
            }
        }
        self.recycle(whole);
        Ok(())
    }

    fn version(&mut self, name: Token, line: &[Token]) -> Result<(), Halt> {
        if self.seen_anything {
            return self.halt(Code::Syntax, name, "`#version` must come before everything but comments");
        }
        self.out.version = match (line.first().and_then(|number| integer_value(&self.text.spelling(number))), line) {
            (Some(100), [_]) => Version::Es100,
            (Some(300), [_, profile]) if profile.is("es") => Version::Es300,
            _ => {
                let at = *line.first().unwrap_or(&name);
                return self.halt(Code::Syntax, at, "WebGL has only `#version 100` and `#version 300 es`");
            }
        };
        if self.text.webgl.lacks(self.out.version) {
            let help = "if the app gives its renderer a WebGL 2 context, list `webgl = 2` among the variants";
            self.report(Code::Syntax, name, "this program is for WebGL 1, which has no GLSL ES 3.00").help(help);
        }
        if self.out.version == Version::Es300 && self.line_number(name.spelled.start) > 1 {
            self.report(Code::Syntax, name, "`#version 300 es` must be on the very first line");
        }
        self.predefine();
        Ok(())
    }

    fn extension(&mut self, name: Token, line: &[Token]) -> Result<(), Halt> {
        let (subject, behavior) = match *line {
            [subject, colon, behavior, ..] if subject.is_word() && colon.is(":") => (subject, behavior),
            _ => return self.halt(Code::Syntax, name, "expected `#extension NAME : enable`"),
        };
        let turns_on = behavior.is("require") || behavior.is("enable");
        if !turns_on && !behavior.is("warn") && !behavior.is("disable") {
            return self.expected("`require`, `enable`, `warn` or `disable`", Some(&behavior), name);
        }
        self.expect_end(name, &line[3..]);
        let version = self.out.version;
        if self.text.webgl.is_two(version) && !self.out.tokens.is_empty() {
            let dialect = if version == Version::Es300 { "GLSL ES 3.00" } else { "WebGL 2" };
            self.report(Code::Syntax, name, format!("in {dialect}, `#extension` must come before all code"));
        } else if behavior.is("disable") && !self.out.tokens.is_empty() {
            self.report(Code::Syntax, behavior, "an `#extension` with `disable` must come before all code");
        }

        let mut state = self.out.extensions.last().map(|&(_, state)| state).unwrap_or_default();
        let known = self.text.webgl.extensions(version);
        let mut named = known.clone().filter(|(name, _)| subject.is("all") || subject.is(name)).peekable();
        if subject.is("all") && turns_on {
            self.report(Code::Syntax, behavior, "`all` takes only `warn` or `disable`");
        } else if named.peek().is_none() && behavior.is("require") {
            self.lacks_extension(subject);
        }
        named.for_each(|(_, extension)| state.set(extension, !behavior.is("disable")));
        self.out.extensions.push((self.out.tokens.len() as u32, state));
        Ok(())
    }

    fn lacks_extension(&mut self, subject: Token) {
        let (version, webgl, name) = (self.out.version, self.text.webgl, self.text.spelling(&subject));
        let elsewhere = Extension::all(version).iter().find(|(known, _)| subject.is(known));
        let (message, help) = match elsewhere {
            Some(&(_, extension)) if webgl.withholds(extension) => (
                format!("nothing has turned on the extension `{name}` in this context"),
                format!("ask for it in the material, or put this line and its uses under `#ifdef {name}`"),
            ),
            Some(_) => (
                format!("in WebGL 2, {version} has no extension `{name}`"),
                "write GLSL ES 3.00, which needs no extension for this".to_owned(),
            ),
            None => (
                format!("{version} has no extension `{name}`"),
                format!("it has {}", suggest::listed(webgl.macros(version))),
            ),
        };
        self.report(Code::Undeclared, subject, message).help(help);
    }

    fn pragma(&mut self, line: &[Token]) {
        let (standard, line) = match line {
            [first, rest @ ..] if first.is("STDGL") => (true, rest),
            _ => (false, line),
        };
        let [name, open, value, close] = *line else { return };
        if !(open.is("(") && value.is_word() && close.is(")")) {
            return;
        }
        if standard && name.is("invariant") && value.is("all") {
            self.out.invariant_all = true;
            if self.out.version == Version::Es300 && self.text.stage == Stage::Fragment {
                self.report(Code::Syntax, name, "`invariant(all)` cannot be used in a GLSL ES 3.00 fragment shader");
            }
        } else if !standard && (name.is("optimize") || name.is("debug")) && !value.is("on") && !value.is("off") {
            self.report(Code::Syntax, value, "expected `on` or `off`");
        }
    }

    fn set_line(&mut self, name: Token, line: &[Token]) -> Result<(), Halt> {
        let (number, file) = self.line_operands(name, line)?;

        self.numbering.shift = 0;
        self.numbering.shift = number.wrapping_sub(self.line_number(self.lexer.at as u32));
        self.numbering.file = file.unwrap_or(self.numbering.file);
        Ok(())
    }

    pub(super) fn line_number(&mut self, at: u32) -> u32 {
        let text = self.text.original.as_bytes();
        let ends_line = |&at: &usize| text[at] == b'\n' || text[at] == b'\r' && text.get(at + 1) != Some(&b'\n');
        let (offset, (from, before)) =
            (self.text.range(Bytes { start: at, end: at }).start as usize, self.numbering.counted);
        let lines = before + (from..offset).filter(ends_line).count() as u32;
        let lines = lines - (offset..from).filter(ends_line).count() as u32;
        self.numbering.counted = (offset, lines);
        (lines + 1).wrapping_add(self.numbering.shift)
    }
}
