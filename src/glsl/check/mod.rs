//! Checks tokens against the rules of GLSL ES and WebGL, and builds the typed tree.
//!
//! A top-level declaration is checked once for all the shaders in which it means the same. Its key hashes its tokens,
//! the meaning of each global name among them, and the settings in force. What it adds to a shader is a list of
//! [`Effect`]s, which are applied in the same way whether they were just worked out or found in the cache. A
//! declaration with any problem is never cached.

mod access;
mod call;
mod construct;
mod conversion;
mod declaration;
mod endless;
mod expression;
mod function;
mod interface;
mod loops;
mod names;
mod operator;
mod qualifier;
mod recovery;
mod report;
mod scope;
mod specifier;
mod statement;
mod whole;

use std::sync::Arc;

use glsl_lang::ast;
use rustc_hash::{FxHashMap, FxHashSet};

use self::expression::Body;
use self::scope::{Named, Overload, Precisions, Scopes, Symbol};
use super::builtin::Dialect;
use super::cache::{Cache, Key, digest};
use super::parse::{Level, Parsed, Parser, Piece};
use super::problem::Problem;
use super::token::{Id, Token};
use super::tree::{Declared, Function, Global, Name, Shader, Signature, Storage, TokenRange, Version};
use super::webgl::Extensions;
use crate::base::limits;
use crate::base::stage::Stage;

/// What a valid top-level declaration adds to a shader.
#[derive(Default)]
pub(super) struct Checked {
    effects: Vec<Effect>,
    /// The scalars in its constants.
    folded: usize,
}

enum Effect {
    /// A global name, with the token that declares it.
    Symbol(Id, Symbol, u32),
    Global(Arc<Global>),
    /// A prototype, or the head of a definition.
    Head {
        signature: Arc<Signature>,
        token: u32,
        defines: bool,
    },
    Function(Arc<Function>),
    Precisions(Precisions),
    RowMajor(bool),
    Invariant(Name),
    Views(u32),
}

pub(super) struct Settings<'a> {
    /// What is turned on from each token onwards.
    pub extensions: &'a [(u32, Extensions)],
    pub invariant_all: bool,
    /// The tokens are all that the shader has.
    pub complete: bool,
}

pub(super) fn check(parser: &Parser, cache: &Cache<Checked>, settings: &Settings) -> Result<Shader, Vec<Problem>> {
    let (stage, version) = (parser.text.stage, parser.outline.version);
    let mut checker = Checker {
        parser,
        tokens: &parser.outline.tokens,
        dialect: Dialect { stage, version, webgl: parser.text.webgl, extensions: Extensions::default() },
        extensions: settings.extensions,
        scopes: Scopes::new(stage),
        row_major: false,
        shader: Shader {
            stage,
            version,
            globals: Vec::with_capacity(64),
            functions: Vec::with_capacity(64),
            invariant: Vec::new(),
            views: None,
            definitions: FxHashMap::with_capacity_and_hasher(64, Default::default()),
            extensions: settings.extensions.last().map(|&(_, state)| state).unwrap_or_default(),
            positions: Vec::new(),
            folded: 0,
        },
        item: Item::default(),
        piece: Piece::default(),
        body: Body::default(),
        key: Key::default(),
        problems: Vec::new(),
        excused: FxHashSet::default(),
        last_unparsed: None,
        hidden: 0,
    };
    let mut next = 0;
    while (next as usize) < checker.tokens.len() && !checker.has_given_up() {
        next = checker.top_level(next, cache);
    }
    checker.finish(settings)
}

struct Checker<'a> {
    parser: &'a Parser<'a>,
    tokens: &'a [Token],
    dialect: Dialect,
    extensions: &'a [(u32, Extensions)],
    scopes: Scopes,
    /// The default of uniform blocks.
    row_major: bool,
    shader: Shader,
    item: Item,
    /// The piece whose syntax tree is being walked.
    piece: Piece,
    body: Body,
    key: Key,
    problems: Vec<Problem>,
    /// Names that broken code may have declared, and those already reported as undeclared.
    excused: FxHashSet<Id>,
    /// The offset in the text at which parsing last failed.
    last_unparsed: Option<usize>,
    /// How many problems were taken for echoes of others.
    hidden: usize,
}

