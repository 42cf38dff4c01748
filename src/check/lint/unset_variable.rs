//! `unset-variable`: a variable is read before anything can have written it, and the value reaches an output.
//!
//! GLSL leaves such a value undefined. Browsers mostly make it zero, but not on every GPU. Give the variable a value
//! where it is declared. A read that some path reaches after a write is not reported.

use rustc_hash::FxHashSet;

use super::analysis::{Analysis, zero};
use crate::base::diagnostic::{Cause, Code, Diagnostic, Fix};
use crate::base::source::Span;
use crate::glsl::flow::{NodeId, Op, Slot, Variable};
use crate::glsl::{Direction, Storage, lex};
use crate::patch::effect::unmask;

/// Without `is_listed`, the library's own variables are left out: which of them it sets depends on the variant.
pub(super) fn check(analysis: &Analysis, is_listed: bool) -> Vec<Diagnostic> {
    let flow = &analysis.flow;
    let (mut warnings, mut reported) = (Vec::new(), FxHashSet::default());
    for (read, node) in flow.nodes() {
        let Op::Read(slot) = node.op else { continue };
        let may_be_unset = matches!(flow[flow.data(read)[0]].op, Op::Unset | Op::Choice | Op::Carried);
        if !may_be_unset || !analysis.live[read] || !analysis.is_own(read) || !flow.reads_unset(read) {
            continue;
        }
        if is_only_passed_on(analysis, read) {
            continue;
        }
        let is_output = flow.variable(slot).global().is_some_and(|global| global.storage != Storage::Private);
        let counts = is_listed || is_output || analysis.own_declaration(slot).is_some();
        if counts && !is_set_by_another_slot(analysis, slot) && reported.insert(slot.variable) {
            warnings.extend(analysis.own(read).map(|span| warning(analysis, slot, span)));
        }
    }
    warnings
}

/// Whether the value is only one of several that a later read may get, as with an early `return` of a struct that is
/// half filled, or an `inout` argument that one path leaves alone. A flag usually tells the two apart.
fn is_only_passed_on(analysis: &Analysis, read: NodeId) -> bool {
    let flow = &analysis.flow;
    let is_user = |user: NodeId| analysis.live[user] && flow.operands(user).contains(&read);
    let uses: Vec<_> = flow.nodes().filter(|(user, _)| is_user(*user)).map(|(_, node)| node.op).collect();
    !uses.is_empty() && uses.iter().all(|op| *op == Op::Choice)
}

fn warning(analysis: &Analysis, slot: Slot, read: Span) -> Diagnostic {
    let variable = analysis.flow.variable(slot);
    let declaration = analysis.own_declaration(slot);
    let name = match variable.name().as_str() {
        // The prefix renames the output by a macro.
        name if name.starts_with("pc_") && read.text().starts_with("gl_") => "gl_FragColor".into(),
        name => unmask(name),
    };
    let has_parts = variable.ty().components() > 1;
    let subject = if has_parts && is_written_in_part(analysis, slot) { "a part of " } else { "" };
    let mut warning = Diagnostic::new(Code::UnsetVariable, format!("{subject}`{name}` is read before it is set"))
        .at(read)
        .caused_by(Cause::Text);
    let Some(declared) = declaration.clone() else {
        return warning.help(format!("read `{name}` after the code that sets it, or assign it first"));
    };
    warning = warning.label(declared, "declared here with no value");
    if is_out_parameter(variable) {
        let fix =
            declaration.as_ref().and_then(out_before).map(|out| Fix::guess("write `inout`").replace(out, "inout"));
        let help = format!("an `out` parameter does not get its argument's value; make `{name}` `inout`");
        return warning.help(help).fixes(fix);
    }
    let takes_initializer = variable.global().is_none_or(|global| global.storage == Storage::Private);
    let (Some(zero), true) = (zero(variable.ty()), takes_initializer) else {
        return warning.help(format!("assign `{name}` before this line"));
    };
    warning = warning.help(format!("give it a value where it is declared, as in `{name} = {zero}`"));
    match declaration.filter(|span| span.text() == name) {
        Some(span) => warning.fix(Fix::guess(format!("start it at `{zero}`")).insert_after(span, format!(" = {zero}"))),
        None => warning,
    }
}

/// Whether the variable has other scalars that are written, and this one never is.
fn is_written_in_part(analysis: &Analysis, slot: Slot) -> bool {
    let mut has_others = false;
    for (_, node) in analysis.flow.nodes() {
        match node.op {
            Op::Write { slot: written, .. } if written == slot => return false,
            Op::Write { slot: written, .. } => has_others |= written.variable == slot.variable,
            _ => {}
        }
    }
    has_others
}

fn is_out_parameter(variable: Variable) -> bool {
    let Variable::Local(function, local) = variable else { return false };
    let mut parameters = function.signature.parameters.iter().zip(&function.locals);
    parameters.any(|(parameter, own)| std::ptr::eq(own, local) && parameter.direction == Direction::Out)
}

/// The word `out` in the declaration of the parameter that has this name.
fn out_before(name: &Span) -> Option<Span> {
    let before = &name.source.text[..name.range.start];
    let parameter = name.source.span(before.rfind(['(', ','])?..before.len());
    let word = lex(parameter.text()).find(|token| &parameter.text()[token.range.clone()] == "out")?;
    Some(parameter.slice(word.range))
}

/// Whether an effect hands a global on from a slot that this program does not run, such as `light` with no lights.
fn is_set_by_another_slot(analysis: &Analysis, slot: Slot) -> bool {
    let Some(global) = analysis.flow.variable(slot).global() else { return false };
    let is_write = |op| matches!(op, Op::Write { slot: written, .. } if written.variable == slot.variable);
    let hooks = analysis.program.graft.material.patches.effects().flat_map(|effect| &effect.hooks);
    let name = unmask(&global.name);
    hooks.flat_map(|hook| hook.written_globals()).any(|written| written.name == name)
        && !analysis.flow.nodes().any(|(_, node)| is_write(node.op))
}
