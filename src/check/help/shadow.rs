//! Why a fault shows in a program that the user did not name, and how to keep an edit out of it.

use super::rewrite;
use crate::base::diagnostic::{Diagnostic, Fix};
use crate::base::source::Span;
use crate::check::checker::Checker;
use crate::check::program::Program;
use crate::glsl::Problem;
use crate::graft::{Failure, Graft};
use crate::library::Pass;
use crate::patch::{Fault, Lost};

/// Whether this is a shadow program that the material asked for. Effects bring their own, with no edit to keep out.
pub fn is_shadow_pass(graft: &Graft) -> bool {
    graft.subject.pass != Pass::Color && graft.material.cast_shadow.is_some()
}

/// For a place that a shadow program lacks.
pub fn lost_place(diagnostic: Diagnostic, lost: &Lost, graft: &Graft) -> Diagnostic {
    let span = &lost.alternatives[0].span;
    let is_same = |fault: &Fault| matches!(fault, Fault::Lost(other) if other.alternatives[0].span == *span);
    let is_found_in_color = match in_color(graft) {
        Ok(_) => true,
        Err(Failure::Incomplete { faults, .. }) => !faults.iter().any(|(_, fault)| is_same(fault)),
        Err(Failure::Refused(_)) => false,
    };
    let fix = if is_found_in_color { keep_out(span, graft) } else { None };
    diagnostic.help(help(graft)).fixes(fix)
}

/// For code that a shadow program cannot compile.
pub fn problem(mut diagnostic: Diagnostic, problem: &Problem, program: &Program, checker: &Checker) -> Diagnostic {
    let fix = match &diagnostic.span {
        Some(span) if compiles_in_color(problem, program, checker) == Some(true) => keep_out(span, program.graft),
        _ => None,
    };
    if fix.is_some() {
        // The code is right where it was meant to go, so it may lack something here, but is not misspelt.
        for other in &mut diagnostic.fixes {
            other.safe &= other.changes.iter().all(|change| change.range().is_empty());
        }
    }
    diagnostic.help(help(program.graft)).fixes(fix)
}

fn help(graft: &Graft) -> String {
    let program = graft.base().unwrap_or_default();
    format!("`castShadow` gives the edits to the `{program}` program too; `shadow = false` keeps one out")
}

fn keep_out(span: &Span, graft: &Graft) -> Option<Fix> {
    rewrite::edit_at(graft, span)?.table()?.fix_key("shadow", "false")
}

fn in_color(graft: &Graft) -> Result<Graft, Failure> {
    Graft::new(&graft.catalog, &graft.material, &graft.subject.kind, Pass::Color)
}

/// If the material's own program has the problem too, `shadow = false` would only hide half of it.
fn compiles_in_color(problem: &Problem, program: &Program, checker: &Checker) -> Option<bool> {
    let graft = in_color(program.graft).ok()?;
    let setups = graft.setups(program.variant).ok()?;
    let color = Program::assemble(&graft, program.variant, setups.first()?).ok()?;
    let origin = program.origin(&problem.place);
    Some(!checker.judge(color.texts(), false).problems.iter().any(|other| color.origin(&other.place) == origin))
}
