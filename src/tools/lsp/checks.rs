//! Checks the open files in two passes, each on a thread of its own.
//!
//! The quick pass answers a keystroke: the listed variants of the materials that read the edited file. The full pass
//! starts when the typing pauses, and is all that `check` does, for every project that has an open file. The next
//! change stops both.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use super::index::Owners;
use super::publish::{Finding, Publisher};
use super::workspace::Workspace;
use crate::base::diagnostic::Diagnostic;
use crate::base::threads;
use crate::check::Progress;
use crate::driver::Job;
use crate::project::{Project, Target};

/// How long the typing has to stop before the full pass starts.
const PAUSE: Duration = Duration::from_millis(250);
/// A patch that no project lists is tried on these, and judged on the first that has the fewest errors.
const LIKELY_BASES: [&str; 4] = ["standard", "phong", "basic", "points"];

/// The threads end when this is dropped.
pub struct Checks {
    changes: Sender<Option<PathBuf>>,
    workspace: Arc<Workspace>,
}

impl Checks {
    pub fn start(workspace: &Arc<Workspace>, publisher: &Arc<Publisher>) -> Checks {
        let (changes, quick_queue) = mpsc::channel();
        let (quick_done, full_queue) = mpsc::channel();
        let (shared, quick_publisher) = (workspace.clone(), publisher.clone());
        std::thread::spawn(move || quick_passes(&shared, &quick_publisher, &quick_queue, &quick_done));
        let (shared, full_publisher) = (workspace.clone(), publisher.clone());
        std::thread::spawn(move || full_passes(&shared, &full_publisher, &full_queue));
        Checks { changes, workspace: workspace.clone() }
    }

    /// Tells of a change, with the file if it was an edit.
    pub fn schedule(&self, edited: Option<PathBuf>) {
        let _ = self.changes.send(edited);
    }
}

impl Drop for Checks {
    fn drop(&mut self) {
        self.workspace.note_change();
    }
}

fn quick_passes(workspace: &Workspace, publisher: &Publisher, changes: &Receiver<Option<PathBuf>>, done: &Sender<u64>) {
    let mut edited = BTreeSet::new();
    while let Ok(first) = changes.recv() {
        edited.extend(first.into_iter().chain(changes.try_iter().flatten()));
        let pass = CheckPass { workspace, generation: workspace.generation(), is_quick: true };
        unless_stopped(|| threads::run(|| pass.answer_edits(&edited, publisher)));
        if !pass.is_stale() {
            edited.clear();
            let _ = done.send(pass.generation);
        }
    }
}

fn full_passes(workspace: &Workspace, publisher: &Publisher, quick_done: &Receiver<u64>) {
    while let Ok(mut generation) = quick_done.recv() {
        while let Ok(later) = quick_done.recv_timeout(PAUSE) {
            generation = later;
        }
        let pass = CheckPass { workspace, generation, is_quick: false };
        unless_stopped(|| threads::run_aside(|| pass.check_all(publisher)));
    }
}

/// A stale pass unwinds to here. So does a panic, which has been printed to the editor's log, and ends only its pass.
fn unless_stopped(pass: impl FnOnce()) {
    let _ = panic::catch_unwind(AssertUnwindSafe(pass));
}

#[derive(Clone, Copy)]
struct CheckPass<'a> {
    workspace: &'a Workspace,
    generation: u64,
    is_quick: bool,
}

impl Progress for CheckPass<'_> {
    fn advance(&self) {
        self.stop_if_stale();
    }
}

