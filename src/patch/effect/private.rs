//! Gives an effect's names their prefixes, and compiles what each stage reaches under that stage's rules.

use rustc_hash::FxHashMap;

use super::hooks::with_calls;
use super::items::{Item, ItemKind, is_precision};
use super::names::Prefix;
use super::tokens::{self, Token};
use super::variables::{Role, Variable};
use super::whole::{VERSION, Whole, generated};
use super::{Effect, Part, Piece, Slot, Unit, faults};
use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::stage::Stage;
use crate::base::traced::Traced;
use crate::glsl::{Compiler, Detail, Problem};

/// Each item as it is shipped.
pub(super) fn pieces(whole: &Whole, variables: &[Variable], prefix: &Prefix) -> Vec<Piece> {
    // The names of locals are safe from the library's, but not from its macros, which are in capitals.
    let mut capitals = FxHashMap::<usize, Vec<&str>>::default();
    for function in &whole.shader.functions {
        let names = function.locals.iter().map(|local| local.name.as_str());
        let names = names.filter(|name| !name.is_empty() && !name.contains(|letter: char| letter.is_ascii_lowercase()));
        capitals.extend(whole.item_of(function, function.span).map(|item| (item, names.collect())));
    }

    // A name is ours only from its declaration on: before that it may be a built-in function.
    let mut private = FxHashMap::<&str, String>::default();
    let mut pieces = Vec::with_capacity(whole.items.len());
    for (index, item) in whole.items.iter().enumerate() {
        if let ItemKind::Interface(_) = item.kind {
            let declared =
                variables.partition_point(|it| it.item < index)..variables.partition_point(|it| it.item <= index);
            private.extend(variables[declared.clone()].iter().map(|it| (it.name.as_str(), it.private.clone())));
            pieces.push(Piece::Variables(declared));
            continue;
        }
        private.extend(item.names.iter().map(|name| (name.as_str(), prefix.private(name))));
        let locals = capitals.remove(&index).unwrap_or_default();
        let rename = |name: &str| match private.get(name) {
            Some(private) => Some(private.clone()),
            None => locals.contains(&name).then(|| prefix.private(name)),
        };
        let mut text = Traced::default();
        tokens::print(&mut text, &renamed(item, &rename));
        pieces.push(Piece::Definition(text));
    }
    pieces
}

/// The item's tokens, with new names for all but fields. JavaScript sets a uniform's fields by their names.
fn renamed(item: &Item, rename: &dyn Fn(&str) -> Option<String>) -> Vec<Token> {
    let mut result = Vec::with_capacity(item.tokens.len());
    let (mut is_in_struct, mut awaits_body, mut has_type, mut brackets) = (false, false, false, 0);
    let mut previous = "";
    for token in &item.tokens {
        match token.text.as_str() {
            "struct" => awaits_body = true,
            "{" => (is_in_struct, awaits_body, has_type) = (awaits_body, false, false),
            "}" => is_in_struct = false,
            ";" => has_type = false,
            "[" => brackets += 1,
            "]" => brackets -= 1,
            _ => {}
        }
        let is_field = previous == "." || is_in_struct && has_type && brackets == 0;
        has_type |= token.is_word && !is_precision(token);
        let name = if token.is_word && !is_field { rename(&token.text) } else { None };
        result.push(name.map_or_else(|| token.clone(), |name| token.respelled(&name)));
        previous = &token.text;
    }
    result
}

/// A complete shader of what the slots of one stage reach, if the effect has any there.
pub(super) fn compile(effect: &Effect, stage: Stage, compiler: &Compiler) -> Result<Option<Unit>> {
    let hooks: Vec<_> = effect.hooks.iter().filter(|hook| hook.slot.stage() == stage).collect();
    if hooks.is_empty() {
        return Ok(None);
    }
    let calls: String =
        hooks.iter().map(|hook| format!("\t{{ {} it; {}( it ); }}\n", hook.structure, hook.function)).collect();
    let slots: Vec<_> = hooks.iter().map(|hook| hook.slot).collect();
    let text = shader(effect, stage, &slots, &format!("void main() {{\n{calls}}}\n"));

    let compiled = compiler.compile(stage, &text);
    match compiled.shader {
        Some(shader) => Ok(Some(Unit { text, shader })),
        None => {
            let diagnostics = compiled.problems.iter().map(|problem| in_wrong_stage(problem, &text, effect, stage));
            Err(Error { diagnostics: diagnostics.collect() })
        }
    }
}

/// What some slots of one stage reach, and then `main`.
pub(super) fn shader(effect: &Effect, stage: Stage, slots: &[Slot], main: &str) -> Traced {
    let mut text = generated(VERSION);
    for part in effect.parts(slots) {
        match part {
            Part::Definition(definition) => text.push(definition),
            Part::Variable(variable) => {
                let qualifier = match (&variable.role, stage) {
                    (Role::Uniform { .. } | Role::Predefined, _) => "uniform",
                    (Role::Varying { flat: true }, Stage::Vertex) => "flat out",
                    (Role::Varying { flat: false }, Stage::Vertex) => "out",
                    (Role::Varying { flat: true }, Stage::Fragment) => "flat in",
                    (Role::Varying { flat: false }, Stage::Fragment) | (Role::Attribute, _) => "in",
                };
                let ty = effect.private_type(&variable.ty);
                text.push_for(&format!("{qualifier} {ty} {};\n", variable.private), &variable.span);
            }
        }
    }
    text.push(&generated(main));
    text
}

/// The whole was valid, so what fails now is something that this stage lacks.
fn in_wrong_stage(problem: &Problem, text: &Traced, effect: &Effect, stage: Stage) -> Diagnostic {
    let mut diagnostic = faults::diagnose(problem, text);
    diagnostic.context.stage = Some(stage);
    let Some(span) = diagnostic.span.clone() else { return diagnostic };
    let mut hooks = effect.hooks.iter().filter(|hook| hook.slot.stage() == stage);
    let Some(hook) = hooks.find(|hook| hook.reach.function_at(&span).is_some()) else { return diagnostic };
    if let Detail::Undeclared { name } = &problem.detail {
        let unit = if stage == Stage::Vertex { "vertex" } else { "pixel" };
        diagnostic.message =
            format!("`{name}` cannot be used in `{}`, which runs for each {unit}", hook.slot.function());
        diagnostic.fixes.clear();
    }
    with_calls(diagnostic, hook)
}
