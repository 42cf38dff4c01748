//! Blocks, branches, `switch` and jumps.

use glsl_lang::ast;
use rustc_hash::FxHashMap;

use super::scope::Symbol;
use super::{Checker, Outcome};
use crate::base::diagnostic::{Code, Fix};
use crate::base::stage::Stage;
use crate::glsl::parse::Level;
use crate::glsl::tree::*;
use crate::glsl::types::{Literal, Type};
use crate::glsl::webgl;

impl Checker<'_> {
    /// Parses and checks the block that ends `span`, in the current scope.
    pub(super) fn block(&mut self, span: TokenRange) -> Block {
        let mut block = Block::new();
        self.each_statement(span, |checker, statement| checker.statement(statement, &mut block));
        block
    }

    fn each_statement(&mut self, span: TokenRange, mut visit: impl FnMut(&mut Self, &ast::Statement)) {
        let inside = self.piece.block(self.item.first_token + span.end - 1);
        let closer = TokenRange { start: span.end - 1, end: span.end };
        self.nested(closer, |checker| {
            let mut next = inside.start;
            while next < inside.end && !checker.has_given_up() {
                let piece = checker.parser.outline.piece(next, inside.end);
                next = checker.with_piece(piece, Level::Local, |checker, parsed| {
                    parsed.statements().iter().for_each(|statement| visit(checker, statement));
                });
            }
        });
    }

    /// Goes a level deeper, as Chromium counts levels.
    pub(super) fn nested(&mut self, span: TokenRange, inside: impl FnOnce(&mut Self)) {
        if self.body.depth >= webgl::DEPTH {
            self.too_deep(span);
            return;
        }
        self.body.depth += 1;
        inside(self);
        self.body.depth -= 1;
    }

    pub(super) fn too_deep(&mut self, span: TokenRange) {
        if !self.has_given_up() {
            let message =
                format!("statements and operators are nested more than the {} deep that WebGL allows", webgl::DEPTH);
            self.error(Code::Limit, span, message).help("split it up, with variables or functions for its parts");
        }
    }

    fn statement(&mut self, statement: &ast::Statement, block: &mut Block) {
        let span = self.span(statement);
        match &statement.content {
            ast::StatementData::Declaration(declaration) => self.declaration(declaration, Some(block)),
            ast::StatementData::Expression(expression) => {
                let evaluated = expression.0.as_ref().filter(|expression| !self.names_struct(expression));
                block.extend(evaluated.and_then(|expression| self.root(expression).ok()).map(Statement::Expr));
            }
            ast::StatementData::Compound(_) => block.push(Statement::Block(self.scoped(|checker| checker.block(span)))),
            ast::StatementData::Selection(selection) => {
                self.nested(span, |checker| checker.selection(selection, block))
            }
            ast::StatementData::Switch(switch) => {
                self.nested(span, |checker| block.extend(checker.switch(switch, span)))
            }
            ast::StatementData::Iteration(iteration) => {
                self.nested(span, |checker| checker.iteration(iteration, block))
            }
            ast::StatementData::Jump(jump) => block.extend(self.jump(jump, span)),
            ast::StatementData::CaseLabel(_) => {
                self.misplaced(span, "a label must stand directly inside a `switch`");
            }
        }
    }

    /// `S;` is a declaration of nothing, which the parser cannot tell from an expression.
    fn names_struct(&self, expression: &ast::Expr) -> bool {
        let ast::ExprData::Variable(name) = &expression.content else { return false };
        self.scopes.get(self.named(name).id).is_some_and(|entry| matches!(entry.symbol, Symbol::Struct(_)))
    }

    /// The body of a branch or a loop, in the current scope.
    pub(super) fn branch(&mut self, statement: &ast::Statement) -> Block {
        let span = self.span(statement);
        if let ast::StatementData::Compound(_) = statement.content {
            return self.block(span);
        }
        let mut block = Block::new();
        self.nested(span, |checker| checker.statement(statement, &mut block));
        block
    }

    /// An expression that is no part of another.
    pub(super) fn root(&mut self, expression: &ast::Expr) -> Outcome<ExprId> {
        let value = self.value(expression)?;
        self.expect_shallow(value, 0).map(|()| value)
    }

    pub(super) fn condition(&mut self, expression: &ast::Expr) -> Outcome<ExprId> {
        let value = self.root(expression)?;
        self.expect_bool(value).map(|()| value)
    }

    fn selection(&mut self, selection: &ast::SelectionStatement, block: &mut Block) {
        let condition = self.condition(&selection.cond);
        let (accept, reject) = match &selection.rest.content {
            ast::SelectionRestStatementData::Statement(accept) => (accept, None),
            ast::SelectionRestStatementData::Else(accept, reject) => (accept, Some(reject)),
        };
        let accept = self.scoped(|checker| checker.branch(accept));
        let reject = reject.map(|reject| self.scoped(|checker| checker.branch(reject))).unwrap_or_default();
        block.extend(condition.map(|condition| Statement::If { condition, accept, reject }));
    }

    fn switch(&mut self, switch: &ast::SwitchStatement, span: TokenRange) -> Outcome<Statement> {
        let selector = self.root(&switch.head).and_then(|selector| match &self.body.expressions[selector] {
            Expr { ty: Type::INT | Type::UINT, .. } => Ok(selector),
            Expr { ty, span, .. } => {
                self.mismatch(*span, format!("`switch` needs `int` or `uint`, but this is `{ty}`")).stop()
            }
        });
        let ty = selector.as_ref().ok().map(|&selector| self.body.expressions[selector].ty.clone());
        let (mut cases, mut seen) = (Vec::<Case>::new(), FxHashMap::default());
        let (mut bare_label, mut warned) = (None, false);
        self.body.switches += 1;
        let outer = self.scopes.enter();
        self.each_statement(span, |checker, statement| {
            let span = checker.span(statement);
            if let ast::StatementData::CaseLabel(label) = &statement.content {
                let label = checker.aside(|checker| checker.case_label(label, ty.as_ref()));
                if let Some(earlier) =
                    label.as_ref().ok().and_then(|label| seen.insert(label.map(Literal::integer), span))
                {
                    let earlier = checker.place(earlier);
                    checker
                        .error(Code::Redefinition, span, "the `switch` already has this label")
                        .label(earlier, "first used here");
                }
                cases.push(Case { label: label.unwrap_or(None), body: Block::new() });
                bare_label = Some(span);
            } else if let Some(case) = cases.last_mut() {
                checker.statement(statement, &mut case.body);
                if !sets_precision(statement) {
                    bare_label = None;
                }
            } else if !std::mem::replace(&mut warned, true) && !checker.body.skipped {
                checker.misplaced(span, "expected `case` or `default` before the first statement of a `switch`");
                checker.excuse(checker.piece.start..checker.piece.end);
            }
        });
        self.scopes.leave(outer);
        self.body.switches -= 1;
        if let Some(label) = bare_label
            && !self.body.skipped
        {
            let colon =
                self.tokens[(self.item.first_token + label.start) as usize..].iter().find(|token| token.is(":"));
            let fix = colon
                .map(|colon| Fix::safe("add `break;`").insert_after(self.parser.text.spelled_at(colon), " break;"));
            let problem = self.misplaced(label, "the last label of a `switch` needs a statement after it");
            problem.help("add `break;`").fixes.extend(fix);
        }
        Ok(Statement::Switch { selector: selector?, cases })
    }

    fn case_label(&mut self, label: &ast::CaseLabel, selector: Option<&Type>) -> Outcome<Option<Literal>> {
        let ast::CaseLabelData::Case(value) = &label.content else { return Ok(None) };
        let value = self.value(value)?;
        let Some(selector) = selector else { return self.already_reported() };
        self.expect_type(value, selector, || "a label of this `switch`".into())?;
        match &self.body.expressions[value] {
            Expr { constant: Some(constant), .. } => Ok(Some(constant[0])),
            Expr { span, .. } => self.mismatch(*span, "a `case` needs a constant").stop(),
        }
    }

    fn jump(&mut self, jump: &ast::JumpStatement, span: TokenRange) -> Outcome<Statement> {
        match &jump.content {
            ast::JumpStatementData::Break if self.body.loops + self.body.switches > 0 => Ok(Statement::Break),
            ast::JumpStatementData::Break => self.misplaced(span, "`break` must be inside a loop or a `switch`").stop(),
            ast::JumpStatementData::Continue if self.body.loops > 0 => Ok(Statement::Continue),
            ast::JumpStatementData::Continue => self.misplaced(span, "`continue` must be inside a loop").stop(),
            ast::JumpStatementData::Discard if self.dialect.stage == Stage::Fragment => Ok(Statement::Discard),
            ast::JumpStatementData::Discard => self.misplaced(span, "only the fragment shader can `discard`").stop(),
            ast::JumpStatementData::Return(value) => {
                self.body.returns = true;
                match (value, self.body.result.clone().unwrap_or(Type::Void)) {
                    (None, Type::Void) => Ok(Statement::Return(None)),
                    (None, result) => {
                        self.mismatch(span, format!("this `return` needs a value of type `{result}`")).stop()
                    }
                    (Some(_), Type::Void) => self.mismatch(span, "a `void` function cannot return a value").stop(),
                    (Some(value), result) => {
                        let value = self.value(value)?;
                        self.expect_type(value, &result, || "the function's result".into())?;
                        self.expect_shallow(value, 1).map(|()| Statement::Return(Some(value)))
                    }
                }
            }
        }
    }
}

fn sets_precision(statement: &ast::Statement) -> bool {
    matches!(&statement.content, ast::StatementData::Declaration(declaration)
        if matches!(declaration.content, ast::DeclarationData::Precision(..)))
}
