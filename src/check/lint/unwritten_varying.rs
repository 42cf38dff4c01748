//! `unwritten-varying`: the fragment stage reads a varying that the vertex stage never writes.
//!
//! WebGL links such a program, and the value is zero on some GPUs and noise on others. Assign the varying
//! in an edit of the vertex stage, under the same `#if` as the line that reads it.

use rustc_hash::FxHashSet;

use super::{Uses, warning};
use crate::base::diagnostic::Code;
use crate::base::stage::Stages;
use crate::glsl::{Problem, Storage};

pub(super) fn check(uses: &Stages<Uses>) -> Vec<Problem> {
    let writes = uses.vertex.iter().filter(|(_, access)| access.writes && access.global.storage == Storage::Output);
    let mut settled: FxHashSet<&str> = writes.map(|(_, access)| &*access.global.name).collect();
    let reads = uses.fragment.iter().filter(|(_, access)| access.global.storage == Storage::Input);
    let unwritten = reads.filter(|(_, access)| settled.insert(&access.global.name));
    let warn = |(function, access): (_, &crate::glsl::Access)| {
        let name = &access.global.name;
        let message = format!("the fragment stage reads `{name}`, which the vertex stage never writes");
        let help = format!("assign `{name}` in the vertex stage, under the same conditions as this line");
        let mut problem =
            warning(Code::UnwrittenVarying, uses.fragment.shader.place(function, access.span), message, help);
        let declared = uses.vertex.shader.global(name).map(|global| uses.vertex.shader.place(global, global.span));
        problem.labels.extend(declared.map(|place| (place, "declared here for the vertex stage".into())));
        problem
    };
    unwritten.map(warn).collect()
}
