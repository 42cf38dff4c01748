//! Spots code that was written for a release in which a name had another type, or a function other parameters.

use std::ops::Range;

use super::history::{self, Era};
use crate::check::checker::Checker;
use crate::check::program::Program;
use crate::glsl::outline::Outline;
use crate::glsl::{Detail, Place, Problem, lex};

/// How many tokens on each side of a mismatch are searched for a name that changed.
const REACH: usize = 48;

/// What changed, if the code at a type mismatch suits another release.
pub fn explain(problem: &Problem, program: &Program, checker: &Checker) -> Option<Vec<String>> {
    parameters(problem, program).or_else(|| Some(vec![variable(problem, program, checker)?]))
}

fn parameters(problem: &Problem, program: &Program) -> Option<Vec<String>> {
    let Detail::NoOverload { name, arguments, signatures } = &problem.detail else { return None };
    let revision = program.graft.catalog.library.revision()?;
    let eras = history::other_eras(name, Some(revision));
    let given = format!("({})", arguments.join(", "));
    let count = |list: &str| list.matches(',').count();
    // An argument's own type may have changed too, so a count that fits only there is evidence enough.
    let has_other_count = signatures.iter().all(|signature| count(signature) != count(&given));
    let fits =
        |era: &&&Era| era.forms.iter().any(|form| *form == given || (has_other_count && count(form) == count(&given)));
    let era = eras.iter().find(fits)?;
    let is_libraries = problem.labels.iter().any(|(place, _)| !program.origin(place).is_users());
    is_libraries.then(|| {
        let now = signatures.iter().map(|signature| format!("here it is `{signature}`"));
        let change = format!("three.js changed the parameters of `{name}` {}", when(era, revision));
        [change].into_iter().chain(now).collect()
    })
}

/// Gives a variable of the statement the type of another release, and sees whether the problem goes away.
fn variable(problem: &Problem, program: &Program, checker: &Checker) -> Option<String> {
    let (stage, revision) = (problem.place.stage, program.graft.catalog.library.revision()?);
    let text = &program.shaders[stage].text;
    let tokens: Vec<_> = lex(text).map(|token| token.range).collect();
    let compile = |text: &str| checker.compiler.compile_in(program.setup.webgl, stage, text);
    for name in statement_around(problem.place.range.start, &tokens, text) {
        let eras = history::other_eras(name, Some(revision));
        if eras.is_empty() {
            continue;
        }
        let (outline, compiled) = (Outline::of(text), compile(text));
        let is_in_scope = |start: usize| start < problem.place.range.start && compiled.is_live(start);
        let declaration = outline.find(name).filter(|found| is_in_scope(found.range.start)).last();
        let Some(declaration) = declaration else { continue };
        let place = Place { stage, range: declaration.range.clone() };
        let index = tokens.partition_point(|token| token.start < declaration.range.start);
        if program.origin(&place).is_users() || index == 0 {
            continue;
        }
        let ty = tokens[index - 1].clone();
        for (era, form) in eras.iter().flat_map(|era| era.forms.iter().map(move |form| (era, *form))) {
            // The declaration comes first, so the problem keeps its distance from the end.
            let other = [&text[..ty.start], form, &text[ty.end..]].concat();
            let line = |text: &str, from_end: usize| text[text.len() - from_end..].matches(';').count();
            let statement = line(text, text.len() - problem.place.range.start);
            let is_there = |found: &Problem| line(&other, other.len() - found.place.range.start) == statement;
            if !compile(&other).problems.iter().any(is_there) {
                let now = &text[ty];
                return Some(format!(
                    "three.js changed the type of `{name}` {}: it is `{now}` here, and `{form}` there",
                    when(era, revision)
                ));
            }
        }
    }
    None
}

/// The words of the statement around a byte.
fn statement_around<'a>(offset: usize, tokens: &[Range<usize>], text: &'a str) -> indexmap::IndexSet<&'a str> {
    let (before, after) = tokens.split_at(tokens.partition_point(|token| token.start < offset));
    let spelling = |token: &Range<usize>| &text[token.clone()];
    let is_inside = |word: &&str| !matches!(*word, ";" | "{" | "}");
    let before = before.iter().rev().take(REACH).map(spelling).take_while(is_inside);
    after.iter().take(REACH).map(spelling).take_while(is_inside).chain(before).collect()
}

/// Such as "in r166, and this code suits r100 to r165".
fn when(era: &Era, revision: u32) -> String {
    match (*era.revisions.start(), *era.revisions.end()) {
        (first, last) if last < revision => format!("in r{}, and this code suits r{first} to r{last}", last + 1),
        (first, u32::MAX) => format!("in r{first}, and this code suits the releases from then on"),
        (first, last) => format!("in r{first}, and this code suits r{first} to r{last}"),
    }
}
