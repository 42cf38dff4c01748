//! Checks complete shaders, which have no library and no patches.

use std::sync::Arc;

use super::{CheckedProgram, Checker, Texts};
use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::files::Files;
use crate::base::source::{Source, Span};
use crate::base::stage::Stages;
use crate::base::traced::Traced;
use crate::glsl::{Place, Problem, WebGl};
use crate::patch::effect::unmasked;
use crate::patch::include::{Included, Includer};
use crate::project::Target;

/// A program, or a lone stage, that has passed. Only [`check_shaders`] makes one.
pub struct CheckedShaders<'a> {
    name: String,
    sources: Stages<Option<ShaderFile>>,
    webgl: WebGl,
    checker: Arc<Checker<'a>>,
}

/// A file, and its text with the files that it includes.
struct ShaderFile {
    source: Arc<Source>,
    included: Included,
}

pub fn check_shaders<'a>(
    name: &str,
    sources: Stages<Option<Arc<Source>>>,
    webgl: WebGl,
    checker: &Arc<Checker<'a>>,
    files: &Files,
) -> Result<CheckedShaders<'a>> {
    let sources =
        Stages::try_from_fn(|stage| sources[stage].as_ref().map(|source| ShaderFile::new(source, files)).transpose())?;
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

impl ShaderFile {
    fn new(source: &Arc<Source>, files: &Files) -> Result<ShaderFile> {
        let included = Includer::new(files).expand_what_exists(Traced::from(&source.whole()))?;
        Ok(ShaderFile { source: source.clone(), included })
    }

    fn span(&self, place: &Place) -> Span {
        self.included.text.origin(place.range.clone()).unwrap_or_else(|| self.source.whole())
    }
}

fn texts(sources: &Stages<Option<ShaderFile>>) -> Stages<Option<&str>> {
    sources.as_ref().map(|file| file.as_ref().map(|file| &*file.included.text))
}

fn diagnose(problem: &Problem, name: &str, sources: &Stages<Option<ShaderFile>>) -> Diagnostic {
    let span = |place: &Place| sources[place.stage].as_ref().map(|file| file.span(place));
    let mut diagnostic = Diagnostic::new(problem.code, &problem.message).maybe_help(problem.help.clone());
    diagnostic.span = span(&problem.place);
    diagnostic.labels = problem.labels.iter().filter_map(|(place, text)| Some((span(place)?, text.clone()))).collect();
    let mut missing = sources[problem.place.stage].iter().flat_map(|file| &file.included.missing);
    if let Some(missing) = missing.find(|missing| missing.span == diagnostic.span) {
        diagnostic = missing.clone();
    }
    diagnostic.context.material = Some(name.to_owned());
    diagnostic.context.stage = Some(problem.place.stage);
    let written = |place: &Place, side| sources[place.stage].as_ref()?.included.text.written(place.range.clone(), side);
    unmasked(diagnostic.fixes(problem.fixes.iter().filter_map(|fix| fix.traced(written))))
}
