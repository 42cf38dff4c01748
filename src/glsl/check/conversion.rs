//! Refuses a value of the wrong type, and says how to write one of the right type.

use super::{Checker, Outcome};
use crate::base::diagnostic::Fix;
use crate::glsl::problem::Advice;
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
        let (span, advice) = (found.span, self.conversion(value, expected));
        self.mismatch(span, message).advise(advice).stop()
    }

    /// How to write `value` so that it has the type `wanted`. Only to respell a number is safe: to convert `1 / 2`,
    /// or to pad a vector, compiles and may not be what was meant.
    pub(super) fn conversion(&self, value: ExprId, wanted: &Type) -> Option<Advice> {
        const WHY: &str = "GLSL ES converts nothing by itself: ";
        let expr = &self.body.expressions[value];
        let (from, to) = (expr.ty.scalar()?, wanted.scalar()?);
        if let Some(number) = self.respelt_number(value, wanted) {
            // A minus sign stays where it is, so the digits may be a macro's.
            let fix = Fix::safe(format!("write `{number}`"));
            let fix = fix.replace(self.spelled_at(expr.span), number.trim_start_matches('-'));
            let is_name = |code: &&str| code.starts_with(char::is_alphabetic) && !code.contains('(');
            let Some(name) = self.quote(expr.span).filter(is_name) else {
                return Some(Advice::new(format!("{WHY}write `{number}`"), [fix]));
            };
            // Other uses of the macro may need it as it is.
            let converted = Fix::writing(&format!("{wanted}( {name} )"), &[self.place(expr.span)]).into_guess();
            let help = format!("{WHY}{}, or define `{name}` as `{number}`", converted.title);
            return Some(Advice::new(help, [fix, converted]));
        }
        if let Some(number) = self.respelt_number(value, &Type::FLOAT)
            && to == Scalar::Float
        {
            let fix = Fix::writing(&format!("{wanted}( {number} )"), &[self.place(expr.span)]);
            return Some(Advice::new(format!("{WHY}{}", fix.title), [fix]));
        }
        let (has, needs) = (expr.ty.components() as usize, wanted.components() as usize);
        let is_matrix = |ty: &Type| matches!(ty, Type::Matrix { .. });
        let (why, padding) = if has == needs || has == 1 || from != to && has > needs {
            (WHY, String::new())
        } else if is_matrix(&expr.ty) && is_matrix(wanted) {
            ("", String::new())
        } else if is_matrix(&expr.ty) || is_matrix(wanted) {
            return None;
        } else if has > needs {
            let swizzle = format!(".{}", &"xyzw"[..needs]);
            let fix = match expr.kind {
                ExprKind::Binary(..) | ExprKind::Assign { .. } => self.wrap(expr.span, "( ", &format!(" ){swizzle}")),
                _ => self.wrap(expr.span, "", &swizzle),
            };
            let help = format!("take the components that you need, as with `{swizzle}`");
            return Some(Advice::new(help, fix.map(Fix::into_guess)));
        } else {
            (WHY, format!("{}, 1.0", ", 0.0".repeat(needs - has - 1)))
        };
        let (before, after) = (format!("{wanted}( "), format!("{padding} )"));
        let help = format!("{why}write `{before}{}{after}`", self.quote(expr.span).unwrap_or("..."));
        Some(Advice::new(help, self.wrap(expr.span, &before, &after).map(Fix::into_guess)))
    }

    /// A number, with its sign, as the same number of another type.
    pub(super) fn respelt_number(&self, value: ExprId, wanted: &Type) -> Option<String> {
        let expr = &self.body.expressions[value];
        let digits = match expr.kind {
            ExprKind::Unary(UnaryOp::Negate, operand) => &self.body.expressions[operand],
            _ => expr,
        };
        if !matches!(digits.kind, ExprKind::Literal) {
            return None;
        }
        match (expr.constant.as_deref()?, wanted) {
            ([Literal::Int(x)], &Type::FLOAT) => Some(format!("{x}.0")),
            ([Literal::Int(x @ 0..)], &Type::UINT) => Some(format!("{x}u")),
            ([Literal::Float(x)], &Type::INT) if x.fract() == 0.0 => Some(format!("{x}")),
            _ => None,
        }
    }
}
