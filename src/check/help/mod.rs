//! Help that is computed from the library: where a missing name or place is, and what took its place.

mod changed;
pub mod history;
mod lost_place;
mod redefinition;
mod renamed;
mod rewrite;
pub mod room;
mod shadow;
mod undeclared;
mod unknown_chunk;

use std::ops::Range;

use history::Namespace;
pub use lost_place::lost_place;

use crate::base::diagnostic::{Code, Diagnostic, Error, Fix};
use crate::base::stage::Stage;
use crate::check::checker::Checker;
use crate::check::program::Program;
use crate::glsl::outline::{Directive, Guard, Outline};
use crate::glsl::{Detail, Place, Problem};
use crate::graft::Failure;
use crate::patch::Fault;

/// Lines of help, and the fixes that do what they say.
#[derive(Default)]
struct Advice {
    help: Vec<String>,
    fixes: Vec<Fix>,
}

/// Adds the help and the fixes for a problem of the compiler's.
pub fn problem(diagnostic: Diagnostic, problem: &Problem, program: &Program, checker: &Checker) -> Diagnostic {
    let diagnostic = advise(problem, program, checker).give(diagnostic);
    if diagnostic.is_error() && shadow::is_shadow_pass(program.graft) {
        return shadow::problem(diagnostic, problem, program, checker);
    }
    diagnostic
}

/// The diagnostics of a graft that failed, with their help. Every command gets them through this, by `?`.
impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        let (graft, faults) = match failure {
            Failure::Refused(error) => return error,
            Failure::Incomplete { graft, faults } => (graft, faults),
        };
        let explain = |(stage, fault): (Stage, Fault)| {
            let (diagnostic, material) = (fault.diagnostic(stage), &graft.material.name);
            let explained = match &fault {
                Fault::UnknownChunk { name, span } => {
                    unknown_chunk::explain(name, span, stage, &graft).give(diagnostic)
                }
                Fault::Lost(lost) if shadow::is_shadow_pass(&graft) => shadow::lost_place(diagnostic, lost, &graft),
                Fault::Lost(lost) => lost_place(diagnostic, lost, stage, &graft).or_help(format!(
                    "`shadergraft expand --material {material} --stage {stage} --stock` prints the text to search"
                )),
                Fault::Explained(_) => diagnostic,
            };
            graft.present(explained, Some(stage), None)
        };
        Error { diagnostics: faults.into_iter().map(explain).collect() }
    }
}

fn advise(problem: &Problem, program: &Program, checker: &Checker) -> Advice {
    let compilers = Advice {
        help: problem.help.iter().cloned().collect(),
        fixes: problem.fixes.iter().filter_map(|fix| program.trace_fix(fix)).collect(),
    };
    if problem.code == Code::TypeMismatch
        && let Some(help) = changed::explain(problem, program, checker)
    {
        // A conversion would make the code compile, and hide that it means something else now.
        return Advice { help, fixes: compilers.into_guesses().fixes };
    }
    match &problem.detail {
        Detail::Undeclared { name } => undeclared::explain(name, &problem.place, compilers, program, checker),
        Detail::NoField { structure, name } => {
            let revision = program.graft.catalog.library.revision();
            match history::absence(Namespace::Glsl, &format!("{structure}.{name}"), revision) {
                Some(absence) => renamed::field(&absence, &problem.place, program).and(compilers.into_guesses()),
                None => compilers,
            }
        }
        Detail::Redefinition { name } => {
            compilers.and(redefinition::explain(name, problem, program).unwrap_or_default())
        }
        Detail::Exhausted { resource, takers } => {
            compilers.and(Advice { help: room::explain(resource, takers, program), fixes: Vec::new() })
        }
        Detail::Syntax { previous, fault: None } if problem.help.is_none() => {
            outside_functions(previous, problem, program).map_or(compilers, Advice::from)
        }
        _ if problem.code == Code::UnfedUniform => compilers.fixes(rewrite::list_uniform(&problem.place, program)),
        _ => compilers,
    }
}

impl Advice {
    fn fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Advice {
        self.fixes.extend(fixes);
        self
    }

    fn and(mut self, other: Advice) -> Advice {
        self.help.extend(other.help);
        self.fixes(other.fixes)
    }

    /// The same, for when there is a likelier explanation.
    fn into_guesses(self) -> Advice {
        Advice { help: self.help, fixes: self.fixes.into_iter().map(Fix::into_guess).collect() }
    }

    fn give(self, mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.help.extend(self.help);
        diagnostic.fixes(self.fixes)
    }
}

impl From<String> for Advice {
    fn from(help: String) -> Advice {
        Advice { help: vec![help], fixes: Vec::new() }
    }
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

/// Guards of an assembled shader as they were written, with the names of counts and not their values.
fn conditions<'a>(guards: impl Iterator<Item = &'a Guard<'a>>, stage: Stage, program: &Program) -> String {
    let written = |line: &Directive| {
        let origin = program.origin(&Place { stage, range: line.range.end - line.rest.len()..line.range.end });
        if origin.is_users() { line.rest } else { origin.text() }.to_owned()
    };
    guards.map(|guard| guard.describe(written)).collect::<Vec<_>>().join(" and ")
}
