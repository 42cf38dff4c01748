//! `dropped-feature`: a listed variant turns a feature on, and the shader goes round it.
//!
//! A position or a normal that meets the model's or the view's matrix without the instance's matrix is the same for all
//! instances, and without the bones it stays in the rest pose. Sources with no code for fog, clipping or logarithmic
//! depth ignore them. Start from the library's variables and include its chunks, or stop listing the feature.

use super::analysis::Analysis;
use super::removal::{missing_code, removing_edit};
use crate::base::diagnostic::{Cause, Code, Diagnostic};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::base::variant::{Setting, Variant};
use crate::glsl::flow::{Flow, NodeId, Op, PerNode};
use crate::glsl::{BinaryOp, Builtin, BuiltinVariable, Storage};
use crate::graft::Graft;
use crate::library::{Kind, Setup};

pub(super) struct Feature {
    pub key: &'static str,
    /// The prefix defines one of these where it is on. With none, or with no prefix, the variant tells.
    macros: &'static [&'static str],
    /// The stage that serves it.
    pub stage: Stage,
    /// The inputs by which it has an effect.
    inputs: &'static [&'static str],
    /// A word of the library's code that serves it.
    word: &'static str,
    subject: &'static str,
    /// What comes of dropping it.
    outcome: &'static str,
    help: &'static str,
}

/// Morphs need not move normals, and a pattern is often meant to stay with the first shape. So only the drawn position
/// counts for them.
const MORPHS: &str = "morphTargets";

static FEATURES: [Feature; 7] = [
    Feature {
        key: "instancing",
        macros: &["USE_INSTANCING"],
        stage: Stage::Vertex,
        inputs: &["instanceMatrix", "gl_InstanceID"],
        word: "instanceMatrix",
        subject: "the instance's matrix",
        outcome: "is the same for all instances",
        help: "under `#ifdef USE_INSTANCING`, multiply by `instanceMatrix` first, as `project_vertex` and \
               `defaultnormal_vertex` do",
    },
    Feature {
        key: "batching",
        macros: &["USE_BATCHING"],
        stage: Stage::Vertex,
        inputs: &["batchingTexture"],
        word: "batchingMatrix",
        subject: "the batch's matrix",
        outcome: "is the same for all members of the batch",
        help: "under `#ifdef USE_BATCHING`, multiply by the `batchingMatrix` of `batching_vertex` first, as \
               `project_vertex` does",
    },
    Feature {
        key: "skinning",
        macros: &["USE_SKINNING"],
        stage: Stage::Vertex,
        inputs: &["skinWeight"],
        word: "skinWeight",
        subject: "the bones",
        outcome: "stays in the rest pose",
        help: "the bones move `transformed` in `skinning_vertex`, and `objectNormal` in `skinnormal_vertex`: set \
               those before the chunks, and read them after",
    },
    Feature {
        key: MORPHS,
        macros: &["USE_MORPHTARGETS"],
        stage: Stage::Vertex,
        inputs: &["morphTargetInfluences", "morphTexture"],
        word: "morphTargetInfluences",
        subject: "the morph targets",
        outcome: "keeps its first shape",
        help: "the morph targets move `transformed` in `morphtarget_vertex`: set it before that chunk, and read it after",
    },
    Feature {
        key: "fog",
        macros: &["USE_FOG"],
        stage: Stage::Fragment,
        inputs: &["fogColor", "fogNear", "fogFar", "fogDensity", "vFogDepth", "fogDepth"],
        word: "fogColor",
        subject: "the fog",
        outcome: "is never fogged",
        help: "the fog needs `fog_pars_vertex` and `fog_vertex`, `fog_pars_fragment`, and `fog_fragment` after the \
               colour is set",
    },
    Feature {
        key: "clippingPlanes",
        macros: &[],
        stage: Stage::Fragment,
        inputs: &["clippingPlanes"],
        word: "clippingPlanes",
        subject: "the clipping planes",
        outcome: "is never clipped",
        help: "clipping needs `clipping_planes_pars_vertex` and `clipping_planes_vertex`, \
               `clipping_planes_pars_fragment` and `clipping_planes_fragment`",
    },
    Feature {
        key: "logarithmicDepthBuffer",
        macros: &["USE_LOGDEPTHBUF", "USE_LOGARITHMIC_DEPTH_BUFFER"],
        stage: Stage::Fragment,
        inputs: &["logDepthBufFC"],
        word: "logDepthBufFC",
        subject: "the logarithmic depth buffer",
        outcome: "hides and is hidden by the wrong objects",
        help: "`gl_FragDepth` needs `logdepthbuf_pars_vertex` and `logdepthbuf_vertex`, `logdepthbuf_pars_fragment` \
               and `logdepthbuf_fragment`",
    },
];

