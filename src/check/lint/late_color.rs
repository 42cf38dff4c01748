//! `late-color`: a linear colour reaches the output after the conversion to the output's colour space, or with none.
//!
//! A `color` uniform and the library's light are linear, and the canvas is sRGB. Such a colour is drawn too dark, and
//! changes when the scene goes through a composer. Put it in before the conversion, or convert it.

use rustc_hash::FxHashSet;

use super::analysis::Analysis;
use crate::base::diagnostic::{Cause, Code, Diagnostic, Fix};
use crate::base::variant::Variant;
use crate::check::Program;
use crate::glsl::flow::{Flow, NodeId, Op};
use crate::glsl::{BinaryOp, Builtin, BuiltinVariable, ExprKind, Global, Shader, Storage, Type};
use crate::graft::Graft;
use crate::library::Kind;
use crate::patch::Element;

/// The function of the prefix that turns linear light into what the output holds.
const CONVERSION: &str = "linearToOutputTexel";
/// From this revision three.js keeps colours linear, and makes the canvas sRGB.
const MANAGED_FROM: u32 = 152;

/// Whether the prefix has a conversion that does something.
pub(super) fn converts_output(fragment: &Shader) -> bool {
    let conversion = fragment.functions.iter().find(|function| function.signature.name == CONVERSION);
    let changes_nothing = |name: &str| matches!(name, "LinearTransferOETF" | "LinearToLinear");
    conversion.is_some_and(|function| function.calls.iter().any(|(callee, _)| !changes_nothing(&callee.name)))
}

/// Whether a raw shader, which has no prefix to tell by, draws to an sRGB canvas.
pub(super) fn is_raw_on_canvas(graft: &Graft, variant: &Variant) -> bool {
    matches!(graft.subject.kind, Kind::Own { raw: true, .. })
        && graft.catalog.library.revision().is_none_or(|revision| revision >= MANAGED_FROM)
        && !variant.features.keys().any(|key| is_about_output(key))
}

fn is_about_output(key: &str) -> bool {
    matches!(key, "outputColorSpace" | "outputEncoding" | "gammaOutput" | "renderTarget")
}

pub(super) fn check(vertex: &Analysis, analysis: &Analysis, is_listed: bool) -> Option<Diagnostic> {
    let (flow, program) = (&analysis.flow, analysis.program);
    let (graft, kind) = (program.graft, &program.graft.subject.kind);
    let is_made_up = |key: &String| is_about_output(key) && graft.material.key_span(key).is_none();
    let is_encoded = converts_output(flow.shader) || is_raw_on_canvas(graft, program.variant);
    if !is_encoded || (!is_listed && program.variant.features.keys().any(is_made_up)) {
        return None;
    }
    let conversion = flow.nodes().map(|(node, _)| node).find(|&node| callee(flow, node) == Some(CONVERSION));
    // A base that converts nothing draws data, such as depths or normals.
    if conversion.is_none() && (kind.base().is_some() || analysis.is_pass_of_a_composer()) {
        return None;
    }
    let mut search = Search { analysis, colors: listed_colors(program), after: conversion };
    search.colors.extend(colored_varyings(vertex, &search.colors));
    let channels = flow
        .outputs
        .iter()
        .filter(|(slot, _)| slot.component < 3 && flow.variable(*slot).global().is_some_and(is_first_color_output));
    let entry = search.color(channels.map(|&(_, value)| value))?;
    let span = analysis.own(entry)?;

    let message = |when| format!("this linear colour reaches the output {when} to sRGB, so it is drawn too dark");
    let warning = |when| Diagnostic::new(Code::LateColor, message(when)).at(span).caused_by(Cause::Text);
    let call = format!("`{CONVERSION}( vec4( color, 1.0 ) )`");
    if let Some(conversion) = conversion {
        let origin = analysis.origin(conversion);
        let place =
            graft.catalog.chunk_at(&origin).map_or("the conversion".into(), |chunk| format!("`{}`", chunk.name));
        let help = format!("put it in before {place}, or convert it with {call}");
        return Some(warning("after the conversion").help(help).fixes(converting(analysis, entry)));
    }
    let warning = warning("with no conversion");
    if let Kind::Own { raw: true, .. } = kind {
        let help = format!("a raw shader has no `{CONVERSION}`: encode the result as sRGB, or list a linear output");
        return Some(warning.help(help));
    }
    let has_new_name = graft.catalog.chunk("colorspace_fragment").is_some();
    let include = format!("#include <{}>", if has_new_name { "colorspace_fragment" } else { "encodings_fragment" });
    // The chunk works on `gl_FragColor`, which sources with an output of their own do not have.
    let declares_output = flow.outputs.iter().any(|&(slot, _)| analysis.own_declaration(slot).is_some());
    let fix = analysis.own_end(flow.shader.main()).filter(|_| !declares_output).map(|end| {
        let line_start = if end.column() == 1 { "" } else { "\n" };
        Fix::guess(format!("add `{include}`")).insert_before(end, format!("{line_start}\t{include}\n"))
    });
    Some(warning.help(format!("end `main` with `{include}`, or convert the result with {call}")).fixes(fix))
}

