//! Help that is computed from the library: where a missing name or place is, and what took its place.

pub mod history;
mod lost_place;
mod undeclared;

pub use lost_place::{lost_place, unknown_chunk};

use crate::check::{Checker, Program};
use crate::glsl::{Detail, Problem};
use crate::outline::Outline;
use crate::patch::Global;

/// The lines of help for a problem of the compiler's.
pub fn problem(problem: &Problem, program: &Program, checker: &Checker) -> Vec<String> {
    let computed = match &problem.detail {
        Detail::Undeclared { name } => return undeclared::explain(name, problem, program, checker),
        Detail::Redefinition { name } => redefinition(name, problem, program),
        _ => None,
    };
    problem.help.clone().into_iter().chain(computed).collect()
}

fn redefinition(name: &str, problem: &Problem, program: &Program) -> Option<String> {
    let places = [&problem.place, &problem.labels.first()?.0];
    let Some(theirs) = places.into_iter().find(|place| !program.origin(place).is_users()) else {
        let declared = program.graft.material.patches.declarations.globals.get(name);
        return Some(match declared.map(|declared| &declared.value) {
            Some(Global::Uniform(_)) => {
                "`[uniforms]` declares it for you: drop your own line, or add `declare = false`".into()
            }
            Some(_) => "the patch's table declares it for you: drop your own line".into(),
            None => "rename one; or, if patches share it, let each list it under `[uniforms]` or `[varyings]`".into(),
        });
    };
    let outline = Outline::of(&program.shaders[theirs.stage].text);
    let guards: Vec<_> = outline.guards(theirs.range.start).map(ToString::to_string).collect();
    let when = if guards.is_empty() { String::new() } else { format!(" under {}", guards.join(" and ")) };
    Some(format!("{} has its own `{name}`{when}: give yours another name", program.graft.catalog.library.name()))
}
