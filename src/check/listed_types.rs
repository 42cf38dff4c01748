//! Holds a uniform with `declare = false` to the type under which `[uniforms]` lists it, since that type
//! decides what the emitted module and a scene feed it.

use crate::base::diagnostic::Code;
use crate::glsl::{Problem, Shader, Storage, Type};
use crate::patch::Declarations;

pub fn check(shader: &Shader, declarations: &Declarations) -> Vec<Problem> {
    let mismatches = declarations.uniforms().filter(|(_, listed)| !listed.declare).filter_map(|(name, listed)| {
        let uniform = shader.global(name).filter(|global| global.storage == Storage::Uniform)?;
        let (element, is_array) = match &uniform.ty {
            Type::Array(element, _) => (element.to_string(), true),
            other => (other.to_string(), false),
        };
        let wanted = listed.ty.element.in_glsl();
        (element != wanted || is_array != listed.ty.length.is_some()).then(|| {
            let message = format!("`{name}` is `{}` here, but `[uniforms]` lists it as `{}`", uniform.ty, listed.ty);
            let mut problem = Problem::new(Code::TypeMismatch, shader.place(uniform, uniform.span), message);
            problem.help(format!("make it agree with the type at {}", listed.ty.span));
            problem
        })
    });
    mismatches.collect()
}
