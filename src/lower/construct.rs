//! Lowers constructors. GLSL's convert, spread, flatten and cut their arguments, and naga's do none of that.

use naga::Expression;

use super::builder::Value;
use super::function::Body;
use super::operator::Operand;
use super::types::shape;
use crate::glsl::{ExprId, Scalar, Type};

/// A scalar or a vector, with its size.
type Piece = (Value, u8);

impl Body<'_, '_> {
    pub(super) fn construct(&mut self, ty: &Type, arguments: &[ExprId]) -> Value {
        if ty.scalar().is_none() {
            let components = arguments.iter().filter_map(|&argument| self.evaluate(argument)).collect();
            let ty = self.globals.types.value(ty);
            return self.emit(Expression::Compose { ty, components });
        }
        let arguments: Vec<Operand> = arguments.iter().map(|&id| (self.value(id), &self.expr(id).ty)).collect();
        match (shape(ty), arguments.as_slice()) {
            (_, &[(value, from)]) if from == ty => value,
            ((scalar, columns, rows), &[(value, &Type::Scalar(from))]) => {
                let value = self.convert(value, from, scalar);
                if columns == 1 { self.splat(value, rows) } else { self.diagonal(value, columns, rows) }
            }
            ((_, columns @ 2.., rows), &[matrix @ (_, Type::Matrix { .. })]) => self.resize(matrix, columns, rows),
            ((scalar, columns, rows), _) => {
                let mut pieces = self.pieces(&arguments, scalar, columns * rows);
                pieces.reverse();
                match columns {
                    1 => self.take(&mut pieces, scalar, rows),
                    _ => self.matrix(columns, rows, |this, _| this.take(&mut pieces, scalar, rows)),
                }
            }
        }
    }

    /// The scalars, vectors and columns that hold the first `wanted` components, converted.
    fn pieces(&mut self, arguments: &[Operand], scalar: Scalar, mut wanted: u8) -> Vec<Piece> {
        let mut pieces = Vec::with_capacity(arguments.len());
        for &(value, ty) in arguments {
            let (from, columns, rows) = shape(ty);
            for column in 0..columns.min(wanted.div_ceil(rows)) {
                let vector = if columns > 1 { self.part(value, column.into()) } else { value };
                let size = rows.min(wanted);
                let vector = self.first(vector, size, rows);
                pieces.push((self.convert(vector, from, scalar), size));
                wanted -= size;
            }
        }
        pieces
    }

    /// Makes a vector of `size` from the top of a stack of pieces, splitting one that does not fit.
    fn take(&mut self, stack: &mut Vec<Piece>, scalar: Scalar, size: u8) -> Value {
        let mut components = Vec::with_capacity(size.into());
        let mut room = size;
        while room > 0 {
            let (piece, length) = stack.pop().expect("a constructor has enough components");
            let taken = length.min(room);
            components.push(self.first(piece, taken, length));
            if taken < length {
                stack.push((self.swizzle(piece, &[0, 1, 2, 3][taken.into()..length.into()]), length - taken));
            }
            room -= taken;
        }
        self.vector(scalar, size, components)
    }

    fn diagonal(&mut self, value: Value, columns: u8, rows: u8) -> Value {
        let zero = self.float(0.0);
        self.matrix(columns, rows, |this, column| {
            let components = (0..u32::from(rows)).map(|row| if row == column { value } else { zero }).collect();
            this.vector(Scalar::Float, rows, components)
        })
    }

    /// Cuts a matrix, or extends it with the identity.
    fn resize(&mut self, (matrix, ty): Operand, columns: u8, rows: u8) -> Value {
        let (_, old_columns, old_rows) = shape(ty);
        self.matrix(columns, rows, |this, column| {
            let kept = if column < old_columns.into() { rows.min(old_rows) } else { 0 };
            let mut components = Vec::new();
            if kept > 0 {
                let vector = this.part(matrix, column);
                components.push(this.first(vector, kept, old_rows));
            }
            components.extend((kept..rows).map(|row| this.float(f32::from(u32::from(row) == column))));
            this.vector(Scalar::Float, rows, components)
        })
    }
}
