//! Checks and emits the materials of a project on one library.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::{Job, MaterialReport, Report, Session};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::variant::{Setting, Variant};
use crate::check::lint::{self, Coverage, UncheckedCode};
use crate::check::{self, Checker, Program, Verdict};
use crate::emit::{self, Entry, Manifest, Output};
use crate::graft::Graft;
use crate::library::{Catalog, Pass};
use crate::project::{Material, Project, Target};

pub struct Run<'a> {
    pub session: &'a Session,
    pub job: &'a Job,
    pub catalog: &'a Catalog,
    pub checker: &'a Checker<'a>,
    pub output: Option<&'a Output>,
}

impl Run<'_> {
    pub fn project(&self, project: &Project, report: &mut Report, unchecked: &mut UncheckedCode) -> Manifest {
        let library = self.catalog.library.name();
        let mut manifest = Manifest::new(Some(library.to_owned()));
        let mut names: Vec<_> = self.job.materials.iter().map(String::as_str).collect();
        if names.is_empty() {
            names.extend(project.material_names());
        }
        if names.is_empty() {
            let fault = Diagnostic::new(Code::Config, "this project has no materials").at(project.source.span(0..0));
            report.diagnostics.push(fault.help("add a table such as `[materials.crates]`, with `base = \"phong\"`"));
        }
        for name in names {
            let mut outcome = MaterialReport::new(name, library);
            let mut diagnostics = match project.material(name) {
                Ok(material) => self.material(&Arc::new(material), &mut outcome, &mut manifest, unchecked),
                Err(error) => error.diagnostics,
            };
            for diagnostic in &mut diagnostics {
                diagnostic.context.material.get_or_insert(name.to_owned());
            }
            report.add(outcome, diagnostics);
        }
        manifest
    }

    fn material(
        &self,
        material: &Arc<Material>,
        outcome: &mut MaterialReport,
        manifest: &mut Manifest,
        unchecked: &mut UncheckedCode,
    ) -> Vec<Diagnostic> {
        let listed = material.listed_variants();
        let sweep = self.job.sweep || (self.job.build.is_none() && material.variants.is_none());
        let (mut diagnostics, mut grafts) = (Vec::new(), Vec::new());
        for graft in Graft::all(self.catalog, material) {
            match graft {
                Ok(graft) => grafts.push(graft),
                Err(error) => diagnostics.extend(error.diagnostics),
            }
        }
        let is_new = self.session.compared.lock().unwrap().insert((material.name.clone(), outcome.library.clone()));
        let mut comparison =
            grafts.first().filter(|_| is_new).and_then(|graft| check::compare_with_library(graft, &listed[0]));
        diagnostics.extend(comparison.take().inspect(|_| self.session.compared.lock().unwrap().clear()));

        let coverages: Vec<_> = grafts.iter().map(Coverage::new).collect();
        for (graft, coverage) in grafts.iter().zip(&coverages) {
            let stems = self.output.map(|_| emit::program_stems(graft, &listed)).unwrap_or_default();
            let entries = Mutex::new(BTreeMap::new());
            let write = |index: usize, program: &Program, verdict: &Verdict| {
                let entry =
                    self.output.map(|output| self.write(&stems[index], program, verdict, output)).transpose()?;
                entries.lock().unwrap().insert((index, program.setup.side), entry);
                Ok(())
            };
            let checked = check::check(graft, &listed, sweep, self.checker, coverage, self.output.map(|_| &write as _));
            manifest.programs.extend(entries.into_inner().unwrap().into_values().flatten());
            let shadowed = with_shadows(graft, &listed, checked.swept.is_some());
            diagnostics.extend(shadowed.and_then(|variant| lint::stale_shadow(graft, coverage, &variant)));
            diagnostics.extend(checked.diagnostics);
            outcome.programs += checked.programs;
            outcome.sweeps.extend(checked.swept.filter(|_| graft.subject.pass == Pass::Color));
        }
        let passed = !diagnostics.iter().any(Diagnostic::is_error);
        for (graft, coverage) in grafts.iter().zip(&coverages) {
            unchecked.add(graft, coverage, passed && (sweep || material.variants.is_some()), sweep);
        }
        if passed && self.checker.targets.contains(&Target::Js) {
            diagnostics.extend(
                self.module(&grafts, &coverages, manifest).err().into_iter().flat_map(|error| error.diagnostics),
            );
        }
        diagnostics.retain(|diagnostic| diagnostic.is_error() || !lint::is_allowed(diagnostic, material));
        diagnostics
    }

    /// The `js` target of a material that has passed.
    fn module(&self, grafts: &[Graft], coverages: &[Coverage], manifest: &mut Manifest) -> Result<()> {
        let longest = |uniform: &str| coverages.iter().filter_map(|coverage| coverage.longest(uniform)).max();
        let (written, material) = (emit::js::write(grafts, &longest)?, grafts[0].material.name.clone());
        let Some(output) = self.output else { return Ok(()) };
        let stem = emit::file_name(&material);
        let files = BTreeMap::from([("js", format!("{stem}.js")), ("types", format!("{stem}.d.ts"))]);
        output.write(&files["js"], written.module.as_bytes())?;
        output.write(&files["types"], written.types.as_bytes())?;
        manifest.modules.push(emit::Module { material, files });
        Ok(())
    }

    fn write(&self, stem: &str, program: &Program, verdict: &Verdict, output: &Output) -> Result<Entry> {
        let Program { graft, variant, setup, .. } = program;
        let entry = Entry {
            material: graft.material.name.clone(),
            base: graft.subject.kind.base().map(String::from),
            pass: Some(graft.subject.pass).filter(|pass| *pass != Pass::Color),
            side: setup.side,
            variant: Variant::clone(variant),
            ..Entry::default()
        };
        let stem = setup.side.map_or(stem.to_owned(), |side| format!("{stem}.{side}"));
        entry.write(&stem, program.texts(), verdict.translation.as_ref(), &self.checker.targets, output)
    }
}

/// The first checked variant that has shadows on.
fn with_shadows(graft: &Graft, listed: &[Variant], is_swept: bool) -> Option<Variant> {
    let found = listed.iter().find(|variant| variant.features.get("shadows").is_some_and(Setting::is_on)).cloned();
    found.or_else(|| {
        let mut swept = Some(listed[0].clone()).filter(|first| is_swept && !first.features.contains_key("shadows"))?;
        swept.set("shadows", Setting::Bool(true));
        graft.setups(&swept).is_ok().then_some(swept)
    })
}
