//! Appends naga's expressions and statements to a function. Nothing here reads the typed tree.
//!
//! WGSL evaluates an operation on constants when it compiles, and refuses what overflows or has no value. The checker
//! has already folded what GLSL calls constant. Any other operation on constants has an operand moved to a variable,
//! so the only constant expressions in the IR are literals, named constants and what is composed of them.

use naga::{
    BinaryOperator, Block, Expression, Handle, Literal, MathFunction, Span, Statement, SwitchCase, SwitchValue,
};

use super::function::Body;
use super::types::{self, Ty};
use crate::glsl::{Scalar, Type};

pub(super) type Value = Handle<Expression>;

/// An expression that nests this deep gets a name, since WGSL compilers limit the nesting of parentheses.
const NAMED_DEPTH: u8 = 32;

/// A longer array is compared or converted in a loop.
pub(super) const UNROLLED_ELEMENTS: u32 = 8;

/// The function that is being built.
#[derive(Default)]
pub(super) struct Builder {
    pub function: naga::Function,
    block: Block,
    /// The first expression that no statement covers yet.
    unemitted: usize,
    facts: Vec<Facts>,
}

#[derive(Clone, Copy)]
struct Facts {
    constant: bool,
    depth: u8,
}

impl Body<'_, '_> {
    pub(super) fn finish(mut self) -> naga::Function {
        self.flush();
        naga::Function { body: self.ir.block, ..self.ir.function }
    }

