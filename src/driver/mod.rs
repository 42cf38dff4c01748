//! Whole jobs, as the command line and a build script ask for them: check, and build.

pub mod api;
mod libraries;
mod materials;
mod report;
#[cfg(feature = "render")]
pub mod scenes;
mod shader_files;

use std::path::{Path, PathBuf};
use std::sync::Mutex;

#[cfg(feature = "cli")]
pub use libraries::find_three;
pub use report::{MaterialReport, Report};
use rustc_hash::FxHashSet;

use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::{Files, in_real_folder};
use crate::base::threads;
use crate::check::lint::UncheckedCode;
use crate::check::{Checker, Progress};
use crate::emit::{Manifest, Mode, Output};
use crate::glsl::Compiler;
use crate::library::Catalog;
use crate::project::{Project, Target};

/// What outlives one job, so that the next is quick: loaded libraries, and what the compiler has seen.
#[derive(Default)]
pub struct Session {
    pub files: Files,
    pub compiler: Compiler,
    libraries: libraries::Loaded,
    /// The materials, each with its library, whose assembly has been compared with the library's own.
    compared: Mutex<FxHashSet<(String, String)>>,
}

/// What to do with projects or shader files.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// In place of the project's library. Paths are relative to the current folder.
    pub libraries: Vec<PathBuf>,
    /// In place of the project's targets.
    pub targets: Option<Vec<Target>>,
    /// Only these materials, unless it is empty.
    pub materials: Vec<String>,
    /// Whether to sweep materials that list their variants too.
    pub sweep: bool,
    pub deny_warnings: bool,
    /// Absent for a check.
    pub build: Option<Build>,
}

#[derive(Clone, Debug)]
pub struct Build {
    /// In place of the project's folder for output.
    pub out: Option<PathBuf>,
    pub mode: Mode,
}

impl Session {
    /// Does a job on each project among `paths`, and on the shader files among them as one.
    pub fn run(&self, paths: &[PathBuf], job: &Job, progress: &dyn Progress) -> Report {
        let (shaders, projects): (Vec<_>, Vec<_>) =
            paths.iter().partition(|path| shader_files::stage_of(path).is_some());
        let mut report = Report::default();
        threads::run(|| {
            let projects: Vec<_> = projects.into_iter().map(|path| Project::read(path, &self.files)).collect();
            let plain = (!shaders.is_empty()).then(|| shader_files::OUT.into());
            let folders = projects.iter().flatten().map(Project::out).chain(plain);
            if let Some(Err(fault)) = job.build.as_ref().map(|build| build.keep_apart(folders)) {
                return report.diagnostics.extend(fault.diagnostics);
            }
            if !shaders.is_empty() {
                report.merge(shader_files::run(self, &shaders, job, progress));
            }
            for project in projects {
                match project {
                    Ok(project) => report.merge(self.run_project(&project, job, progress)),
                    Err(error) => report.diagnostics.extend(error.diagnostics),
                }
            }
        });
        report
    }

    /// Does a job on one project, with each of its libraries.
    pub fn run_project(&self, project: &Project, job: &Job, progress: &dyn Progress) -> Report {
        let (mut report, mut unchecked) = (Report::default(), UncheckedCode::default());
        let mut built = None;
        let libraries = job.libraries.iter().map(|library| Some(library.as_path()));
        for library in libraries.chain(job.libraries.is_empty().then_some(None)) {
            let prepared =
                self.catalog(project, library).and_then(|catalog| Ok((targets(project, job, &catalog)?, catalog)));
            match prepared {
                Ok((targets, catalog)) => {
                    let checker = Checker::new(&self.compiler, targets, progress);
                    let output = job.build.as_ref().map(|build| build.output(&project.out()));
                    let run = materials::Run {
                        session: self,
                        job,
                        catalog: &catalog,
                        checker: &checker,
                        output: output.as_ref(),
                    };
                    let manifest = threads::run(|| run.project(project, &mut report, &mut unchecked));
                    built = output.zip(Some(manifest));
                }
                Err(error) => report.diagnostics.extend(error.diagnostics),
            }
        }
        report.diagnostics.extend(unchecked.finish());
        report.finish(job, built)
    }
}

impl Build {
    fn output(&self, default: &Path) -> Output {
        Output::new(self.out.as_deref().unwrap_or(default), self.mode)
    }

    /// Refuses projects that would be built into one folder, where each would remove the files of the last.
    fn keep_apart(&self, defaults: impl Iterator<Item = PathBuf>) -> Result<()> {
        let mut seen = FxHashSet::default();
        let mut folders = defaults.map(|default| self.out.clone().unwrap_or(default));
        let Some(shared) = folders.find(|folder| !seen.insert(in_real_folder(&folder.join("file")))) else {
            return Ok(());
        };
        let fault = Diagnostic::new(Code::Usage, format!("`{}` cannot hold several projects", shared.display()));
        Err(fault.help("give each project its own `out`, or build each on its own with `--out`").into())
    }
}

impl Report {
    /// Puts the diagnostics in order, and commits the output if nothing has failed.
    fn finish(mut self, job: &Job, built: Option<(Output, Manifest)>) -> Report {
        self.tidy();
        if let Some((output, manifest)) = built.filter(|_| !self.fails(job.deny_warnings)) {
            let folder = output.folder().to_owned();
            match output.commit(&manifest) {
                Ok(changed) => self.outputs.push((folder, changed)),
                Err(error) => self.diagnostics.extend(error.diagnostics),
            }
        }
        self
    }
}

fn targets(project: &Project, job: &Job, catalog: &Catalog) -> Result<Vec<Target>> {
    let listed = project.file.targets.as_ref().map(|targets| targets.iter().map(|target| target.value).collect());
    let mut targets = job.targets.clone().or(listed).unwrap_or(Target::DEFAULT.into());
    targets.sort();
    targets.dedup();
    if catalog.library.revision().is_some() || !targets.contains(&Target::Js) {
        return Ok(targets);
    }
    // A project that lists `js` can still be tried on another library with `--library`.
    let message = format!("the `js` target needs three.js, and the library is `{}`", catalog.library.name());
    let named = project.file.targets.iter().flatten().find(|target| target.value == Target::Js);
    let fault = match (&job.targets, named) {
        (Some(_), _) => Diagnostic::new(Code::Usage, message),
        (None, Some(named)) if job.libraries.is_empty() => {
            Diagnostic::new(Code::Config, message).at(named.span(&project.source))
        }
        _ => return Ok(targets.into_iter().filter(|target| *target != Target::Js).collect()),
    };
    Err(fault.help("set `library = \"three\"`, or leave `js` out").into())
}
