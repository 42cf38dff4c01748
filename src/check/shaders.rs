//! Checks complete shaders, which have no library and no patches.

use std::sync::Arc;

use super::{CheckedProgram, Checker, Texts};
use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::source::Source;
use crate::base::stage::Stages;
use crate::glsl::{Place, Problem, WebGl};
use crate::project::Target;

/// A program, or a lone stage, that has passed. Only [`check_shaders`] makes one.
pub struct CheckedShaders<'a> {
    name: String,
    sources: Stages<Option<Arc<Source>>>,
    webgl: WebGl,
    checker: Arc<Checker<'a>>,
}

pub fn check_shaders<'a>(
    name: &str,
    sources: Stages<Option<Arc<Source>>>,
    webgl: WebGl,
    checker: &Arc<Checker<'a>>,
) -> Result<CheckedShaders<'a>> {
    let verdict = checker.judge(Texts { stages: texts(&sources), webgl }, false);
    Error::unless_empty(verdict.problems.iter().map(|problem| diagnose(problem, name, &sources)).collect())?;
    Ok(CheckedShaders { name: name.to_owned(), sources, webgl, checker: checker.clone() })
}

impl CheckedShaders<'_> {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn targets(&self) -> &[Target] {
        &self.checker.targets
    }

    pub fn program(&self) -> CheckedProgram {
        let texts = texts(&self.sources);
        let translation = self.checker.judge(Texts { stages: texts, webgl: self.webgl }, true).translation;
        CheckedProgram { glsl: texts.map(|text| text.map(String::from)), translation }
    }
}

fn texts(sources: &Stages<Option<Arc<Source>>>) -> Stages<Option<&str>> {
    sources.as_ref().map(|source| source.as_ref().map(|source| source.text.as_str()))
}

fn diagnose(problem: &Problem, name: &str, sources: &Stages<Option<Arc<Source>>>) -> Diagnostic {
    let span = |place: &Place| sources[place.stage].as_ref().map(|source| source.span(place.range.clone()));
    let mut diagnostic = Diagnostic::new(problem.code, &problem.message).maybe_help(problem.help.clone());
    diagnostic.span = span(&problem.place);
    diagnostic.labels = problem.labels.iter().filter_map(|(place, text)| Some((span(place)?, text.clone()))).collect();
    diagnostic.context.material = Some(name.to_owned());
    diagnostic.context.stage = Some(problem.place.stage);
    diagnostic
}