// What a value is made of. The three lowest bits stand for the components of the geometry's position or normal.
const GEOMETRY: u32 = 0b111;
const MODEL_MATRIX: u32 = 1 << 3;
const FEATURE: u32 = 1 << 4;
/// The user's code reads one of the feature's inputs, and so knows of it.
const OWN_USE: u32 = 1 << 5;
const POSITION: u32 = 1 << 6;
/// A position that has met the model's or the view's matrix.
const PLACED: u32 = 1 << 7;

impl Feature {
    fn warning(&self, span: Span, subject: &str) -> Diagnostic {
        Diagnostic::new(Code::DroppedFeature, format!("{subject} {}, so it {}", self.subject, self.outcome))
            .at(span)
            .note(format!("the variant has `{}`", self.key))
            .help(self.help)
            .caused_by(Cause::Name(self.key.into()))
    }
}

pub(super) fn turned_on(graft: &Graft, variant: &Variant, setup: &Setup) -> Vec<&'static Feature> {
    let kind = &graft.subject.kind;
    let defined: Vec<_> = setup.macros(Stage::Vertex).map(|(name, _)| name).collect();
    let is_listed = |key: &str| variant.features.get(key).is_some_and(Setting::is_on);
    let is_on = |feature: &&Feature| match feature.key {
        "clippingPlanes" => is_listed(feature.key) || is_listed("globalClippingPlanes"),
        key if matches!(kind, Kind::Own { raw: true, .. }) => is_listed(key) && (key != "fog" || kind.takes_fog()),
        _ => feature.macros.iter().any(|name| defined.contains(name)),
    };
    FEATURES.iter().filter(is_on).collect()
}

/// There is no analysis of a fragment stage that is all the library's.
pub(super) fn check(vertex: &Analysis, fragment: Option<&Analysis>) -> Vec<(Stage, Diagnostic)> {
    let program = vertex.program;
    let mut warnings = Vec::new();
    for feature in turned_on(program.graft, program.variant, program.setup) {
        let found = match feature.stage {
            Stage::Vertex => bypasses(vertex, feature),
            Stage::Fragment => Vec::from_iter(fragment.and_then(|fragment| ignored(vertex, fragment, feature))),
        };
        warnings.extend(found.into_iter().map(|warning| (feature.stage, warning)));
    }
    warnings
}

/// A feature of the fragment stage that has no effect.
fn ignored(vertex: &Analysis, fragment: &Analysis, feature: &Feature) -> Option<Diagnostic> {
    let sets_depth = feature.key == "logarithmicDepthBuffer" && !fragment.output(BuiltinVariable::FragDepth).is_empty();
    if sets_depth || vertex.uses(feature.inputs) || fragment.uses(feature.inputs) {
        return None;
    }
    if let Some(span) = overwrite(fragment, &marks(fragment, feature), &fragment.live) {
        return Some(feature.warning(span, "this overwrites"));
    }
    Some(feature.warning(missing_code(fragment, feature.word)?, "this shader ignores"))
}

/// The places at which a position or a normal goes round a feature of the vertex stage.
fn bypasses(analysis: &Analysis, feature: &Feature) -> Vec<Diagnostic> {
    let (flow, graft) = (&analysis.flow, analysis.program.graft);
    let is_served = graft.subject.kind.base().is_none()
        || graft.body.vertex.contains(feature.word)
        || removing_edit(graft, Stage::Vertex, feature.word).is_some();
    if !is_served {
        return Vec::new();
    }
    let marks = marks(analysis, feature);
    let position = analysis.output(BuiltinVariable::Position);
    let mut outputs = Vec::from_iter(flow.outputs.iter().map(|&(_, value)| value));
    outputs.retain(|value| marks[*value] & OWN_USE == 0 && (feature.key != MORPHS || position.contains(value)));
    let sources = |node| if measures_feature(flow, node, &marks) { &[] } else { flow.operands(node) };
    let reaches_output = flow.behind(outputs, sources);
    let mut products: Vec<_> = flow.nodes().map(|(node, _)| node).collect();
    products.retain(|&node| reaches_output[node] && marks[node] & FEATURE == 0 && places_geometry(flow, node, &marks));
    let is_position_missed = marks.union(&position) & (MODEL_MATRIX | FEATURE) == MODEL_MATRIX;
    if feature.key == MORPHS && !is_position_missed {
        return Vec::new();
    }
    let (mut spans, mut stock) = (Vec::new(), Vec::new());
    for product in products {
        match own_part(analysis, product, &marks) {
            Some(span) => spans.push(span),
            None => stock.push(product),
        }
    }
    let missed = stock.into_iter().chain(if is_position_missed { position } else { Vec::new() });
    let behind_missed = flow.behind(missed, |node| flow.data(node));
    if spans.is_empty() {
        spans.extend(overwrite(analysis, &marks, &behind_missed));
    }
    if spans.is_empty() && is_position_missed {
        let span = missing_code(analysis, feature.word);
        return Vec::from_iter(span.map(|span| feature.warning(span, "`gl_Position` leaves out")));
    }
    spans.into_iter().map(|span| feature.warning(span, "this leaves out")).collect()
}

