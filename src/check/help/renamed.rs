//! Fixes for a name that another release of three.js has.

use super::history::Absence;
use super::{Advice, rewrite};
use crate::base::diagnostic::Fix;
use crate::check::program::Program;
use crate::glsl::outline::{Outline, Role};
use crate::glsl::{Place, lex};

/// For the undeclared name at a place. `absence` is what the history says of it.
pub fn explain(name: &str, place: &Place, absence: Option<&Absence>, outline: &Outline, program: &Program) -> Advice {
    let text = &program.shaders[place.stage].text;
    let uses = uses_in_edit(name, place, program);
    let mut advice = Advice { help: absence.iter().map(|absence| absence.describe()).collect(), fixes: Vec::new() };
    let mut fixes = Vec::new();
    if let Some((field, loose)) = flattened_field(name, &text[place.range.end..], outline) {
        advice.help.push(format!("write `{loose}` in place of `{name}.{}`", &text[place.range.end..][field]));
        let mut fix = Fix::safe(format!("write `{loose}`"));
        for used in &uses {
            if let Some((field, loose)) = flattened_field(name, &text[used.range.end..], outline) {
                let range = used.range.start..used.range.end + field.end;
                fix = fix.replace(Place { stage: place.stage, range }, loose);
            }
        }
        fixes.push(fix);
    } else if let Some(absence) = absence {
        for relative in absence.relatives.iter().filter(|relative| outline.find(relative).next().is_some()) {
            let spelling = field_of(relative, name, outline).unwrap_or(relative.to_string());
            fixes.push(Fix::writing(&spelling, &uses).safe_if(absence.relatives.len() == 1));
        }
    }
    for fix in fixes.iter().filter_map(|fix| program.trace_fix(fix)) {
        match absence {
            Some(absence) => advice.fixes.extend(rewrite::for_each_release(fix, absence, program.graft)),
            None => advice.fixes.push(fix),
        }
    }
    advice
}

/// For a field that the struct has only in other releases.
pub fn field(absence: &Absence, place: &Place, program: &Program) -> Advice {
    let mut advice = Advice::from(absence.describe());
    for (_, field) in absence.relatives.iter().filter_map(|relative| relative.split_once('.')) {
        let fix = Fix::writing(field, std::slice::from_ref(place)).safe_if(absence.relatives.len() == 1);
        if let Some(fix) = program.trace_fix(&fix) {
            advice.fixes.extend(rewrite::for_each_release(fix, absence, program.graft));
        }
    }
    advice
}

/// Each use of a name from this one on, in the same edit or file. The compiler reports only the first.
pub(super) fn uses_in_edit(name: &str, first: &Place, program: &Program) -> Vec<Place> {
    let holder = |place: &Place| {
        let origin = program.origin(place);
        (rewrite::edit_at(program.graft, &origin).map(|edit| edit.span.clone()), origin.source.path.clone())
    };
    let (text, wanted) = (&program.shaders[first.stage].text, holder(first));
    let (mut uses, mut previous) = (Vec::new(), "");
    for token in lex(text) {
        let (word, place) = (&text[token.range.clone()], Place { stage: first.stage, range: token.range });
        if word == name && previous != "." && place.range.start >= first.range.start && holder(&place) == wanted {
            uses.push(place);
        }
        previous = word;
    }
    uses
}

/// Spots a struct that has become loose variables, as `geometry.normal` became `geometryNormal`. It gives the bytes of
/// the field in `rest`, which follows the name, and the variable.
fn flattened_field<'a>(name: &str, rest: &str, outline: &Outline<'a>) -> Option<(std::ops::Range<usize>, &'a str)> {
    let mut tokens = lex(rest).map(|token| token.range);
    let (dot, field) = (tokens.next()?, tokens.next()?);
    if &rest[dot] != "." {
        return None;
    }
    let joined = format!("{name}{}", &rest[field.clone()]);
    let found = outline.declarations.iter().find(|found| found.name.eq_ignore_ascii_case(&joined))?;
    Some((field, found.name))
}

/// The same the other way round: `geometry.normal` for `geometryNormal`.
fn field_of(variable: &str, loose: &str, outline: &Outline) -> Option<String> {
    let rest = loose.strip_prefix(variable)?;
    let mut fields = outline.declarations.iter().filter(|found| found.role == Role::Field);
    fields.find(|field| field.name.eq_ignore_ascii_case(rest)).map(|field| format!("{variable}.{}", field.name))
}
