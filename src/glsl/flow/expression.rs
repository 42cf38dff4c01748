//! Walks expressions. The value of one is a node for each of its scalars.

use std::cell::Cell;

use super::memory::number;
use super::statement::Walk;
use super::{NodeId, Op};
use crate::glsl::builtin::Builtin;
use crate::glsl::tree::{BinaryOp, Expr, ExprId, ExprKind};
use crate::glsl::types::Type;

impl<'a> Walk<'a> {
    pub(super) fn evaluate(&mut self, id: ExprId) -> Option<Vec<NodeId>> {
        let expression = &self.frame.function.expressions[id];
        self.depth += 1;
        self.spend(expression.ty.components())?;
        let value = match &expression.constant {
            Some(constant) => {
                // The call stays in the graph, since its argument may be one for which it is not defined.
                let call = match expression.kind {
                    ExprKind::Builtin(builtin, ref arguments) => self.builtin(builtin, arguments, expression)?,
                    _ => Vec::new(),
                };
                let scalars = constant.iter().enumerate();
                let call_of = |index: usize| call.get(index..=index).unwrap_or_default();
                scalars.map(|(index, &literal)| self.add(Op::Constant(number(literal)), &[], call_of(index))).collect()
            }
            None => self.work_out(id, expression)?,
        };
        self.depth -= 1;
        Some(value)
    }

    fn work_out(&mut self, id: ExprId, expression: &'a Expr) -> Option<Vec<NodeId>> {
        let expressions = &self.frame.function.expressions;
        let value = match expression.kind {
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Index(..)
            | ExprKind::Field(..)
            | ExprKind::Swizzle(..) => {
                let part = self.part(id)?;
                self.read(&part)?
            }
            ExprKind::Literal | ExprKind::Length(_) => {
                for operand in expression.kind.operands() {
                    self.evaluate(operand)?;
                }
                vec![self.add(Op::Other, &[], &[])]
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.evaluate(operand)?;
                self.locate(expression);
                operand.into_iter().map(|scalar| self.add(Op::Unary(op), &[scalar], &[])).collect()
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let left = self.evaluate(left)?[0];
                let goes_on = op == BinaryOp::And;
                let last = Cell::new(left);
                self.branch(left, |walk, is_met| {
                    if is_met == goes_on {
                        last.set(walk.evaluate(right)?[0]);
                    }
                    Some(Vec::new())
                })?;
                self.locate(expression);
                vec![self.add(Op::Binary(op), &[left, last.get()], &[])]
            }
            ExprKind::Binary(op, left, right) => {
                let values = [self.evaluate(left)?, self.evaluate(right)?];
                self.locate(expression);
                self.binary(op, values, [&expressions[left].ty, &expressions[right].ty])
            }
            ExprKind::Assign { op, target, value } => {
                let part = self.part(target)?;
                let mut scalars = self.evaluate(value)?;
                if let Some(op) = op {
                    let values = [self.read(&part)?, scalars];
                    self.locate(expression);
                    scalars = self.binary(op, values, [&expressions[target].ty, &expressions[value].ty]);
                }
                self.write(&part, &scalars);
                scalars
            }
            ExprKind::Step { op, target, postfix } => {
                let part = self.part(target)?;
                let before = self.read(&part)?;
                let one = self.add(Op::Constant(1.0), &[], &[]);
                let after = self.by_components(Op::Binary(op), &[before.clone(), vec![one]]);
                self.write(&part, &after);
                if postfix { before } else { after }
            }
            ExprKind::Select { condition, accept, reject } => {
                let condition = self.evaluate(condition)?[0];
                self.branch(condition, |walk, is_met| walk.evaluate(if is_met { accept } else { reject }))?
            }
            ExprKind::Sequence(first, second) => {
                self.evaluate(first)?;
                self.evaluate(second)?
            }
            ExprKind::Construct(ref arguments) => self.construct(arguments, expression)?,
            ExprKind::Call(ref signature, ref arguments) => {
                let result = self.call(self.flow.shader.definition(signature), arguments)?;
                self.locate(expression);
                result.into_iter().map(|scalar| self.add(Op::Result, &[scalar], &[])).collect()
            }
            ExprKind::Builtin(builtin, ref arguments) => self.builtin(builtin, arguments, expression)?,
        };
        Some(value)
    }