impl CheckPass<'_> {
    fn answer_edits(&self, edited: &BTreeSet<PathBuf>, publisher: &Publisher) {
        self.workspace.session.refresh();
        for document in edited.iter().filter_map(|path| self.workspace.document_at(path)) {
            let owners = self.workspace.owners(&document);
            if owners != Owners::Nothing {
                let findings = self.check(&owners);
                publisher.publish_one(self.workspace, self.generation, &document, findings);
            }
        }
    }

    fn check_all(&self, publisher: &Publisher) {
        self.stop_if_stale();
        self.workspace.reindex();
        let mut all = BTreeSet::new();
        // Some warnings depend on all the materials of a project.
        let whole = |project| Owners::Projects([(project, Vec::new())].into());
        for document in self.workspace.documents() {
            all.extend(self.workspace.index().unreadable_above(document.path()).map(whole));
            match self.workspace.owners(&document) {
                Owners::Projects(projects) => all.extend(projects.into_keys().map(whole)),
                owners => drop(all.insert(owners)),
            }
        }
        let findings = all.iter().flat_map(|owners| self.check(owners)).collect();
        publisher.publish_all(self.workspace, self.generation, findings);
    }

    fn check(&self, owners: &Owners) -> Vec<Finding> {
        self.stop_if_stale();
        let session = &self.workspace.session;
        let mut findings = Vec::new();
        let mut add = |diagnostics: Vec<Diagnostic>, root: &Path| {
            findings.extend(diagnostics.into_iter().map(|diagnostic| Finding { diagnostic, root: root.to_owned() }));
        };
        match owners {
            Owners::Projects(projects) => {
                for (path, materials) in projects {
                    match Project::read(path, &session.files.fork()) {
                        Ok(project) => add(self.check_project(&project, materials), path),
                        Err(error) => add(error.diagnostics, path),
                    }
                }
            }
            Owners::ShaderFiles(paths) => {
                let paths: Vec<_> = paths.iter().map(PathBuf::as_path).collect();
                add(session.check_shader_files(&paths, &Job::default(), self).report.diagnostics, paths[0]);
            }
            Owners::LonePatch(path) => add(self.check_lone_patch(path), path),
            Owners::Nothing => {}
        }
        findings
    }

    fn check_project(&self, project: &Project, materials: &[String]) -> Vec<Diagnostic> {
        // The index may be older than the project file.
        let materials = materials.iter().filter(|name| project.material_names().any(|known| known == *name));
        let mut job = Job { materials: materials.cloned().collect(), is_quick: self.is_quick, ..Job::default() };
        if self.is_quick {
            job.targets = Some(vec![Target::Glsl]);
        }
        self.workspace.session.check_project(project, &job, self).report.diagnostics
    }

    fn check_lone_patch(&self, path: &Path) -> Vec<Diagnostic> {
        let errors = |diagnostics: &[Diagnostic]| diagnostics.iter().filter(|found| found.is_error()).count();
        let mut best: Option<(&str, Project, Vec<Diagnostic>)> = None;
        for base in LIKELY_BASES {
            let Ok(project) = self.workspace.stand_in_project(path, base) else { continue };
            let Ok(catalog) = self.workspace.session.catalog(&project, None) else { continue };
            if !catalog.library.programs().contains_key(base) {
                continue;
            }
            let found = CheckPass { is_quick: true, ..*self }.check_project(&project, &[]);
            if best.as_ref().is_none_or(|(.., fewest)| errors(&found) < errors(fewest)) {
                best = Some((base, project, found));
            }
            if best.as_ref().is_some_and(|(.., fewest)| errors(fewest) == 0) {
                break;
            }
        }
        let Some((base, project, quick)) = best else { return Vec::new() };
        let found = if self.is_quick { quick } else { self.check_project(&project, &[]) };
        let note = format!("no project lists this patch, so it was tried on `{base}`");
        found.into_iter().map(|diagnostic| diagnostic.note(&note)).collect()
    }

    fn is_stale(&self) -> bool {
        self.workspace.generation() != self.generation
    }

    /// Unwinding stops a check at its next variant, on all its threads, with no test for it in the stages below.
    fn stop_if_stale(&self) {
        if self.is_stale() {
            panic::resume_unwind(Box::new("stale"));
        }
    }
}
