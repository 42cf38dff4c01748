//! The operators: which operands each takes, and what it gives.

use glsl_lang::ast::{self, AssignmentOpData as Assignment, BinaryOpData as Binary, UnaryOpData as Unary};

use super::{Checker, Outcome};
use crate::base::diagnostic::Fix;
use crate::glsl::fold;
use crate::glsl::problem::Advice;
use crate::glsl::tree::BinaryOp::{self, *};
use crate::glsl::tree::{ExprId, ExprKind, TokenRange, UnaryOp};
use crate::glsl::types::{Constant, Literal, Scalar, Type};

impl Checker<'_> {
    pub(super) fn unary(&mut self, written: &ast::UnaryOp, operand: &ast::Expr, span: TokenRange) -> Outcome<ExprId> {
        let op = match written.content {
            Unary::Inc => return self.step(Add, operand, false, span),
            Unary::Dec => return self.step(Subtract, operand, false, span),
            Unary::Add => UnaryOp::Plus,
            Unary::Minus => UnaryOp::Negate,
            Unary::Not => UnaryOp::Not,
            Unary::Complement => UnaryOp::Complement,
        };
        let operand = self.value(operand)?;
        if op == UnaryOp::Complement {
            self.expect_integer_operators(self.span(written))?;
        }
        let expr = &self.body.expressions[operand];
        let fits = match op {
            UnaryOp::Plus | UnaryOp::Negate => is_numeric(&expr.ty),
            UnaryOp::Not => expr.ty == Type::BOOL,
            UnaryOp::Complement => is_integer(&expr.ty),
        };
        if !fits {
            let advice = (op == UnaryOp::Not && expr.ty.scalar() == Some(Scalar::Bool)).then(|| {
                let fix = Fix::safe("write `not( ... )`").replace(self.place(self.span(written)), "not( ");
                Advice::new(fix.title.clone(), [fix.insert_after(self.place(span), " )")])
            });
            let message = format!("cannot apply `{}` to `{}`", self.keyword(self.span(written)), expr.ty);
            return self.mismatch(span, message).advise(advice).stop();
        }
        let constant = expr.constant.as_ref().map(|value| fold::unary(op, value));
        self.push(ExprKind::Unary(op, operand), expr.ty.clone(), constant, span)
    }

    pub(super) fn step(
        &mut self,
        op: BinaryOp,
        target: &ast::Expr,
        postfix: bool,
        span: TokenRange,
    ) -> Outcome<ExprId> {
        let target = self.value(target)?;
        let ty = self.body.expressions[target].ty.clone();
        if !is_numeric(&ty) {
            return self
                .mismatch(span, format!("cannot apply `{}` to `{ty}`", if op == Add { "++" } else { "--" }))
                .stop();
        }
        self.write_to(target, true)?;
        self.push(ExprKind::Step { op, target, postfix }, ty, None, span)
    }

    pub(super) fn binary(
        &mut self,
        written: &ast::BinaryOp,
        left: &ast::Expr,
        right: &ast::Expr,
        span: TokenRange,
    ) -> Outcome<ExprId> {
        let (left, right) = self.pair(left, right)?;
        let op = binary_op(written);
        let ty = self.operation(op, self.span(written), left, right)?;
        let operands = self.operand(left).zip(self.operand(right));
        let constant = operands.map(|(left, right)| fold::binary(op, left, right));
        self.push(ExprKind::Binary(op, left, right), ty, constant, span)
    }

    pub(super) fn operand(&self, id: ExprId) -> Option<fold::Operand<'_>> {
        let expr = &self.body.expressions[id];
        Some((&expr.ty, expr.constant.as_deref()?))
    }

    pub(super) fn assign(
        &mut self,
        written: &ast::AssignmentOp,
        target: &ast::Expr,
        value: &ast::Expr,
        span: TokenRange,
    ) -> Outcome<ExprId> {
        let (target, value) = self.pair(target, value)?;
        let (op, at) = (assignment_op(written), self.span(written));
        self.write_to(target, op.is_some())?;
        let (ty, target_span) = (self.body.expressions[target].ty.clone(), self.body.expressions[target].span);
        if let Some(op) = op {
            let result = self.operation(op, at, target, value)?;
            if result != ty {
                let message = format!("this `{}` gives `{result}`, which cannot be stored in `{ty}`", self.keyword(at));
                return self.mismatch(at, message).stop();
            }
        } else if self.body.expressions[value].ty == ty {
            self.expect_copyable(value)?;
        } else {
            let place = self.quote(target_span).map_or("the left side".to_owned(), |code| format!("`{code}`"));
            self.expect_type(value, &ty, || place)?;
        }
        self.push(ExprKind::Assign { op, target, value }, ty, None, span)
    }

    /// The type that an operator at `at` gives.
    fn operation(&mut self, op: BinaryOp, at: TokenRange, left: ExprId, right: ExprId) -> Outcome<Type> {
        if matches!(op, Remainder | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor) {
            self.expect_integer_operators(at)?;
        }
        let (left_type, right_type) = (&self.body.expressions[left].ty, &self.body.expressions[right].ty);
        if let Some(ty) = result(op, left_type, right_type) {
            if matches!(op, Equal | NotEqual) {
                self.expect_copyable(left)?;
            }
            return Ok(ty);
        }
        let message = format!("cannot apply `{}` to `{left_type}` and `{right_type}`", self.keyword(at));
        let advice = self.operator_advice(op, at, left, right);
        self.mismatch(at, message).advise(advice).stop()
    }

    fn operator_advice(&self, op: BinaryOp, at: TokenRange, left: ExprId, right: ExprId) -> Option<Advice> {
        let ty = |id: ExprId| &self.body.expressions[id].ty;
        if op == Remainder && ty(left).scalar() == Some(Scalar::Float) {
            let [left, right] = [left, right].map(|operand| self.body.expressions[operand].span);
            let fix = Fix::guess("write `mod( x, y )`").insert_before(self.place(left), "mod( ");
            let fix = fix.replace(self.place(at), ",").insert_after(self.place(right), " )");
            return Some(Advice::new(
                "`%` is for integers: write `mod( x, y )`",
                (self.keyword(at) == "%").then_some(fix),
            ));
        }
        if let (Less | LessEqual | Greater | GreaterEqual, Type::Vector(..)) = (op, ty(left)) {
            return Some("compare vectors with `lessThan` or `greaterThan`, inside `all` or `any`".to_owned().into());
        }
        // Of two operands that differ, the likelier slip is not a matrix, is a constant or an integer, or is longer.
        let doubt = |id| {
            let is_matrix = matches!(ty(id), Type::Matrix { .. });
            let has_fraction = |part: &Literal| matches!(part, Literal::Float(x) if x.fract() != 0.0);
            let would_be_cut =
                |parts: &[Literal]| parts.iter().any(has_fraction) && (is_integer(ty(left)) || is_integer(ty(right)));
            let is_constant = self.operand(id).is_some_and(|(_, parts)| !would_be_cut(parts));
            (!is_matrix, is_constant, is_integer(ty(id)), ty(id).components())
        };
        let (changed, kept) = if doubt(left) > doubt(right) { (left, right) } else { (right, left) };
        let same_shape = Type::vector(ty(kept).scalar()?, ty(changed).components() as u8);
        let fitting = match *ty(kept) {
            Type::Matrix { columns, rows } => Type::Vector(Scalar::Float, if kept == left { columns } else { rows }),
            ref other => other.clone(),
        };
        let works = |new: &Type| if changed == left { result(op, new, ty(right)) } else { result(op, ty(left), new) };
        let wanted = [same_shape, fitting].into_iter().find(|new| new != ty(changed) && works(new).is_some())?;
        let mut advice = self.conversion(changed, &wanted)?;
        // In `i / 2.0` the integer is as likely to be the slip, and `i / 2` would round.
        if matches!(op, Add | Subtract | Multiply | Divide) && !is_integer(ty(changed)) {
            advice.fixes.iter_mut().for_each(|fix| fix.safe = false);
        }
        Some(advice)
    }

    fn expect_integer_operators(&mut self, at: TokenRange) -> Outcome<()> {
        if self.is_es100() {
            let operator = self.keyword(at);
            let help = operator.starts_with('%').then(|| "use `mod( x, y )` on floats".to_owned());
            return self.misplaced(at, format!("GLSL ES 1.00 has no `{operator}` operator")).maybe_help(help).stop();
        }
        Ok(())
    }

    /// Refuses a value that cannot be assigned or compared as a whole.
    pub(super) fn expect_copyable(&mut self, id: ExprId) -> Outcome<()> {
        let expr = &self.body.expressions[id];
        let why = match () {
            () if expr.ty.has_sampler() => "a sampler cannot be assigned or compared",
            () if expr.ty.has_array() && self.is_es100() => "in GLSL ES 1.00, an array cannot be assigned or compared",
            () => return Ok(()),
        };
        self.mismatch(expr.span, why).stop()
    }

    pub(super) fn expect_bool(&mut self, condition: ExprId) -> Outcome<()> {
        let expr = &self.body.expressions[condition];
        let wrapped = |before, after| self.wrap(expr.span, before, after).map(Fix::into_guess);
        let advice = match (&expr.ty, &expr.kind) {
            (&Type::BOOL, _) => return Ok(()),
            (_, &ExprKind::Assign { op: None, target, value }) => {
                let [target, value] = [target, value].map(|side| self.body.expressions[side].span);
                let sign = self.place(TokenRange { start: target.end, end: value.start });
                let is_plain = self.parser.text.original.get(sign.range.clone()) == Some("=");
                Advice::new("to compare, write `==`", is_plain.then(|| Fix::writing("==", &[sign]).into_guess()))
            }
            (Type::Vector(Scalar::Bool, _), _) => {
                let fixes = [wrapped("all( ", " )"), wrapped("any( ", " )")];
                Advice::new("write `all( ... )` or `any( ... )`", fixes.into_iter().flatten())
            }
            (&Type::FLOAT, _) => Advice::new("compare it, as with `> 0.0`", wrapped("", " > 0.0")),
            _ => Advice::new("compare it with something", []),
        };
        let message = format!("mismatched types: a condition needs `bool`, but this is `{}`", expr.ty);
        self.mismatch(expr.span, message).advise(Some(advice)).stop()
    }

    pub(super) fn select(
        &mut self,
        condition: &ast::Expr,
        accept: &ast::Expr,
        reject: &ast::Expr,
        span: TokenRange,
    ) -> Outcome<ExprId> {
        let condition = self.value(condition).and_then(|condition| self.expect_bool(condition).map(|()| condition));
        let (accept, reject) = self.pair(accept, reject)?;
        let condition = condition?;
        let (model, other) =
            if is_integer(&self.body.expressions[accept].ty) { (reject, accept) } else { (accept, reject) };
        let ty = self.body.expressions[model].ty.clone();
        self.expect_type(other, &ty, || "the other branch of `?:`".into())?;
        if ty.scalar().is_none() && !(ty == Type::Void && self.is_es100()) {
            return self
                .mismatch(span, format!("in WebGL, `?:` cannot give `{ty}`"))
                .help("use `if` and `else`")
                .stop();
        }
        let [test, yes, no] = [condition, accept, reject].map(|id| self.body.expressions[id].constant.as_ref());
        let pick = |((test, yes), no): ((&Constant, _), _)| if test[0] == Literal::Bool(true) { yes } else { no };
        let constant = test.zip(yes).zip(no).map(pick).cloned();
        self.push(ExprKind::Select { condition, accept, reject }, ty, constant, span)
    }

    pub(super) fn sequence(&mut self, first: &ast::Expr, second: &ast::Expr, span: TokenRange) -> Outcome<ExprId> {
        let (first, second) = self.pair(first, second)?;
        let sides = [&self.body.expressions[first], &self.body.expressions[second]];
        if let Some(side) = sides.iter().find(|side| !self.is_es100() && (side.ty == Type::Void || side.ty.has_array()))
        {
            return self.mismatch(side.span, format!("in WebGL 2, `,` cannot take `{}`", side.ty)).stop();
        }
        let may_be_constant = self.is_es100() && sides[0].constant.is_some();
        let constant = if may_be_constant { sides[1].constant.clone() } else { None };
        self.push(ExprKind::Sequence(first, second), sides[1].ty.clone(), constant, span)
    }
}