/// Converts a colour where it is read, unless that read is also a write.
fn converting(analysis: &Analysis, read: NodeId) -> Option<Fix> {
    let flow = &analysis.flow;
    let is_written_there =
        |(node, _): (NodeId, _)| matches!(flow[node].op, Op::Write { .. }) && flow.offset(node) == flow.offset(read);
    let (before, after) = match flow.site(read).expression?.ty {
        _ if flow.nodes().any(is_written_there) => return None,
        Type::Vector(_, 3) => (format!("{CONVERSION}( vec4( "), ", 1.0 ) ).rgb"),
        Type::Vector(_, 4) => (format!("{CONVERSION}( "), " )"),
        _ => return None,
    };
    let [first, last] = analysis.program.own_ends(&flow.place(read))?;
    Some(Fix::guess(format!("convert it with `{CONVERSION}`")).insert_before(first, before).insert_after(last, after))
}

/// The uniforms that the patches say are colours, by their names in GLSL.
fn listed_colors(program: &Program) -> FxHashSet<String> {
    let uniforms = program.graft.material.patches.declarations.uniforms();
    uniforms.filter(|(_, uniform)| uniform.ty.element == Element::Color).map(|(name, _)| name.to_owned()).collect()
}

/// The varyings that carry one of the colours to the fragment stage.
fn colored_varyings(analysis: &Analysis, colors: &FxHashSet<String>) -> Vec<String> {
    let flow = &analysis.flow;
    let search = Search { analysis, colors: colors.clone(), after: None };
    let mut varyings = Vec::new();
    for outputs in flow.outputs.chunk_by(|(one, _), (other, _)| one.variable == other.variable) {
        let variable = flow.variable(outputs[0].0);
        if matches!(variable.ty(), Type::Vector(_, 3 | 4))
            && search.color(outputs[..3].iter().map(|&(_, value)| value)).is_some()
        {
            varyings.push(variable.name().to_string());
        }
    }
    varyings
}

fn is_first_color_output(global: &Global) -> bool {
    match global.storage {
        Storage::Builtin(variable) => matches!(variable, BuiltinVariable::FragColor | BuiltinVariable::FragData),
        _ => global.location.unwrap_or(0) == 0,
    }
}

/// The function whose result a node is.
fn callee<'a>(flow: &Flow<'a>, node: NodeId) -> Option<&'a str> {
    match (flow[node].op, &flow.site(node).expression?.kind) {
        (Op::Result, ExprKind::Call(signature, _)) => Some(&signature.name),
        _ => None,
    }
}

/// Goes back from an output through what keeps a colour a colour.
struct Search<'a> {
    analysis: &'a Analysis<'a>,
    colors: FxHashSet<String>,
    /// Reads before this node are not to blame.
    after: Option<NodeId>,
}

