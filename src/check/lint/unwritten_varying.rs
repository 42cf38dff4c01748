//! `unwritten-varying`: the fragment stage reads a varying that the vertex stage never writes.
//!
//! WebGL links such a program, and the value is zero on some GPUs and noise on others. Assign the varying
//! in an edit of the vertex stage, under the same `#if` as the line that reads it. The size of a point is as
//! undefined if nothing writes `gl_PointSize`.

use rustc_hash::FxHashSet;

use super::analysis::{Analysis, ending_in};
use super::removal::missing_code;
use super::{Uses, warning};
use crate::base::diagnostic::{Cause, Code, Diagnostic};
use crate::base::stage::Stages;
use crate::glsl::flow::{NodeId, Op};
use crate::glsl::{BuiltinVariable, Problem, Storage};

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

/// Points that get no size. Own sources draw points if a listed variant says so, or if they read `gl_PointCoord`.
pub(super) fn point_size(vertex: &Analysis, fragment: Option<&Analysis>, is_listed: bool) -> Option<Diagnostic> {
    let (flow, program) = (&vertex.flow, vertex.program);
    let draws_points = match program.graft.base() {
        Some(_) => program.setup.points,
        None => (is_listed && program.setup.points) || fragment.is_some_and(|it| it.uses(&["gl_PointCoord"])),
    };
    if !draws_points {
        return None;
    }
    let is_size = |node: NodeId| {
        let global = flow[node].op.slot().and_then(|slot| flow.variable(slot).global());
        global.is_some_and(|global| global.storage == Storage::Builtin(BuiltinVariable::PointSize))
    };
    // The library scales the size by distance, which does not give it one.
    let is_scaled = flow.spread(|node, marks| match flow[node].op {
        Op::Read(_) if is_size(node) => 1,
        _ => marks.union(flow.data(node)),
    });
    let sets_size = |write: NodeId| is_size(write) && (is_scaled[write] == 0 || vertex.is_own(write));
    if flow.nodes().any(|(write, node)| matches!(node.op, Op::Write { .. }) && sets_size(write)) {
        return None;
    }
    let warning = Diagnostic::new(Code::UnwrittenVarying, "this draws points, and nothing writes `gl_PointSize`")
        .at(missing_code(vertex, "gl_PointSize")?)
        .note("their size is then undefined, and on many GPUs they vanish")
        .help("assign a size in pixels in the vertex stage, as in `gl_PointSize = 4.0;`");
    let fix = vertex.own_end(flow.shader.main()).map(|end| ending_in("gl_PointSize = 4.0;", end));
    Some(warning.fixes(fix).caused_by(Cause::Name("gl_PointSize".into())))
}
