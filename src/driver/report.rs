//! What a job found.

use std::path::PathBuf;

use indexmap::IndexMap;
use indexmap::map::Entry;
use serde::Serialize;

use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::suggest::listed;
use crate::check::{ProofCoverage, Swept};

/// As it is, this is the output of `--format json`.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub programs: usize,
    pub diagnostics: Vec<Diagnostic>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub materials: Vec<MaterialReport>,
    /// How far the proof went, for each base of each material that was to be proved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub coverage: Vec<ProofCoverage>,
    /// Each folder that was built or verified, and how many of its files changed.
    #[serde(skip)]
    pub outputs: Vec<(PathBuf, usize)>,
}

/// How one material did on one library.
#[derive(Debug, Serialize)]
pub struct MaterialReport {
    pub material: String,
    pub library: String,
    pub programs: usize,
    pub errors: usize,
    pub warnings: usize,
    /// One for each base that was swept.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sweeps: Vec<Swept>,
}

impl MaterialReport {
    pub(super) fn new(material: &str, library: &str) -> Self {
        let (material, library) = (material.to_owned(), library.to_owned());
        MaterialReport { material, library, programs: 0, errors: 0, warnings: 0, sweeps: Vec::new() }
    }
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
    }

    pub fn fails(&self, deny_warnings: bool) -> bool {
        self.count(Severity::Error) > 0 || (deny_warnings && self.count(Severity::Warning) > 0)
    }

    pub(super) fn add(&mut self, mut material: MaterialReport, diagnostics: Vec<Diagnostic>) {
        let mut own = Report { diagnostics, ..Report::default() };
        own.tidy();
        (material.errors, material.warnings) = (own.count(Severity::Error), own.count(Severity::Warning));
        own.programs = material.programs;
        own.materials.push(material);
        self.merge(own);
    }

    pub(super) fn merge(&mut self, other: Report) {
        self.programs += other.programs;
        self.diagnostics.extend(other.diagnostics);
        self.materials.extend(other.materials);
        self.coverage.extend(other.coverage);
        self.outputs.extend(other.outputs);
    }

    /// Keeps each fault once for each library, however many programs have it, and sorts by place.
    pub fn tidy(&mut self) {
        let mut faults = IndexMap::<_, (Diagnostic, Vec<String>)>::new();
        for diagnostic in self.diagnostics.drain(..) {
            let context = &diagnostic.context;
            match faults.entry((diagnostic.identity(), context.library.clone(), context.scene.clone())) {
                Entry::Vacant(first) => drop(first.insert((diagnostic, Vec::new()))),
                Entry::Occupied(first) => {
                    let (first, others) = first.into_mut();
                    let is_new =
                        |name: &String| Some(name) != first.context.material.as_ref() && !others.contains(name);
                    others.extend(diagnostic.context.material.filter(is_new));
                }
            }
        }
        self.diagnostics.extend(faults.into_values().map(|(diagnostic, others)| match others.is_empty() {
            true => diagnostic,
            false => diagnostic.note(format!("the same goes for {}", listed(others))),
        }));
        self.diagnostics
            .sort_by_cached_key(|found| (found.severity == Severity::Note, found.span.is_none(), found.span.clone()));
    }
}