    /// Adds an expression that needs no statement: a literal, a variable, an argument or the result of a call.
    pub(super) fn leaf(&mut self, expression: Expression) -> Value {
        self.flush();
        let constant =
            matches!(expression, Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_));
        self.ir.facts.push(Facts { constant, depth: 0 });
        self.ir.unemitted += 1;
        self.globals.size += 1;
        self.ir.function.expressions.append(expression, Span::UNDEFINED)
    }

    /// Evaluates an expression here.
    pub(super) fn emit(&mut self, mut expression: Expression) -> Value {
        let mut facts = Facts { constant: true, depth: 0 };
        for_each_operand(&expression, |operand| {
            let operand = self.ir.facts[operand.index()];
            facts.constant &= operand.constant;
            facts.depth = facts.depth.max(operand.depth.saturating_add(1));
        });
        if facts.constant {
            match &mut expression {
                Expression::Compose { .. } | Expression::Splat { .. } => {}
                Expression::Access { base: first, .. }
                | Expression::AccessIndex { base: first, .. }
                | Expression::Swizzle { vector: first, .. }
                | Expression::Unary { expr: first, .. }
                | Expression::Binary { left: first, .. }
                | Expression::Select { condition: first, .. }
                | Expression::Relational { argument: first, .. }
                | Expression::Math { arg: first, .. }
                | Expression::As { expr: first, .. }
                | Expression::Bitcast { expr: first, .. } => {
                    (*first, facts.constant) = (self.at_run_time(*first), false)
                }
                _ => facts.constant = false,
            }
        }
        let may_be_pointer = matches!(expression, Expression::Access { .. } | Expression::AccessIndex { .. });
        let value = self.ir.function.expressions.append(expression, Span::UNDEFINED);
        self.ir.facts.push(facts);
        self.globals.size += 1;
        if facts.depth >= NAMED_DEPTH && !may_be_pointer {
            self.name(value, "part");
        }
        value
    }

    /// Makes a value a `let`, if it has just been evaluated.
    pub(super) fn name(&mut self, value: Value, name: &str) {
        if value.index() >= self.ir.unemitted {
            self.ir.facts[value.index()].depth = 0;
            self.ir.function.named_expressions.entry(value).or_insert_with(|| types::identifier(name));
        }
    }

    pub(super) fn is_constant(&self, value: Value) -> bool {
        self.ir.facts[value.index()].constant
    }

    pub(super) fn push(&mut self, statement: Statement) {
        self.flush();
        self.ir.block.push(statement, Span::UNDEFINED);
    }

    /// Collects what `fill` adds in a block of its own.
    pub(super) fn nested<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        self.flush();
        let outer = std::mem::take(&mut self.ir.block);
        let result = fill(self);
        self.flush();
        (std::mem::replace(&mut self.ir.block, outer), result)
    }

    /// Runs what `fill` adds only where `condition` holds.
    pub(super) fn when(&mut self, condition: Value, fill: impl FnOnce(&mut Self)) {
        let (accept, ()) = self.nested(fill);
        self.push(Statement::If { condition, accept, reject: Block::new() });
    }

    /// Runs what `fill` adds for the case, of `count`, that the `int` `selector` numbers.
    pub(super) fn dispatch(&mut self, selector: Value, count: usize, mut fill: impl FnMut(&mut Self, usize)) {
        let case = |index| {
            let value = if index + 1 == count { SwitchValue::Default } else { SwitchValue::I32(index as i32) };
            SwitchCase { value, body: self.nested(|this| fill(this, index)).0, fall_through: false }
        };
        let cases = (0..count).map(case).collect();
        self.push(Statement::Switch { selector, cases });
    }

    /// Runs what `fill` adds for each `int` from zero to just below `count`.
    pub(super) fn count_to(&mut self, count: u32, fill: impl FnOnce(&mut Self, Value)) {
        let (counter, zero, one) = (self.temporary("index", &Type::INT), self.int(0), self.int(1));
        self.store(counter, zero);
        let (body, ()) = self.nested(|this| {
            let (index, count) = (this.load(counter), this.int(count as i32));
            let is_over = this.binary(BinaryOperator::Equal, index, count);
            this.when(is_over, |this| this.push(Statement::Break));
            fill(this, index);
            let next = this.add(index, one);
            this.store(counter, next);
        });
        self.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
    }

    /// A pointer to a new variable, which has `initial` or zero when the function starts.
    pub(super) fn variable(&mut self, name: &str, ty: Ty, initial: Option<Value>) -> Value {
        let variable = naga::LocalVariable { name: Some(types::identifier(name)), ty, init: initial };
        let variable = self.ir.function.local_variables.append(variable, Span::UNDEFINED);
        self.leaf(Expression::LocalVariable(variable))
    }

    pub(super) fn load(&mut self, pointer: Value) -> Value {
        self.emit(Expression::Load { pointer })
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value) {
        self.push(Statement::Store { pointer, value });
    }

    pub(super) fn float(&mut self, value: f32) -> Value {
        self.leaf(Expression::Literal(Literal::F32(value)))
    }

    pub(super) fn int(&mut self, value: i32) -> Value {
        self.leaf(Expression::Literal(Literal::I32(value)))
    }

    pub(super) fn uint(&mut self, value: u32) -> Value {
        self.leaf(Expression::Literal(Literal::U32(value)))
    }

    pub(super) fn boolean(&mut self, value: bool) -> Value {
        self.leaf(Expression::Literal(Literal::Bool(value)))
    }

    pub(super) fn binary(&mut self, op: BinaryOperator, left: Value, right: Value) -> Value {
        self.emit(Expression::Binary { op, left, right })
    }

    pub(super) fn add(&mut self, left: Value, right: Value) -> Value {
        self.binary(BinaryOperator::Add, left, right)
    }

    pub(super) fn subtract(&mut self, left: Value, right: Value) -> Value {
        self.binary(BinaryOperator::Subtract, left, right)
    }

    pub(super) fn multiply(&mut self, left: Value, right: Value) -> Value {
        self.binary(BinaryOperator::Multiply, left, right)
    }

    pub(super) fn divide(&mut self, left: Value, right: Value) -> Value {
        self.binary(BinaryOperator::Divide, left, right)
    }

    pub(super) fn not(&mut self, expr: Value) -> Value {
        self.emit(Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr })
    }

    pub(super) fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        self.emit(Expression::Select { condition, accept, reject })
    }

    pub(super) fn math(&mut self, fun: MathFunction, arguments: &[Value]) -> Value {
        let [arg1, arg2] = [1, 2].map(|index| arguments.get(index).copied());
        self.emit(Expression::Math { fun, arg: arguments[0], arg1, arg2, arg3: None })
    }

    /// A member, an element, a column or a component, of a value or behind a pointer.
    pub(super) fn part(&mut self, base: Value, index: u32) -> Value {
        self.emit(Expression::AccessIndex { base, index })
    }

    /// Components of a vector. One of them gives a scalar.
    pub(super) fn swizzle(&mut self, vector: Value, components: &[u8]) -> Value {
        if let Some(lanes) = self.lanes(vector) {
            return self.literals(components.iter().map(|&component| lanes[usize::from(component)]));
        }
        if let [only] = *components {
            return self.part(vector, only.into());
        }
        let pattern =
            std::array::from_fn(|i| naga::SwizzleComponent::XYZW[usize::from(*components.get(i).unwrap_or(&0))]);
        self.emit(Expression::Swizzle { size: types::vector_size(components.len() as u8), vector, pattern })
    }

    /// The first `size` components of a vector that has `of`.
    pub(super) fn first(&mut self, vector: Value, size: u8, of: u8) -> Value {
        if size == of { vector } else { self.swizzle(vector, &[0, 1, 2, 3][..usize::from(size)]) }
    }

    /// A scalar as a vector of `size`, or as itself where that is 1.
    pub(super) fn splat(&mut self, value: Value, size: u8) -> Value {
        if size == 1 { value } else { self.emit(Expression::Splat { size: types::vector_size(size), value }) }
    }

    /// A vector of `size` from scalars and vectors that fill it exactly.
    pub(super) fn vector(&mut self, scalar: Scalar, size: u8, components: Vec<Value>) -> Value {
        if let [only] = *components {
            return only;
        }
        let ty = self.globals.types.vector(scalar, size);
        self.emit(Expression::Compose { ty, components })
    }

    pub(super) fn matrix(&mut self, columns: u8, rows: u8, mut column: impl FnMut(&mut Self, u32) -> Value) -> Value {
        let components = (0..u32::from(columns)).map(|index| column(self, index)).collect();
        let ty = self.globals.types.numeric(Scalar::Float, columns, rows);
        self.emit(Expression::Compose { ty, components })
    }

    /// Converts each component of a scalar or a vector.
    pub(super) fn convert(&mut self, expr: Value, from: Scalar, to: Scalar) -> Value {
        match self.lanes(expr) {
            _ if from == to => expr,
            Some(lanes) => self.literals(lanes.into_iter().map(|lane| super::constant::convert(lane, to))),
            None => self.emit(Expression::As { expr, target: types::scalar(to) }),
        }
    }

    pub(super) fn bitcast(&mut self, expr: Value, to: Scalar, size: u8) -> Value {
        let ty = self.globals.types.vector(to, size);
        self.emit(Expression::Bitcast { expr, ty })
    }

    fn flush(&mut self) {
        let expressions = &self.ir.function.expressions;
        if self.ir.unemitted < expressions.len() {
            self.ir.block.push(Statement::Emit(expressions.range_from(self.ir.unemitted)), Span::UNDEFINED);
            self.ir.unemitted = expressions.len();
        }
    }
}

