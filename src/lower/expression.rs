//! Lowers expressions, in the order in which GLSL evaluates them.

use naga::{Expression, Statement};

use super::builder::Value;
use super::function::{Body, Home};
use super::{constant, std140};
use crate::glsl::{BinaryOp, Builtin, Expr, ExprId, ExprKind, Literal, Storage, Type};

/// An operand that `&&`, `||` or `?:` may skip is evaluated all the same if it is harmless and has at most this many
/// parts. That saves a branch and a variable.
const EAGER_PARTS: u32 = 12;

impl Body<'_, '_> {
    /// The value of an expression whose type has data.
    pub(super) fn value(&mut self, id: ExprId) -> Value {
        self.evaluate(id).expect("the expression has a value")
    }

    /// Evaluates an expression for its side effects alone.
    pub(super) fn effect(&mut self, id: ExprId) {
        match self.expr(id) {
            Expr { constant: Some(_), .. } => {}
            Expr { kind: ExprKind::Sequence(first, second), .. } => {
                self.effect(*first);
                self.effect(*second);
            }
            // The old value of `i++` would be kept in a `let`.
            &Expr { kind: ExprKind::Step { op, target, .. }, .. } => _ = self.step(op, target, false),
            _ => _ = self.evaluate(id),
        }
    }

    /// The data of an expression: nothing for `void` and for samplers.
    pub(super) fn evaluate(&mut self, id: ExprId) -> Option<Value> {
        let expr = self.expr(id);
        if let Some(literals) = &expr.constant {
            return Some(self.named(expr, literals).unwrap_or_else(|| self.constant(&expr.ty, literals)));
        }
        Some(match expr.kind {
            ExprKind::Literal => unreachable!("a literal is constant"),
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Index(..)
            | ExprKind::Field(..)
            | ExprKind::Swizzle(..) => {
                let place = self.place(id)?;
                self.read(place, &expr.ty)
            }
            ExprKind::Length(array) => {
                self.effect(array);
                self.int(self.expr(array).ty.length()? as i32)
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.value(operand);
                self.unary(op, operand, &expr.ty)
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if !self.is_harmless(right) => {
                self.short_circuit(op, left, right)
            }
            ExprKind::Binary(op, left, right) => {
                let [left, right] = [left, right].map(|id| (self.value(id), &self.expr(id).ty));
                self.operate(op, left, right)
            }
            ExprKind::Assign { op, target, value } => {
                let place = self.place(target)?;
                let mut result = self.value(value);
                if let Some(op) = op {
                    let old = self.read(place, &expr.ty);
                    result = self.operate(op, (old, &expr.ty), (result, &self.expr(value).ty));
                }
                self.write(place, result);
                result
            }
            ExprKind::Step { op, target, postfix } => self.step(op, target, postfix),
            ExprKind::Select { condition, accept, reject } => self.choose(condition, accept, reject, &expr.ty)?,
            ExprKind::Sequence(first, second) => {
                self.effect(first);
                self.evaluate(second)?
            }
            ExprKind::Construct(ref arguments) => self.construct(&expr.ty, arguments),
            ExprKind::Call(ref signature, ref arguments) => self.call(signature, arguments)?,
            ExprKind::Builtin(builtin, ref arguments) => self.builtin(builtin, arguments, expr),
        })
    }

    /// Whether an expression is short, changes nothing and reads no texture.
    fn is_harmless(&self, id: ExprId) -> bool {
        let mut budget = EAGER_PARTS;
        self.all_parts(id, &mut |kind| {
            budget = budget.saturating_sub(1);
            budget > 0 && !may_write(kind) && !matches!(kind, ExprKind::Builtin(Builtin::Texture(_), _))
        })
    }

    /// Whether `test` holds for an expression and everything in it that is not constant.
    pub(super) fn all_parts(&self, id: ExprId, test: &mut impl FnMut(&ExprKind) -> bool) -> bool {
        let Expr { kind, constant: None, .. } = self.expr(id) else { return true };
        test(kind) && kind.operands().all(|operand| self.all_parts(operand, test))
    }

    /// A `const` variable keeps its name, as a constant of the module.
    fn named(&mut self, expr: &Expr, literals: &[Literal]) -> Option<Value> {
        match expr.kind {
            ExprKind::Global(ref global) if global.storage == Storage::Const => {
                let constant = self.globals.global_constant(global, literals)?;
                Some(self.leaf(Expression::Constant(constant)))
            }
            ExprKind::Local(id) => {
                if let Some(Home::Value(known)) = self.locals[id.0 as usize].home {
                    return Some(known);
                }
                let constant = self.globals.named_constant(&self.local(id).name, &expr.ty, literals)?;
                let value = self.leaf(Expression::Constant(constant));
                self.locals[id.0 as usize].home = Some(Home::Value(value));
                Some(value)
            }
            _ => None,
        }
    }

    fn step(&mut self, op: BinaryOp, target: ExprId, postfix: bool) -> Value {
        let ty = &self.expr(target).ty;
        let scalar = super::types::shape(ty).0;
        let place = self.place(target).expect("a number has data");
        let old = self.read(place, ty);
        let one = self.literals(std::iter::once(constant::convert(Literal::Int(1), scalar)));
        let new = self.operate(op, (old, ty), (one, &Type::Scalar(scalar)));
        self.write(place, new);
        if postfix { old } else { new }
    }

    fn short_circuit(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Value {
        let left = self.value(left);
        let result = self.temporary(if op == BinaryOp::And { "both" } else { "either" }, &Type::BOOL);
        self.store(result, left);
        let is_open = if op == BinaryOp::And { left } else { self.not(left) };
        self.when(is_open, |this| {
            let right = this.value(right);
            this.store(result, right);
        });
        self.load(result)
    }

    fn choose(&mut self, condition: ExprId, accept: ExprId, reject: ExprId, ty: &Type) -> Option<Value> {
        if let Some(constant) = &self.expr(condition).constant {
            return self.evaluate(if constant[0] == Literal::Bool(true) { accept } else { reject });
        }
        let condition = self.value(condition);
        if matches!(ty, Type::Scalar(_) | Type::Vector(..)) && self.is_harmless(accept) && self.is_harmless(reject) {
            let (accept, reject) = (self.value(accept), self.value(reject));
            return Some(self.select(condition, accept, reject));
        }
        let result = std140::has_data(ty).then(|| self.temporary("choice", ty));
        let [(accept, ()), (reject, ())] = [accept, reject].map(|branch| {
            self.nested(|this| {
                if let Some((value, result)) = this.evaluate(branch).zip(result) {
                    this.store(result, value);
                }
            })
        });
        self.push(Statement::If { condition, accept, reject });
        result.map(|result| self.load(result))
    }
}

/// Whether an expression may itself change a variable.
pub(super) fn may_write(kind: &ExprKind) -> bool {
    matches!(
        kind,
        ExprKind::Assign { .. } | ExprKind::Step { .. } | ExprKind::Call(..) | ExprKind::Builtin(Builtin::Modf, _)
    )
}
