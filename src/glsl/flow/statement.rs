//! Walks statements: splits the state of the variables at each branch, and joins it where the ways meet.

use std::hash::{Hash, Hasher};
use std::mem;

use rustc_hash::{FxHashMap, FxHasher};

use super::memory::{Frame, Home};
use super::{Flow, Node, NodeId, Op, Site, Slot};
use crate::base::limits;
use crate::glsl::tree::{Block, Case, Declared, ExprId, Function, Shader, Statement};
use crate::glsl::types::Type;

/// Builds a [`Flow`]. Its methods give `None` once the work passes the limit.
pub(super) struct Walk<'a> {
    pub flow: Flow<'a>,
    pub state: State,
    pub frame: Frame<'a>,
    pub globals: FxHashMap<&'a str, Home>,
    /// The variable of the first local of each function met so far, by its signature.
    pub first_locals: FxHashMap<u64, u32>,
    /// The bit of each input in [`Node::inputs`], by its variable.
    input_bits: FxHashMap<u32, u64>,
    /// The cells written so far, while a loop is walked only to learn those.
    pub rehearsal: Option<Vec<usize>>,
    jumps: Jumps,
    steps: usize,
    pub depth: usize,
}

/// What holds at one point of the code.
#[derive(Clone)]
pub(super) struct State {
    /// A cell for each scalar of the globals that can be written, and then for those of each open call.
    pub cells: Vec<NodeId>,
    pub guard: NodeId,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Running,
    Jumped,
    Discarded,
}

/// The states that are on their way to the end of the innermost loop or `switch`, round, and function.
#[derive(Default)]
struct Jumps {
    breaks: Vec<State>,
    continues: Vec<State>,
    returns: Vec<State>,
}

/// The parts of a [`Statement::Loop`].
#[derive(Clone, Copy)]
struct Loop<'a> {
    condition: Option<ExprId>,
    test_last: bool,
    step: Option<ExprId>,
    body: &'a Block,
}

