//! `unhandled-feature`: a chunk that own sources include fails under a feature that the material did not ask for.

use super::trial::Finding;
use super::{Checker, Program, blame};
use crate::base::diagnostic::{Code, Diagnostic, Fix};
use crate::base::suggest::listed;
use crate::base::variant::Setting;
use crate::glsl::Detail;
use crate::glsl::outline::{self, Outline, Role};
use crate::graft::Graft;
use crate::library::Chunk;

/// One warning for each set of features, at the first chunk that fails under it.
pub fn diagnose(findings: &[Finding], graft: &Graft, checker: &Checker) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (index, finding) in findings.iter().enumerate() {
        if findings[..index].iter().all(|earlier| earlier.unhandled != finding.unhandled) {
            warnings.extend(blame::diagnose(finding, graft, checker).map(|error| warn(error, finding, graft)));
        }
    }
    warnings
}

fn warn(mut warning: Diagnostic, finding: &Finding, graft: &Graft) -> Diagnostic {
    let features = listed(finding.unhandled.keys());
    warning.message = format!("this chunk fails under {features}: {}", warning.message);
    (warning.code, warning.severity) = (Code::UnhandledFeature, Code::UnhandledFeature.severity());
    if let Some(chunk) = declaring_chunk(finding, graft) {
        let (name, text) = (&chunk.name, chunk.code.text());
        let has_functions = Outline::of(text).declarations.iter().any(|found| found.role == Role::Function);
        let place = if has_functions || !outline::variables(text).is_empty() { "`main`" } else { "this line" };
        warning.help = vec![format!("add `#include <{name}>` ahead of {place}, and what that chunk needs in turn")];
    }
    // Any one of the features is enough to rule out.
    let Some((key, value)) = finding.unhandled.last() else { return warning };
    let value = match value {
        Setting::Text(text) => format!("\"{text}\""),
        value => value.is_on().to_string(),
    };
    let need = format!("needs = {{ {key} = {value} }}");
    let change = graft.material.table().and_then(|table| table.set_in("needs", key, &value));
    let fix = change.map(|change| Fix::guess(format!("write `{need}`")).with(change));
    warning.help(format!("or keep the material from such variants, with `{need}`")).fixes(fix)
}

/// A chunk that the stage does not include, and that declares the name which it lacks.
fn declaring_chunk<'a>(finding: &Finding, graft: &'a Graft) -> Option<&'a Chunk> {
    let Detail::Undeclared { name } = &finding.fault.problem.detail else { return None };
    let stage = finding.fault.problem.place.stage;
    let program = Program::assemble(graft, &finding.variant, &finding.setup).ok()?;
    if Outline::of(&program.shaders[stage].text).find(name).any(|found| found.role != Role::Field) {
        return None;
    }
    let declares = |code: &str| {
        let is_visible = |role| !matches!(role, Role::Field | Role::Local(_));
        code.contains(name.as_str()) && Outline::of(code).find(name).any(|found| is_visible(found.role))
    };
    let chunks = graft.catalog.chunks().filter(|chunk| !chunk.code.text().contains("void main"));
    let candidates = chunks.filter(|chunk| declares(chunk.code.text()));
    candidates.min_by_key(|chunk| (!chunk.name.ends_with(stage.name()), chunk.name.len()))
}
