//! The typed tree: what the checker makes of a valid shader.
//!
//! # Rules
//!
//! - Every name is resolved and every expression has its type. Nothing converts implicitly: only
//!   [`ExprKind::Construct`] changes a value's scalar type.
//! - An expression's operands come before it in its arena and belong to it alone. They are evaluated from left to
//!   right, except where `&&`, `||` and `?:` skip one.
//! - An expression that the language calls constant has its [`Expr::constant`], and no side effect. Its `kind` is
//!   kept, so a reader may use either.
//! - An l-value is a chain of [`ExprKind::Index`], [`ExprKind::Field`] and [`ExprKind::Swizzle`] that ends in a local
//!   or a global. A constant index is in range; any other has to be clamped.
//! - Samplers live only in uniforms and `in` parameters, also inside arrays and structs. In GLSL ES 3.00 an index
//!   into an array of samplers is constant. Chromium lets any other index on the way to a sampler vary, and lets a
//!   sampler be the right side of a comma.
//! - Globals have distinct names, and go by them: two `Arc`s may hold equal copies of one. Locals may share one, and functions are told apart by their [`Signature`].
//! - Every function that is called has a definition, and none reaches itself. A function that returns a value may
//!   still run off its end, and statements may follow a jump.
//! - A [`Global`] or [`Function`] knows no position in any text, so shaders that have it in common share one. Its
//!   [`TokenRange`]s count tokens from the start of its top-level declaration, and [`Shader::place`] turns them to bytes.

use std::ops::{Deref, Index, Range};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::builtin::{Builtin, BuiltinVariable};
use super::problem::Place;
use super::types::{Constant, Literal, Precision, Type};
use super::webgl::Extensions;
use crate::base::stage::Stage;

pub(crate) type Name = glsl_lang::ast::SmolStr;

