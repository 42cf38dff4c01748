//! Variables: where their scalars are kept, and reads and writes through fields, indices and swizzles.

use super::statement::Walk;
use super::{NodeId, Op, Site, Slot, Variable, VariableId};
use crate::glsl::tree::{Declared, Direction, Expr, ExprId, ExprKind, Function, Global, LocalId, Storage};
use crate::glsl::types::{Literal, Type};

/// One call of a function.
pub(super) struct Frame<'a> {
    pub function: &'a Declared<Function>,
    /// The first cell of the result, after which come the locals.
    start: usize,
    locals: Vec<Home>,
}

/// Where a variable is kept.
#[derive(Clone, Copy)]
pub(super) struct Home {
    variable: VariableId,
    /// An input has no cells, since it never changes.
    first_cell: Option<usize>,
}

/// The part of a value that a chain of fields, indices and swizzles names.
pub(super) struct Part<'a> {
    whole: Whole,
    /// The scalar at which it starts: one for each element that the indices may choose.
    starts: Vec<u32>,
    swizzle: Option<[u8; 4]>,
    /// The indices that are not constant.
    indices: Vec<NodeId>,
    expression: &'a Expr,
}

enum Whole {
    Variable(Home),
    Value(Vec<NodeId>),
}

impl<'a> Frame<'a> {
    /// What stands in for a frame until `main` has one.
    pub fn outside(main: &'a Declared<Function>) -> Self {
        Frame { function: main, start: 0, locals: Vec::new() }
    }
}

impl Home {
    fn slot(self, component: u32) -> Slot {
        Slot { variable: self.variable, component }
    }
}

impl Part<'_> {
    /// How far each of its scalars is from its start.
    fn offsets(&self) -> impl Iterator<Item = u32> + use<> {
        let swizzle = self.swizzle;
        let count = self.expression.ty.components() as u32;
        (0..count).map(move |index| swizzle.map_or(index, |swizzle| swizzle[index as usize].into()))
    }
}

impl<'a> Walk<'a> {
    /// Gives cells to the globals that can be written.
    pub(super) fn declare_globals(&mut self) -> Option<()> {
        let shader = self.flow.shader;
        let built_in = shader.mentions().filter(|global| matches!(global.storage, Storage::Builtin(_)));
        for global in shader.globals.iter().map(|global| &**global).chain(built_in) {
            let is_written = global.storage == Storage::Private || self.is_output(global);
            if !is_written || self.globals.contains_key(&*global.name) {
                continue;
            }
            self.spend(global.ty.components())?;
            self.add_global(global, Some(self.state.cells.len()));
            let initializer = global.initializer.as_ref().map(|start| &start.expressions[start.value]);
            for component in 0..global.ty.components() as usize {
                let op = match initializer {
                    Some(Expr { constant: Some(constant), .. }) => Op::Constant(number(constant[component])),
                    Some(_) => Op::Other,
                    None => Op::Unset,
                };
                let value = self.add(op, &[], &[]);
                self.state.cells.push(value);
            }
        }
        Some(())
    }

    fn is_output(&self, global: &Global) -> bool {
        match global.storage {
            Storage::Builtin(variable) => variable.is_output(self.flow.shader.stage),
            storage => storage == Storage::Output,
        }
    }

    fn add_global(&mut self, global: &'a Global, first_cell: Option<usize>) -> Home {
        let home = Home { variable: VariableId(self.flow.variables.len() as u32), first_cell };
        self.flow.variables.push(Variable::Global(global));
        self.globals.insert(&global.name, home);
        home
    }

    pub(super) fn outputs(&self) -> Vec<(Slot, NodeId)> {
        let mut outputs = Vec::new();
        for global in self.flow.variables.iter().filter_map(|variable| variable.global()) {
            let home = self.globals[&*global.name];
            if let (Some(first), true) = (home.first_cell, self.is_output(global)) {
                let cells = &self.state.cells[first..first + global.ty.components() as usize];
                outputs.extend((0..).map(|component| home.slot(component)).zip(cells.iter().copied()));
            }
        }
        outputs
    }