fn is_numeric(ty: &Type) -> bool {
    ty.scalar().is_some_and(|scalar| scalar != Scalar::Bool)
}

fn is_integer(ty: &Type) -> bool {
    matches!(ty.scalar(), Some(Scalar::Int | Scalar::Uint))
}

fn result(op: BinaryOp, left: &Type, right: &Type) -> Option<Type> {
    let is_scalar = |ty: &Type| matches!(ty, Type::Scalar(_));
    let componentwise = || match () {
        () if left.scalar() != right.scalar() => None,
        () if is_scalar(left) => Some(right.clone()),
        () => (is_scalar(right) || left == right).then(|| left.clone()),
    };
    match (op, left, right) {
        (Multiply, &Type::Matrix { columns: inner, rows }, &Type::Matrix { columns, rows: other }) => {
            (inner == other).then_some(Type::Matrix { columns, rows })
        }
        (Multiply, &Type::Matrix { columns: inner, rows: size }, &Type::Vector(Scalar::Float, other))
        | (Multiply, &Type::Vector(Scalar::Float, other), &Type::Matrix { columns: size, rows: inner }) => {
            (inner == other).then_some(Type::Vector(Scalar::Float, size))
        }
        (Add | Subtract | Multiply | Divide, ..) => componentwise().filter(is_numeric),
        (Remainder | BitAnd | BitOr | BitXor, ..) => componentwise().filter(is_integer),
        (ShiftLeft | ShiftRight, ..) => {
            let fits = is_scalar(right) || left.components() == right.components();
            (is_integer(left) && is_integer(right) && fits).then(|| left.clone())
        }
        (Less | LessEqual | Greater | GreaterEqual, ..) => {
            (left == right && is_scalar(left) && is_numeric(left)).then_some(Type::BOOL)
        }
        (Equal | NotEqual, ..) => (left == right && *left != Type::Void).then_some(Type::BOOL),
        (And | Or | Xor, ..) => (*left == Type::BOOL && *right == Type::BOOL).then_some(Type::BOOL),
    }
}

