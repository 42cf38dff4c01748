//! `unfed-uniform`: a patch declares and uses a uniform to which nothing gives a value.
//!
//! It reads as zero, or as a black texture. This is what becomes of a patch that leans on one of three.js's
//! uniforms when a release stops supplying it. List the uniform under `[uniforms]`.

use super::{Uses, warning};
use crate::base::diagnostic::Code;
use crate::check::Program;
use crate::glsl::{Problem, Storage};

pub(super) fn check(program: &Program, uses: &Uses) -> Vec<Problem> {
    let (graft, shader) = (program.graft, uses.shader);
    let assembled = &program.shaders[shader.stage];
    let patches = &graft.material.patches;
    let mut warnings = Vec::new();
    for uniform in shader.globals.iter().filter(|global| global.storage == Storage::Uniform) {
        let (name, place) = (&*uniform.name, shader.place(uniform, uniform.span));
        // The uniforms of own sources are the application's to supply.
        let is_patches = assembled.in_body(place.range.start).is_some_and(|offset| assembled.body.is_users(offset))
            && (graft.material.sources.is_none()
                || patches.list.iter().any(|patch| patch.holds(&program.origin(&place))));
        if is_patches
            && !program.origin(&place).source.is_in_package()
            && patches.declarations.feeding(name).is_none()
            && uses.iter().any(|(_, access)| *access.global.name == *name)
            && !graft.catalog.library.supplies(&graft.subject, name).unwrap_or(true)
        {
            let message = format!("nothing gives the uniform `{name}` a value");
            let help = format!(
                "{} does not supply it to this material, so it reads as zero; list it under `[uniforms]`, as \
                 `{name} = {{ type = \"{}\", declare = false }}`",
                graft.catalog.library.name(),
                uniform.ty
            );
            warnings.push(warning(Code::UnfedUniform, place, message, help));
        }
    }
    warnings
}
