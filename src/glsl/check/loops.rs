//! Loops, and the few forms of them that Appendix A of GLSL ES 1.00 leaves to WebGL 1.

use glsl_lang::ast::{self, IterationStatementData as Iteration};

use super::declaration::Declarator;
use super::{Checker, Outcome, endless};
use crate::glsl::tree::*;
use crate::glsl::types::Type;

const FORM: &str = "GLSL ES 1.00 has only loops such as `for ( int i = 0; i < LIMIT; i ++ )`, whose start, limit and \
    step are constant; use `break` to leave one early";

impl Checker<'_> {
    pub(super) fn iteration(&mut self, iteration: &ast::IterationStatement, block: &mut Block) {
        let whole = self.span(iteration);
        let keyword = TokenRange { start: whole.start, end: whole.start + 1 };
        if self.is_es100() && !matches!(iteration.content, Iteration::For(..)) {
            self.misplaced(keyword, "WebGL 1 has no `while` or `do` loops").help(FORM);
        }
        let (outer, indices) = (self.scopes.enter(), self.body.loop_indices.len());
        let mut head = Block::new();
        self.body.loops += 1;
        let (condition, step, body) = match &iteration.content {
            Iteration::While(condition, body) => {
                (self.loop_condition(condition, &mut head).ok(), None, self.branch(body))
            }
            Iteration::DoWhile(body, condition) => {
                let body = self.scoped(|checker| checker.branch(body));
                (self.condition(condition).ok(), None, body)
            }
            Iteration::For(start, rest, body) => {
                let was_spoiled = std::mem::take(&mut self.item.spoiled);
                match &start.content {
                    ast::ForInitStatementData::Declaration(declaration) => {
                        self.declaration(declaration, Some(&mut head))
                    }
                    ast::ForInitStatementData::Expression(start) => {
                        head.extend(start.as_ref().and_then(|start| self.root(start).ok()).map(Statement::Expr));
                    }
                }
                let condition =
                    rest.condition.as_ref().and_then(|condition| self.loop_condition(condition, &mut head).ok());
                let step = rest.post_expr.as_ref().and_then(|step| self.root(step).ok());
                if self.is_es100() {
                    self.expect_counted(keyword, &head, condition, step);
                }
                self.item.spoiled |= was_spoiled;
                (condition, step, self.branch(body))
            }
        };
        self.body.loops -= 1;
        self.body.loop_indices.truncate(indices);
        self.scopes.leave(outer);

        let test_last = matches!(iteration.content, Iteration::DoWhile(..));
        if !test_last && endless::is_suspect(condition.map(|condition| &self.body.expressions[condition]), &body) {
            self.body.suspect_loops.push((keyword, condition));
        }
        let statement = Statement::Loop { condition, test_last, step, body };
        if head.is_empty() {
            block.push(statement);
        } else {
            head.push(statement);
            block.push(Statement::Block(head));
        }
    }

    /// A condition that declares a variable becomes an assignment to one declared in `head`.
    fn loop_condition(&mut self, condition: &ast::Condition, head: &mut Block) -> Outcome<ExprId> {
        let (ty, name, value) = match &condition.content {
            ast::ConditionData::Expr(expression) => return self.condition(expression),
            ast::ConditionData::Assignment(ty, name, value) => (ty, name, value),
        };
        let declarator = Declarator { name, brackets: None, initializer: Some(value) };
        self.variables(ty, std::iter::once(declarator), Some(head))?;
        let Some(Statement::Declare(local, value @ Some(_))) = head.last_mut() else { return self.already_reported() };
        let (local, span) = (*local, self.span(condition));
        let is_constant = self.body.locals[local.0 as usize].constant.is_some();
        let assigned = if is_constant { None } else { value.take() };
        let Some(value) = assigned else {
            let constant = self.local_expression(local, span)?;
            return self.expect_bool(constant).map(|()| constant);
        };
        self.expect_bool(value)?;
        let target = self.local_expression(local, span)?;
        self.push(ExprKind::Assign { op: None, target, value }, Type::BOOL, None, span)
    }

    /// Requires a loop that could be unrolled, and keeps its body from changing its index.
    fn expect_counted(&mut self, keyword: TokenRange, head: &Block, condition: Option<ExprId>, step: Option<ExprId>) {
        let expressions = &self.body.expressions;
        let is_constant = |value: ExprId| expressions[value].constant.is_some();
        let span = |value: Option<ExprId>| value.map_or(keyword, |value| expressions[value].span);
        let fault = match head[..] {
            [Statement::Declare(index, start), ..] => {
                self.body.loop_indices.push(index);
                let local = &self.body.locals[index.0 as usize];
                let is_index =
                    |value: ExprId| matches!(expressions[value].kind, ExprKind::Local(local) if local == index);
                use BinaryOp::*;
                let compares = |condition: ExprId| match expressions[condition].kind {
                    ExprKind::Binary(Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual, left, right) => {
                        is_index(left) && is_constant(right)
                    }
                    _ => false,
                };
                let advances = |step: ExprId| match expressions[step].kind {
                    ExprKind::Step { target, .. } => is_index(target),
                    ExprKind::Assign { op: Some(Add | Subtract), target, value } => {
                        is_index(target) && is_constant(value)
                    }
                    _ => false,
                };
                if head.len() > 1 || !matches!(local.ty, Type::INT | Type::FLOAT) {
                    Some((local.span, "a loop must declare one index, an `int` or a `float`"))
                } else if !start.is_some_and(is_constant) {
                    Some((span(start), "the index of a loop must start at a constant"))
                } else if !condition.is_some_and(compares) {
                    Some((span(condition), "a loop must compare its index with a constant"))
                } else {
                    (!step.is_some_and(advances)).then(|| (span(step), "a loop must step its index by a constant"))
                }
            }
            _ => Some((keyword, "a loop must declare its index")),
        };
        if let Some((span, message)) = fault
            && !self.item.spoiled
        {
            self.misplaced(span, format!("in WebGL 1, {message}")).help(FORM);
        }
    }
}
