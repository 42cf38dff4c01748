//! Checks and emits complete shader files, with no project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Job, Report, Session};
use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::base::source::{Owner, Source};
use crate::base::stage::{Stage, Stages};
use crate::check::{Checker, Progress};
use crate::emit::{self, Entry, Manifest, Output};
use crate::glsl::{Place, Problem};
use crate::project::Target;

/// Where they are built, having no project to say.
pub const OUT: &str = "dist";

pub fn stage_of(path: &Path) -> Option<Stage> {
    Stage::ALL.into_iter().find(|stage| path.extension().is_some_and(|extension| extension == stage.extension()))
}

/// `x.vert` and `x.frag` in one folder are a program, and any other file stands alone.
pub fn run(session: &Session, paths: &[&PathBuf], job: &Job, progress: &dyn Progress) -> Report {
    let mut report = Report::default();
    let targets = job.targets.clone().unwrap_or(vec![Target::Glsl, Target::Wgsl, Target::Spirv]);
    if targets.contains(&Target::Js) {
        report
            .diagnostics
            .push(Diagnostic::new(Code::Usage, "the `js` target needs a project, and these are shader files"));
        return report;
    }
    let mut programs = IndexMap::<_, Stages<Option<&Path>>>::new();
    for (path, stage) in paths.iter().filter_map(|path| Some((path, stage_of(path)?))) {
        let stem = std::path::absolute(path).unwrap_or(path.to_path_buf()).with_extension("");
        programs.entry(stem).or_default()[stage] = Some(path);
    }
    let mut namesakes = FxHashMap::<_, usize>::default();
    let named = programs.into_iter().map(|(path, files)| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let count = namesakes.entry(name.to_lowercase()).and_modify(|count| *count += 1).or_insert(1);
        let folder = if *count == 1 { emit::file_name(&name) } else { emit::file_name(&format!("{name}#{count}")) };
        (format!("{folder}/{}", emit::file_name(&name)), name, files)
    });
    let programs: Vec<_> = named.collect();

    let checker = Checker::new(&session.compiler, targets, progress);
    let output = job.build.as_ref().map(|build| build.output(Path::new(OUT)));
    progress.expect(programs.len());
    let outcomes = programs.par_iter().map(|(stem, name, files)| {
        let outcome = program(session, (stem, name), files, &checker, output.as_ref());
        progress.advance();
        outcome
    });
    let mut manifest = Manifest::new(None);
    for outcome in outcomes.collect::<Vec<_>>() {
        match outcome {
            Ok(entry) => manifest.programs.extend(entry),
            Err(error) => report.diagnostics.extend(error.diagnostics),
        }
    }
    report.programs = programs.len();
    report.finish(job, output.zip(Some(manifest)))
}

fn program(
    session: &Session,
    (stem, name): (&str, &str),
    files: &Stages<Option<&Path>>,
    checker: &Checker,
    output: Option<&Output>,
) -> Result<Option<Entry>> {
    let sources =
        Stages::try_from_fn(|stage| files[stage].map(|path| session.files.text(path, Owner::User)).transpose())?;
    let texts = sources.as_ref().map(|source| source.as_ref().map(|source| source.text.as_str()));
    let verdict = checker.judge(texts, output.is_some());
    Error::unless_empty(verdict.problems.iter().map(|problem| diagnose(problem, name, &sources)).collect())?;
    let entry = Entry { material: name.to_owned(), ..Entry::default() };
    output.map(|output| entry.write(stem, texts, verdict.translation.as_ref(), &checker.targets, output)).transpose()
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
