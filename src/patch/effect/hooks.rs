//! Finds the slots that an effect defines, and the fields that each reads and writes.

use rustc_hash::FxHashSet;

use super::names::Prefix;
use super::reach::{Reach, Reached};
use super::slots::{Field, Slot};
use super::variables::{Role, Variable};
use super::whole::Whole;
use crate::base::diagnostic::{Code, Diagnostic, Error, Fix, Result};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::base::suggest::listed;
use crate::glsl::{BinaryOp, Builtin, Declared, Direction, ExprId, ExprKind, Function, LocalId, Storage, Type};

/// A slot that an effect defines.
#[derive(Debug)]
pub struct Hook {
    pub slot: Slot,
    /// The function's name, where it is defined.
    pub span: Span,
    /// The private name of the function.
    pub function: String,
    /// The private name of its parameter's struct, which has all of the slot's fields.
    pub structure: String,
    /// The first `discard` that it reaches.
    pub discard: Option<Span>,
    /// The fields whose values may matter to it.
    mentioned: Vec<&'static Field>,
    /// The fields that it may write, each with a place where it does.
    pub written: Vec<(&'static Field, Span)>,
    pub(super) reach: Reach,
}

impl Hook {
    /// Whether the field needs its value before the call. One that is written does, since a write may be partial.
    pub fn reads(&self, field: &str) -> bool {
        self.writes(field) || self.mentioned.iter().any(|mentioned| mentioned.name == field)
    }

    pub fn writes(&self, field: &str) -> bool {
        self.written.iter().any(|(written, _)| written.name == field)
    }

    /// Whether it adds to a field or subtracts from it, and looks at it in no other way.
    pub(super) fn only_shifts(&self, field: &str) -> bool {
        let (mut mentions, mut shifts) = (0, 0);
        for Reached { function, .. } in self.reach.functions.values() {
            let expressions = &function.expressions;
            let is_field = |kind: &ExprKind| match *kind {
                ExprKind::Field(base, index) if is_struct_of(&expressions[base].ty, self.slot) => {
                    self.slot.fields()[index as usize].name == field
                }
                _ => false,
            };
            for expression in expressions.iter() {
                mentions += usize::from(is_field(&expression.kind));
                if let ExprKind::Assign { op: Some(BinaryOp::Add | BinaryOp::Subtract), target, .. } = expression.kind {
                    let whole = match expressions[target].kind {
                        ExprKind::Swizzle(base, _) | ExprKind::Index(base, _) => base,
                        _ => target,
                    };
                    shifts += usize::from(is_field(&expressions[whole].kind));
                }
            }
        }
        shifts > 0 && shifts == mentions
    }

