//! Walks expressions, resolves their names, and keeps the arena of the function or initialiser being checked.

use std::sync::Arc;

use glsl_lang::ast::{self, ExprData as Syntax};

use super::names::Wanted;
use super::scope::{Named, Symbol};
use super::{Checker, Outcome};
use crate::base::diagnostic::Code;
use crate::base::limits;
use crate::glsl::builtin::{self, Builtin, Predeclared};
use crate::glsl::tree::*;
use crate::glsl::types::{Constant, Literal, Type};
use crate::glsl::webgl;

#[derive(Default)]
pub(super) struct Body {
    pub expressions: Expressions,
    facts: Vec<Facts>,
    pub accesses: Vec<Access>,
    pub locals: Vec<Local>,
    pub calls: Vec<(Arc<Signature>, TokenRange)>,
    pub suspect_loops: Vec<(TokenRange, Option<ExprId>)>,
    /// What the function returns. Outside functions there is none.
    pub result: Option<Type>,
    pub const_parameters: Vec<bool>,
    pub returns: bool,
    /// Some of it did not parse, so what it seems to lack may be there.
    pub skipped: bool,
    pub loops: u32,
    pub switches: u32,
    /// Of the loops that are open, in GLSL ES 1.00.
    pub loop_indices: Vec<LocalId>,
    /// Of the statements that are open.
    pub depth: u32,
    /// Of the expressions that are open.
    recursion: u32,
}

/// What the rules ask of an expression as a whole.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    /// A constant counts as one level, however it is written.
    height: u16,
    pub has_effects: bool,
    /// It is made only of constants and loop indices.
    pub is_steady: bool,
}

impl Body {
    pub fn of_function(signature: &Signature, tokens: usize) -> Self {
        Self {
            expressions: Expressions(Vec::with_capacity(tokens * 5 / 8)),
            facts: Vec::with_capacity(tokens * 5 / 8),
            result: Some(signature.result.clone()),
            const_parameters: signature.parameters.iter().map(|parameter| parameter.is_const).collect(),
            depth: 1,
            ..Self::default()
        }
    }

    pub fn facts(&self, id: ExprId) -> Facts {
        self.facts[id.0 as usize]
    }

    pub fn take_expressions(&mut self) -> (Expressions, Vec<Access>) {
        self.facts.clear();
        (std::mem::take(&mut self.expressions), std::mem::take(&mut self.accesses))
    }
}

