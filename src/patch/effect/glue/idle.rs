//! `idle-slot`: a slot, or a write to a field, that does nothing on any base of a material.

use super::has_slot;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::library::slots::{FinishPlace, Site};
use crate::patch::effect::{Effect, Slot};

/// `sites` are those of the material's bases, and `bases` names them.
pub fn idle_parts(effect: &Effect, sites: &[&Site], bases: &str) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for hook in &effect.hooks {
        let slot = hook.slot.function();
        if !sites.iter().any(|site| has_slot(site, hook.slot)) {
            let warning = Diagnostic::new(Code::IdleSlot, format!("`{slot}` never runs on {bases}"));
            let help =
                (hook.slot == Slot::Light).then(|| "it needs a lit base, such as `lambert` or `standard`".into());
            warnings.push(warning.at(hook.span.clone()).maybe_help(help));
            continue;
        }
        for (field, span) in &hook.written {
            // An assignment of the whole struct does not single out this field.
            if span.text().ends_with(field.name) && !sites.iter().any(|site| takes(site, hook.slot, field.name)) {
                let message = format!("a write to `{}` does nothing on {bases}", field.name);
                let help = match field.name {
                    "pointSize" => "only `points` has it",
                    "roughness" | "metalness" => "only `standard` and `physical` have it",
                    _ => "that program has no colour of its own",
                };
                warnings.push(Diagnostic::new(Code::IdleSlot, message).at(span.clone()).help(help));
            }
        }
    }
    warnings
}

fn takes(site: &Site, slot: Slot, field: &str) -> bool {
    match (slot, field) {
        (Slot::Vertex, "pointSize") => site.has_size,
        (Slot::Surface, "roughness" | "metalness") => site.has_roughness,
        (Slot::Surface, "color") => site.color.is_some(),
        (Slot::Surface, "emissive") => site.finish != FinishPlace::Absent,
        _ => true,
    }
}
