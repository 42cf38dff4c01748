//! `portable-limit`: a program needs more texture units, varyings or uniforms than WebGL 2 promises.
//!
//! It links on the machine of whoever wrote it, and fails on others: Windows and Apple devices stop at 16 texture
//! units, and many phones at 15 varyings and 256 uniform vectors. What the stock program needs too is not reported.

use crate::base::diagnostic::{Cause, Code, Diagnostic};
use crate::base::source::Span;
use crate::check::Program;
use crate::check::help::room;
use crate::glsl::{Resource, Shader, Shortfall};

/// `elsewhere` is the place to point at if the user declares none of what takes the room.
pub(super) fn warning(
    program: &Program,
    shader: &Shader,
    shortfall: &Shortfall,
    elsewhere: Option<Span>,
) -> Option<Diagnostic> {
    let Shortfall { resource, needed, promised, .. } = *shortfall;
    let takers = shortfall.takers.iter();
    let takers: Vec<_> = takers.map(|&(it, share)| (it.name.to_string(), share, shader.place(it, it.span))).collect();
    let largest_own = takers.iter().find_map(|(.., place)| program.own(place));
    let (stage, unit) = (shader.stage, resource.name());
    let message = format!("the {stage} shader needs {needed} {unit}, and WebGL 2 promises only {promised}");
    let mut warning = Diagnostic::new(Code::PortableLimit, message).at(largest_own.or(elsewhere)?);
    warning.notes.extend(room::explain(unit, &takers, program));
    Some(warning.help(advice(resource)).caused_by(Cause::Resource(unit)))
}

fn advice(resource: Resource) -> &'static str {
    match resource {
        Resource::TextureUnits => {
            "Windows and Apple devices stop at 16; put layers in one `sampler2DArray`, or pack maps into channels"
        }
        Resource::UniformVectors => "shorten the arrays, or put the data in a texture and read it with `texelFetch`",
        Resource::VaryingVectors => "pass what is the same for all vertices as a uniform, and work out the rest again",
    }
}
