//! Makes naga's text readable, by reading variables where they are used.
//!
//! naga's text writers copy every variable that is read to a temporary: `let _e1 = a; let _e2 = b; c = _e1 + _e2;`.
//! They do so where the IR evaluates the load, and spell out in place a load that no statement evaluates. So this pass
//! takes loads out of their statements wherever nothing is stored between there and the use. What it gives would not
//! pass naga's validator, and is for those writers alone.

use naga::valid::FunctionInfo;
use naga::{AddressSpace, Arena, Block, Expression, Function, GlobalVariable, Handle, Range, Span, Statement};

use crate::lower::{Module, for_each_operand};

/// A copy of the module, which its `info` still describes.
pub(super) fn inline(module: &Module) -> naga::Module {
    let mut ir = module.ir.clone();
    for (handle, function) in ir.functions.iter_mut() {
        inline_in(function, &module.info[handle], &ir.global_variables);
    }
    for (index, entry_point) in ir.entry_points.iter_mut().enumerate() {
        inline_in(&mut entry_point.function, module.info.get_entry_point(index), &ir.global_variables);
    }
    ir
}

fn inline_in(function: &mut Function, info: &FunctionInfo, globals: &Arena<GlobalVariable>) {
    let states = vec![State::Spelt; function.expressions.len()];
    let mut walk = Walk { function, info, globals, states, time: 0 };
    walk.block(&function.body);
    let states = walk.states;
    rewrite(&mut function.body, &states, &function.expressions);
}

/// How an expression will be written.
#[derive(Clone, Copy, PartialEq)]
enum State {
    /// At each use.
    Spelt,
    /// In a `let`, where it is evaluated.
    Kept,
    /// A load at this time, which can be spelt at every use so far.
    Movable(u32),
}

struct Walk<'a> {
    function: &'a Function,
    info: &'a FunctionInfo,
    globals: &'a Arena<GlobalVariable>,
    states: Vec<State>,
    /// Advances wherever a variable may change.
    time: u32,
}

impl Walk<'_> {
    fn block(&mut self, block: &Block) {
        self.time += 1;
        for statement in block {
            match statement {
                Statement::Emit(range) => {
                    range.clone().for_each(|expression| self.evaluate(expression));
                    continue;
                }
                Statement::Store { pointer, value } => [*pointer, *value].into_iter().for_each(|it| self.spell(it)),
                Statement::Call { arguments, .. } => arguments.iter().for_each(|&argument| self.spell(argument)),
                Statement::Return { value: Some(value) } => self.spell(*value),
                Statement::If { condition, accept, reject } => {
                    self.spell(*condition);
                    self.block(accept);
                    self.block(reject);
                }
                Statement::Switch { selector, cases } => {
                    self.spell(*selector);
                    cases.iter().for_each(|case| self.block(&case.body));
                }
                Statement::Loop { body, continuing, break_if } => {
                    self.block(body);
                    self.block(continuing);
                    break_if.iter().for_each(|&condition| self.spell(condition));
                }
                _ => {}
            }
            self.time += 1;
        }
    }

    /// Follows the writers' rule for what gets a `let`. To take an expression for spelt when it is not is safe.
    fn evaluate(&mut self, handle: Handle<Expression>) {
        let expression = &self.function.expressions[handle];
        let is_named = self.function.named_expressions.contains_key(&handle);
        if matches!(expression, Expression::Load { .. }) && !is_named {
            self.states[handle.index()] = State::Movable(self.time);
        } else if is_named || self.info[handle].ref_count >= expression.bake_ref_count() {
            self.states[handle.index()] = State::Kept;
            for_each_operand(expression, |operand| self.spell(operand));
        }
    }

    /// Notes that the text has an expression at this time.
    fn spell(&mut self, handle: Handle<Expression>) {
        match self.states[handle.index()] {
            State::Kept => return,
            State::Movable(time) if time != self.time && !self.reads_uniform(handle) => {
                self.states[handle.index()] = State::Kept;
            }
            _ => {}
        }
        for_each_operand(&self.function.expressions[handle], |operand| self.spell(operand));
    }

    fn reads_uniform(&self, mut handle: Handle<Expression>) -> bool {
        loop {
            match self.function.expressions[handle] {
                Expression::Load { pointer: base }
                | Expression::Access { base, .. }
                | Expression::AccessIndex { base, .. } => {
                    handle = base;
                }
                Expression::GlobalVariable(global) => return self.globals[global].space == AddressSpace::Uniform,
                _ => return false,
            }
        }
    }
}

/// Leaves the movable loads out of every `Emit`.
fn rewrite(block: &mut Block, states: &[State], expressions: &Arena<Expression>) {
    let mut rewritten = Block::with_capacity(block.len());
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        match &mut statement {
            Statement::Emit(range) => {
                let indices = range.index_range();
                let mut start = indices.start;
                for run in states[start as usize..indices.end as usize].split(|it| matches!(it, State::Movable(_))) {
                    let end = start + run.len() as u32;
                    if start < end {
                        rewritten
                            .push(Statement::Emit(Range::from_index_range(start..end, expressions)), Span::UNDEFINED);
                    }
                    start = end + 1;
                }
                continue;
            }
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                rewrite(first, states, expressions);
                rewrite(second, states, expressions);
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| rewrite(&mut case.body, states, expressions));
            }
            _ => {}
        }
        rewritten.push(statement, span);
    }
    *block = rewritten;
}
