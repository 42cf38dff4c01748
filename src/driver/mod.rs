//! Whole jobs, as the command line, an editor and a build script ask for them: check, then emit, then write.

pub mod api;
mod build;
mod libraries;
mod materials;
mod output;
mod report;
#[cfg(feature = "render")]
pub mod scenes;
mod shader_files;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use build::Build;
pub use output::{Mode, RENAMING};
pub use report::{MaterialReport, Report};
pub use shader_files::stage_of;

use crate::base::diagnostic::Diagnostic;
use crate::base::files::Files;
use crate::base::threads;
use crate::check::{CheckedMaterial, CheckedShaders, Checker, Progress};
use crate::glsl::{Compiler, WebGl};
use crate::project::{Project, Target, lone};

/// What outlives one job, so that the next is quick: loaded libraries, and what the compiler has seen. Neither can
/// change a result, as long as [`Session::refresh`] is called between jobs.
#[derive(Default)]
pub struct Session {
    pub files: Files,
    pub compiler: Compiler,
    libraries: libraries::Loaded,
}

/// What to do with projects or shader files.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// In place of the project's library. Paths are relative to the current folder.
    pub libraries: Vec<PathBuf>,
    /// In place of the project's targets.
    pub targets: Option<Vec<Target>>,
    /// The context that shader files are judged in.
    pub webgl: WebGl,
    /// Only these materials, unless it is empty.
    pub materials: Vec<String>,
    /// Whether to sweep materials that list their variants too.
    pub sweep: bool,
    /// Whether to leave out all that is slow, for a first answer to a keystroke or a save.
    pub is_quick: bool,
    pub deny_warnings: bool,
    /// Absent for a check.
    pub build: Option<Build>,
}

/// A project, or the shader files of a job, between the check and the writing.
pub struct Checked<'a> {
    pub report: Report,
    /// Each material that has passed, once for each library. Only a build keeps them.
    pub materials: Vec<CheckedMaterial<'a>>,
    /// Each program that has passed, with the stem of its artifacts' paths.
    shaders: Vec<(String, CheckedShaders<'a>)>,
    libraries: Vec<String>,
    /// Where a build goes unless it is told otherwise.
    out: PathBuf,
}

impl Session {
    pub fn new(files: Files) -> Session {
        Session { files, ..Session::default() }
    }

    /// Does a job on each project among `paths`, and on the shader files and lone effects among them as one.
    pub fn run(&self, paths: &[PathBuf], job: &Job, progress: &dyn Progress) -> Report {
        let (shaders, paths): (Vec<&Path>, Vec<&Path>) = paths
            .iter()
            .map(PathBuf::as_path)
            .partition(|path| stage_of(path).is_some() && !self.files.is_folder(path));
        threads::run(|| {
            let projects: Vec<_> = paths.iter().map(|path| Project::read(path, &self.files)).collect();
            if let Some(build) = &job.build {
                let (effects, whole): (Vec<_>, Vec<_>) = projects.iter().flatten().partition(|it| it.is_lone_effect());
                let mut folders: Vec<_> = whole.into_iter().map(Project::out).collect();
                if !shaders.is_empty() || !effects.is_empty() {
                    folders.push(shader_files::OUT.into());
                }
                let vetted = build.keep_apart(&folders, &self.files).and(build::require_own_names(&effects));
                if let Err(error) = vetted.and(build.spare_the_project(&effects, &self.files)) {
                    return Report { diagnostics: error.diagnostics, ..Report::default() };
                }
            }
            let (mut loose, mut checked) = (Vec::new(), Vec::new());
            if !shaders.is_empty() {
                loose.push(self.check_shader_files(&shaders, job, progress));
            }
            for (path, project) in paths.into_iter().zip(projects) {
                let group = if lone::material_name(path).is_some() { &mut loose } else { &mut checked };
                group.push(match project {
                    Ok(project) => self.check_project(&project, job, progress),
                    Err(error) => Checked::failed(error.diagnostics),
                });
            }
            self.finish(loose.into_iter().reduce(Checked::join).into_iter().chain(checked).collect(), job)
        })
    }

    /// Does a job on one project, with each of its libraries.
    pub fn run_project(&self, project: &Project, job: &Job, progress: &dyn Progress) -> Report {
        threads::run(|| self.finish(vec![self.check_project(project, job, progress)], job))
    }

    /// Writes each build that has passed. All are checked before any is written, so that every input is known.
    fn finish(&self, all: Vec<Checked>, job: &Job) -> Report {
        let inputs = if job.build.is_some() { self.inputs() } else { Default::default() };
        let mut report = Report::default();
        for checked in all {
            report.merge(match &job.build {
                Some(build) if !checked.report.fails(job.deny_warnings) => build.write(checked, &inputs),
                _ => checked.report,
            });
        }
        report
    }

    fn checker<'a>(&'a self, targets: Vec<Target>, job: &Job, progress: &'a dyn Progress) -> Arc<Checker<'a>> {
        let checker = Checker::new(&self.compiler, targets, progress);
        Arc::new(if job.build.is_some() { checker.for_build() } else { checker })
    }
}

impl Checked<'_> {
    fn new(out: PathBuf) -> Self {
        Checked { report: Report::default(), materials: Vec::new(), shaders: Vec::new(), libraries: Vec::new(), out }
    }

    fn join(mut self, other: Self) -> Self {
        self.report.merge(other.report);
        self.materials.extend(other.materials);
        self.shaders.extend(other.shaders);
        self.libraries.extend(other.libraries);
        self
    }

    fn failed(diagnostics: Vec<Diagnostic>) -> Self {
        Checked { report: Report { diagnostics, ..Report::default() }, ..Checked::new(PathBuf::new()) }
    }
}

fn of_material(mut diagnostic: Diagnostic, name: &str) -> Diagnostic {
    diagnostic.context.material.get_or_insert_with(|| name.to_owned());
    diagnostic
}