impl<'a> Walk<'a> {
    pub fn through(shader: &'a Shader) -> Option<Flow<'a>> {
        let main = shader.main();
        let flow = Flow {
            shader,
            outputs: Vec::new(),
            discards: Vec::new(),
            open_ended: Vec::new(),
            nodes: Vec::new(),
            operands: Vec::new(),
            sites: vec![Site { function: main, span: main.span, expression: None }],
            variables: Vec::new(),
        };
        let mut walk = Walk {
            flow,
            state: State { cells: Vec::new(), guard: NodeId::START, progress: Progress::Running },
            frame: Frame::outside(main),
            globals: FxHashMap::default(),
            first_locals: FxHashMap::default(),
            input_bits: FxHashMap::default(),
            rehearsal: None,
            jumps: Jumps::default(),
            steps: 0,
            depth: 0,
        };
        walk.add(Op::Start, &[], &[]);
        walk.declare_globals()?;
        walk.frame = walk.open_frame(main)?;
        walk.body(main)?;
        if walk.state.progress == Progress::Running {
            walk.flow.outputs = walk.outputs();
        }
        Some(walk.flow)
    }

    pub fn spend(&mut self, steps: u64) -> Option<()> {
        self.steps = self.steps.saturating_add(steps as usize);
        let work = self.steps.saturating_add(self.flow.operands.len());
        (work <= limits::FLOW_STEPS && self.depth <= limits::FLOW_DEPTH).then_some(())
    }

    /// Adds a node at the latest site.
    pub fn add(&mut self, op: Op, data: &[NodeId], choosers: &[NodeId]) -> NodeId {
        let id = NodeId(self.flow.nodes.len() as u32);
        let start = self.flow.operands.len() as u32;
        self.flow.operands.extend_from_slice(data);
        self.flow.operands.extend_from_slice(choosers);
        let mut inputs = 0;
        for &operand in &self.flow.operands[start as usize..] {
            inputs |= self.flow[operand].inputs;
        }
        if let Op::Input(Slot { variable, .. }) = op {
            let next = 1 << (self.input_bits.len() % 64);
            inputs |= *self.input_bits.entry(variable.0).or_insert(next);
        }
        self.flow.nodes.push(Node {
            op,
            guard: self.state.guard,
            site: self.flow.sites.len() as u32 - 1,
            operands: start..self.flow.operands.len() as u32,
            data: data.len() as u32,
            identity: self.identity(id, op, start as usize),
            inputs,
        });
        id
    }

    fn identity(&self, id: NodeId, op: Op, first_operand: usize) -> u64 {
        let operands = &self.flow.operands[first_operand..];
        let mut hasher = FxHasher::default();
        mem::discriminant(&op).hash(&mut hasher);
        match op {
            Op::Read(_) | Op::Write { .. } | Op::Result => return self.flow[operands[0]].identity,
            Op::Constant(value) => value.to_bits().hash(&mut hasher),
            Op::Input(slot) => slot.hash(&mut hasher),
            Op::Unary(op) => (op as u8).hash(&mut hasher),
            Op::Binary(op) => (op as u8).hash(&mut hasher),
            Op::Builtin(builtin, component) => (mem::discriminant(&builtin), component).hash(&mut hasher),
            Op::Product => {}
            _ => id.hash(&mut hasher),
        }
        for &operand in operands {
            self.flow[operand].identity.hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Runs the body of the function whose frame is open.
    pub fn body(&mut self, function: &'a Declared<Function>) -> Option<()> {
        if self.state.progress != Progress::Running {
            return Some(());
        }
        let entry = self.state.guard;
        let outer = mem::take(&mut self.jumps);
        self.block(&function.body)?;
        if self.state.progress == Progress::Running && function.signature.result != Type::Void {
            self.flow.open_ended.push(function);
        }
        let mut ends = mem::replace(&mut self.jumps, outer).returns;
        if !ends.is_empty() {
            ends.push(self.fork()?);
            self.join(ends, entry, true);
        }
        // The caller's code does not run after a function that never returns.
        if self.state.progress == Progress::Jumped {
            self.state.progress = Progress::Discarded;
        }
        self.state.guard = entry;
        Some(())
    }

    fn block(&mut self, block: &'a Block) -> Option<()> {
        self.depth += 1;
        for statement in block {
            if self.state.progress != Progress::Running {
                break;
            }
            self.spend(1)?;
            self.statement(statement)?;
        }
        self.depth -= 1;
        Some(())
    }

    fn statement(&mut self, statement: &'a Statement) -> Option<()> {
        match statement {
            Statement::Declare(local, value) => self.declare_local(*local, *value)?,
            Statement::Expr(expression) => drop(self.evaluate(*expression)?),
            Statement::Block(block) => self.block(block)?,
            Statement::If { condition, accept, reject } => {
                let condition = self.evaluate(*condition)?[0];
                self.branch(condition, |walk, is_met| {
                    walk.block(if is_met { accept } else { reject })?;
                    Some(Vec::new())
                })?;
            }
            &Statement::Loop { condition, test_last, step, ref body } => {
                self.repeat(Loop { condition, test_last, step, body })?;
            }
            Statement::Switch { selector, cases } => self.switch(*selector, cases)?,
            Statement::Break => {
                let state = self.jump()?;
                self.jumps.breaks.push(state);
            }
            Statement::Continue => {
                let state = self.jump()?;
                self.jumps.continues.push(state);
            }
            Statement::Return(value) => {
                if let Some(value) = value {
                    let value = self.evaluate(*value)?;
                    self.set_result(&value);
                }
                let state = self.jump()?;
                self.jumps.returns.push(state);
            }
            Statement::Discard => {
                self.flow.discards.push(self.state.guard);
                self.state.progress = Progress::Discarded;
            }
        }
        Some(())
    }

    /// Runs `side` for each value that a condition can have, and gives the choice between what they give.
    pub fn branch(
        &mut self,
        condition: NodeId,
        side: impl Fn(&mut Self, bool) -> Option<Vec<NodeId>>,
    ) -> Option<Vec<NodeId>> {
        if let Some(is_met) = self.decided(condition) {
            return side(self, is_met);
        }
        let before = self.fork()?;
        let entry = before.guard;
        let accept_guard = self.assume(condition, true);
        let accepted = side(self, true)?;
        let after_accept = mem::replace(&mut self.state, before);
        let reject_guard = self.assume(condition, false);
        let rejected = side(self, false)?;
        let after_reject = self.fork()?;

        let stays = |state: &State, guard| state.progress != Progress::Jumped && state.guard == guard;
        let is_whole = stays(&after_accept, accept_guard) && stays(&after_reject, reject_guard);
        self.join(vec![after_accept, after_reject], entry, is_whole);
        let pairs = accepted.into_iter().zip(rejected);
        Some(pairs.map(|(a, b)| self.add(Op::Choice, &[a, b], &[accept_guard, reject_guard])).collect())
    }

    /// A rehearsal does not know yet which values change from round to round, so there only a constant decides.
    fn decided(&self, condition: NodeId) -> Option<bool> {
        match self.flow[condition].op {
            Op::Constant(value) => Some(value != 0.0),
            _ if self.rehearsal.is_some() => None,
            _ => self.flow.implied(self.state.guard, condition),
        }
    }

    fn assume(&mut self, condition: NodeId, is_met: bool) -> NodeId {
        self.state.guard = self.add(Op::Test(is_met), &[], &[self.state.guard, condition]);
        self.state.guard
    }

    fn repeat(&mut self, parts: Loop<'a>) -> Option<()> {
        let changed = if self.rehearsal.is_some() { Vec::new() } else { self.rehearse(parts)? };
        let (entry, returns) = (self.state.guard, self.jumps.returns.len());
        let head = self.add(Op::Join, &[], &[entry, entry]);
        self.state.guard = head;
        let mut carried = Vec::new();
        for cell in changed {
            let first = self.state.cells[cell];
            self.state.cells[cell] = self.add(Op::Carried, &[first, first], &[head]);
            carried.push((cell, self.state.cells[cell]));
        }
        let exits = self.round(parts)?;
        if self.state.progress == Progress::Running {
            self.hand_back(head, self.state.guard);
            for (cell, node) in carried {
                self.hand_back(node, self.state.cells[cell]);
            }
        }
        self.join(exits, entry, self.jumps.returns.len() == returns);
        Some(())
    }

    /// The cells that a loop writes, of the variables that are declared before it.
    fn rehearse(&mut self, parts: Loop<'a>) -> Option<Vec<usize>> {
        let before = self.fork()?;
        let flow = &self.flow;
        let (nodes, operands, sites) = (flow.nodes.len(), flow.operands.len(), flow.sites.len());
        let (discards, open_ended, returns) = (flow.discards.len(), flow.open_ended.len(), self.jumps.returns.len());
        self.rehearsal = Some(Vec::new());
        self.round(parts)?;
        let mut written = self.rehearsal.take()?;

        self.steps += self.flow.operands.len() - operands;
        self.flow.nodes.truncate(nodes);
        self.flow.operands.truncate(operands);
        self.flow.sites.truncate(sites);
        self.flow.discards.truncate(discards);
        self.flow.open_ended.truncate(open_ended);
        self.jumps.returns.truncate(returns);
        self.state = before;
        written.retain(|&cell| self.state.cells.get(cell).is_some_and(|&value| value != NodeId::START));
        written.sort_unstable();
        written.dedup();
        Some(written)
    }

    /// Runs a loop once, and gives the states that leave it.
    fn round(&mut self, parts: Loop<'a>) -> Option<Vec<State>> {
        let outer_breaks = mem::take(&mut self.jumps.breaks);
        let outer_continues = mem::take(&mut self.jumps.continues);
        if !parts.test_last {
            self.test(parts.condition)?;
        }
        let (entry, left) = (self.state.guard, self.jumps.breaks.len() + self.jumps.returns.len());
        self.block(parts.body)?;
        let mut ends = mem::replace(&mut self.jumps.continues, outer_continues);
        if !ends.is_empty() {
            ends.push(self.fork()?);
            self.join(ends, entry, self.jumps.breaks.len() + self.jumps.returns.len() == left);
        }
        if let (Some(step), Progress::Running) = (parts.step, self.state.progress) {
            self.evaluate(step)?;
        }
        if parts.test_last {
            self.test(parts.condition)?;
        }
        Some(mem::replace(&mut self.jumps.breaks, outer_breaks))
    }

    /// Breaks out of a loop unless its condition is met.
    fn test(&mut self, condition: Option<ExprId>) -> Option<()> {
        let (Some(condition), Progress::Running) = (condition, self.state.progress) else { return Some(()) };
        let condition = self.evaluate(condition)?[0];
        self.branch(condition, |walk, is_met| {
            if !is_met {
                walk.statement(&Statement::Break)?;
            }
            Some(Vec::new())
        })?;
        Some(())
    }

    /// Makes `last` the second operand of a node at the head of a loop.
    fn hand_back(&mut self, node: NodeId, last: NodeId) {
        let second = self.flow[node].operands.start as usize + 1;
        self.flow.operands[second] = last;
    }

    fn switch(&mut self, selector: ExprId, cases: &'a [Case]) -> Option<()> {
        let selector = self.evaluate(selector)?[0];
        let outer_breaks = mem::take(&mut self.jumps.breaks);
        let left = self.jumps.continues.len() + self.jumps.returns.len();
        let before = self.jump()?;
        let arrival = |walk: &mut Self| {
            walk.spend(before.cells.len() as u64 / 16)?;
            let matches = walk.add(Op::Other, &[selector], &[]);
            Some(State { guard: walk.add(Op::Test(true), &[], &[before.guard, matches]), ..before.clone() })
        };
        for case in cases {
            let ways = vec![self.fork()?, arrival(self)?];
            self.join(ways, before.guard, false);
            self.block(&case.body)?;
        }
        let mut ends = mem::replace(&mut self.jumps.breaks, outer_breaks);
        ends.push(self.fork()?);
        if cases.iter().all(|case| case.label.is_some()) {
            ends.push(arrival(self)?);
        }
        self.join(ends, before.guard, self.jumps.continues.len() + self.jumps.returns.len() == left);
        Some(())
    }

    fn fork(&mut self) -> Option<State> {
        // Copying a cell is much less work than making a node.
        self.spend(self.state.cells.len() as u64 / 16)?;
        Some(self.state.clone())
    }

    /// Takes the state away, to go on somewhere else.
    fn jump(&mut self) -> Option<State> {
        let state = self.fork()?;
        self.state.progress = Progress::Jumped;
        Some(state)
    }

    /// Goes on from where some ways meet. They all began under `entry`, and with `is_whole` no other way did.
    fn join(&mut self, mut ways: Vec<State>, entry: NodeId, is_whole: bool) {
        ways.retain(|way| way.progress == Progress::Running);
        let guards: Vec<_> = ways.iter().map(|way| way.guard).collect();
        let Some(last) = ways.pop() else {
            self.state.guard = entry;
            self.state.progress = if is_whole { Progress::Discarded } else { Progress::Jumped };
            return;
        };
        self.state = last;
        if is_whole {
            self.state.guard = entry;
        } else if !ways.is_empty() {
            self.state.guard = self.add(Op::Join, &[], &[&[entry], &guards[..]].concat());
        }
        for cell in 0..self.state.cells.len() {
            let value = self.state.cells[cell];
            if value == NodeId::START || ways.iter().all(|way| way.cells[cell] == value) {
                continue;
            }
            let values: Vec<_> = ways.iter().map(|way| way.cells[cell]).chain([value]).collect();
            let is_declared = !values.contains(&NodeId::START);
            self.state.cells[cell] = if is_declared { self.add(Op::Choice, &values, &guards) } else { NodeId::START };
        }
    }
}