/// The top-level declaration that is being checked.
#[derive(Default)]
struct Item {
    first_token: u32,
    key: u128,
    checked: Checked,
    /// Something in it went wrong, with or without a new problem.
    spoiled: bool,
}

/// A problem has been reported, here or earlier, and the construct has no meaning.
pub(super) struct Reported;

type Outcome<T> = Result<T, Reported>;

impl Checker<'_> {
    /// Checks the declaration at `start`, and gives the start of the next.
    fn top_level(&mut self, start: u32, cache: &Cache<Checked>) -> u32 {
        let piece = self.parser.outline.piece(start, self.tokens.len() as u32);
        let key = self.key_of(&piece);
        let spoiled = self.parser.outline.supplied_in(start..piece.end).is_some();
        self.item = Item { first_token: start, key, spoiled, ..Item::default() };
        let affordable = |checked: &Arc<Checked>| self.shader.folded + checked.folded <= limits::CONSTANT_COMPONENTS;
        let problems_before = self.problems.len();
        let end = if let Some(checked) = cache.get(key).filter(affordable) {
            checked.effects.iter().for_each(|effect| self.apply(effect));
            self.shader.folded += checked.folded;
            piece.end
        } else {
            let end = self.with_piece(piece, Level::Global, Self::external_declarations);
            let checked = std::mem::take(&mut self.item.checked);
            self.shader.folded += checked.folded;
            if !self.item.spoiled {
                let weight = (end - start) as usize + checked.folded / 8;
                cache.insert(key, Arc::new(checked), weight);
            }
            end
        };
        self.account_for_braces(start..end, problems_before)
    }

    fn key_of(&mut self, piece: &Piece) -> u128 {
        let Dialect { stage, version, .. } = self.dialect;
        self.dialect.extensions = self.extensions_at(piece.start);
        self.key.add(stage as u64 | (version as u64) << 1 | u64::from(self.row_major) << 2);
        self.key.add(self.scopes.precisions.0);
        self.key.add(self.dialect.extensions.0.into());
        let later = self.extensions.partition_point(|&(from, _)| from <= piece.start);
        for &(from, state) in self.extensions[later..].iter().take_while(|&&(from, _)| from < piece.end) {
            self.key.add(u64::from(from - piece.start) << 8 | u64::from(state.0));
        }
        self.key.add(self.shader.views.map_or(u64::MAX, u64::from));
        let mut after_dot = false;
        for token in &self.tokens[piece.start as usize..piece.end as usize] {
            self.key.add(token.id.0);
            if let Some(entry) = (token.is_word() && !after_dot).then(|| self.scopes.get(token.id)).flatten() {
                self.key.add(entry.meaning);
            }
            after_dot = token.is(".");
        }
        self.key.finish()
    }

    fn extensions_at(&self, token: u32) -> Extensions {
        let earlier = &self.extensions[..self.extensions.partition_point(|&(from, _)| from <= token)];
        earlier.last().map(|&(_, state)| state).unwrap_or_default()
    }

    /// Parses a piece and walks its tree, or reports why it does not parse. Gives the token to go on from.
    fn with_piece(&mut self, piece: Piece, level: Level, walk: impl FnOnce(&mut Self, &Parsed)) -> u32 {
        let (piece, parsed) = match self.parser.parse(&piece, level, &mut self.key) {
            Ok(parsed) => (piece, parsed),
            Err(failure) => {
                let Some(salvaged) = failure.salvaged else {
                    self.report_unparsed(failure.problem);
                    self.excuse(piece.start..piece.end);
                    return piece.end;
                };
                self.push_problem(failure.problem);
                salvaged
            }
        };
        self.dialect.extensions = self.extensions_at(piece.start);
        let outer = std::mem::replace(&mut self.piece, piece);
        walk(self, &parsed);
        std::mem::replace(&mut self.piece, outer).end
    }

    fn external_declarations(&mut self, parsed: &Parsed) {
        for declaration in parsed.declarations() {
            match &declaration.content {
                ast::ExternalDeclarationData::FunctionDefinition(definition) => self.function(definition),
                ast::ExternalDeclarationData::Declaration(declaration) => self.declaration(declaration, None),
                ast::ExternalDeclarationData::Preprocessor(_) => {}
            }
        }
    }

    /// Adds something to the shader, and remembers it for other shaders.
    fn emit(&mut self, effect: Effect) {
        self.apply(&effect);
        self.item.checked.effects.push(effect);
    }

    fn apply(&mut self, effect: &Effect) {
        let first_token = self.item.first_token;
        match effect {
            Effect::Symbol(id, symbol, token) => {
                self.scopes.insert(*id, symbol.clone(), first_token + token, self.item.key as u64);
            }
            Effect::Global(global) => self.shader.globals.push(Declared { item: Arc::clone(global), first_token }),
            Effect::Head { signature, token, defines } => self.add_overload(signature, first_token + token, *defines),
            Effect::Function(function) => {
                self.shader.definitions.insert(function.signature.id, self.shader.functions.len());
                self.shader.functions.push(Declared { item: Arc::clone(function), first_token });
            }
            Effect::Precisions(precisions) => self.scopes.precisions = *precisions,
            Effect::RowMajor(row_major) => self.row_major = *row_major,
            Effect::Invariant(name) => self.shader.invariant.push(name.clone()),
            Effect::Views(views) => self.shader.views = Some(*views),
        }
    }

    /// A caller depends on the signatures of a name, and not on their bodies.
    fn add_overload(&mut self, signature: &Arc<Signature>, token: u32, defines: bool) {
        let id = Id::of(&signature.name);
        if self.scopes.get(id).is_none() {
            self.scopes.insert(id, Symbol::Functions(Vec::new()), token, 0);
        }
        let Some(entry) = self.scopes.in_innermost(id) else { return };
        let Symbol::Functions(overloads) = &mut entry.symbol else { return };
        entry.meaning = digest((entry.meaning, signature.meaning, defines));
        let earlier = overloads.iter().position(|overload| overload.signature.id == signature.id);
        let earlier = earlier.map(|index| overloads.remove(index));
        overloads.push(match earlier {
            Some(earlier) if !defines => Overload { has_prototype: true, ..earlier },
            earlier => {
                let has_prototype = !defines || earlier.is_some();
                Overload { signature: Arc::clone(signature), token, defined: defines, has_prototype }
            }
        });
    }

    fn finish(mut self, settings: &Settings) -> Result<Shader, Vec<Problem>> {
        let text = self.parser.text;
        self.shader.positions = self.tokens.iter().map(|token| text.range(token.used)).collect();
        if settings.invariant_all && self.dialect.stage == Stage::Vertex {
            let outputs = self.shader.globals.iter().filter(|global| global.storage == Storage::Output);
            let names = outputs.map(|global| global.name.clone()).chain(["gl_Position".into(), "gl_PointSize".into()]);
            self.shader.invariant.extend(names);
        }
        // These rules are about what is absent, and broken code may only seem to lack it.
        if self.problems.is_empty() && settings.complete {
            self.problems = whole::check(&self.shader);
        }
        if self.problems.is_empty() { Ok(self.shader) } else { Err(self.problems) }
    }

    fn is_es100(&self) -> bool {
        self.dialect.version == Version::Es100
    }

    /// The tokens of a node of the current piece.
    #[inline]
    fn span<T: ast::NodeContent>(&self, node: &ast::Node<T>) -> TokenRange {
        let range = node.span.map(|span| span.range()).unwrap_or_default();
        let (first, last) = (u32::from(range.start()), u32::from(range.end()).saturating_sub(1));
        let relative = |position| self.piece.token(position) - self.item.first_token;
        TokenRange { start: relative(first), end: relative(last.max(first)) + 1 }
    }

    fn named<'n>(&self, identifier: &'n ast::Identifier) -> Named<'n> {
        self.named_at(&identifier.content.0, self.span(identifier))
    }

    fn named_at<'n>(&self, name: &'n Name, span: TokenRange) -> Named<'n> {
        Named { name, id: self.tokens[(self.item.first_token + span.start) as usize].id, span }
    }

    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scopes.enter();
        let result = inside(self);
        self.scopes.leave(outer);
        result
    }
}