/// One stage that WebGL would compile.
#[derive(Debug)]
pub(crate) struct Shader {
    pub stage: Stage,
    pub version: Version,
    /// What the text declares, used or not, in order. A built-in variable is among them only where the text
    /// declares it again, as `gl_ClipDistance` may be.
    pub globals: Vec<Declared<Global>>,
    /// The definitions, called or not, in order.
    pub functions: Vec<Declared<Function>>,
    /// The outputs, built-in ones too, that are `invariant` by their declaration, a later statement or the pragma.
    pub invariant: Vec<Name>,
    /// `layout(num_views = N) in;` of `GL_OVR_multiview2`.
    pub views: Option<u32>,
    /// The index in `functions` of each signature.
    pub(super) definitions: FxHashMap<u64, usize>,
    pub(super) extensions: Extensions,
    /// The bytes of each live token. One from the body of a macro has those of the macro's use.
    pub(super) positions: Vec<Range<u32>>,
    /// The scalars in its constants.
    pub(super) folded: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Version {
    Es100,
    Es300,
}

/// A shared item, with where it stands in one shader.
#[derive(Debug)]
pub(crate) struct Declared<T> {
    pub item: Arc<T>,
    pub(super) first_token: u32,
}

/// A run of tokens, counted from the first of the top-level declaration that it is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TokenRange {
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Shader {
    pub fn main(&self) -> &Declared<Function> {
        self.functions.iter().rfind(|function| function.signature.name == "main").expect("a valid shader has `main`")
    }

    /// The function that a call runs.
    pub fn definition(&self, signature: &Signature) -> &Declared<Function> {
        &self.functions[self.definitions[&signature.id]]
    }

    /// `main` and all that it calls, the nearest first.
    pub fn reached_functions(&self) -> Vec<&Declared<Function>> {
        let mut functions = vec![self.main()];
        let mut met = FxHashSet::from_iter([self.main().signature.id]);
        let mut next = 0;
        while let Some(&function) = functions.get(next) {
            let new = function.calls.iter().filter(|(callee, _)| met.insert(callee.id));
            functions.extend(new.map(|(callee, _)| self.definition(callee)));
            next += 1;
        }
        functions
    }

    pub fn global(&self, name: &str) -> Option<&Declared<Global>> {
        self.globals.iter().find(|global| global.name == name)
    }

    /// Where a span of `item` is in this shader's text.
    pub fn place<T>(&self, item: &Declared<T>, span: TokenRange) -> Place {
        let tokens = (item.first_token + span.start) as usize..(item.first_token + span.end) as usize;
        Place::covering(self.stage, self.positions[tokens].iter().cloned())
    }

    /// The global of each access, as in [`Self::accesses`].
    pub(super) fn mentions(&self) -> impl Iterator<Item = &Global> {
        let initializers = self.globals.iter().flat_map(|global| &global.initializer);
        let in_functions = self.functions.iter().flat_map(|function| &function.accesses);
        initializers.flat_map(|initializer| &initializer.accesses).chain(in_functions).map(|access| &*access.global)
    }

    pub(super) fn first_use(&self, wanted: impl Fn(&Global) -> bool) -> Option<Place> {
        let index = self.mentions().position(wanted)?;
        self.accesses().nth(index).map(|(_, place)| place)
    }

    /// Every read and write of a global or a built-in variable, whether or not `main` reaches it.
    pub fn accesses(&self) -> impl Iterator<Item = (&Access, Place)> {
        let in_initializers = self.globals.iter().flat_map(move |global| {
            let accesses = global.initializer.iter().flat_map(|initializer| &initializer.accesses);
            accesses.map(move |access| (access, self.place(global, access.span)))
        });
        in_initializers.chain(self.functions.iter().flat_map(move |function| {
            function.accesses.iter().map(move |access| (access, self.place(function, access.span)))
        }))
    }
}

#[derive(Debug)]
pub(crate) struct Global {
    /// For a uniform block without an instance name, the block's own name.
    pub name: Name,
    pub ty: Type,
    pub storage: Storage,
    pub precision: Option<Precision>,
    pub interpolation: Interpolation,
    /// `layout(location = N)`, on a vertex input or a fragment output.
    pub location: Option<u32>,
    /// Only with [`Storage::Const`], which always has a constant one, and [`Storage::Private`].
    pub initializer: Option<Initializer>,
    /// The name in its declaration.
    pub span: TokenRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Const,
    /// A plain global. Without an initialiser it starts as zero.
    Private,
    Uniform,
    /// A `std140` uniform block: a struct named for the block, or an array of it. Where it is not `named`, the text
    /// uses its members as if they were globals, and the tree has [`ExprKind::Field`] all the same.
    Block {
        named: bool,
        /// What the block as a whole says. Each member has its own [`Field::row_major`](super::Field::row_major).
        row_major: bool,
    },
    /// An attribute of the vertex stage, or a varying of the fragment stage.
    Input,
    /// A varying of the vertex stage, or an output of the fragment stage.
    Output,
    Builtin(BuiltinVariable),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Interpolation {
    Smooth,
    Centroid,
    Flat,
}

/// Outside GLSL ES 1.00 it is constant. There it may also read uniforms and earlier globals.
#[derive(Debug)]
pub(crate) struct Initializer {
    pub expressions: Expressions,
    pub value: ExprId,
    pub accesses: Vec<Access>,
}

/// One mention of a global or a built-in variable.
#[derive(Debug)]
pub(crate) struct Access {
    pub global: Arc<Global>,
    /// Both are set by `+=`, `++` and an `inout` argument.
    pub reads: bool,
    pub writes: bool,
    pub span: TokenRange,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub signature: Arc<Signature>,
    /// That of its result.
    pub precision: Option<Precision>,
    /// The parameters in order, then every variable that the body declares.
    pub locals: Vec<Local>,
    pub expressions: Expressions,
    pub body: Block,
    pub accesses: Vec<Access>,
    /// Every call of a function that is not built in.
    pub calls: Vec<(Arc<Signature>, TokenRange)>,
    /// The keyword and the condition of each loop that may never end.
    pub(super) suspect_loops: Vec<(TokenRange, Option<ExprId>)>,
    /// The name in its definition.
    pub span: TokenRange,
}

#[derive(Debug)]
pub(crate) struct Signature {
    /// The same for a prototype and its definition, and different for every other function of the shader.
    pub id: u64,
    /// A hash of all that a prototype and its definition must agree on.
    pub(super) contract: u64,
    /// A hash of all that a caller's tree holds of it: the contract, and the names of the parameters.
    pub(super) meaning: u64,
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub result: Type,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    /// Empty where it has none.
    pub name: Name,
    pub ty: Type,
    pub direction: Direction,
    pub(super) is_const: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Debug)]
pub(crate) struct Local {
    pub name: Name,
    pub ty: Type,
    pub precision: Option<Precision>,
    /// The value of a `const` variable.
    pub constant: Option<Constant>,
    pub span: TokenRange,
}

/// An index into [`Function::locals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LocalId(pub u32);

pub(crate) type Block = Vec<Statement>;

#[derive(Debug)]
pub(crate) enum Statement {
    /// Sets the local each time that it runs: to zero where there is no value.
    Declare(LocalId, Option<ExprId>),
    Expr(ExprId),
    Block(Block),
    If {
        condition: ExprId,
        accept: Block,
        reject: Block,
    },
    /// `for`, `while` and `do`. What a loop's head declares stands before it, in a block around both.
    Loop {
        condition: Option<ExprId>,
        /// Whether the body runs once before the first test, as in `do`.
        test_last: bool,
        /// Runs after the body and after `continue`.
        step: Option<ExprId>,
        body: Block,
    },
    Switch {
        selector: ExprId,
        cases: Vec<Case>,
    },
    Break,
    Continue,
    Discard,
    Return(Option<ExprId>),
}

/// One label and the statements up to the next, into which they fall through.
#[derive(Debug)]
pub(crate) struct Case {
    /// Of the selector's type, or `None` for `default`.
    pub label: Option<Literal>,
    pub body: Block,
}

/// The arena of one function or initialiser.
#[derive(Debug, Default)]
pub(crate) struct Expressions(pub(super) Vec<Expr>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ExprId(pub(super) u32);

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub constant: Option<Constant>,
    pub span: TokenRange,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    /// A literal or a built-in constant, whose value is [`Expr::constant`].
    Literal,
    Local(LocalId),
    Global(Arc<Global>),
    /// Into an array, a matrix or a vector, by an `int` or a `uint`.
    Index(ExprId, ExprId),
    /// The field of a struct, by its position.
    Field(ExprId, u32),
    /// Components of a vector. The expression's type says how many of the four count.
    Swizzle(ExprId, [u8; 4]),
    /// `.length()` of an array. Where this is not constant, the operand has side effects.
    Length(ExprId),
    Unary(UnaryOp, ExprId),
    /// The operands have one scalar type, except in a shift. One of them may be a scalar beside a vector or a matrix.
    Binary(BinaryOp, ExprId, ExprId),
    /// `target = value`, or with an operator `target += value` and the like.
    Assign {
        op: Option<BinaryOp>,
        target: ExprId,
        value: ExprId,
    },
    /// `++` with [`BinaryOp::Add`] and `--` with [`BinaryOp::Subtract`], on any numeric scalar, vector or matrix.
    Step {
        op: BinaryOp,
        target: ExprId,
        postfix: bool,
    },
    Select {
        condition: ExprId,
        accept: ExprId,
        reject: ExprId,
    },
    /// The comma operator.
    Sequence(ExprId, ExprId),
    /// A constructor of the expression's type, with its arguments as written: they may need converting, spreading,
    /// flattening or cutting short.
    Construct(Vec<ExprId>),
    Call(Arc<Signature>, Vec<ExprId>),
    /// The arguments are as written, so `mix(vec3, vec3, float)` still has its scalar.
    Builtin(Builtin, Vec<ExprId>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Plus,
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    /// The product of linear algebra where a matrix meets a matrix or a vector.
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    /// On any two values of one type, arrays and structs too. It gives one `bool`.
    Equal,
    NotEqual,
    And,
    Or,
    Xor,
}

impl Statement {
    /// The blocks directly inside it.
    pub(super) fn blocks(&self) -> impl Iterator<Item = &Block> {
        let (fixed, cases): ([Option<&Block>; 2], &[Case]) = match self {
            Self::Block(body) | Self::Loop { body, .. } => ([Some(body), None], &[]),
            Self::If { accept, reject, .. } => ([Some(accept), Some(reject)], &[]),
            Self::Switch { cases, .. } => ([None; 2], cases),
            _ => ([None; 2], &[]),
        };
        fixed.into_iter().flatten().chain(cases.iter().map(|case| &case.body))
    }
}

impl ExprKind {
    /// In the order in which they are evaluated.
    pub fn operands(&self) -> impl Iterator<Item = ExprId> {
        let (fixed, list): ([Option<ExprId>; 3], &[ExprId]) = match *self {
            Self::Literal | Self::Local(_) | Self::Global(_) => ([None; 3], &[]),
            Self::Field(a, _) | Self::Swizzle(a, _) | Self::Length(a) | Self::Unary(_, a) => {
                ([Some(a), None, None], &[])
            }
            Self::Step { target, .. } => ([Some(target), None, None], &[]),
            Self::Index(a, b) | Self::Binary(_, a, b) | Self::Sequence(a, b) => ([Some(a), Some(b), None], &[]),
            Self::Assign { target, value, .. } => ([Some(target), Some(value), None], &[]),
            Self::Select { condition, accept, reject } => ([Some(condition), Some(accept), Some(reject)], &[]),
            Self::Construct(ref list) | Self::Call(_, ref list) | Self::Builtin(_, ref list) => ([None; 3], list),
        };
        fixed.into_iter().flatten().chain(list.iter().copied())
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Es100 => "GLSL ES 1.00",
            Self::Es300 => "GLSL ES 3.00",
        })
    }
}

impl<T> Clone for Declared<T> {
    fn clone(&self) -> Self {
        Self { item: Arc::clone(&self.item), first_token: self.first_token }
    }
}

impl<T> Deref for Declared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.item
    }
}

impl Expressions {
    pub fn iter(&self) -> impl Iterator<Item = &Expr> {
        self.0.iter()
    }
}

impl Index<ExprId> for Expressions {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.0[id.0 as usize]
    }
}