/// Visits the operands of any expression that lowering makes.
pub(crate) fn for_each_operand(expression: &Expression, mut visit: impl FnMut(Value)) {
    let mut all = |operands: &[Option<Value>]| operands.iter().flatten().for_each(|&operand| visit(operand));
    match *expression {
        Expression::Compose { ref components, .. } => components.iter().for_each(|&operand| visit(operand)),
        Expression::AccessIndex { base: only, .. }
        | Expression::Splat { value: only, .. }
        | Expression::Swizzle { vector: only, .. }
        | Expression::Load { pointer: only }
        | Expression::Unary { expr: only, .. }
        | Expression::Derivative { expr: only, .. }
        | Expression::Relational { argument: only, .. }
        | Expression::As { expr: only, .. }
        | Expression::Bitcast { expr: only, .. } => visit(only),
        Expression::Access { base: left, index: right } | Expression::Binary { left, right, .. } => {
            all(&[Some(left), Some(right)]);
        }
        Expression::Select { condition, accept, reject } => all(&[Some(condition), Some(accept), Some(reject)]),
        Expression::Math { arg, arg1, arg2, .. } => all(&[Some(arg), arg1, arg2]),
        Expression::ImageSample { image, sampler, coordinate, array_index, offset, level, depth_ref, .. } => {
            all(&[Some(image), Some(sampler), Some(coordinate), array_index, offset, depth_ref]);
            match level {
                naga::SampleLevel::Auto | naga::SampleLevel::Zero => {}
                naga::SampleLevel::Exact(level) | naga::SampleLevel::Bias(level) => all(&[Some(level)]),
                naga::SampleLevel::Gradient { x, y } => all(&[Some(x), Some(y)]),
            }
        }
        Expression::ImageLoad { image, coordinate, array_index, level, .. } => {
            all(&[Some(image), Some(coordinate), array_index, level]);
        }
        Expression::ImageQuery { image, query: naga::ImageQuery::Size { level } } => all(&[Some(image), level]),
        Expression::ImageQuery { image, .. } => visit(image),
        _ => {}
    }
}
