//! `unhandled-feature`: a chunk that own sources include fails under a feature that the material did not ask for.

use super::trial::Finding;
use super::{Checker, Program, blame};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::suggest::listed;
use crate::base::variant::{Setting, Settings};
use crate::glsl::Detail;
use crate::glsl::outline::{Outline, Role};
use crate::graft::Graft;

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
        warning.help = vec![format!("add `#include <{chunk}>` ahead of this line, and what that chunk needs in turn")];
    }
    warning.help(format!("or keep the material from such variants, with `needs = {{ {} }}`", needs(&finding.unhandled)))
}

/// A chunk that the stage does not include, and that declares the name which it lacks.
fn declaring_chunk(finding: &Finding, graft: &Graft) -> Option<String> {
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
    let fittest = candidates.min_by_key(|chunk| (!chunk.name.ends_with(stage.name()), chunk.name.len()))?;
    Some(fittest.name.to_string())
}

/// Any one of the features is enough to rule out.
fn needs(unhandled: &Settings) -> String {
    let spell = |(key, value): (&String, &Setting)| match value {
        Setting::Text(text) => format!("{key} = \"{text}\""),
        value => format!("{key} = {}", value.is_on()),
    };
    unhandled.last().map(spell).unwrap_or_default()
}
