//! The last step of a build: emits what has passed, and writes it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use rayon::prelude::*;

use super::output::{Mode, Output, made_in};
use super::{Checked, Report};
use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::base::files::Files;
use crate::check::CheckedMaterial;
use crate::emit::{self, Emitted, Manifest, ModuleEntry};
use crate::project::{self, Project};

#[derive(Clone, Debug)]
pub struct Build {
    /// In place of the project's folder for output.
    pub out: Option<PathBuf>,
    pub mode: Mode,
}

impl Build {
    /// Refuses projects that would be built into one folder, where each would remove the files of the last.
    pub(super) fn keep_apart(&self, defaults: &[PathBuf], files: &Files) -> Result<()> {
        let mut seen = BTreeSet::new();
        for default in defaults {
            let folder = self.folder(default);
            if !seen.insert(files.real_path(folder)) {
                let fault =
                    Diagnostic::new(Code::Usage, format!("`{}` cannot hold several projects", folder.display()));
                return Err(fault
                    .help("give each project its own `out`, or build each on its own with `--out`")
                    .into());
            }
        }
        Ok(())
    }

    /// Refuses lone effects whose build would take the place of that of the project in the current folder.
    pub(super) fn spare_the_project(&self, effects: &[&Project], files: &Files) -> Result<()> {
        let (Some(first), None, Mode::Write) = (effects.first(), &self.out, self.mode) else { return Ok(()) };
        let Ok(project) = Project::read(Path::new(project::FILE_NAME), &files.fork()) else { return Ok(()) };
        let built = made_in(&first.out());
        let is_built = |name: &str| {
            built.iter().any(|path| path.strip_prefix(name).is_some_and(|rest| rest.starts_with(['/', '.'])))
        };
        let is_rebuilt = |name: &str| effects.iter().flat_map(|effect| effect.material_names()).any(|own| own == name);
        let Some(lost) = project.material_names().find(|name| is_built(name) && !is_rebuilt(name)) else {
            return Ok(());
        };
        let message = format!("this would remove the project's `{lost}` from `{}`", first.out().display());
        let help = "add the effect to the project, choose another folder with `--out`, or go ahead with `--force`";
        Err(Diagnostic::new(Code::WouldOverwrite, message).help(help).into())
    }

    /// Writes or verifies what has passed, and adds to the report how that went.
    pub(super) fn write(&self, mut checked: Checked, inputs: &BTreeSet<PathBuf>) -> Report {
        let folder = self.folder(&checked.out).to_owned();
        match write_into(&folder, self.mode, &checked, inputs) {
            Ok(changed) => checked.report.outputs.push((folder, changed)),
            Err(error) => checked.report.diagnostics.extend(error.diagnostics),
        }
        checked.report
    }

    fn folder<'a>(&'a self, default: &'a Path) -> &'a Path {
        self.out.as_deref().unwrap_or(default)
    }
}

/// Lone effects are built into one folder, under their files' names.
pub(super) fn require_own_names(effects: &[&Project]) -> Result<()> {
    let mut seen = BTreeSet::new();
    let Some(name) = effects.iter().flat_map(|effect| effect.material_names()).find(|name| !seen.insert(*name)) else {
        return Ok(());
    };
    let fault = Diagnostic::new(Code::Usage, format!("two of these effects would be built as `{name}`"));
    Err(fault.help("rename one of them, or build each on its own with `--out`").into())
}

fn write_into(folder: &Path, mode: Mode, checked: &Checked, inputs: &BTreeSet<PathBuf>) -> Result<usize> {
    let modules = checked.modules()?;
    let output = Output::open(folder, mode, inputs)?;
    let mut manifest = Manifest::new(checked.libraries.first().cloned());
    for module in modules {
        manifest.modules.push(add(module, &output)?);
    }
    for on_libraries in checked.by_material().values() {
        let entries = emit::programs(on_libraries[0]).map(|program| add(program?, &output));
        manifest.programs.extend(entries.collect::<Result<Vec<_>>>()?);
    }
    let entries = checked.shaders.par_iter().map(|(stem, shaders)| add(emit::shaders(shaders, stem), &output));
    manifest.programs.extend(entries.collect::<Result<Vec<_>>>()?);
    output.commit(&manifest)
}

fn add<E>(emitted: Emitted<E>, output: &Output) -> Result<E> {
    for artifact in &emitted.artifacts {
        output.add(artifact)?;
    }
    Ok(emitted.entry)
}

impl<'a> Checked<'a> {
    /// The module of each material that has passed, for all the libraries on which it has.
    pub fn modules(&self) -> Result<Vec<Emitted<ModuleEntry>>> {
        let (mut modules, mut faults) = (Vec::new(), Vec::new());
        for (name, on_libraries) in self.by_material() {
            match emit::module(&on_libraries) {
                Ok(module) => modules.extend(module),
                Err(error) => faults.extend(error.diagnostics.into_iter().map(|fault| super::of_material(fault, name))),
            }
        }
        Error::unless_empty(faults)?;
        Ok(modules)
    }

    fn by_material(&self) -> IndexMap<&str, Vec<&CheckedMaterial<'a>>> {
        let mut materials = IndexMap::<_, Vec<_>>::new();
        for checked in &self.materials {
            materials.entry(checked.material().name.as_str()).or_default().push(checked);
        }
        materials
    }
}
