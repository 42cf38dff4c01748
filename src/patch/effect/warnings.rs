//! The warnings that an effect earns on its own.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::hooks::{Hook, fits, has_types_of};
use super::items::ItemKind;
use super::slots::Slot;
use super::variables::{Role, Variable};
use super::whole::Whole;
use crate::base::diagnostic::{Code, Diagnostic, Fix};
use crate::base::source::{Source, Span};
use crate::base::stage::Stage;
use crate::base::suggest::{listed, nearest};

/// Uniforms that three.js gives a hook by their names, and what an effect has in their place.
const UNFED: [(&str, &str); 2] = [
    ("modelViewMatrix", "remove it, and write `viewMatrix * modelMatrix`"),
    ("normalMatrix", "remove it: `world` and `surface` have the `normal` in world space"),
];

/// `normals` is the effect's `#pragma normals`.
pub(super) fn find(
    whole: &Whole,
    hooks: &[Hook],
    variables: &[Variable],
    normals: Option<&Span>,
    source: &Arc<Source>,
) -> Vec<Diagnostic> {
    let mut warnings = misnamed_slots(whole, hooks, source);
    if hooks.is_empty() && warnings.is_empty() {
        let warning = Diagnostic::new(Code::IdleSlot, "this effect defines no slot, so it does nothing");
        let help = format!("define any of {}", listed(Slot::ALL.map(Slot::signature)));
        warnings.push(warning.at(source.whole().first_line()).help(help));
    }
    warnings.extend(globals_across_stages(whole, hooks));
    warnings.extend(unfed_matrices(hooks, variables));
    warnings.extend(normals.and_then(|pragma| blind_normals(hooks, pragma)));
    warnings
}

/// Names are private, so to declare one of the library's matrices makes another uniform.
fn unfed_matrices(hooks: &[Hook], variables: &[Variable]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (index, Variable { name, role, span, .. }) in variables.iter().enumerate() {
        if let Some((_, help)) = UNFED.iter().find(|(known, _)| known == name)
            && matches!(role, Role::Uniform { default: None, .. })
            && hooks.iter().any(|hook| hook.reach.variables.contains_key(&index))
        {
            let message = format!("this `{name}` is the effect's own, and three.js does not set it");
            warnings.push(Diagnostic::new(Code::UnfedUniform, message).at(span.clone()).help(*help));
        }
    }
    warnings
}

/// The two more calls of `#pragma normals` differ only in their position, so they cannot see a height map's slope.
fn blind_normals(hooks: &[Hook], pragma: &Span) -> Option<Diagnostic> {
    let hook = hooks.iter().find(|hook| hook.slot == Slot::Vertex && hook.reads("uv"))?;
    if !hook.only_shifts("position") {
        return None;
    }
    let message = "`#pragma normals` finds no slope, because the displacement does not depend on `position`";
    let warning = Diagnostic::new(Code::IdleSlot, message).at(pragma.clone());
    let warning = warning.note("it calls `vertex` at two more positions, with the same `uv`");
    Some(warning.help("work out the displacement from `position` instead of `uv`, or write `normal` yourself"))
}

/// Functions that look like a slot that the effect lacks, and that nothing calls.
fn misnamed_slots(whole: &Whole, hooks: &[Hook], source: &Arc<Source>) -> Vec<Diagnostic> {
    let called: FxHashSet<_> = whole.shader.functions.iter().flat_map(|it| &it.calls).map(|(it, _)| it.id).collect();
    let mut warnings = Vec::new();
    for slot in Slot::ALL.into_iter().filter(|slot| hooks.iter().all(|hook| hook.slot != *slot)) {
        for function in whole.shader.functions.iter().filter(|function| has_types_of(function, slot, whole)) {
            let (name, span) = (&function.signature.name, whole.span(function, function.span));
            if called.contains(&function.signature.id) || !Arc::ptr_eq(&span.source, source) {
                continue;
            }
            let is_near = nearest(name, [slot.function()]).is_some();
            if !is_near && !fits(function, slot, whole) {
                continue;
            }
            let fix = Fix::safe(format!("write `{}`", slot.function())).safe_if(is_near);
            let warning = Diagnostic::new(Code::IdleSlot, format!("`{name}` is not a slot, and nothing calls it"));
            let help = format!("the slot that takes a `{}` is `{}`", slot.structure(), slot.function());
            warnings.push(warning.at(span.clone()).help(help).fix(fix.replace(span, slot.function())));
        }
    }
    warnings
}

/// Plain globals that only the vertex stage writes, and that the fragment stage reads.
fn globals_across_stages(whole: &Whole, hooks: &[Hook]) -> Vec<Diagnostic> {
    let in_stage = |stage| hooks.iter().filter(move |hook| hook.slot.stage() == stage);
    let written_in = |stage| in_stage(stage).flat_map(Hook::written_globals).map(|global| &global.name).collect();
    let (in_vertex, in_fragment): (FxHashSet<_>, FxHashSet<_>) =
        (written_in(Stage::Vertex), written_in(Stage::Fragment));
    let functions = in_stage(Stage::Fragment).flat_map(|hook| hook.reach.functions.values());
    let read: FxHashSet<_> = functions.flat_map(|it| &it.function.accesses).map(|access| &access.global.name).collect();

    let mut warnings = Vec::new();
    for global in &whole.shader.globals {
        let name = &global.name;
        let item = whole.item_of(global, global.span).map(|index| &whole.items[index]);
        let is_plain = item.is_some_and(|item| matches!(item.kind, ItemKind::Definition));
        if is_plain && in_vertex.contains(name) && read.contains(name) && !in_fragment.contains(name) {
            let message = format!("what the vertex stage writes to `{name}` does not reach the fragment stage");
            let warning = Diagnostic::new(Code::UnwrittenVarying, message).at(whole.span(global, global.span));
            // A varying takes no first value, and its neighbours in one declaration may be meant to stay as they are.
            let alone = item.filter(|item| item.tokens.len() == 3);
            let fix =
                alone.map(|item| Fix::safe("add `varying`").insert_before(item.tokens[0].span.clone(), "varying "));
            warnings.push(warning.help(format!("declare it as `varying {} {name};`", global.ty)).fixes(fix));
        }
    }
    warnings
}
