//! Help that is computed from the library: where a missing name or place is, and what took its place.

pub mod history;
mod lost_place;
mod undeclared;

use std::ops::Range;

pub use lost_place::lost_place;

use crate::base::stage::Stage;
use crate::check::{Checker, Program};
use crate::glsl::outline::{Directive, Guard, Outline, Role};
use crate::glsl::{Detail, Place, Problem};
use crate::graft::Graft;
use crate::patch::Global;

/// The lines of help for a problem of the compiler's.
pub fn problem(problem: &Problem, program: &Program, checker: &Checker) -> Vec<String> {
    let computed = match &problem.detail {
        Detail::Undeclared { name } => return undeclared::explain(name, problem, program, checker),
        Detail::Redefinition { name } => redefinition(name, problem, program),
        Detail::Syntax { previous, fault: None } if problem.help.is_none() => {
            outside_functions(previous, problem, program)
        }
        _ => None,
    };
    problem.help.clone().into_iter().chain(computed).collect()
}

/// Why a fault shows in a program that the user did not name.
pub fn shadow_pass(graft: &Graft) -> Option<String> {
    let program = graft.subject.pass.shadow_program()?;
    Some(format!("`castShadow` gives the edits to the `{program}` program too; `shadow = false` keeps one out"))
}

/// Spots a statement that was put at a place among the declarations.
fn outside_functions(previous: &Range<usize>, problem: &Problem, program: &Program) -> Option<String> {
    let Place { stage, range } = &problem.place;
    let text = &program.shaders[*stage].text;
    let starts_anew = matches!(&text[previous.clone()], ";" | "}");
    (starts_anew && Outline::of(text).function_at(range.start).is_none()).then(|| {
        "this place is outside any function; for statements, choose a chunk that `shadergraft chunks --program` shows in `main()`".into()
    })
}

fn redefinition(name: &str, problem: &Problem, program: &Program) -> Option<String> {
    let places = [&problem.place, &problem.labels.first()?.0];
    let [again, first] = places.map(|place| program.origin(place));
    if let Some(chunk) = program.graft.catalog.chunk_at(&first).filter(|_| again == first && !first.is_users()) {
        return Some(format!("`{}` is included twice: the program has it already", chunk.name));
    }
    if again == first {
        return Some("this code is repeated, by an unrolled loop or by `count`: put it in `{ }`".into());
    }
    let Some(theirs) = places.into_iter().find(|place| !program.origin(place).is_users()) else {
        let declared = program.graft.material.patches.declarations.globals.get(name);
        let is_function = || {
            let outline = Outline::of(&program.shaders[problem.place.stage].text);
            outline.find(name).any(|found| found.range == problem.place.range && found.role == Role::Function)
        };
        return Some(match declared.map(|declared| &declared.value) {
            Some(Global::Uniform(_)) => {
                "`[uniforms]` declares it for you: drop your own line, or add `declare = false`".into()
            }
            Some(_) => "the patch's table declares it for you: drop your own line".into(),
            None if is_function() => {
                "rename one; or, if patches share it, move it to a patch that each lists in `requires`".into()
            }
            None => "rename one; or, if patches share it, let each list it under `[uniforms]` or `[varyings]`".into(),
        });
    };
    let outline = Outline::of(&program.shaders[theirs.stage].text);
    let guards = conditions(outline.guards(theirs.range.start), theirs.stage, program);
    let when = if guards.is_empty() { guards } else { format!(" under {guards}") };
    Some(format!("{} has its own `{name}`{when}: give yours another name", program.graft.catalog.library.name()))
}

/// Guards of an assembled shader as they were written, with the names of counts and not their values.
fn conditions<'a>(guards: impl Iterator<Item = &'a Guard<'a>>, stage: Stage, program: &Program) -> String {
    let written = |line: &Directive| {
        let origin = program.origin(&Place { stage, range: line.range.end - line.rest.len()..line.range.end });
        if origin.is_users() { line.rest } else { origin.text() }.to_owned()
    };
    guards.map(|guard| guard.describe(written)).collect::<Vec<_>>().join(" and ")
}
