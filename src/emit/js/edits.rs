//! The `Edit`s of `runtime/types.d.ts`.

use super::{glsl, regex};
use crate::base::stage::Stage;
use crate::emit::esm::code::Code;
use crate::emit::esm::{Module, Script};
use crate::glsl::lex;
use crate::graft::Graft;
use crate::library::slots::OLDEST_FOR_EFFECTS;
use crate::patch::{Action, Count, Edit, Needle, NeedleKind};

const FIND_FUNCTION: Script = Script(include_str!("runtime/find-function.js"));
const FIND_TEXT: Script = Script(include_str!("runtime/find-text.js"));
const FIND_REGEX: Script = Script(include_str!("runtime/find-regex.js"));
const REPLACE: Script = Script(include_str!("runtime/replace.js"));
const ORDER: Script = Script(include_str!("runtime/order.js"));

/// The edits of one program on all its libraries, in order.
///
/// One whose `versions` select none of those has never been checked. It is there without its place and GLSL, so that
/// on a release that it selects the module knows that it has to be built again.
pub fn of_stage(module: &mut Module, grafts: &[&Graft], stage: Stage) -> Vec<Code> {
    let first = grafts[0];
    let mut edits = Vec::new();
    for (index, edit) in first.material.patches.edits().enumerate().filter(|(_, edit)| edit.stages.contains(&stage)) {
        let is_made = |graft: &&Graft| {
            let own = graft.material.patches.edits().nth(index);
            own.is_some_and(|own| graft.edits().any(|made| std::ptr::eq(made, own)))
        };
        let is_for_program = |revision| edit.applies(&first.subject.kind, first.subject.pass, Some(revision));
        if grafts.iter().any(is_made) {
            edits.push((edit, true));
        } else if let Some(versions) = &edit.versions
            && !grafts.iter().any(|graft| versions.contains(graft.catalog.library.revision()))
            && is_for_program(*versions.range().start())
        {
            edits.push((edit, false));
        }
    }

    let all: Vec<_> = edits.iter().map(|(edit, _)| *edit).collect();
    let followed: Vec<_> = (0..all.len()).map(|index| followed(&all, index)).collect();
    let mut codes = Vec::new();
    if stage == Stage::Vertex && first.material.patches.effects().next().is_some() {
        // An older release may have the same places, and other variables at them.
        let too_old = Code::array([Code::raw(0), Code::raw(OLDEST_FOR_EFFECTS - 1)]);
        let patch = Code::text(&format!("effects for a release before r{OLDEST_FOR_EFFECTS}"));
        codes.push(Code::object([("patch", patch), ("versions", too_old)]));
    }
    for (index, (edit, is_checked)) in edits.into_iter().enumerate() {
        let file = edit.span.source.path.file_name().unwrap_or_default();
        let mut fields = vec![("patch", Code::text(&file.to_string_lossy()))];
        if let Some(range) = edit.versions.as_ref().map(|versions| versions.range()) {
            let last = if *range.end() == u32::MAX { Code::raw("Infinity") } else { Code::raw(range.end()) };
            fields.push(("versions", Code::array([Code::raw(range.start()), last])));
        }
        if is_checked {
            fields.extend(place_and_actions(module, edit, first));
        }
        if followed.iter().flatten().any(|earlier| *earlier == index) {
            fields.push(("number", Code::raw(index + 1)));
        }
        if !followed[index].is_empty() {
            module.include(ORDER);
            let numbers = Code::array(followed[index].iter().map(|earlier| Code::raw(earlier + 1)));
            fields.push(("order", Code::around("behindEdits(", numbers, ")")));
        }
        codes.push(Code::object(fields));
    }
    codes
}

/// The earlier edits that have added behind this one's place, if some replacement may have come between the two.
fn followed(edits: &[&Edit], index: usize) -> Vec<usize> {
    let has = |edit: &Edit, wanted| edit.actions.iter().any(|(action, _)| *action == wanted);
    if !has(edits[index], Action::After) || !edits[..index].iter().any(|edit| has(edit, Action::Replace)) {
        return Vec::new();
    }
    let is_followed = |earlier: &Edit| {
        let adds = has(earlier, Action::After) || has(earlier, Action::Start);
        adds && last_step(edits[index]).iter().any(|needle| earlier.place.names(needle))
    };
    (0..index).filter(|earlier| is_followed(edits[*earlier])).collect()
}

fn place_and_actions(module: &mut Module, edit: &Edit, graft: &Graft) -> Vec<(&'static str, Code)> {
    let steps: Vec<_> = edit.place.steps().map(|alternatives| step(module, alternatives)).collect();
    let mut fields = vec![("place", Code::Array(steps))];
    match edit.count {
        Count::Exactly(1) => {}
        Count::Exactly(count) => fields.push(("count", Code::raw(count))),
        Count::OneOrMore => fields.push(("count", Code::raw(0))),
    }
    fields.extend(edit.nth.as_ref().map(|(nth, _)| ("nth", Code::raw(nth))));
    for (action, code) in &edit.actions {
        let text = set_apart(&glsl::shipped(&code.text, graft), *action, last_step(edit));
        fields.push((action.key(), Code::Glsl(text)));
        if *action == Action::Replace {
            fields.push(("replacement", module.function(REPLACE, "replacement")));
        }
    }
    fields
}

/// The function that finds a step, and then its alternatives.
fn step(module: &mut Module, alternatives: &[Needle]) -> Code {
    let mut step = vec![match alternatives[0].kind {
        NeedleKind::Chunk => Code::raw("inChunk"),
        NeedleKind::Function => module.function(FIND_FUNCTION, "inFunction"),
        NeedleKind::Text => module.function(FIND_TEXT, "inText"),
        NeedleKind::Regex(_) => module.function(FIND_REGEX, "inRegex"),
    }];
    for needle in alternatives {
        step.push(match &needle.kind {
            NeedleKind::Regex(pattern) => Code::text(&regex::translate(pattern.as_str())),
            _ => Code::text(&needle.text),
        });
    }
    Code::Array(step)
}

fn last_step(edit: &Edit) -> &[Needle] {
    edit.place.steps().next_back().expect("an edit has a place")
}

/// Adds the line ends or spaces that keep GLSL from running into any text around its place. The check, which sees that
/// text, adds the same ones where the text has none.
fn set_apart(glsl: &str, action: Action, needles: &[Needle]) -> String {
    if glsl.is_empty() {
        return String::new();
    }
    let is_statement = lex(glsl).last().is_some_and(|last| matches!(&glsl[last.range], ";" | "}"));
    let is_at_directive = |needle: &Needle| match action {
        Action::Before => needle.text.trim_start().starts_with('#'),
        Action::After => needle.text.contains('#') && is_statement,
        _ => false,
    };
    let (has_own_lines, gap) = match needles[0].kind {
        NeedleKind::Chunk | NeedleKind::Function => (true, "\n"),
        NeedleKind::Text => (needles.iter().any(is_at_directive), " "),
        NeedleKind::Regex(_) => (false, ""),
    };
    let is_directive = |line: &str| line.trim_start_matches([' ', '\t']).starts_with('#');
    let last_line = glsl.rsplit('\n').next().unwrap_or_default();
    let lead = if has_own_lines || is_directive(glsl) { "\n" } else { gap };
    let trail = if has_own_lines || is_directive(last_line) || last_line.contains("//") { "\n" } else { gap };
    [if glsl.starts_with('\n') { "" } else { lead }, glsl, if last_line.is_empty() { "" } else { trail }].concat()
}
