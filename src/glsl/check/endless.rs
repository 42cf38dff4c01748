//! The loops that Chromium refuses because they never end.
//!
//! It goes by their look: a `for` or `while` with no `break` or `return` of its own, reachable or not, whose
//! condition is absent, a true constant, or a variable that starts as one and is never written.

use rustc_hash::FxHashSet;

use crate::base::diagnostic::Code;
use crate::glsl::problem::Problem;
use crate::glsl::tree::*;
use crate::glsl::types::Literal;

/// Whether a loop is worth a look by [`check`], which needs the whole shader.
pub(super) fn is_suspect(condition: Option<&Expr>, body: &Block) -> bool {
    let is_plain =
        |condition: &Expr| is_true(condition) || matches!(condition.kind, ExprKind::Local(_) | ExprKind::Global(_));
    condition.is_none_or(is_plain) && !leaves(body, true)
}

pub(super) fn check(shader: &Shader) -> Option<Problem> {
    let mut functions = shader.functions.iter().filter(|function| !function.suspect_loops.is_empty()).peekable();
    functions.peek()?;
    let written: FxHashSet<_> =
        shader.accesses().filter(|(access, _)| access.writes).map(|(access, _)| &access.global.name).collect();
    functions.find_map(|function| {
        let locals = always_true(function);
        let stays_true = |condition: ExprId| match &function.expressions[condition] {
            constant if is_true(constant) => true,
            Expr { kind: ExprKind::Local(local), .. } => locals.contains(local),
            Expr { kind: ExprKind::Global(global), .. } => {
                let start = global.initializer.as_ref().map(|start| &start.expressions[start.value]);
                start.is_some_and(is_true) && !written.contains(&global.name)
            }
            _ => false,
        };
        let (keyword, _) = function.suspect_loops.iter().find(|(_, condition)| condition.is_none_or(stays_true))?;
        let message = "this loop never ends, and WebGL refuses such loops";
        let mut problem = Problem::new(Code::Syntax, shader.place(function, *keyword), message);
        problem.help("give it a condition that can change, a `break` or a `return`; `discard` does not count");
        Some(problem)
    })
}

fn is_true(expression: &Expr) -> bool {
    expression.constant.as_ref().is_some_and(|constant| constant[0] == Literal::Bool(true))
}

fn leaves(block: &Block, break_leaves: bool) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Return(_) => true,
        Statement::Break => break_leaves,
        Statement::Loop { .. } | Statement::Switch { .. } => statement.blocks().any(|block| leaves(block, false)),
        _ => statement.blocks().any(|block| leaves(block, break_leaves)),
    })
}

/// The locals that start as a true constant and are never written.
fn always_true(function: &Function) -> FxHashSet<LocalId> {
    let (mut locals, mut blocks) = (FxHashSet::default(), vec![&function.body]);
    while let Some(block) = blocks.pop() {
        for statement in block {
            blocks.extend(statement.blocks());
            if let Statement::Declare(local, Some(value)) = *statement
                && is_true(&function.expressions[value])
            {
                locals.insert(local);
            }
        }
    }
    let mut write = |target: ExprId| {
        if let ExprKind::Local(local) = function.expressions[target].kind {
            locals.remove(&local);
        }
    };
    for expression in function.expressions.iter() {
        match &expression.kind {
            ExprKind::Assign { target, .. } => write(*target),
            ExprKind::Call(signature, arguments) => {
                let passed = signature.parameters.iter().zip(arguments);
                passed.filter(|(parameter, _)| parameter.direction != Direction::In).for_each(|(_, out)| write(*out));
            }
            _ => {}
        }
    }
    locals
}
