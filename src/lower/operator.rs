//! Lowers operators. naga's take fewer shapes of operand than GLSL's do.

use naga::{BinaryOperator as Op, Expression, RelationalFunction, UnaryOperator};

use super::builder::{UNROLLED_ELEMENTS, Value};
use super::constant::number;
use super::function::Body;
use super::types::shape;
use crate::glsl::{BinaryOp, Scalar, Type, UnaryOp};

/// A value with its type.
pub(super) type Operand<'t> = (Value, &'t Type);

impl Body<'_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, expr: Value, ty: &Type) -> Value {
        match (op, shape(ty)) {
            (UnaryOp::Plus, _) => expr,
            (UnaryOp::Negate, (_, 2.., _)) => {
                let minus_one = self.float(-1.0);
                self.multiply(expr, minus_one)
            }
            (UnaryOp::Negate, (Scalar::Uint, ..)) => {
                let zero = self.zero(ty);
                self.subtract(zero, expr)
            }
            (UnaryOp::Negate, _) => self.emit(Expression::Unary { op: UnaryOperator::Negate, expr }),
            (UnaryOp::Complement, _) => self.emit(Expression::Unary { op: UnaryOperator::BitwiseNot, expr }),
            (UnaryOp::Not, _) => self.not(expr),
        }
    }

    /// Applies a binary operator to operands that have both been evaluated.
    pub(super) fn operate(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Value {
        let op = match op {
            BinaryOp::Equal | BinaryOp::NotEqual => {
                return self.compare(op == BinaryOp::Equal, left.0, right.0, left.1);
            }
            BinaryOp::Multiply => return self.multiply(left.0, right.0),
            BinaryOp::Add => Op::Add,
            BinaryOp::Subtract => Op::Subtract,
            BinaryOp::Divide => Op::Divide,
            BinaryOp::Remainder => Op::Modulo,
            BinaryOp::ShiftLeft => Op::ShiftLeft,
            BinaryOp::ShiftRight => Op::ShiftRight,
            BinaryOp::BitAnd => Op::And,
            BinaryOp::BitOr => Op::InclusiveOr,
            BinaryOp::BitXor => Op::ExclusiveOr,
            BinaryOp::Less => Op::Less,
            BinaryOp::LessEqual => Op::LessEqual,
            BinaryOp::Greater => Op::Greater,
            BinaryOp::GreaterEqual => Op::GreaterEqual,
            BinaryOp::And => Op::LogicalAnd,
            BinaryOp::Or => Op::LogicalOr,
            BinaryOp::Xor => Op::NotEqual,
        };
        self.componentwise(op, left, right)
    }

    /// Applies `op` to each pair of components. A scalar stands for each component of the other operand.
    pub(super) fn componentwise(&mut self, op: Op, left: Operand, right: Operand) -> Value {
        let ((scalar, left_columns, left_rows), (right_scalar, right_columns, right_rows)) =
            (shape(left.1), shape(right.1));
        let (columns, rows) = (left_columns.max(right_columns), left_rows.max(right_rows));
        let is_shift = matches!(op, Op::ShiftLeft | Op::ShiftRight);
        let right_value = if is_shift { self.convert(right.0, right_scalar, Scalar::Uint) } else { right.0 };
        let left_value = self.widen((left.0, left.1), rows);
        let mut right_value = self.widen((right_value, right.1), rows);
        if columns > 1 && (left_columns != right_columns || !matches!(op, Op::Add | Op::Subtract)) {
            return self.matrix(columns, rows, |this, index| {
                let [left, right] = [(left_value, left_columns), (right_value, right_columns)]
                    .map(|(value, columns)| if columns > 1 { this.part(value, index) } else { value });
                this.binary(op, left, right)
            });
        }
        // GLSL leaves these undefined, where WGSL refuses to compile them.
        let is_refused = |amount: f64| match op {
            Op::Divide | Op::Modulo => scalar != Scalar::Float && amount == 0.0,
            _ => is_shift && amount >= 32.0,
        };
        if scalar != Scalar::Float
            && self.lanes(right_value).is_some_and(|it| it.into_iter().map(number).any(is_refused))
        {
            right_value = self.at_run_time(right_value);
        }
        self.binary(op, left_value, right_value)
    }

    /// Spreads a scalar over a vector of `size`, and leaves anything else.
    pub(super) fn widen(&mut self, (value, ty): Operand, size: u8) -> Value {
        if matches!(ty, Type::Scalar(_)) { self.splat(value, size) } else { value }
    }

    /// `==` or `!=` on whole values.
    fn compare(&mut self, equal: bool, left: Value, right: Value, ty: &Type) -> Value {
        let (op, fun, join) = match equal {
            true => (Op::Equal, RelationalFunction::All, Op::LogicalAnd),
            false => (Op::NotEqual, RelationalFunction::Any, Op::LogicalOr),
        };
        let column;
        let parts: Vec<&Type> = match ty {
            _ if self.globals.is_too_large() => return self.boolean(false),
            Type::Struct(definition) => definition.fields.iter().map(|field| &field.ty).collect(),
            Type::Array(element, length) if *length > UNROLLED_ELEMENTS => {
                let (result, initial) = (self.temporary("compared", &Type::BOOL), self.boolean(equal));
                self.store(result, initial);
                self.count_to(*length, |this, index| {
                    let [left, right] = [left, right].map(|base| this.emit(Expression::Access { base, index }));
                    let (next, so_far) = (this.compare(equal, left, right, element), this.load(result));
                    let joined = this.binary(join, so_far, next);
                    this.store(result, joined);
                });
                return self.load(result);
            }
            Type::Array(element, length) => vec![element; *length as usize],
            Type::Matrix { columns, rows } => {
                column = Type::Vector(Scalar::Float, *rows);
                vec![&column; usize::from(*columns)]
            }
            Type::Vector(..) => {
                let argument = self.binary(op, left, right);
                return self.emit(Expression::Relational { fun, argument });
            }
            _ => return self.binary(op, left, right),
        };
        let mut result = None;
        for (index, ty) in (0..).zip(parts) {
            let (left, right) = (self.part(left, index), self.part(right, index));
            let next = self.compare(equal, left, right, ty);
            result = Some(result.map_or(next, |so_far| self.binary(join, so_far, next)));
        }
        result.expect("no type is empty")
    }
}
