//! `portable-limit`: a program needs more texture units, varyings or uniforms than WebGL 2 promises.
//!
//! It links on the machine of whoever wrote it, and fails on others: Windows and Apple devices stop at 16 texture
//! units, and many phones at 15 varyings and 256 uniform vectors. What the stock program needs too is not reported.

use crate::base::diagnostic::{Cause, Code, Diagnostic};
use crate::base::source::Span;
use crate::check::Program;
use crate::glsl::{Resource, Shader, Shortfall};

/// The takers that are named, of the user's and of the others.
const MOST_NAMED: usize = 16;

/// `elsewhere` is the place to point at if the user declares none of what takes the room.
pub(super) fn warning(
    program: &Program,
    shader: &Shader,
    shortfall: &Shortfall,
    elsewhere: Option<Span>,
) -> Option<Diagnostic> {
    let Shortfall { resource, needed, promised, .. } = *shortfall;
    let (mut own, mut others, mut largest) = (Vec::new(), Vec::new(), None);
    for &(global, share) in &shortfall.takers {
        let place = shader.place(global, global.span);
        let name = &global.name;
        let entry = if share > 1 { format!("`{name}` ({share})") } else { format!("`{name}`") };
        match program.own(&place) {
            Some(span) => {
                own.push(entry);
                largest.get_or_insert(span);
            }
            None => others.push(entry),
        }
    }
    let (stage, unit) = (shader.stage, resource.name());
    let message = format!("the {stage} shader needs {needed} {unit}, and WebGL 2 promises only {promised}");
    let mut warning = Diagnostic::new(Code::PortableLimit, message)
        .at(largest.or(elsewhere)?)
        .help(advice(resource))
        .caused_by(Cause::Resource(unit));
    for (whose, mut takers) in [("yours", own), ("the library's", others)] {
        if takers.len() > MOST_NAMED {
            let rest = takers.split_off(MOST_NAMED).len();
            takers.push(format!("{rest} more"));
        }
        if !takers.is_empty() {
            warning = warning.note(format!("{whose}: {}", takers.join(", ")));
        }
    }
    Some(warning)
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