    pub(super) fn open_frame(&mut self, function: &'a Declared<Function>) -> Option<Frame<'a>> {
        let variables = &mut self.flow.variables;
        let first_local = *self.first_locals.entry(function.signature.id).or_insert_with(|| {
            let first = variables.len() as u32;
            variables.extend(function.locals.iter().map(|local| Variable::Local(function, local)));
            first
        });
        let start = self.state.cells.len();
        let result_end = start + function.signature.result.components() as usize;
        let mut end = result_end;
        let mut locals = Vec::with_capacity(function.locals.len());
        for (variable, local) in (first_local..).zip(&function.locals) {
            locals.push(Home { variable: VariableId(variable), first_cell: Some(end) });
            end += local.ty.components() as usize;
        }
        self.spend((locals.len() + (end - start) / 16) as u64)?;
        let undefined = self.add(Op::Other, &[], &[]);
        self.state.cells.resize(result_end, undefined);
        self.state.cells.resize(end, NodeId::START);
        Some(Frame { function, start, locals })
    }

    /// Runs a function of the shader, and gives its result.
    pub(super) fn call(&mut self, function: &'a Declared<Function>, arguments: &[ExprId]) -> Option<Vec<NodeId>> {
        let mut passed = Vec::with_capacity(arguments.len());
        for (parameter, &argument) in function.signature.parameters.iter().zip(arguments) {
            passed.push(match parameter.direction {
                Direction::In => (None, self.evaluate(argument)?),
                Direction::InOut => {
                    let target = self.part(argument)?;
                    let value = self.read(&target)?;
                    (Some(target), value)
                }
                Direction::Out => (Some(self.part(argument)?), self.unset(&parameter.ty)?),
            });
        }
        let frame = self.open_frame(function)?;
        for (home, (_, value)) in frame.locals.iter().zip(&passed) {
            self.state.cells[home.first_cell?..][..value.len()].copy_from_slice(value);
        }
        let caller = std::mem::replace(&mut self.frame, frame);
        self.body(function)?;
        let frame = std::mem::replace(&mut self.frame, caller);

        let cells = self.state.cells.split_off(frame.start);
        for (home, (target, given)) in frame.locals.iter().zip(&passed) {
            let Some(target) = target else { continue };
            let left = &cells[home.first_cell? - frame.start..][..given.len()];
            self.locate(target.expression);
            for ((offset, &given), &left) in target.offsets().zip(given).zip(left) {
                // What an `inout` parameter keeps is not written.
                if left != given || self.flow[left].op == Op::Unset {
                    self.write_scalar(target, offset, left);
                }
            }
        }
        Some(cells[..function.signature.result.components() as usize].to_vec())
    }

    pub(super) fn set_result(&mut self, value: &[NodeId]) {
        self.state.cells[self.frame.start..][..value.len()].copy_from_slice(value);
    }

    pub(super) fn declare_local(&mut self, id: LocalId, value: Option<ExprId>) -> Option<()> {
        let function = self.frame.function;
        let (local, home) = (&function.locals[id.0 as usize], self.frame.locals[id.0 as usize]);
        let mut scalars = match value {
            Some(value) => self.evaluate(value)?,
            None => self.unset(&local.ty)?,
        };
        if value.is_some() {
            self.flow.sites.push(Site { function, span: local.span, expression: None });
            for (component, scalar) in (0..).zip(&mut scalars) {
                *scalar = self.add(Op::Write { slot: home.slot(component), replaced: None }, &[*scalar], &[]);
            }
        }
        self.state.cells[home.first_cell?..][..scalars.len()].copy_from_slice(&scalars);
        Some(())
    }

    fn unset(&mut self, ty: &Type) -> Option<Vec<NodeId>> {
        self.spend(ty.components())?;
        Some((0..ty.components()).map(|_| self.add(Op::Unset, &[], &[])).collect())
    }

    /// Makes an expression the site of the nodes that follow.
    pub(super) fn locate(&mut self, expression: &'a Expr) {
        let function = self.frame.function;
        self.flow.sites.push(Site { function, span: expression.span, expression: Some(expression) });
    }

    /// Evaluates the indices of an expression, and no more of it than is not a variable.
    pub(super) fn part(&mut self, id: ExprId) -> Option<Part<'a>> {
        let expressions = &self.frame.function.expressions;
        let expression = &expressions[id];
        let all_of = |whole| Part { whole, starts: vec![0], swizzle: None, indices: Vec::new(), expression };
        if expression.constant.is_some() {
            return Some(all_of(Whole::Value(self.evaluate(id)?)));
        }
        let part = match expression.kind {
            ExprKind::Local(local) => all_of(Whole::Variable(self.frame.locals[local.0 as usize])),
            ExprKind::Global(ref global) => {
                let known = self.globals.get(&*global.name).copied();
                all_of(Whole::Variable(known.unwrap_or_else(|| self.add_global(global, None))))
            }
            ExprKind::Field(base, field) => {
                let mut part = self.part(base)?;
                if let Type::Struct(definition) = &expressions[base].ty {
                    let before = definition.fields[..field as usize].iter().map(|field| field.ty.components());
                    let offset = before.sum::<u64>() as u32;
                    part.starts.iter_mut().for_each(|start| *start += offset);
                }
                part
            }
            ExprKind::Swizzle(base, picks) => {
                let mut part = self.part(base)?;
                let earlier = part.swizzle.unwrap_or([0, 1, 2, 3]);
                part.swizzle = Some(picks.map(|pick| earlier[usize::from(pick % 4)]));
                part
            }
            ExprKind::Index(base, index) => {
                let part = self.part(base)?;
                self.element(part, index, expression.ty.components() as u32)?
            }
            _ => all_of(Whole::Value(self.evaluate(id)?)),
        };
        Some(Part { expression, ..part })
    }

