//! Warnings about patches that compile and are probably wrong. One rule to a file.
//!
//! Two rules look at every valid program. Those that follow data wait until a material has passed: see [`review()`].

mod analysis;
mod coverage;
mod dead_write;
mod divergent_derivative;
mod dropped_feature;
mod late_color;
mod low_precision;
mod missing_return;
mod portable_limit;
mod removal;
mod review;
mod sighting;
mod stale_shadow;
mod unchecked_code;
mod undefined_math;
mod unfed_uniform;
mod unknown_macro;
mod unset_variable;
mod unwritten_varying;

pub use coverage::Coverage;
pub use review::{Evidence, review};
pub use sighting::{Seen, Sighting};
pub use stale_shadow::stale_shadow;
pub use unchecked_code::UncheckedCode;

use crate::base::diagnostic::{Allowed, Code, Diagnostic};
use crate::base::stage::Stages;
use crate::check::Program;
use crate::glsl::{Access, Declared, Function, Place, Problem, Shader};
use crate::project::Material;

/// The rules that look at one valid program.
pub fn program(program: &Program, shaders: Stages<&Shader>) -> Vec<Problem> {
    let functions = shaders.map(Shader::reached_functions);
    let uses = Stages::from_fn(|stage| Uses { shader: shaders[stage], functions: &functions[stage] });
    let mut warnings = unwritten_varying::check(&uses);
    warnings.extend(uses.iter().flat_map(|(_, uses)| unfed_uniform::check(program, uses)));
    warnings
}

/// Whether the project, the material or the patch in which a warning lies allows it.
pub fn is_allowed(diagnostic: &Diagnostic, material: &Material) -> bool {
    let patches =
        material.patches.list.iter().filter(|patch| diagnostic.span.as_ref().is_some_and(|span| patch.holds(span)));
    patches.flat_map(|patch| &patch.allow).chain(&material.allow).any(|allowed| *allowed == Allowed(diagnostic.code))
}

/// The uses of globals in the functions that `main` reaches.
struct Uses<'a> {
    shader: &'a Shader,
    functions: &'a [&'a Declared<Function>],
}

impl Uses<'_> {
    fn iter(&self) -> impl Iterator<Item = (&Declared<Function>, &Access)> {
        self.functions.iter().flat_map(|function| function.accesses.iter().map(move |access| (*function, access)))
    }
}

fn warning(code: Code, place: Place, message: String, help: String) -> Problem {
    Problem { help: Some(help), ..Problem::new(code, place, message) }
}
