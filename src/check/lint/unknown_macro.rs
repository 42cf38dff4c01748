//! `unknown-macro`: a condition tests a macro that other releases of three.js have, and this one does not.
//!
//! The test is then always false, and the code under it drops out with no error. Test the name that this release has
//! too. A macro that the material defines itself is not the library's.
//!
//! To guard code for a feature of later releases is right, as long as one of those is checked too. So a macro that
//! is simply new is reported only where the code would be `unchecked-code`.

use std::ops::Range;

use super::analysis::is_own;
use crate::base::diagnostic::{Cause, Code, Diagnostic, Fix};
use crate::base::source::Span;
use crate::base::traced::Traced;
use crate::check::help::history::{self, Absence, Namespace};
use crate::glsl::lex;
use crate::glsl::outline::{self, Directive, Guard};
use crate::graft::Graft;

/// The mention of a macro in one of the user's conditions.
struct Test<'a> {
    name: &'a str,
    span: Span,
    directive: Directive<'a>,
    body: &'a Traced,
    bytes: Range<usize>,
}

pub(super) fn check(graft: &Graft) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (stage, body) in graft.body.iter() {
        let may_test = body.runs().any(|(bytes, origin)| is_own(origin) && body[bytes].contains('#'));
        if !may_test || graft.catalog.library.revision().is_none() {
            continue;
        }
        let tests = own_tests(body);
        for test in &tests {
            let Some(absence) = absence(graft, test.name).filter(|absence| !is_new(absence)) else { continue };
            if !tests.iter().any(|other| absence.relatives.contains(&other.name)) {
                warnings.push(graft.present(warning(graft, test, &absence), Some(stage), None));
            }
        }
    }
    warnings
}

/// Why a branch is never taken.
pub(super) enum Excuse {
    /// It is for other releases, and either this one has a branch too, or [`check`] has said so.
    Told,
    NewMacro(Box<Diagnostic>),
}

/// `None` unless the branch needs a macro that the release lacks.
pub(super) fn excuse(graft: &Graft, body: &Traced, guard: &Guard) -> Option<Excuse> {
    let line = guard.0.last()?;
    if guard.holds(|name| absence(graft, name).map(|_| false)) != Some(false) {
        return None;
    }
    let tests = own_tests_in(body, line.clone());
    let absent: Vec<_> = tests.iter().filter_map(|test| Some((test, absence(graft, test.name)?))).collect();
    match absent.first() {
        Some((test, absence)) if absent.iter().all(|(_, absence)| is_new(absence)) => {
            Some(Excuse::NewMacro(Box::new(warning(graft, test, absence))))
        }
        _ => Some(Excuse::Told),
    }
}

fn is_new(absence: &Absence) -> bool {
    !absence.is_past && absence.relatives.is_empty()
}

/// What other releases have of a macro that neither this one nor the material has.
fn absence(graft: &Graft, name: &str) -> Option<Absence> {
    let absence = history::absence(Namespace::Switch, name, Some(graft.catalog.library.revision()?))?;
    let is_in_text = |body: &Traced| outline::directives(body).any(|line| line.defined() == Some(name));
    let is_defined = graft.subject.defines.contains_key(name)
        || graft.material.key_span(&format!("defines.{name}")).is_some()
        || graft.body.iter().any(|(_, body)| is_in_text(body));
    (!is_defined).then_some(absence)
}

fn own_tests(body: &Traced) -> Vec<Test<'_>> {
    let conditions = outline::directives(body).filter(|line| matches!(line.name, "if" | "ifdef" | "ifndef" | "elif"));
    conditions.flat_map(|directive| own_tests_in(body, directive)).collect()
}

fn own_tests_in<'a>(body: &'a Traced, directive: Directive<'a>) -> Vec<Test<'a>> {
    let start = directive.range.end - directive.rest.len();
    let mut tests = Vec::new();
    for token in lex(directive.rest) {
        let bytes = start + token.range.start..start + token.range.end;
        if let Some(span) = body.origin(bytes.clone()).filter(is_own) {
            tests.push(Test { name: &body[bytes.clone()], span, directive: directive.clone(), body, bytes });
        }
    }
    tests
}

fn warning(graft: &Graft, test: &Test, absence: &Absence) -> Diagnostic {
    let message = format!("{} never defines `{}`", graft.catalog.library.name(), test.name);
    let warning = Diagnostic::new(Code::UnknownMacro, message)
        .at(test.span.clone())
        .note(absence.describe())
        .caused_by(Cause::Name(test.name.into()));
    let [relative] = absence.relatives[..] else {
        return warning
            .help("test what this release has, or keep the edit to the releases that have it with `versions`");
    };
    let either = format!("defined( {} ) || defined( {relative} )", test.name);
    let warning = warning.help(format!("to serve both, test `{either}`"));
    match both_tested(test, &either) {
        Some(fix) => warning.fix(fix),
        None => warning,
    }
}

fn both_tested(test: &Test, either: &str) -> Option<Fix> {
    let Test { directive, body, .. } = test;
    let (bytes, text) = match directive.name {
        "ifdef" => (directive.range.clone(), format!("#if {either}")),
        "ifndef" => (directive.range.clone(), format!("#if ! ( {either} )")),
        _ => {
            let before = body[directive.range.start..test.bytes.start].trim_end();
            let (before, end) = match before.strip_suffix('(') {
                Some(before) => (before.trim_end(), test.bytes.end + body[test.bytes.end..].find(')')? + 1),
                None => (before, test.bytes.end),
            };
            let bytes = directive.range.start + before.strip_suffix("defined")?.len()..end;
            let is_whole = bytes.len() == directive.rest.len();
            (bytes, if is_whole { either.to_owned() } else { format!("( {either} )") })
        }
    };
    let span = body.origin(bytes.clone()).filter(|span| span.text() == &body[bytes])?;
    Some(Fix::safe(format!("test `{either}`")).replace(span, text))
}
