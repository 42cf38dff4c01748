//! Feeds glsl-lang's grammar one statement or declaration at a time.
//!
//! The blocks inside a piece are left empty, and parsed when the checker comes to them. So an error spoils one
//! statement only, and shaders share the parse of every statement that they have in common. The positions in a syntax
//! tree count the tokens of its piece.

mod outline;
mod terminals;
mod words;

use std::sync::Arc;

use glsl_lang::ast;
use glsl_lang::lexer::{HasLexerError, Token as Grammar};
use glsl_lang::parse::{HasParser, LangParser, ParseContext};
use lang_util::position::LexerPosition;

pub(super) use self::outline::{Outline, Piece};
pub(super) use self::words::{Word, types, word};
use super::cache::{Cache, Key};
use super::problem::{Detail, Problem, Punctuation};
use super::token::{Text, Token};
use crate::base::diagnostic::{Code, Fix};
use crate::base::limits;

/// A longer piece is not kept. Its tree may be deep, and the cache is dropped on a thread with any size of stack.
const LONGEST_SHARED: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Global,
    Local,
}

pub(super) struct Parsed(ast::TranslationUnit);

impl Parsed {
    /// What a piece at [`Level::Global`] holds.
    pub fn declarations(&self) -> &[ast::ExternalDeclaration] {
        &self.0.0
    }

    /// What a piece at [`Level::Local`] holds: one statement, after any `case` labels.
    pub fn statements(&self) -> &[ast::Statement] {
        match self.declarations().first().map(|wrapper| &wrapper.content) {
            Some(ast::ExternalDeclarationData::FunctionDefinition(wrapper)) => &wrapper.statement.statement_list,
            _ => &[],
        }
    }
}

pub(super) struct Failure {
    pub problem: Problem,
    /// Where only a `;` is missing at the end of a line: what comes before it. Parsing can go on from its end.
    pub salvaged: Option<(Piece, Arc<Parsed>)>,
}

pub(super) struct Parser<'a> {
    pub text: &'a Text<'a>,
    pub outline: &'a Outline,
    pub cache: &'a Cache<Parsed>,
}

