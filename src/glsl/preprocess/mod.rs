//! The GLSL ES preprocessor. It reads the text once, and steps over dead branches without making tokens of them.

mod conditional;
mod directive;
mod evaluate;
mod macros;

use std::ops::Range;

use self::conditional::Conditional;
use self::macros::Macros;
use super::lexer::{Lexeme, LexemeKind, Lexer};
use super::problem::Problem;
use super::token::{Bytes, Text, Token};
use super::tree::Version;
use super::webgl::Extensions;
use crate::base::diagnostic::Code;
use crate::base::limits;

pub(super) struct Preprocessed {
    pub tokens: Vec<Token>,
    pub version: Version,
    /// What is turned on from each token onwards, in order.
    pub extensions: Vec<(u32, Extensions)>,
    /// `#pragma STDGL invariant(all)`.
    pub invariant_all: bool,
    pub live: Vec<Range<usize>>,
    pub problems: Vec<Problem>,
    /// Where a problem stopped preprocessing: the offset in the text at which the last whole statement before it ends.
    pub trusted_until: Option<usize>,
}

pub(super) fn preprocess(text: &Text) -> Preprocessed {
    let mut preprocessor = Preprocessor {
        text,
        lexer: Lexer { text: &text.joined, at: 0 },
        line_start: true,
        seen_anything: false,
        macros: Macros::new(),
        conditionals: Vec::new(),
        live_from: 0,
        numbering: directive::Numbering::default(),
        spare: Vec::new(),
        out: Preprocessed {
            tokens: Vec::with_capacity((text.joined.len() / 12).min(1 << 14)),
            version: Version::Es100,
            extensions: Vec::new(),
            invariant_all: false,
            live: Vec::new(),
            problems: Vec::new(),
            trusted_until: None,
        },
    };
    if preprocessor.run().is_err() {
        preprocessor.keep_whole_statements();
    }
    preprocessor.end_live_text(text.joined.len());
    preprocessor.out
}

struct Preprocessor<'a> {
    text: &'a Text<'a>,
    lexer: Lexer<'a>,
    /// Only white space and comments stand between the start of the line and the lexer.
    line_start: bool,
    seen_anything: bool,
    macros: Macros,
    conditionals: Vec<Conditional>,
    live_from: usize,
    numbering: directive::Numbering,
    /// Empty buffers, kept to spare allocations.
    spare: Vec<Vec<Token>>,
    out: Preprocessed,
}

/// A problem was reported, and preprocessing cannot usefully go on.
struct Halt;