    /// The plain globals and the varyings that it may write, by the names that were written.
    pub fn written_globals(&self) -> Vec<&crate::glsl::Global> {
        let mut seen = FxHashSet::default();
        let accesses = self.reach.functions.values().flat_map(|reached| &reached.function.accesses);
        let written = accesses.filter(|access| access.writes && access.global.storage == Storage::Private);
        written.map(|access| &*access.global).filter(|global| seen.insert(&global.name)).collect()
    }
}

pub(super) fn find(whole: &Whole, variables: &[Variable], prefix: &Prefix) -> Result<Vec<Hook>> {
    let (mut hooks, mut faults) = (Vec::new(), Vec::new());
    for slot in Slot::ALL {
        let named = whole.shader.functions.iter().filter(|function| function.signature.name == slot.function());
        let Some(function) = named.clone().find(|function| fits(function, slot, whole)) else {
            faults.extend(named.filter_map(|function| misfit(function, slot, whole)).take(1));
            continue;
        };
        let reach = Reach::of(function, whole, variables);
        let discards = reach.functions.values().flat_map(|reached| &whole.items[reached.item].tokens);
        let mut hook = Hook {
            slot,
            span: whole.span(function, function.span),
            function: prefix.private(slot.function()),
            structure: prefix.private(slot.structure()),
            discard: discards.into_iter().find(|token| token.is("discard")).map(|token| token.span.clone()),
            mentioned: Vec::new(),
            written: written_fields(function, slot, whole),
            reach,
        };
        faults.extend(hook.written.iter().filter(|(field, _)| !field.is_writable).map(|write| read_only(write, slot)));
        faults.extend(attribute_in_fragment(&hook, variables));
        hook.written.sort_by_key(|(field, _)| slot.fields().iter().position(|other| other == *field));
        hooks.push(hook);
    }
    Error::unless_empty(faults)?;

    // A copy of the struct in a global may be read by a later slot.
    for index in 0..hooks.len() {
        let slot = hooks[index].slot;
        let in_stage = hooks.iter().filter(|hook| hook.slot.stage() == slot.stage());
        hooks[index].mentioned = mentioned_fields(in_stage.flat_map(|hook| hook.reach.functions.values()), slot);
    }
    Ok(hooks)
}

/// Under `#pragma normals`, a call of `vertex` reads the position and writes the normal.
pub(super) fn follow_with_normals(hooks: &mut [Hook], pragma: &Span) -> Result<()> {
    let Some(hook) = hooks.iter_mut().find(|hook| hook.slot == Slot::Vertex) else {
        let fault = Diagnostic::new(Code::Undeclared, "`#pragma normals` follows `vertex`, and there is none");
        let help = format!("define `{}`, or in `world` set the `normal` yourself", Slot::Vertex.signature());
        return Err(fault.at(pragma.clone()).help(help).into());
    };
    hook.mentioned.extend(Slot::Vertex.field("position"));
    if !hook.writes("normal") {
        hook.written.extend(Slot::Vertex.field("normal").map(|normal| (normal, pragma.clone())));
    }
    Ok(())
}

fn is_struct_of(ty: &Type, slot: Slot) -> bool {
    matches!(ty, Type::Struct(it) if it.name == slot.structure() && it.fields.len() == slot.fields().len())
}

fn is_predefined(slot: Slot, whole: &Whole) -> bool {
    whole.items.iter().any(|item| item.is_predefined() && item.names.iter().any(|name| name == slot.structure()))
}

/// Whether a function has the result and the parameter of a slot.
pub(super) fn fits(function: &Function, slot: Slot, whole: &Whole) -> bool {
    has_types_of(function, slot, whole) && function.signature.parameters[0].direction == Direction::InOut
}

/// The same, but the parameter may lack its `inout`.
pub(super) fn has_types_of(function: &Function, slot: Slot, whole: &Whole) -> bool {
    let [parameter] = function.signature.parameters.as_slice() else { return false };
    function.signature.result == Type::Void && is_struct_of(&parameter.ty, slot) && is_predefined(slot, whole)
}

/// The fault of a function that has a slot's name and was meant as that slot. `vec3 light( vec3 n )` was not.
fn misfit(function: &Declared<Function>, slot: Slot, whole: &Whole) -> Option<Diagnostic> {
    let signature = &function.signature;
    let is_any_slots = |ty: &Type| Slot::ALL.iter().any(|slot| ty.to_string() == slot.structure());
    let has_slots_struct = signature.parameters.iter().any(|parameter| is_any_slots(&parameter.ty));
    let is_called = whole.shader.functions.iter().flat_map(|it| &it.calls).any(|(called, _)| called.id == signature.id);
    if is_called || !has_slots_struct && signature.result != Type::Void {
        return None;
    }
    let message = format!("the slot `{}` must be declared as `{}`", slot.function(), slot.signature());
    let fault = Diagnostic::new(Code::TypeMismatch, message).at(whole.span(function, function.span));
    if !is_predefined(slot, whole) {
        return Some(fault.help(format!("`{}` is predefined: give your own another name", slot.structure())));
    }
    let tokens = &whole.items[whole.item_of(function, function.span)?].tokens;
    Some(match tokens.as_slice() {
        [void, _, _, ty, _, close, ..] if void.is("void") && ty.is(slot.structure()) && close.is(")") => {
            let fix = Fix::safe("add `inout`").insert_before(ty.span.clone(), "inout ");
            fault.help("add `inout`, or the slot changes only a copy").fix(fix)
        }
        [void, _, _, inout, ty, _, close, ..] if void.is("void") && inout.is("inout") && close.is(")") => {
            fault.fix(Fix::safe(format!("write `{}`", slot.structure())).replace(ty.span.clone(), slot.structure()))
        }
        _ => fault,
    })
}

/// Follows the slot's parameter through the functions that it is handed to.
fn written_fields(start: &Declared<Function>, slot: Slot, whole: &Whole) -> Vec<(&'static Field, Span)> {
    let mut written = Vec::<(&'static Field, Span)>::new();
    let mut pending = vec![(start, LocalId(0))];
    let mut seen = FxHashSet::default();
    while let Some((function, parameter)) = pending.pop() {
        if !seen.insert((function.signature.id, parameter)) {
            continue;
        }
        let mut targets = Vec::new();
        for expression in function.expressions.iter() {
            match &expression.kind {
                ExprKind::Assign { target, .. } | ExprKind::Step { target, .. } => targets.push(*target),
                ExprKind::Builtin(Builtin::Modf, arguments) => targets.push(arguments[1]),
                ExprKind::Call(signature, arguments) => {
                    for (index, (taken, &argument)) in signature.parameters.iter().zip(arguments).enumerate() {
                        let is_all =
                            matches!(function.expressions[argument].kind, ExprKind::Local(it) if it == parameter);
                        match taken.direction {
                            Direction::In => {}
                            Direction::InOut if is_all => {
                                pending.push((whole.shader.definition(signature), LocalId(index as u32)));
                            }
                            Direction::InOut | Direction::Out => targets.push(argument),
                        }
                    }
                }
                _ => {}
            }
        }
        for target in targets {
            for (field, place) in fields_at(function, target, parameter, slot) {
                if written.iter().all(|(known, _)| *known != field) {
                    written.push((field, whole.span(function, function.expressions[place].span)));
                }
            }
        }
    }
    written
}

/// The fields of `parameter` that a write to `target` changes, each with the expression that names it.
fn fields_at(function: &Function, mut target: ExprId, parameter: LocalId, slot: Slot) -> Vec<(&'static Field, ExprId)> {
    let mut outermost = None;
    loop {
        target = match function.expressions[target].kind {
            ExprKind::Field(base, index) => {
                outermost = Some((index as usize, target));
                base
            }
            ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => base,
            ExprKind::Local(local) if local == parameter => break,
            _ => return Vec::new(),
        };
    }
    match outermost {
        Some((index, place)) => vec![(&slot.fields()[index], place)],
        None => slot.fields().iter().filter(|field| field.is_writable).map(|field| (field, target)).collect(),
    }
}

/// Goes by type, so that copies of the struct count.
fn mentioned_fields<'a>(functions: impl Iterator<Item = &'a Reached>, slot: Slot) -> Vec<&'static Field> {
    let mut is_mentioned = vec![false; slot.fields().len()];
    for Reached { function, .. } in functions {
        let is_slots = |operand: ExprId| is_struct_of(&function.expressions[operand].ty, slot);
        for expression in function.expressions.iter() {
            match expression.kind {
                ExprKind::Field(base, index) if is_slots(base) => is_mentioned[index as usize] = true,
                ExprKind::Binary(_, left, _) if is_slots(left) => is_mentioned.fill(true),
                _ => {}
            }
        }
    }
    slot.fields().iter().zip(is_mentioned).filter(|(_, is_mentioned)| *is_mentioned).map(|(field, _)| field).collect()
}

