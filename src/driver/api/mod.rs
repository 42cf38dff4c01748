//! The front door for Rust programs, build scripts and tests.

mod diagnostics;
#[cfg(feature = "render")]
mod pictures;
mod programs;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::diagnostics::{Diagnostic, Fix};
#[cfg(feature = "render")]
pub use self::pictures::Picture;
pub use self::programs::{Compilation, Program, Shaders};
use crate::base::diagnostic::{self, Code, Error, Severity};
use crate::base::files::Files;
use crate::driver::{self, Build, Job, Mode, Session};
use crate::project::{self, Target};

/// Builds the project at `path` into `OUT_DIR`. This is all that most build scripts need.
///
/// It is short for [`Project::open`] and [`Project::build_script`].
///
/// ```no_run
/// // build.rs
/// fn main() -> Result<(), shadergraft::Error> {
///     shadergraft::build_script("shaders")
/// }
/// ```
pub fn build_script(path: impl AsRef<Path>) -> Result<(), Error> {
    Project::open(path)?.build_script().map(drop)
}

/// A `shadergraft.toml`, and the choices that the command line's flags would make.
///
/// ```
/// use shadergraft::{Project, Target};
///
/// let project = Project::open("fixtures/instance-color")?.library("builtin").targets([Target::Wgsl]);
/// let report = project.check()?;
/// assert!(report.programs() > 0);
/// # Ok::<(), shadergraft::Error>(())
/// ```
#[derive(Clone)]
pub struct Project {
    pub(crate) session: Arc<Session>,
    pub(crate) project: project::Project,
    pub(crate) job: Job,
    is_in_memory: bool,
    #[cfg(feature = "render")]
    pub(crate) via: crate::render::Via,
}

impl Project {
    /// Reads a project file, or the `shadergraft.toml` in a folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Project, Error> {
        Project::read(path.as_ref(), Files::default())
    }

    /// Takes each file's name and text. The first is the project file, or an effect that needs none.
    ///
    /// Nothing is read from a disk, but for a library that [`Project::library`] names.
    ///
    /// ```
    /// use shadergraft::{Project, Stage};
    ///
    /// let project = "materials.dim = { base = 'basic', patches = ['dim.toml'] }";
    /// let patch = "edit = [{ stage = 'fragment', chunk = 'color_fragment', after = 'diffuseColor.rgb *= 0.5;' }]";
    /// let compilation = Project::from_texts([("shadergraft.toml", project), ("dim.toml", patch)])?.compile()?;
    /// assert!(compilation.programs[0].wgsl(Stage::Fragment).unwrap().contains("0.5"));
    /// # Ok::<(), shadergraft::Error>(())
    /// ```
    pub fn from_texts<P: AsRef<Path>, T: AsRef<str>>(
        files: impl IntoIterator<Item = (P, T)>,
    ) -> Result<Project, Error> {
        let (paths, files) = programs::memory_of(files);
        let Some(first) = paths.first() else {
            return Err(diagnostic::Diagnostic::new(Code::Usage, "a project needs at least one file").into());
        };
        Ok(Project { is_in_memory: true, ..Project::read(first, files)? })
    }

    fn read(path: &Path, files: Files) -> Result<Project, Error> {
        let project = project::Project::read(path, &files)?;
        Ok(Project {
            session: Arc::new(Session::new(files)),
            project,
            job: Job::default(),
            is_in_memory: false,
            #[cfg(feature = "render")]
            via: crate::render::Via::default(),
        })
    }

    /// Uses another library than the project's: `builtin`, `three`, or the folder of a three.js package or
    /// of chunks.
    #[must_use]
    pub fn library(mut self, library: impl AsRef<Path>) -> Project {
        if self.is_in_memory {
            // A session reads the libraries, and a project its own files.
            self.session = Arc::new(Session::default());
        }
        self.job.libraries = vec![library.as_ref().to_owned()];
        self
    }

    /// Uses other targets than the project's.
    #[must_use]
    pub fn targets(mut self, targets: impl IntoIterator<Item = Target>) -> Project {
        self.job.targets = Some(targets.into_iter().collect());
        self
    }

    /// Makes warnings fail a check, a build or the drawing of all scenes.
    #[must_use]
    pub fn deny_warnings(mut self) -> Project {
        self.job.deny_warnings = true;
        self
    }

    /// Does what `shadergraft check` does.
    pub fn check(&self) -> Result<Report, Error> {
        self.run(&self.job)
    }

    /// Does what `shadergraft check --sweep` does.
    pub fn sweep(&self) -> Result<Report, Error> {
        self.run(&Job { sweep: true, ..self.job.clone() })
    }

    /// Does what `shadergraft build --out OUT` does. If it fails, `out` is left as it was.
    pub fn build(&self, out: impl AsRef<Path>) -> Result<Report, Error> {
        let build = Build { out: Some(out.as_ref().to_owned()), mode: Mode::Write };
        self.run(&Job { build: Some(build), ..self.job.clone() })
    }

    /// Builds into `OUT_DIR`, and tells Cargo of the warnings and of every file that was read.
    ///
    /// Each project needs a folder of its own. For a second one, use [`Project::build_script_in`].
    pub fn build_script(&self) -> Result<Report, Error> {
        self.build_script_in("")
    }

    /// The same as [`Project::build_script`], into a folder inside `OUT_DIR`.
    pub fn build_script_in(&self, folder: impl AsRef<Path>) -> Result<Report, Error> {
        let unset = || diagnostic::Diagnostic::new(Code::Usage, "`OUT_DIR` is not set: this is not a build script");
        let outcome = self.build(PathBuf::from(std::env::var_os("OUT_DIR").ok_or_else(unset)?).join(folder));
        for path in self.session.paths_read().iter().filter(|path| self.session.files.has(path)) {
            // A line end in a path would start an instruction of its own.
            println!("cargo::rerun-if-changed={}", path.to_string_lossy().replace(['\n', '\r'], " "));
        }
        for warning in outcome.iter().flat_map(Report::warnings) {
            for line in warning.lines() {
                println!("cargo::warning={line}");
            }
        }
        outcome
    }

    fn run(&self, job: &Job) -> Result<Report, Error> {
        conclude(self.session().run_project(&self.project, job, &()), job)
    }

    /// A program may keep a project for long, and a library may change between two of its calls.
    fn session(&self) -> &Session {
        self.session.drop_changed_libraries();
        &self.session
    }
}

fn conclude(report: driver::Report, job: &Job) -> Result<Report, Error> {
    if report.fails(job.deny_warnings) {
        return Err(Error { diagnostics: report.diagnostics });
    }
    Ok(Report(report))
}

impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Project").field(&self.project.source.path).finish()
    }
}

/// What came of a check or a build that passed.
#[derive(Debug)]
pub struct Report(driver::Report);

impl Report {
    /// How many programs were checked.
    pub fn programs(&self) -> usize {
        self.0.programs
    }

    /// Each warning, drawn as the command line draws it.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let warnings = self.diagnostics().filter(|diagnostic| diagnostic.severity() == Severity::Warning);
        warnings.map(|warning| warning.to_string())
    }

    /// The warnings and notes, as data.
    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic<'_>> {
        self.0.diagnostics.iter().map(Diagnostic)
    }
}