fn binary_op(written: &Binary) -> BinaryOp {
    match written {
        Binary::Or => Or,
        Binary::Xor => Xor,
        Binary::And => And,
        Binary::BitOr => BitOr,
        Binary::BitXor => BitXor,
        Binary::BitAnd => BitAnd,
        Binary::Equal => Equal,
        Binary::NonEqual => NotEqual,
        Binary::Lt => Less,
        Binary::Gt => Greater,
        Binary::Lte => LessEqual,
        Binary::Gte => GreaterEqual,
        Binary::LShift => ShiftLeft,
        Binary::RShift => ShiftRight,
        Binary::Add => Add,
        Binary::Sub => Subtract,
        Binary::Mult => Multiply,
        Binary::Div => Divide,
        Binary::Mod => Remainder,
    }
}

fn assignment_op(written: &Assignment) -> Option<BinaryOp> {
    Some(match written {
        Assignment::Equal => return None,
        Assignment::Mult => Multiply,
        Assignment::Div => Divide,
        Assignment::Mod => Remainder,
        Assignment::Add => Add,
        Assignment::Sub => Subtract,
        Assignment::LShift => ShiftLeft,
        Assignment::RShift => ShiftRight,
        Assignment::And => BitAnd,
        Assignment::Xor => BitXor,
        Assignment::Or => BitOr,
    })
}