impl Parser<'_> {
    pub fn parse(&self, piece: &Piece, level: Level, key: &mut Key) -> Result<Arc<Parsed>, Box<Failure>> {
        let tokens = || piece.runs().flat_map(|run| &self.outline.tokens[run]);
        key.add(self.outline.version as u64 * 2 + level as u64);
        tokens().for_each(|token| key.add(token.id.0));
        let key = key.finish();
        if let Some(parsed) = self.cache.get(key) {
            return Ok(parsed);
        }

        let fail = |problem| Box::new(Failure { problem, salvaged: None });
        let tokens: Vec<Token> = tokens().copied().collect();
        if tokens.len() > limits::STATEMENT_TOKENS || piece.holes.len() > limits::EXPRESSION_DEPTH as usize {
            let message = format!("this statement is too long: the limit is {} tokens", limits::STATEMENT_TOKENS);
            return Err(fail(self.text.problem(Code::Limit, &tokens[..1], message)));
        }
        let terminals = || terminals::terminals(self.text, self.outline.version, level, &tokens);
        match run_grammar(terminals().map_err(|problem| fail(*problem))?, level) {
            // The grammar takes a lone `;` outside functions, and GLSL ES does not.
            Ok(parsed) if parsed.declarations().is_empty() => {
                let mut problem = self.text.problem(Code::Syntax, &tokens, "unexpected `;` outside a function");
                let fix = Fix::safe("delete the `;`").replace(problem.place.clone(), "");
                problem.help("delete it").fix(fix);
                Err(fail(problem))
            }
            Ok(parsed) => {
                let parsed = Arc::new(parsed);
                if tokens.len() <= LONGEST_SHARED {
                    self.cache.insert(key, Arc::clone(&parsed), tokens.len());
                }
                Ok(parsed)
            }
            Err(position) => {
                let mut accepted = terminals().unwrap_or_default();
                accepted.truncate(position as usize);
                Err(Box::new(self.explain(piece, level, &accepted)))
            }
        }
    }

    /// Says what should have followed the terminals that the grammar `accepted`, by trying what could.
    fn explain(&self, piece: &Piece, level: Level, accepted: &[Grammar]) -> Failure {
        let all = &self.outline.tokens;
        let position = accepted.len() as u32;
        let index = piece.token(position) as usize;
        let (found, previous) = (all.get(index), all[index.clamp(1, all.len()) - 1]);
        let attempt = |next: Grammar| run_grammar([accepted, &[next]].concat(), level);
        let fits = |next: Grammar| attempt(next).err().is_none_or(|stop| stop > position);

        let after_head = previous.is(")") && self.outline.starts_function(piece.start as usize);
        let ends_line = found.is_none_or(|found| !self.text.on_one_line(previous.used, found.used) || found.is("}"));
        let complete = if position > 0 && !after_head { attempt(Grammar::Semicolon).ok() } else { None };
        let supplied = self.outline.supplied.contains(&(index as u32));
        let name = || Grammar::Identifier("name".into());
        let expected = match () {
            () if after_head && level == Level::Global => "`{` or `;`",
            () if position == 0 && level == Level::Global => "a declaration",
            () if position == 0 || fits(Grammar::If) => "a statement",
            () if fits(Grammar::IntConstant(0)) => "an expression",
            () if fits(name()) && !(complete.is_some() && previous.is("}") && ends_line) => "a name",
            () if fits(Grammar::TypeName("Type".into())) => "a type",
            () if fits(Grammar::RightParen) => "`)`",
            () if fits(Grammar::RightBracket) => "`]`",
            () if fits(Grammar::Semicolon) => "`;`",
            () if fits(Grammar::Colon) => "`:`",
            () if fits(Grammar::While) => "`while`",
            () if fits(Grammar::LeftBrace) => "`{`",
            () if fits(Grammar::Equal) => "`=`",
            () => "`(`",
        };
        // After `return`, an expression fits as well as a `;`.
        let expected = if complete.is_some() && ends_line && previous.is("return") { "`;`" } else { expected };
        let described = match found {
            None => "the end of the shader".to_owned(),
            Some(found)
                if found.is_word() && word(found.id, self.outline.version).is_some() && expected == "a name" =>
            {
                format!("the keyword `{}`", self.text.spelling(found))
            }
            Some(found) => format!("`{}`", self.text.spelling(found)),
        };
        let at = found.copied().unwrap_or(previous);
        let mut problem = self.text.problem(Code::Syntax, &[at], format!("expected {expected}, found {described}"));
        if at.spelled != at.used && matches!(expected, "a name" | "a type") {
            problem.help("a macro's name cannot be declared as anything else: choose another");
        } else if after_head && level == Level::Local && at.is("{") {
            let head = &all[piece.start as usize..index];
            problem = self.text.problem(Code::Syntax, head, "a function cannot be defined inside another function");
            problem.help("move it to a place outside `main`");
        }

        let lacks_semicolon = expected == "`;`" && ends_line;
        if lacks_semicolon {
            problem.fix(Fix::safe("add `;`").insert_after(self.text.place(&[previous]), ";"));
        }
        let fault = lacks_semicolon.then_some(Punctuation::MissingSemicolon);
        let fault = fault.or(supplied.then_some(Punctuation::MissingBrace));
        problem.detail = Detail::Syntax { previous: self.text.place(&[previous]).range, fault };
        let mut salvaged = None;
        if let Some(parsed) = complete
            && lacks_semicolon
            && !at.is("else")
        {
            let holes = piece.holes.iter().filter(|hole| (hole.end as usize) < index).cloned().collect();
            salvaged = Some((Piece { start: piece.start, end: index as u32, holes }, Arc::new(parsed)));
        }
        Failure { problem, salvaged }
    }
}

/// Parses a piece, or gives the position of the terminal that does not fit.
fn run_grammar(terminals: Vec<Grammar>, level: Level) -> Result<Parsed, u32> {
    let end = terminals.len() as u32;
    // The grammar has no entry for statements, so they go in a function.
    let (head, tail) = match level {
        Level::Global => (Vec::new(), None),
        Level::Local => {
            let name = Grammar::Identifier(Default::default());
            let head = vec![Grammar::Void, name, Grammar::LeftParen, Grammar::RightParen, Grammar::LeftBrace];
            (head, Some((end, Grammar::RightBrace)))
        }
    };
    let mut all = head.into_iter().map(|terminal| (0, terminal)).chain((0..).zip(terminals)).chain(tail);
    let parser = <<ast::TranslationUnit as HasParser>::Parser as LangParser>::new();
    LangParser::parse(&parser, ParseContext::new(), &mut Feed(&mut all))
        .map(Parsed)
        .map_err(|error| u32::from(lang_util::error::error_location(&error).1.start()).min(end))
}

/// Terminals with their positions, in the form that the grammar takes.
struct Feed<'a>(&'a mut dyn Iterator<Item = (u32, Grammar)>);

impl Iterator for Feed<'_> {
    type Item = Result<(LexerPosition, Grammar, LexerPosition), Never>;

    fn next(&mut self) -> Option<Self::Item> {
        let at = |position: u32| LexerPosition::new(Default::default(), position.into());
        self.0.next().map(|(position, terminal)| Ok((at(position), terminal, at(position + 1))))
    }
}

impl HasLexerError for Feed<'_> {
    type Error = Never;
}

/// The grammar wants a type for the errors of its lexer. Ours are found before it runs.
#[derive(Debug)]
enum Never {}

impl std::fmt::Display for Never {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {}
    }
}

impl std::error::Error for Never {}

impl lang_util::error::LexicalError for Never {
    fn location(&self) -> (LexerPosition, ast::TextSize) {
        match *self {}
    }
}