impl Search<'_> {
    /// The user's read by which a linear colour gets into three channels. One channel in all three is only a number.
    fn color(&self, channels: impl Iterator<Item = NodeId>) -> Option<NodeId> {
        let found = channels.map(|channel| self.channel(channel)).collect::<Option<Vec<_>>>()?;
        let &(entry, first) = found.first()?;
        found.iter().any(|&(_, channel)| channel != first).then_some(entry)
    }

    /// The user's earliest read on a way from a linear colour, and the scalar of that colour.
    fn channel(&self, end: NodeId) -> Option<(NodeId, u32)> {
        let flow = &self.analysis.flow;
        let (mut pending, mut seen) = (vec![(end, None)], FxHashSet::default());
        while let Some((node, mut entry)) = pending.pop() {
            let is_read = matches!(flow[node].op, Op::Read(_) | Op::Input(_));
            if is_read && self.after.is_none_or(|after| node > after) && self.analysis.is_own(node) {
                entry = Some(node);
            }
            if !seen.insert((node, entry.is_some())) {
                continue;
            }
            if let (Some(entry), Some(channel)) = (entry, self.linear_channel(node)) {
                return Some((entry, channel));
            }
            pending.extend(colors_of(flow, node).iter().map(|&source| (source, entry)));
        }
        None
    }

    /// The scalar that a node reads, if it is of a linear colour. The fog's is in the output's colour space.
    fn linear_channel(&self, node: NodeId) -> Option<u32> {
        let flow = &self.analysis.flow;
        let (global, component) = flow.input(node)?;
        let Op::Input(slot) = flow[node].op else { return None };
        let name = innermost_field(&global.ty, component).unwrap_or(&global.name);
        let is_light = global.storage == Storage::Uniform
            && (matches!(name, "diffuse" | "emissive" | "specular" | "color") || name.ends_with("Color"))
            && flow.declaration(slot).is_some_and(|place| !self.analysis.program.origin(&place).is_users());
        (name != "fogColor" && (is_light || self.colors.contains(&*global.name))).then_some(component)
    }
}

/// The operands whose colour lives on in a node. A weight, a coordinate and a measure of a colour are none, and
/// neither is what anything that looks like an encoding takes in.
fn colors_of<'f>(flow: &'f Flow, node: NodeId) -> &'f [NodeId] {
    /// The slope of the straight part of the sRGB curve.
    const SRGB_TOE: f32 = 12.92;
    let data = flow.data(node);
    match flow[node].op {
        Op::Result if callee(flow, node).is_some_and(is_encoding) => &[],
        Op::Binary(BinaryOp::Multiply) if data.iter().any(|&factor| flow.constant(factor) == Some(SRGB_TOE)) => &[],
        Op::Read(_) | Op::Write { .. } | Op::Result | Op::Choice | Op::Carried => data,
        Op::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply) => data,
        Op::Binary(BinaryOp::Divide) | Op::Builtin(Builtin::Clamp | Builtin::Abs, _) => &data[..1],
        Op::Builtin(Builtin::Mix | Builtin::MixSelect | Builtin::Min | Builtin::Max, _) => &data[..2],
        _ => &[],
    }
}

fn is_encoding(function: &str) -> bool {
    let name = function.to_lowercase();
    function == CONVERSION || ["srgb", "gamma", "oetf", "encode"].iter().any(|word| name.contains(word))
}

/// The name of the field that holds a scalar of a struct, or of an array of structs.
fn innermost_field(ty: &Type, component: u32) -> Option<&str> {
    let Type::Struct(definition) = ty.element() else { return None };
    let mut offset = u64::from(component) % ty.element().components();
    for field in &definition.fields {
        if offset < field.ty.components() {
            return innermost_field(&field.ty, offset as u32).or(Some(&field.name));
        }
        offset -= field.ty.components();
    }
    None
}
