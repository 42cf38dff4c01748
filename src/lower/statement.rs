//! Lowers statements. Those that return a `bool` say whether every path through them ends in a jump.

use naga::{BinaryOperator, Block, Expression, Statement as Ir, SwitchCase, SwitchValue};

use super::function::{Body, Home};
use super::std140;
use crate::glsl::{Case, ExprId, Literal, LocalId, Statement, Type};

/// naga writes `else if` as an `if` inside an `else`, and WGSL limits nesting. A longer chain than this is flattened.
const NESTED_ARMS: usize = 16;

impl Body<'_, '_> {
    /// Blocks are not kept, since naga gives every variable of a function a name of its own.
    pub(super) fn statements(&mut self, statements: &[Statement]) -> bool {
        statements.iter().any(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> bool {
        match statement {
            Statement::Declare(local, value) => self.declare(*local, *value),
            Statement::Expr(expr) => self.effect(*expr),
            Statement::Block(statements) => return self.statements(statements),
            Statement::If { .. } if arms(statement).nth(NESTED_ARMS).is_some() => self.flat_chain(statement),
            Statement::If { condition, accept, reject } => return self.branch(*condition, accept, reject),
            Statement::Loop { condition, test_last, step, body } => self.repeat(*condition, *test_last, *step, body),
            Statement::Switch { selector, cases } => self.switch(*selector, cases),
            Statement::Break => return self.jump(Ir::Break),
            Statement::Continue => return self.jump(Ir::Continue),
            Statement::Return(value) => {
                let value = value.and_then(|value| self.evaluate(value));
                return self.jump(Ir::Return { value });
            }
            Statement::Discard => {
                // In WGSL the code after `discard` still runs, for the sake of derivatives. A loop must not.
                self.push(Ir::Kill);
                if self.loops > 0 {
                    self.return_zero();
                    return true;
                }
            }
        }
        false
    }

    fn jump(&mut self, jump: Ir) -> bool {
        self.push(jump);
        true
    }

    fn declare(&mut self, id: LocalId, value: Option<ExprId>) {
        let local = self.local(id);
        if local.constant.is_some() || !std140::has_data(&local.ty) {
            return;
        }
        let value = match value {
            Some(value) => self.value(value),
            None if self.loops > 0 => self.zero(&local.ty),
            None => return,
        };
        let (state, is_constant) = (self.locals[id.0 as usize], self.is_constant(value));
        // naga's writers can name neither a literal nor the result of a call.
        let can_be_named = !is_constant && !matches!(self.ir.function.expressions[value], Expression::CallResult(_));
        match state.home {
            None if can_be_named && !state.assigned => {
                self.name(value, &local.name);
                self.locals[id.0 as usize].home = Some(Home::Value(value));
            }
            None if is_constant && (self.loops == 0 || !state.assigned) => {
                self.local_variable(id, Some(value));
            }
            _ => {
                let (Home::Pointer(pointer) | Home::Value(pointer)) = self.home(id);
                self.store(pointer, value);
            }
        }
    }

    fn branch(&mut self, condition: ExprId, accept: &[Statement], reject: &[Statement]) -> bool {
        if let Some(constant) = &self.expr(condition).constant {
            return self.statements(if constant[0] == Literal::Bool(true) { accept } else { reject });
        }
        let condition = self.value(condition);
        let (accept, accept_jumps) = self.nested(|this| this.statements(accept));
        let (reject, reject_jumps) = self.nested(|this| this.statements(reject));
        self.push(Ir::If { condition, accept, reject });
        accept_jumps && reject_jumps
    }

    /// Lowers a chain of `else if` as a search for the arm that is taken, and then a row of `if`s.
    fn flat_chain(&mut self, chain: &Statement) {
        let taken = self.temporary("arm", &Type::INT);
        let (mut bodies, mut otherwise) = (Vec::new(), &[][..]);
        let selector = self.int(0);
        self.dispatch(selector, 1, |this, _| {
            for (index, (condition, accept, reject)) in (0..).zip(arms(chain)) {
                let (condition, index) = (this.value(condition), this.int(index));
                this.when(condition, |this| {
                    this.store(taken, index);
                    this.push(Ir::Break);
                });
                bodies.push(accept);
                otherwise = reject;
            }
            let last = this.int(bodies.len() as i32);
            this.store(taken, last);
        });
        let taken = self.load(taken);
        for (index, body) in (0..).zip(bodies.into_iter().chain([otherwise])) {
            let index = self.int(index);
            let is_taken = self.binary(BinaryOperator::Equal, taken, index);
            self.when(is_taken, |this| _ = this.statements(body));
        }
    }

    fn repeat(&mut self, condition: Option<ExprId>, test_last: bool, step: Option<ExprId>, body: &[Statement]) {
        // WGSL refuses a loop with no way out, so one with no condition gets a test that never passes.
        let is_over = |this: &mut Self| match condition.map(|it| (it, &this.expr(it).constant)) {
            None => this.boolean(false),
            Some((_, Some(constant))) => this.boolean(constant[0] == Literal::Bool(false)),
            Some((condition, None)) => {
                let condition = this.value(condition);
                this.not(condition)
            }
        };
        self.loops += 1;
        let (body, _) = self.nested(|this| {
            if !test_last {
                let is_over = is_over(this);
                this.when(is_over, |this| this.push(Ir::Break));
            }
            this.statements(body)
        });
        let (continuing, break_if) = self.nested(|this| {
            step.into_iter().for_each(|step| this.effect(step));
            test_last.then(|| is_over(this))
        });
        self.loops -= 1;
        self.push(Ir::Loop { body, continuing, break_if });
    }

    fn switch(&mut self, selector: ExprId, cases: &[Case]) {
        let selector = self.value(selector);
        // A local that one case declares is in scope in the next, where a mere value would not be.
        for statement in cases.iter().flat_map(|case| &case.body) {
            if let Statement::Declare(id, _) = statement {
                self.locals[id.0 as usize].assigned = true;
            }
        }
        let bodies: Vec<_> = cases.iter().map(|case| self.nested(|this| this.statements(&case.body))).collect();
        let mut labels: Vec<_> = cases.iter().map(|case| label(case.label)).collect();
        let all_but_last = &bodies[..bodies.len().saturating_sub(1)];
        let falls_through = all_but_last.iter().any(|(body, jumps)| !jumps && !body.is_empty());
        if !labels.contains(&SwitchValue::Default) {
            labels.push(SwitchValue::Default);
        }
        let mut bodies = bodies.into_iter().map(|(body, _)| body);
        if !falls_through {
            let case = |(index, value)| {
                let body = bodies.next().unwrap_or_default();
                SwitchCase { value, fall_through: body.is_empty() && index + 1 < cases.len(), body }
            };
            let cases = labels.into_iter().enumerate().map(case).collect();
            return self.push(Ir::Switch { selector, cases });
        }

        // WGSL has no fall-through. One switch finds the first case to run, and another is there to be broken out of.
        let first = self.temporary("firstCase", &Type::INT);
        let find = |(index, value)| {
            let index = self.int(index);
            SwitchCase { value, body: self.nested(|this| this.store(first, index)).0, fall_through: false }
        };
        let cases = (0..).zip(labels).map(find).collect();
        self.push(Ir::Switch { selector, cases });
        let selector = self.load(first);
        self.dispatch(selector, 1, |this, _| {
            for (index, accept) in (0..).zip(&mut bodies).filter(|(_, body)| !body.is_empty()) {
                let index = this.int(index);
                let condition = this.binary(BinaryOperator::LessEqual, selector, index);
                this.push(Ir::If { condition, accept, reject: Block::new() });
            }
        });
    }
}

/// The condition and both branches of an `if`, then of each `else if` after it.
fn arms(statement: &Statement) -> impl Iterator<Item = (ExprId, &[Statement], &[Statement])> {
    fn arm(statements: &[Statement]) -> Option<(ExprId, &[Statement], &[Statement])> {
        match statements {
            [Statement::If { condition, accept, reject }] => Some((*condition, accept, reject)),
            [Statement::Block(inner)] => arm(inner),
            _ => None,
        }
    }
    std::iter::successors(arm(std::slice::from_ref(statement)), |(_, _, reject)| arm(reject))
}

fn label(label: Option<Literal>) -> SwitchValue {
    match label {
        Some(Literal::Int(value)) => SwitchValue::I32(value),
        Some(Literal::Uint(value)) => SwitchValue::U32(value),
        _ => SwitchValue::Default,
    }
}
