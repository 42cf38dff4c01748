//! Checks the materials of a project, on each of its libraries.

use std::path::PathBuf;
use std::sync::Arc;

use super::libraries::Choice;
use super::{Checked, Job, MaterialReport, Session, of_material};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::threads;
use crate::check::lint::UncheckedCode;
use crate::check::{CheckedMaterial, Checker, Depth, Outcome, Progress, check_material};
use crate::emit;
use crate::library::Catalog;
use crate::project::{Material, Project, Target};

impl Session {
    /// Checks one project. If the job is a build, what has passed is in the result, and nothing is written yet.
    pub fn check_project<'a>(&'a self, project: &Project, job: &Job, progress: &'a dyn Progress) -> Checked<'a> {
        let mut run = Run { project, job, checked: Checked::new(project.out()), unchecked: UncheckedCode::default() };
        let libraries = Choice::all(project, job.libraries.iter().map(PathBuf::as_path));
        if job.build.is_some()
            && libraries.len() > 1
            && let Some(fault) = unshared_target(project, job)
        {
            return Checked::failed(vec![fault]);
        }
        for library in libraries {
            if let Err(error) = threads::run(|| run.check_on(self, library, progress)) {
                run.checked.report.diagnostics.extend(error.diagnostics);
            }
        }
        run.checked.report.diagnostics.extend(run.unchecked.finish());
        run.checked.report.tidy();
        run.checked
    }
}

/// The check of one project, as far as it has come.
struct Run<'a, 'b> {
    project: &'b Project,
    job: &'b Job,
    checked: Checked<'a>,
    unchecked: UncheckedCode,
}

impl<'a> Run<'a, '_> {
    fn check_on(&mut self, session: &'a Session, library: Choice, progress: &'a dyn Progress) -> Result<()> {
        let catalog = session.catalog_of(self.project, library)?;
        let checker = session.checker(targets(self.project, self.job, &catalog)?, self.job, progress);
        self.checked.libraries.push(catalog.library.name().to_owned());

        let mut names: Vec<_> = self.job.materials.iter().map(String::as_str).collect();
        if names.is_empty() {
            names.extend(self.project.material_names());
        }
        if names.is_empty() {
            let start = self.project.source.span(0..0);
            let fault = Diagnostic::new(Code::Config, "this project has no materials").at(start);
            return Err(fault.help("add a table such as `[materials.crates]`, with `base = \"phong\"`").into());
        }
        for name in names {
            let outcome = match self.project.material(name) {
                Ok(material) => self.check_one(material, &catalog, &checker),
                Err(error) => Outcome { diagnostics: error.diagnostics, ..Outcome::default() },
            };
            let mut summary = MaterialReport::new(name, catalog.library.name());
            summary.programs = outcome.programs;
            summary.sweeps = outcome.sweeps;
            self.checked.report.coverage.extend(outcome.coverage);
            let diagnostics = outcome.diagnostics.into_iter().map(|diagnostic| of_material(diagnostic, name));
            self.checked.report.add(summary, diagnostics.collect());
            self.checked.materials.extend(outcome.checked);
        }
        Ok(())
    }

    fn check_one(&mut self, material: Material, catalog: &Catalog, checker: &Arc<Checker<'a>>) -> Outcome<'a> {
        let is_build = self.job.build.is_some();
        let depth = if self.job.is_quick {
            if is_build { Depth::Quick } else { Depth::Glance }
        } else if self.job.sweep || (!is_build && material.variants.is_none()) {
            Depth::Swept
        } else {
            Depth::Listed
        };
        let mut outcome = check_material(&Arc::new(material), catalog, depth, checker, &mut self.unchecked);
        if let Some(checked) = outcome.checked.take() {
            match self.try_modules(&checked) {
                Ok(()) if is_build => outcome.checked = Some(checked),
                Ok(()) => {}
                Err(error) => outcome.diagnostics.extend(error.diagnostics),
            }
        }
        outcome
    }

    fn try_modules(&self, checked: &CheckedMaterial) -> Result<()> {
        // A check keeps nothing, but tells of what would stop the modules of a build.
        if self.job.build.is_none() {
            emit::module(&[checked])?;
        }
        #[cfg(feature = "three")]
        if !self.job.is_quick {
            emit::nodes::try_out(checked)?;
        }
        Ok(())
    }
}

/// A module can serve several libraries, but a program is that of one.
fn unshared_target(project: &Project, job: &Job) -> Option<Diagnostic> {
    if asked_targets(project, job).iter().all(|target| target.is_module()) {
        return None;
    }
    let message = "a build for several libraries can have only the targets `js` and `nodes`";
    Some(match &project.file.library {
        Some(names) if job.libraries.is_empty() => Diagnostic::new(Code::Config, message)
            .at(names[1].span(&project.source))
            .help("set `targets = [\"js\"]`, or choose one library for the other targets with `--library`"),
        _ => Diagnostic::new(Code::Usage, message).help("add `--target js`, or build for one library at a time"),
    })
}

fn asked_targets(project: &Project, job: &Job) -> Vec<Target> {
    let mut targets = match (&job.targets, &project.file.targets) {
        (Some(asked), _) => asked.clone(),
        (None, Some(listed)) => listed.iter().map(|target| target.value).collect(),
        (None, None) => Target::DEFAULT.into(),
    };
    targets.sort();
    targets.dedup();
    targets
}

fn targets(project: &Project, job: &Job, catalog: &Catalog) -> Result<Vec<Target>> {
    let targets = asked_targets(project, job);
    let (Some(&module), None) = (targets.iter().find(|target| target.is_module()), catalog.library.revision()) else {
        return Ok(targets);
    };
    let name = module.name();
    let message = format!("the `{name}` target needs three.js, and the library is `{}`", catalog.library.name());
    let named = project.file.targets.iter().flatten().find(|target| target.value == module);
    let fault = match (&job.targets, named) {
        (Some(_), _) => Diagnostic::new(Code::Usage, message),
        // The one module of a build has to serve each of its libraries.
        _ if job.build.is_some() && job.libraries.len() > 1 => Diagnostic::new(Code::Usage, message),
        (None, Some(named)) if job.libraries.is_empty() => {
            Diagnostic::new(Code::Config, message).at(named.span(&project.source))
        }
        // A project that lists a module can still be tried on another library with `--library`.
        _ => return Ok(targets.into_iter().filter(|target| !target.is_module()).collect()),
    };
    Err(fault.help(format!("set `library = \"three\"`, or leave `{name}` out")).into())
}
