//! `divergent-derivative`: a derivative, or a texture read that picks its own mipmap level, of a value that is made in
//! code which neighbouring pixels may skip.
//!
//! A derivative is the difference from the neighbour's value, and a neighbour that took the other way has none. The
//! edge of the branch then gets seams or sparkles, on some GPUs only. Work the value out before the branch, or name
//! the level.

use rustc_hash::FxHashSet;

use super::analysis::Analysis;
use crate::base::diagnostic::{Cause, Code, Diagnostic};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::glsl::flow::{Flow, NodeId, Op, Variation};
use crate::glsl::{Builtin, Dimension, Level, Type, Version};

pub(super) fn check(analysis: &Analysis) -> Vec<Diagnostic> {
    let flow = &analysis.flow;
    if flow.shader.stage != Stage::Fragment {
        return Vec::new();
    }
    let mut suspects = Vec::new();
    for (call, node) in flow.nodes() {
        if flow[node.guard].op != Op::Start
            && analysis.live[call]
            && let Some(values) = differentiated(analysis, call)
            && analysis.is_own(call)
        {
            suspects.push((call, values));
        }
    }
    if suspects.is_empty() {
        return Vec::new();
    }
    let variation = flow.variation(analysis.program.setup.points || analysis.uses(&["gl_PointCoord"]));
    let is_made_there = |&value: &NodeId| {
        let source = flow.source(value);
        flow.input(source).is_none() && variation.slopes(source) && variation.differs(flow[source].guard)
    };
    suspects.retain(|&(call, values)| variation.differs(flow[call].guard) && values.iter().any(is_made_there));
    // The first one of each branch stands for the others.
    let (mut calls, mut branches) = (FxHashSet::default(), FxHashSet::default());
    let mut warnings = Vec::new();
    for (call, _) in suspects.into_iter().filter(|&(call, _)| calls.insert(flow.offset(call))) {
        let condition = parting(analysis, &variation, flow[call].guard);
        if condition.is_none() || branches.insert(condition.clone()) {
            warnings.extend(warning(analysis, call, condition));
        }
    }
    warnings
}

/// The values whose derivatives a node needs.
fn differentiated<'f>(analysis: &'f Analysis, node: NodeId) -> Option<&'f [NodeId]> {
    let flow = &analysis.flow;
    match flow[node].op {
        Op::Builtin(Builtin::Dfdx | Builtin::Dfdy | Builtin::Fwidth, _) => Some(flow.data(node)),
        Op::Builtin(Builtin::Texture(lookup), _) if lookup.level == Level::Implicit => {
            let site = flow.site(node);
            let arguments: Vec<_> = site.expression?.kind.operands().collect();
            let (&sampler, rest) = flow.data(node).split_first()?;
            // A bias of zero or far below is how GLSL ES 1.00 asks for the top level.
            let has_bias = arguments.len() > 2 + usize::from(lookup.offset);
            let wants_top = has_bias && flow.constant(*rest.last()?).is_some_and(|bias| bias == 0.0 || bias <= -8.0);
            let picks_level = !wants_top && may_have_mipmaps(flow, sampler) && !analysis.is_pass_of_a_composer();
            picks_level.then(|| &rest[..site.function.expressions[arguments[1]].ty.components() as usize])
        }
        _ => None,
    }
}

/// Shadow maps, depth buffers and volumes have one level, so no derivative bears on what is read.
fn may_have_mipmaps(flow: &Flow, sampler: NodeId) -> bool {
    let Some((global, _)) = flow.input(flow.source(sampler)) else { return true };
    let name = global.name.to_lowercase();
    let has_one_level = matches!(global.ty.element(), Type::Sampler(it) if it.shadow || it.dimension == Dimension::D3);
    !has_one_level && !name.contains("shadowmap") && !name.contains("depth")
}

fn warning(analysis: &Analysis, call: NodeId, condition: Option<Span>) -> Option<Diagnostic> {
    let flow = &analysis.flow;
    let (what, help) = match (flow[call].op, flow.shader.version) {
        (Op::Builtin(Builtin::Texture(_), _), Version::Es300) => (
            "this read picks its mipmap level from a coordinate",
            "read the texture before the branch, or name the level with `textureLod` or `textureGrad`",
        ),
        (Op::Builtin(Builtin::Texture(_), _), Version::Es100) => {
            ("this read picks its mipmap level from a coordinate", "read the texture before the branch")
        }
        _ => ("this is the derivative of a value", "work out the value and its derivative before the branch"),
    };
    let message = format!("{what} that neighbouring pixels may not work out");
    let mut warning =
        Diagnostic::new(Code::DivergentDerivative, message).at(analysis.own(call)?).help(help).caused_by(Cause::Text);
    if let Some(condition) = condition {
        warning = warning.label(condition, "pixels go different ways here");
    }
    Some(warning)
}

/// The first condition that makes a guard differ between pixels.
fn parting(analysis: &Analysis, variation: &Variation, guard: NodeId) -> Option<Span> {
    let flow = &analysis.flow;
    let guards = flow.behind([guard], |guard| match flow[guard].op {
        Op::Test(_) => &flow.operands(guard)[..1],
        _ => flow.operands(guard),
    });
    let tests = flow.nodes().filter(|&(guard, node)| guards[guard] && matches!(node.op, Op::Test(_)));
    let conditions = tests.map(|(test, _)| flow.operands(test)[1]);
    // A loop's own test differs once any way out of it does, and is the cause only if it tests a varying itself.
    let condition = conditions.filter(|&it| variation.differs(it)).min_by_key(|&it| !variation.slopes(it))?;
    analysis.own(condition)
}
