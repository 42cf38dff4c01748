//! Finds where blocks, statements and declarations end, without parsing them.

use std::ops::Range;

use crate::glsl::lexer::LexemeKind;
use crate::glsl::token::{Id, Token};
use crate::glsl::tree::Version;

/// The tokens of a shader, in which every `{` is closed.
pub(in crate::glsl) struct Outline {
    pub tokens: Vec<Token>,
    pub version: Version,
    /// For each `{`, the index of its `}`.
    closers: Vec<u32>,
    /// Each `}` that the text lacks. It stands before the first token that shows that one is missing.
    pub supplied: Vec<u32>,
    /// For each `}` that closes nothing, the tokens from the end of the last function up to it. They were most likely
    /// meant to be inside that function.
    pub spilled: Vec<Range<u32>>,
}

/// One statement or top-level declaration, which is parsed with its blocks left empty.
#[derive(Clone, Default)]
pub(in crate::glsl) struct Piece {
    pub start: u32,
    pub end: u32,
    /// The insides of its blocks.
    pub holes: Vec<Range<u32>>,
}

impl Outline {
    pub fn new(tokens: Vec<Token>, version: Version) -> Self {
        let mut outline = Self { tokens, version, closers: Vec::new(), supplied: Vec::new(), spilled: Vec::new() };
        if let Some(unclosed) = outline.match_braces() {
            outline.supply_braces(unclosed as usize);
            outline.match_braces();
        }
        outline
    }

    /// Gives the first `{` that is never closed.
    fn match_braces(&mut self) -> Option<u32> {
        self.closers = vec![0; self.tokens.len()];
        self.spilled.clear();
        let (mut open, mut statement, mut after_function) = (Vec::new(), 0, 0);
        for (index, token) in (0..).zip(&self.tokens) {
            if token.is("{") {
                open.push(index);
            } else if token.is("}") {
                match open.pop() {
                    Some(opener) => self.closers[opener as usize] = index,
                    None => {
                        self.spilled.push(after_function..index + 1);
                        after_function = index + 1;
                    }
                }
                if open.is_empty() {
                    if self.starts_function(statement) {
                        after_function = index + 1;
                    }
                    statement = index as usize + 1;
                }
            } else if open.is_empty() && token.is(";") {
                statement = index as usize + 1;
            }
        }
        open.first().copied()
    }

    /// From `unclosed` on, closes what is open before anything that can stand only outside functions.
    fn supply_braces(&mut self, unclosed: usize) {
        let mut repaired = self.tokens[..unclosed].to_vec();
        let mut depth = 0usize;
        for index in unclosed..=self.tokens.len() {
            let token = self.tokens.get(index);
            let starts_statement = index > 0 && [";", "{", "}"].iter().any(|end| self.tokens[index - 1].is(end));
            let is_global = |token: &Token| {
                ["uniform", "attribute", "varying", "in", "out", "flat"].iter().any(|qualifier| token.is(qualifier))
                    || self.starts_function(index)
            };
            if token.is_none_or(|token| starts_statement && is_global(token)) {
                let at = *token.unwrap_or(&self.tokens[index.max(1) - 1]);
                for _ in 0..std::mem::take(&mut depth) {
                    self.supplied.push(repaired.len() as u32);
                    repaired.push(Token { id: Id::of("}"), kind: LexemeKind::Symbol, ..at });
                }
            }
            if let Some(token) = token {
                depth = (depth + usize::from(token.is("{"))).saturating_sub(token.is("}").into());
                repaired.push(*token);
            }
        }
        self.tokens = repaired;
    }

    /// The first `}` among these tokens that the text lacks.
    pub fn supplied_in(&self, tokens: Range<u32>) -> Option<u32> {
        let first = self.supplied.get(self.supplied.partition_point(|&token| token < tokens.start));
        first.copied().filter(|token| tokens.contains(token))
    }

    /// Whether the tokens from `index` on look like `type name (`.
    pub fn starts_function(&self, index: usize) -> bool {
        let rest = &self.tokens[index.min(self.tokens.len())..];
        let words = rest.iter().take(4).take_while(|token| token.is_word()).count();
        let is_statement = || ["return", "else", "do", "case"].iter().any(|keyword| rest[0].is(keyword));
        words >= 2 && rest.get(words).is_some_and(|open| open.is("(")) && !is_statement()
    }

    /// The piece that starts at `start`, in a block that ends at `limit`. It is exact for valid code.
    pub fn piece(&self, start: u32, limit: u32) -> Piece {
        let mut piece = Piece { start, end: start, holes: Vec::new() };
        let (mut head_semicolons, mut open_dos) = (0, 0);
        while piece.end < limit {
            let token = &self.tokens[piece.end as usize];
            piece.end += 1;
            if token.is("{") {
                let inside = piece.end..self.closers[piece.end as usize - 1];
                let before = &self.tokens[start as usize..piece.end as usize - 1];
                piece.end = inside.end + 1;
                if before
                    .last()
                    .is_some_and(|last| last.is("=") || last.is_word() && !last.is("else") && !last.is("do"))
                {
                    // The fields of a struct or of a uniform block are part of its declaration.
                    continue;
                }
                piece.holes.push(inside);
                head_semicolons = 0;
            } else if token.is(";") && head_semicolons > 0 {
                head_semicolons -= 1;
                continue;
            } else if !token.is(";") && !token.is("}") {
                head_semicolons = if token.is("for") { 2 } else { head_semicolons };
                open_dos += u32::from(token.is("do"));
                continue;
            }
            match self.tokens[..limit as usize].get(piece.end as usize) {
                Some(next) if next.is("else") => {}
                Some(next) if next.is("while") && open_dos > 0 => open_dos -= 1,
                _ => break,
            }
        }
        piece
    }
}

impl Piece {
    /// The runs of tokens that the parser sees.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = std::iter::once(self.start).chain(self.holes.iter().map(|hole| hole.end));
        let ends = self.holes.iter().map(|hole| hole.start).chain([self.end]);
        starts.zip(ends).map(|(start, end)| start as usize..end as usize)
    }

    /// The index in the shader of the token that the parser counts as number `position`.
    #[inline]
    pub fn token(&self, position: u32) -> u32 {
        let skip = |index: u32, hole: &Range<u32>| if index >= hole.start { index + hole.len() as u32 } else { index };
        self.holes.iter().fold(self.start + position, skip)
    }

    /// The inside of the block that the token `closer` ends.
    pub fn block(&self, closer: u32) -> Range<u32> {
        self.holes.iter().find(|hole| hole.end == closer).cloned().unwrap_or_default()
    }
}