    /// Narrows a part to one of its elements, each of which has `size` scalars.
    fn element(&mut self, mut part: Part<'a>, index: ExprId, size: u32) -> Option<Part<'a>> {
        let chosen = match &self.frame.function.expressions[index].constant {
            Some(constant) => {
                let at = number(constant[0]) as u32;
                at..at + 1
            }
            None => {
                part.indices.push(self.evaluate(index)?[0]);
                let is_input = matches!(part.whole, Whole::Variable(Home { first_cell: None, .. }));
                if is_input { 0..1 } else { 0..part.expression.ty.components() as u32 / size }
            }
        };
        self.spend(part.starts.len() as u64 * chosen.len() as u64)?;
        let swizzle = part.swizzle.take();
        let offsets = chosen.map(|at| swizzle.map_or(at * size, |swizzle| swizzle[at as usize].into()));
        part.starts = part.starts.iter().flat_map(|start| offsets.clone().map(move |offset| start + offset)).collect();
        Some(part)
    }

    pub(super) fn read(&mut self, part: &Part<'a>) -> Option<Vec<NodeId>> {
        self.spend(part.expression.ty.components().saturating_mul(part.starts.len() as u64))?;
        self.locate(part.expression);
        Some(part.offsets().map(|offset| self.read_scalar(part, offset)).collect())
    }

    fn read_scalar(&mut self, part: &Part, offset: u32) -> NodeId {
        let first = part.starts[0] + offset;
        let scalars = match &part.whole {
            Whole::Value(scalars) => scalars,
            Whole::Variable(Home { first_cell: Some(first_cell), .. }) => &self.state.cells[*first_cell..],
            Whole::Variable(input) => return self.add(Op::Input(input.slot(first)), &[], &part.indices),
        };
        let value = if part.indices.is_empty() {
            scalars[first as usize]
        } else {
            let candidates: Vec<_> = part.starts.iter().map(|start| scalars[(start + offset) as usize]).collect();
            self.add(Op::Choice, &candidates, &part.indices)
        };
        match part.whole {
            Whole::Variable(home) => self.add(Op::Read(home.slot(first)), &[value], &[]),
            Whole::Value(_) => value,
        }
    }

    pub(super) fn write(&mut self, target: &Part<'a>, value: &[NodeId]) {
        self.locate(target.expression);
        for (offset, &scalar) in target.offsets().zip(value) {
            self.write_scalar(target, offset, scalar);
        }
    }

    fn write_scalar(&mut self, target: &Part, offset: u32, value: NodeId) {
        let Whole::Variable(home @ Home { first_cell: Some(first_cell), .. }) = target.whole else { return };
        let first = target.starts[0] + offset;
        let replaced = target.indices.is_empty().then(|| self.state.cells[first_cell + first as usize]);
        // An `out` parameter that is never written leaves its argument unset.
        let is_unset = self.flow[value].op == Op::Unset;
        let written =
            if is_unset { value } else { self.add(Op::Write { slot: home.slot(first), replaced }, &[value], &[]) };
        for start in &target.starts {
            let cell = first_cell + (start + offset) as usize;
            self.state.cells[cell] = match replaced {
                Some(_) => written,
                None => self.add(Op::Choice, &[written, self.state.cells[cell]], &target.indices),
            };
            if let Some(cells) = &mut self.rehearsal {
                cells.push(cell);
            }
        }
    }
}

pub(super) fn number(literal: Literal) -> f32 {
    match literal {
        Literal::Float(value) => value,
        Literal::Int(value) => value as f32,
        Literal::Uint(value) => value as f32,
        Literal::Bool(value) => u8::from(value).into(),
    }
}