/// A product that the user wrote, or the matrix that the user hands to a function of the library's.
fn own_part(analysis: &Analysis, product: NodeId, marks: &PerNode<u32>) -> Option<Span> {
    let flow = &analysis.flow;
    let sources = flow.data(product).iter().map(|&scalar| flow.source(scalar));
    let mut matrices = sources.filter(|&source| flow.input(source).is_some() && marks[source] == MODEL_MATRIX);
    analysis.own(product).or_else(|| matrices.find_map(|matrix| analysis.own(matrix)))
}

fn marks(analysis: &Analysis, feature: &Feature) -> PerNode<u32> {
    let flow = &analysis.flow;
    flow.spread(|node, marks| {
        if let Some((global, component)) = flow.input(node) {
            return match &*global.name {
                "position" if global.storage == Storage::Input => POSITION | 1 << component.min(2),
                "normal" if global.storage == Storage::Input => 1 << component.min(2),
                "modelMatrix" | "modelViewMatrix" | "normalMatrix" | "viewMatrix" => MODEL_MATRIX,
                name if feature.inputs.contains(&name) && analysis.is_own(node) => FEATURE | OWN_USE,
                name if feature.inputs.contains(&name) => FEATURE,
                _ => marks.union(flow.operands(node)) & (FEATURE | OWN_USE),
            };
        }
        let inherited = marks.union(flow.data(node));
        if places_geometry(flow, node, marks) {
            let placed = if inherited & POSITION != 0 { PLACED } else { 0 };
            inherited & !(GEOMETRY | POSITION) | placed
        } else if keeps_geometry(flow[node].op) {
            inherited
        } else {
            inherited & !(GEOMETRY | POSITION | PLACED)
        }
    })
}

/// Whether a node compares a placed position that has the feature with one that lacks it, as to find how far the bones
/// have moved a vertex.
fn measures_feature(flow: &Flow, node: NodeId, marks: &PerNode<u32>) -> bool {
    if !matches!(flow[node].op, Op::Binary(BinaryOp::Subtract) | Op::Builtin(Builtin::Distance, _)) {
        return false;
    }
    let (left, right) = operand_marks(flow, node, marks);
    left & right & PLACED != 0 && (left ^ right) & FEATURE != 0
}

/// The marks of each of a node's two operands.
fn operand_marks(flow: &Flow, node: NodeId, marks: &PerNode<u32>) -> (u32, u32) {
    let (left, right) = flow.data(node).split_at(flow.data(node).len() / 2);
    (marks.union(left), marks.union(right))
}

/// Whether what an operation makes of a position is still one.
fn keeps_geometry(op: Op) -> bool {
    use BinaryOp::{Add, Divide, Multiply, Subtract};
    matches!(op, Op::Read(_) | Op::Write { .. } | Op::Result | Op::Choice | Op::Carried | Op::Product | Op::Unary(_))
        || matches!(op, Op::Binary(Add | Subtract | Multiply | Divide))
        || matches!(op, Op::Builtin(Builtin::Normalize | Builtin::Mix, _))
}

/// Whether a node multiplies the model's or the view's matrix with a position or a normal. What has only one of their
/// components, such as a wind that grows with height, is neither.
fn places_geometry(flow: &Flow, node: NodeId, marks: &PerNode<u32>) -> bool {
    if flow[node].op != Op::Product {
        return false;
    }
    let (left, right) = operand_marks(flow, node, marks);
    let places = |matrix: u32, vector: u32| matrix & MODEL_MATRIX != 0 && (vector & GEOMETRY).count_ones() > 1;
    places(left, right) || places(right, left)
}

/// The user's write, among some nodes, that replaces a value which has the feature by one that lacks it.
fn overwrite(analysis: &Analysis, marks: &PerNode<u32>, among: &PerNode<bool>) -> Option<Span> {
    analysis.flow.nodes().find_map(|(write, node)| {
        let Op::Write { replaced: Some(replaced), .. } = node.op else { return None };
        let loses_feature = marks[replaced] & FEATURE != 0 && marks[write] & FEATURE == 0;
        if among[write] && loses_feature { analysis.own(write) } else { None }
    })
}