impl Preprocessor<'_> {
    fn run(&mut self) -> Result<(), Halt> {
        self.predefine();
        let mut pending = Vec::new();
        while let Some(token) = self.next_in_text()? {
            if token.is_word() && self.macros.has(token.id) {
                pending.push(token);
                let mut expanded = self.buffer();
                self.expand(&mut pending, macros::Context::Code, &mut expanded)?;
                self.out.tokens.extend_from_slice(&expanded);
                self.recycle(expanded);
            } else {
                self.out.tokens.push(token);
            }
            if self.out.tokens.len() > limits::SHADER_TOKENS {
                let message = format!("the shader has more than {} tokens", limits::SHADER_TOKENS);
                return self.halt(Code::Limit, token, message);
            }
        }
        self.expect_conditionals_closed()
    }

    /// Drops the tokens that the last problem casts doubt on.
    fn keep_whole_statements(&mut self) {
        let trouble = self.out.problems.last().filter(|problem| problem.code != Code::Limit);
        let trouble = trouble.map_or(0, |problem| problem.place.range.start);
        let start = |token: &Token| self.text.range(token.used).start as usize;
        let ends_statement = |token: &Token| (token.is(";") || token.is("}")) && start(token) < trouble;
        let kept = self.out.tokens.iter().rposition(ends_statement).map_or(0, |last| last + 1);
        self.out.tokens.truncate(kept);
        self.out.trusted_until = Some(self.out.tokens.last().map_or(0, start));
    }

    /// The next token of live code, obeying the directives before it.
    #[inline(always)]
    fn next_in_text(&mut self) -> Result<Option<Token>, Halt> {
        while let Some(lexeme) = self.lexer.next() {
            if lexeme.kind == LexemeKind::Newline {
                self.line_start = true;
                continue;
            }
            self.vet(lexeme.clone())?;
            let token = Token::new(self.lexer.text, lexeme);
            if self.line_start && token.is("#") {
                self.directive(token)?;
                self.seen_anything = true;
            } else {
                self.line_start = false;
                self.seen_anything = true;
                return Ok(Some(token));
            }
        }
        Ok(None)
    }

    /// The rest of a directive's line.
    fn line(&mut self) -> Result<Vec<Token>, Halt> {
        let mut line = self.buffer();
        while let Some(lexeme) = self.lexer.next().filter(|lexeme| lexeme.kind != LexemeKind::Newline) {
            self.vet(lexeme.clone())?;
            line.push(Token::new(self.lexer.text, lexeme));
        }
        Ok(line)
    }

    #[inline(always)]
    fn vet(&mut self, lexeme: Lexeme) -> Result<(), Halt> {
        if lexeme.kind == LexemeKind::OpenComment {
            self.open_comment(lexeme.range.start)
        } else if lexeme.range.len() > self.text.webgl.token_length(self.out.version) {
            self.too_long(lexeme.range)
        } else {
            Ok(())
        }
    }

    #[cold]
    fn too_long(&mut self, range: Range<usize>) -> Result<(), Halt> {
        let token = Token::new(self.lexer.text, Lexeme { kind: LexemeKind::Word, range });
        let most = self.text.webgl.token_length(self.out.version);
        self.halt(Code::Limit, token, format!("this token is longer than the {most} characters that WebGL allows"))
    }

    #[cold]
    fn open_comment<T>(&mut self, start: usize) -> Result<T, Halt> {
        let opener = Lexeme { kind: LexemeKind::Symbol, range: start..start + 2 };
        self.halt(Code::Syntax, Token::new(self.lexer.text, opener), "this comment is never closed with `*/`")
    }

    fn end_live_text(&mut self, end: usize) {
        let range = self.text.range(Bytes { start: self.live_from as u32, end: end as u32 });
        if !range.is_empty() {
            self.out.live.push(range.start as usize..range.end as usize);
        }
    }

    fn buffer(&mut self) -> Vec<Token> {
        self.spare.pop().unwrap_or_default()
    }

    fn recycle(&mut self, mut buffer: Vec<Token>) {
        buffer.clear();
        self.spare.push(buffer);
    }

    /// Reports a problem after which the tokens still mean what their author meant.
    fn report(&mut self, code: Code, token: Token, message: impl Into<String>) -> &mut Problem {
        let problem = match token.kind {
            LexemeKind::Stray => self.text.stray(token),
            _ => self.text.problem(code, &[token], message),
        };
        self.out.problems.truncate(limits::SHADER_PROBLEMS - 1);
        self.out.problems.push(problem);
        self.out.problems.last_mut().expect("one was just pushed")
    }

    fn halt<T>(&mut self, code: Code, token: Token, message: impl Into<String>) -> Result<T, Halt> {
        self.report(code, token, message);
        Err(Halt)
    }

    /// Reports that `found` is not `what`, or with no token that the line ends too soon after `last`.
    fn expected<T>(&mut self, what: &str, found: Option<&Token>, last: Token) -> Result<T, Halt> {
        match found {
            Some(found) => {
                self.halt(Code::Syntax, *found, format!("expected {what}, found `{}`", self.text.spelling(found)))
            }
            None => self.halt(Code::Syntax, last, format!("expected {what} after `{}`", self.text.spelling(&last))),
        }
    }

    fn expect_end(&mut self, directive: Token, rest: &[Token]) {
        if let Some(extra) = rest.first() {
            let (found, name) = (self.text.spelling(extra), self.text.spelling(&directive));
            self.report(Code::Syntax, *extra, format!("unexpected `{found}` at the end of `#{name}`"));
        }
    }
}