fn read_only((field, span): &(&Field, Span), slot: Slot) -> Diagnostic {
    let message = format!("`{}` can only be read in `{}`", field.name, slot.function());
    let name = if matches!(field.name, "localPosition" | "worldPosition") { "position" } else { field.name };
    let writers = Slot::ALL.into_iter().filter(|other| other.field(name).is_some_and(|field| field.is_writable));
    let writable = slot.fields().iter().filter(|field| field.is_writable).map(|field| field.name);
    let help = match writers.map(Slot::function).collect::<Vec<_>>().as_slice() {
        [] => "copy it to a variable of your own".to_owned(),
        writers => format!("copy it to a variable of your own; `{name}` can be written in {}", listed(writers)),
    };
    let fault = Diagnostic::new(Code::TypeMismatch, message).at(span.clone());
    fault.note(format!("`{}` may write {}", slot.function(), listed(writable))).help(help)
}

fn attribute_in_fragment(hook: &Hook, variables: &[Variable]) -> Option<Diagnostic> {
    if hook.slot.stage() != Stage::Fragment {
        return None;
    }
    let mut used = hook.reach.variables.iter().map(|(&index, span)| (&variables[index], span));
    let (Variable { name, ty, .. }, span) = used.find(|(variable, _)| matches!(variable.role, Role::Attribute))?;
    let message =
        format!("the attribute `{name}` cannot be read in `{}`, which runs for each pixel", hook.slot.function());
    let help = format!("declare a `varying {ty}`, and give it the value of `{name}` in `vertex`");
    Some(with_calls(Diagnostic::new(Code::Undeclared, message).at(span.clone()).help(help), hook))
}

/// Shows how a slot comes to the function in which a fault lies.
pub(super) fn with_calls(mut diagnostic: Diagnostic, hook: &Hook) -> Diagnostic {
    let calls = diagnostic.span.as_ref().map(|span| hook.reach.calls_to(span)).unwrap_or_default();
    for (index, call) in calls.into_iter().enumerate().take(4) {
        let slot = hook.slot.function();
        let text = if index == 0 { format!("`{slot}` reaches it by this call") } else { "and then by this one".into() };
        diagnostic.labels.push((call, text));
    }
    diagnostic
}
