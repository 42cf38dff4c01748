//! Refuses a value of the wrong type, and says how to write one of the right type.

use super::{Checker, Outcome};
use crate::glsl::tree::{ExprId, ExprKind, UnaryOp};
use crate::glsl::types::{Literal, Scalar, Type};

impl Checker<'_> {
    /// Refuses a value that is not of the type that its place needs. `place` reads as in "`x` needs `float`".
    pub(super) fn expect_type(
        &mut self,
        value: ExprId,
        expected: &Type,
        place: impl FnOnce() -> String,
    ) -> Outcome<()> {
        let found = &self.body.expressions[value];
        if found.ty == *expected {
            return Ok(());
        }
        let message = format!("mismatched types: {} needs `{expected}`, but this is `{}`", place(), found.ty);
        let (span, help) = (found.span, self.conversion_help(value, expected));
        self.mismatch(span, message).maybe_help(help).stop()
    }

    /// How to write `value` so that it has the type `wanted`.
    pub(super) fn conversion_help(&self, value: ExprId, wanted: &Type) -> Option<String> {
        let expr = &self.body.expressions[value];
        let (from, to) = (expr.ty.scalar()?, wanted.scalar()?);
        let code = self.quote(expr.span).unwrap_or("...");
        let is_number = match expr.kind {
            ExprKind::Unary(UnaryOp::Negate, operand) => {
                matches!(self.body.expressions[operand].kind, ExprKind::Literal)
            }
            ref kind => matches!(kind, ExprKind::Literal),
        };
        let (has, needs) = (expr.ty.components() as usize, wanted.components() as usize);
        let rewritten = match (expr.constant.as_deref().filter(|_| is_number), wanted) {
            (Some([Literal::Int(x)]), &Type::FLOAT) => format!("{x}.0"),
            (Some([Literal::Int(x @ 0..)]), &Type::UINT) => format!("{x}u"),
            (Some([Literal::Float(x)]), &Type::INT) if x.fract() == 0.0 => format!("{x}"),
            (Some([Literal::Int(x)]), _) if to == Scalar::Float => format!("{wanted}( {x}.0 )"),
            _ if has == needs || has == 1 || from != to && has > needs => format!("{wanted}( {code} )"),
            _ if matches!(expr.ty, Type::Matrix { .. }) || matches!(wanted, Type::Matrix { .. }) => {
                return (matches!((&expr.ty, wanted), (Type::Matrix { .. }, Type::Matrix { .. })))
                    .then(|| format!("write `{wanted}( {code} )`"));
            }
            _ if has > needs => {
                return Some(format!("take the components that you need, as with `.{}`", &"xyzw"[..needs]));
            }
            _ => format!("{wanted}( {code}{}, 1.0 )", ", 0.0".repeat(needs - has - 1)),
        };
        Some(format!("GLSL ES converts nothing by itself: write `{rewritten}`"))
    }
}