impl Checker<'_> {
    /// Runs `check`, and then drops the expressions that it left in the arena.
    pub(super) fn aside<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let kept = self.body.facts.len();
        let result = check(self);
        self.body.expressions.0.truncate(kept);
        self.body.facts.truncate(kept);
        if self.body.result.is_none() && kept == 0 {
            self.body.accesses.clear();
        }
        result
    }

    /// An expression whose whole value is used.
    pub(super) fn value(&mut self, expression: &ast::Expr) -> Outcome<ExprId> {
        let id = self.expression(expression)?;
        let expr = &self.body.expressions[id];
        let whole = if let ExprKind::Index(base, _) = expr.kind { &self.body.expressions[base] } else { expr };
        match &whole.kind {
            ExprKind::Global(global) if matches!(global.storage, Storage::Block { .. }) => {
                self.mismatch(expr.span, "a uniform block has no value of its own: name one of its members").stop()
            }
            _ if self.lacks_size(id) => self.refuse_unsized(id),
            _ => Ok(id),
        }
    }

    /// Whether this is `gl_ClipDistance` or `gl_CullDistance` as it is built in, with no size.
    pub(super) fn lacks_size(&self, id: ExprId) -> bool {
        let ExprKind::Global(global) = &self.body.expressions[id].kind else { return false };
        global.is_resizable() && global.span == TokenRange::default()
    }

    pub(super) fn refuse_unsized<T>(&mut self, id: ExprId) -> Outcome<T> {
        let message = "this array has no size, so it takes only constant indices";
        let help = "declare it with a size, as in `out float gl_ClipDistance[ 2 ];`";
        self.mismatch(self.body.expressions[id].span, message).help(help).stop()
    }

    pub(super) fn expression(&mut self, expression: &ast::Expr) -> Outcome<ExprId> {
        let span = self.span(expression);
        if self.body.recursion == limits::EXPRESSION_DEPTH {
            self.too_deep(span);
            return self.already_reported();
        }
        self.body.recursion += 1;
        let checked = match &expression.content {
            Syntax::Variable(name) => self.name(self.named_at(&name.0, span)),
            Syntax::IntConst(value) => self.literal(Literal::Int(*value), Type::INT, span),
            Syntax::UIntConst(value) => self.literal(Literal::Uint(*value), Type::UINT, span),
            Syntax::BoolConst(value) => self.literal(Literal::Bool(*value), Type::BOOL, span),
            Syntax::FloatConst(value) => self.literal(Literal::Float(*value), Type::FLOAT, span),
            Syntax::DoubleConst(value) => self.literal(Literal::Float(*value as f32), Type::FLOAT, span),
            Syntax::Unary(op, operand) => self.unary(op, operand, span),
            Syntax::PostInc(target) => self.step(BinaryOp::Add, target, true, span),
            Syntax::PostDec(target) => self.step(BinaryOp::Subtract, target, true, span),
            Syntax::Binary(op, left, right) => self.binary(op, left, right, span),
            Syntax::Assignment(target, op, value) => self.assign(op, target, value, span),
            Syntax::Ternary(condition, accept, reject) => self.select(condition, accept, reject, span),
            Syntax::Comma(first, second) => self.sequence(first, second, span),
            Syntax::Bracket(base, index) => self.index(base, index, span),
            Syntax::Dot(base, field) => self.field(base, field, span),
            Syntax::FunCall(callee, arguments) => self.call(callee, arguments, span),
        };
        self.body.recursion -= 1;
        checked
    }

    /// Checks two operands, the second even where the first has an error.
    pub(super) fn pair(&mut self, left: &ast::Expr, right: &ast::Expr) -> Outcome<(ExprId, ExprId)> {
        let (left, right) = (self.value(left), self.value(right));
        Ok((left?, right?))
    }

    pub(super) fn push(
        &mut self,
        kind: ExprKind,
        ty: Type,
        constant: Option<Constant>,
        span: TokenRange,
    ) -> Outcome<ExprId> {
        let mut facts = Facts { height: 1, has_effects: false, is_steady: true };
        if let Some(constant) = &constant {
            self.item.checked.folded += match kind {
                ExprKind::Local(_) | ExprKind::Global(_) => 0,
                ExprKind::Binary(_, left, _) => self.body.expressions[left].ty.components() as usize,
                _ => constant.len(),
            };
            if self.shader.folded + self.item.checked.folded > limits::CONSTANT_COMPONENTS && !self.has_given_up() {
                let message = format!(
                    "the constant expressions of this shader come to more than {} numbers",
                    limits::CONSTANT_COMPONENTS
                );
                self.error(Code::Limit, span, message);
            }
            if self.item.spoiled && self.has_given_up() {
                return self.already_reported();
            }
        } else {
            match &kind {
                ExprKind::Local(local) => facts.is_steady = self.body.loop_indices.contains(local),
                ExprKind::Global(_) => facts.is_steady = false,
                ExprKind::Call(..)
                | ExprKind::Assign { .. }
                | ExprKind::Step { .. }
                | ExprKind::Builtin(Builtin::Modf, _) => {
                    (facts.has_effects, facts.is_steady) = (true, false);
                }
                _ => {}
            }
            for operand in kind.operands().map(|operand| self.body.facts(operand)) {
                facts.height = facts.height.max(operand.height + 1);
                facts.has_effects |= operand.has_effects;
                facts.is_steady &= operand.is_steady;
            }
        }
        self.body.facts.push(facts);
        self.body.expressions.0.push(Expr { kind, ty, constant, span });
        Ok(ExprId(self.body.facts.len() as u32 - 1))
    }

    /// Refuses an expression that is too deep for Chromium, which puts `above` levels between it and its statement.
    pub(super) fn expect_shallow(&mut self, id: ExprId, above: u32) -> Outcome<()> {
        if self.body.depth + above + u32::from(self.body.facts(id).height) > webgl::DEPTH {
            self.too_deep(self.body.expressions[id].span);
            return self.already_reported();
        }
        Ok(())
    }

    fn literal(&mut self, value: Literal, ty: Type, span: TokenRange) -> Outcome<ExprId> {
        self.push(ExprKind::Literal, ty, Some(Constant::One(value)), span)
    }

    fn name(&mut self, named: Named) -> Outcome<ExprId> {
        let Some(entry) = self.scopes.get(named.id) else {
            return match builtin::predeclared(named.name, self.dialect) {
                Ok(Predeclared::Variable(global)) => self.global_expression(Arc::clone(global), named.span),
                Ok(Predeclared::Constant(value)) => self.literal(Literal::Int(*value), Type::INT, named.span),
                Err(reason) => {
                    let is_function = builtin::family(named.id).is_some_and(|family| family.exists(self.dialect));
                    let call =
                        is_function.then(|| format!("`{}` is a built-in function, and needs arguments", named.name));
                    self.undeclared(named, Wanted::Variable, reason.or(call))
                }
            };
        };
        let what = match &entry.symbol {
            Symbol::Local(local) => return self.local_expression(*local, named.span),
            Symbol::Global(global) => return self.global_expression(Arc::clone(global), named.span),
            &Symbol::Member(ref block, index) => {
                let block = self.global_expression(Arc::clone(block), named.span)?;
                return self.field_at(block, index, named.span);
            }
            Symbol::Spoiled => return self.already_reported(),
            Symbol::Struct(_) => "a struct",
            Symbol::Functions(_) => "a function",
            Symbol::Block => "a uniform block",
        };
        let declared = self.place_of_token(entry.token);
        self.mismatch(named.span, format!("`{}` is {what}, not a variable", named.name))
            .label(declared, "declared here")
            .stop()
    }

    pub(super) fn local_expression(&mut self, id: LocalId, span: TokenRange) -> Outcome<ExprId> {
        let local = &self.body.locals[id.0 as usize];
        self.push(ExprKind::Local(id), local.ty.clone(), local.constant.clone(), span)
    }

    fn global_expression(&mut self, global: Arc<Global>, span: TokenRange) -> Outcome<ExprId> {
        let constant = match (&global.initializer, global.storage) {
            (Some(initializer), Storage::Const) => initializer.expressions[initializer.value].constant.clone(),
            _ => None,
        };
        self.body.accesses.push(Access { global: Arc::clone(&global), reads: true, writes: false, span });
        let ty = global.ty.clone();
        self.push(ExprKind::Global(global), ty, constant, span)
    }
}