    fn binary(&mut self, op: BinaryOp, values: [Vec<NodeId>; 2], types: [&Type; 2]) -> Vec<NodeId> {
        match (op, types) {
            (BinaryOp::Equal | BinaryOp::NotEqual, _) => vec![self.add(Op::Binary(op), &values.concat(), &[])],
            (BinaryOp::Multiply, [Type::Matrix { columns: inner, .. }, Type::Matrix { .. } | Type::Vector(..)])
            | (BinaryOp::Multiply, [Type::Vector(_, inner), Type::Matrix { .. }]) => {
                self.product(&values[0], &values[1], usize::from(*inner))
            }
            _ => self.by_components(Op::Binary(op), &values),
        }
    }

    /// `inner` is the number of columns on the left, and of rows on the right.
    fn product(&mut self, left: &[NodeId], right: &[NodeId], inner: usize) -> Vec<NodeId> {
        let rows = left.len() / inner;
        let (mut result, mut terms) = (Vec::new(), Vec::new());
        for column in right.chunks(inner) {
            for row in 0..rows {
                terms.clear();
                terms.extend(left.iter().skip(row).step_by(rows).chain(column));
                result.push(self.add(Op::Product, &terms, &[]));
            }
        }
        result
    }

    /// A scalar beside a vector counts for each of its components.
    fn by_components(&mut self, op: Op, arguments: &[Vec<NodeId>]) -> Vec<NodeId> {
        let count = arguments.iter().map(Vec::len).max().unwrap_or(0);
        let (mut result, mut data) = (Vec::with_capacity(count), Vec::with_capacity(arguments.len()));
        for index in 0..count {
            data.clear();
            data.extend(arguments.iter().map(|argument| argument[index.min(argument.len() - 1)]));
            result.push(self.add(op, &data, &[]));
        }
        result
    }

    fn construct(&mut self, arguments: &[ExprId], expression: &'a Expr) -> Option<Vec<NodeId>> {
        let expressions = &self.frame.function.expressions;
        let mut scalars = Vec::new();
        for &argument in arguments {
            let value = self.evaluate(argument)?;
            let (from, to) = (expressions[argument].ty.scalar(), expression.ty.scalar());
            if to.is_some() && from != to {
                self.locate(expression);
                scalars.extend(self.by_components(Op::Other, &[value]));
            } else {
                scalars.extend(value);
            }
        }
        let count = expression.ty.components() as usize;
        match (&expression.ty, &expressions[*arguments.first()?].ty) {
            (&Type::Matrix { rows, .. }, given @ (Type::Matrix { .. } | Type::Scalar(_))) if arguments.len() == 1 => {
                let [zero, one] = [0.0, 1.0].map(|value| self.add(Op::Constant(value), &[], &[]));
                let entry = |column: u8, row: u8| match *given {
                    Type::Matrix { columns, rows } if column < columns && row < rows => {
                        scalars[usize::from(column * rows + row)]
                    }
                    _ if column != row => zero,
                    Type::Matrix { .. } => one,
                    _ => scalars[0],
                };
                Some((0..count as u8).map(|index| entry(index / rows, index % rows)).collect())
            }
            _ => {
                scalars.resize(count, scalars[0]);
                Some(scalars)
            }
        }
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &[ExprId], expression: &'a Expr) -> Option<Vec<NodeId>> {
        if let (Builtin::Modf, &[value, whole]) = (builtin, arguments) {
            let values = [self.evaluate(value)?];
            let target = self.part(whole)?;
            self.locate(expression);
            let whole = self.by_components(Op::Other, &values);
            let fraction = self.by_components(Op::Other, &values);
            self.write(&target, &whole);
            return Some(fraction);
        }
        let values = arguments.iter().map(|&argument| self.evaluate(argument)).collect::<Option<Vec<_>>>()?;
        self.locate(expression);
        if !mixes_components(builtin) {
            return Some(self.by_components(Op::Builtin(builtin, 0), &values));
        }
        let all = values.concat();
        let components = 0..expression.ty.components() as u8;
        Some(components.map(|component| self.add(Op::Builtin(builtin, component), &all, &[])).collect())
    }
}

/// Whether a component of the result depends on other components of the arguments.
fn mixes_components(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(
        builtin,
        PackSnorm2x16
            | UnpackSnorm2x16
            | PackUnorm2x16
            | UnpackUnorm2x16
            | PackHalf2x16
            | UnpackHalf2x16
            | Length
            | Distance
            | Dot
            | Cross
            | Normalize
            | FaceForward
            | Reflect
            | Refract
            | OuterProduct
            | Transpose
            | Determinant
            | Inverse
            | Any
            | All
            | TextureSize
            | Texture(_)
    )
}
