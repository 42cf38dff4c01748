//! Data flow: where each number of a shader comes from, and where it goes.
//!
//! [`Flow::of`] runs `main` once without values, with every call inlined, and leaves a graph that has a node for each
//! scalar. What reaches an output, what is set, what is uniform and what range a value has are questions to that graph.
//!
//! # Rules
//!
//! - Nodes are in the order in which they run. An operand comes before its node, except for what the end of a loop
//!   hands back to its head.
//! - A node's *data* are the operands that it is made of. Its other operands only choose among those: conditions and
//!   indices.
//! - A *guard* is a node that stands for the way by which the code is reached. Its first operand is the guard around
//!   it. A `discard` leaves no trace in the guards after it, since the pixel's neighbours run on.
//! - Only constants and enclosing tests decide a branch. Every other branch may go either way, and a loop may run any
//!   number of times.

mod expression;
mod facts;
mod guard;
mod memory;
mod range;
mod statement;
#[cfg(test)]
mod tests;

use std::ops::{Index, Range};

pub(crate) use self::facts::Variation;
pub(crate) use self::range::Interval;
use super::builtin::Builtin;
use super::problem::Place;
use super::tree::{BinaryOp, Declared, Expr, Function, Global, Local, Name, Shader, TokenRange, UnaryOp};
use super::types::Type;

/// The graph of one stage.
pub(crate) struct Flow<'a> {
    pub shader: &'a Shader,
    /// What each component of each output holds when `main` ends.
    pub outputs: Vec<(Slot, NodeId)>,
    /// The guard of each `discard`.
    pub discards: Vec<NodeId>,
    /// The functions with a result whose end can be reached, once for each call.
    pub open_ended: Vec<&'a Declared<Function>>,
    nodes: Vec<Node>,
    operands: Vec<NodeId>,
    sites: Vec<Site<'a>>,
    variables: Vec<Variable<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(u32);

pub(crate) struct Node {
    pub op: Op,
    /// The way by which the code that makes it is reached.
    pub guard: NodeId,
    site: u32,
    operands: Range<u32>,
    /// How many of the operands are data. They come first.
    data: u32,
    /// Equal for nodes that work out the same thing from the same values.
    identity: u64,
    /// A bit for each input that it depends on. Past 64 inputs, some share a bit.
    inputs: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    /// An integer or a boolean is a number too.
    Constant(f32),
    /// A read of a uniform, an attribute, a varying or a built-in input. Any operands are indices that vary, and the
    /// slot is then in the first element.
    Input(Slot),
    /// What a variable holds before anything writes it.
    Unset,
    /// A read of any other variable.
    Read(Slot),
    /// An assignment, an initialiser, or an `out` argument.
    Write {
        slot: Slot,
        /// What it surely replaces.
        replaced: Option<NodeId>,
    },
    /// What a call returns.
    Result,
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// One scalar of a product with a matrix: a row of the left side, then a column of the right.
    Product,
    /// The number is the component of the result. Where the function works by components, the data are that component
    /// of each argument, and otherwise all of them.
    Builtin(Builtin, u8),
    /// One of its data, where ways meet or an index varies.
    Choice,
    /// A variable at the head of a loop: its value before the loop, or at the end of a round.
    Carried,
    /// Something else that is made of its data.
    Other,
    /// The guard of what always runs.
    Start,
    /// The guard of what runs if the second operand has this value.
    Test(bool),
    /// The guard of what is reached by any of the operands after the first.
    Join,
}

/// One scalar of a variable, counted as a [`Constant`](super::Constant) counts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub variable: VariableId,
    pub component: u32,
}

/// The same in every call of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VariableId(u32);

#[derive(Clone, Copy)]
pub(crate) enum Variable<'a> {
    Global(&'a Global),
    Local(&'a Declared<Function>, &'a Local),
}

/// The code that makes a node. For a write it is the target.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub function: &'a Declared<Function>,
    pub span: TokenRange,
    /// Absent for a declaration.
    pub expression: Option<&'a Expr>,
}

/// A fact about every node.
pub(crate) struct PerNode<T>(Vec<T>);

impl<'a> Flow<'a> {
    /// `None` for a shader that takes more than [`FLOW_STEPS`](crate::base::limits::FLOW_STEPS).
    pub fn of(shader: &'a Shader) -> Option<Self> {
        statement::Walk::through(shader)
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Node)> {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId(index as u32), node))
    }

    pub fn operands(&self, node: NodeId) -> &[NodeId] {
        let range = &self[node].operands;
        &self.operands[range.start as usize..range.end as usize]
    }

    pub fn data(&self, node: NodeId) -> &[NodeId] {
        &self.operands(node)[..self[node].data as usize]
    }

    /// The node that made a value, behind the variables and results through which it was copied.
    pub fn source(&self, mut node: NodeId) -> NodeId {
        while matches!(self[node].op, Op::Read(_) | Op::Write { .. } | Op::Result) {
            node = self.data(node)[0];
        }
        node
    }

    /// The value of a node, if it is a constant or a copy of one.
    pub fn constant(&self, node: NodeId) -> Option<f32> {
        match self[self.source(node)].op {
            Op::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn site(&self, node: NodeId) -> Site<'a> {
        self.sites[self[node].site as usize]
    }

    pub fn place(&self, node: NodeId) -> Place {
        let site = self.site(node);
        self.shader.place(site.function, site.span)
    }

    /// The byte at which a node's place starts, which is much quicker to find than the place.
    pub fn offset(&self, node: NodeId) -> u32 {
        let site = self.site(node);
        self.shader.positions[(site.function.first_token + site.span.start) as usize].start
    }

    pub fn variable(&self, slot: Slot) -> Variable<'a> {
        self.variables[slot.variable.0 as usize]
    }

    /// The global that an [`Op::Input`] reads, and which of its scalars.
    pub fn input(&self, node: NodeId) -> Option<(&'a Global, u32)> {
        let Op::Input(slot) = self[node].op else { return None };
        Some((self.variable(slot).global()?, slot.component))
    }

    /// Where a variable is declared, unless it is built in.
    pub fn declaration(&self, slot: Slot) -> Option<Place> {
        match self.variable(slot) {
            Variable::Local(function, local) => Some(self.shader.place(function, local.span)),
            Variable::Global(global) => {
                let declared = self.shader.global(&global.name)?;
                Some(self.shader.place(declared, declared.span))
            }
        }
    }
}

impl Op {
    /// The scalar that it reads or writes.
    pub fn slot(self) -> Option<Slot> {
        match self {
            Self::Input(slot) | Self::Read(slot) | Self::Write { slot, .. } => Some(slot),
            _ => None,
        }
    }
}

impl<'a> Variable<'a> {
    pub fn name(self) -> &'a Name {
        match self {
            Self::Global(global) => &global.name,
            Self::Local(_, local) => &local.name,
        }
    }

    pub fn ty(self) -> &'a Type {
        match self {
            Self::Global(global) => &global.ty,
            Self::Local(_, local) => &local.ty,
        }
    }

    pub fn global(self) -> Option<&'a Global> {
        match self {
            Self::Global(global) => Some(global),
            Self::Local(..) => None,
        }
    }
}

impl NodeId {
    /// The [`Op::Start`] of every graph. It also stands in the variables that are not declared yet.
    const START: NodeId = NodeId(0);
}

impl Index<NodeId> for Flow<'_> {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.0 as usize]
    }
}

impl<T> Index<NodeId> for PerNode<T> {
    type Output = T;

    fn index(&self, node: NodeId) -> &T {
        &self.0[node.0 as usize]
    }
}
