//! `stale-shadow`: a `discard` in `surface` that depends on what a shadow does not have.
//!
//! three.js draws shadows with programs that know none of the material's colours, so there `surface` starts from white.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Effect, Hook, Slot, private};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::glsl::flow::Flow;
use crate::glsl::{Compiler, Type};

/// The fields that come from the material.
const OF_MATERIAL: [&str; 4] = ["color", "emissive", "roughness", "metalness"];

/// The uniform that stands for what the slot is given.
const GIVEN: &str = "sg_given";

/// For the effects of a material whose shadows follow them.
pub fn stale_discards<'a>(effects: impl Iterator<Item = &'a Arc<Effect>>) -> Vec<Diagnostic> {
    // What an earlier effect has written may no longer be the material's.
    let mut doubtful = OF_MATERIAL.to_vec();
    let mut warnings = Vec::new();
    for effect in effects {
        let Some(hook) = effect.hook(Slot::Surface) else { continue };
        if hook.discard.is_some()
            && doubtful.iter().any(|field| hook.reads(field))
            && let Some((field, span)) = deciding_field(effect, hook, &doubtful)
        {
            warnings.push(warning(field, span));
        }
        doubtful.retain(|field| !hook.writes(field));
    }
    warnings
}

/// One of `fields` that has a say in a `discard`, and where it is read.
fn deciding_field(effect: &Effect, hook: &Hook, fields: &[&str]) -> Option<(&'static str, Span)> {
    let Hook { structure, function, .. } = hook;
    let main = format!("uniform {structure} {GIVEN};\nvoid main() {{ {structure} it = {GIVEN}; {function}( it ); }}\n");
    let text = private::shader(effect, Stage::Fragment, &[hook.slot], &main);
    let shader = Compiler::default().compile(Stage::Fragment, &text).shader?;
    let flow = Flow::of(&shader)?;

    // Each node goes with the last place in the user's text on the way back to it.
    let mut pending: Vec<_> = flow.discards.iter().map(|&guard| (guard, None)).collect();
    let mut seen = FxHashSet::default();
    while let Some((node, read)) = pending.pop() {
        if !seen.insert(node) {
            continue;
        }
        if let Some((_, component)) = flow.input(node).filter(|(global, _)| global.name == GIVEN) {
            let field = field_with(component)?;
            if fields.contains(&field) {
                return Some((field, read?));
            }
        }
        let here = flow.site(node).expression.and_then(|_| text.origin(flow.place(node).range));
        let read = here.filter(Span::is_users).or(read);
        pending.extend(flow.operands(node).iter().map(|&operand| (operand, read.clone())));
    }
    None
}

/// The field of `Surface` that holds one of its scalars.
fn field_with(component: u32) -> Option<&'static str> {
    let mut end = 0;
    let field = Slot::Surface.fields().iter().find(|field| {
        end += Type::named(field.ty).map_or(0, |ty| ty.components());
        u64::from(component) < end
    })?;
    Some(field.name)
}

fn warning(field: &str, read: Span) -> Diagnostic {
    let message = format!("a `discard` depends on the material's `{field}`, which its shadow does not have");
    let value = match field {
        "color" => "white, with an alpha of 1",
        "roughness" => "1",
        _ => "zero",
    };
    Diagnostic::new(Code::StaleShadow, message)
        .at(read)
        .note(format!("in a shadow `{field}` is {value}, so the shadow has other holes than the mesh"))
        .help("decide by a uniform or a texture of the effect's own, or use the material's `alphaTest`")
        .help("if the shadow does not matter, set `castShadow = false` on the material")
}
