//! `diff`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::print;
use super::select::Selection;
use crate::base::diagnostic::{Error, Result};
use crate::base::stage::Stage;
use crate::driver::Session;
use crate::graft::Graft;
use crate::library::Catalog;
use crate::tools::diff::{self, FileDiff, Scope, Subject};

#[derive(clap::Args)]
pub struct Diff {
    #[command(flatten)]
    selection: Selection,
    /// Only this stage
    #[arg(long, value_enum)]
    stage: Option<Stage>,
    /// Show what changes under this library or release
    #[arg(long, value_name = "LIBRARY", conflicts_with = "against_build")]
    against: Option<PathBuf>,
    /// Show what has changed since the build in this folder
    #[arg(long, value_name = "DIR")]
    against_build: Option<PathBuf>,
    /// Exit with 1 if there are differences
    #[arg(long)]
    exit_code: bool,
}

impl Diff {
    pub fn run(self, session: &Session) -> Result<ExitCode> {
        let selection = &self.selection;
        let (project, catalog) = selection.open(session)?;
        let stages = self.stage.as_ref().map_or(&Stage::ALL[..], std::slice::from_ref);
        let scope =
            Scope { stages, variant: selection.variant.as_ref(), live: selection.live.then_some(&session.compiler) };
        let subjects = selection.subjects(&project, &catalog)?;

        let (mut diffs, mut faults) = (Vec::new(), Vec::new());
        if let Some(folder) = &self.against_build {
            diffs = self.since_build(folder, &subjects, &catalog, scope, session)?;
        } else {
            let grafts = subjects.iter().map(|subject| subject.graft(&catalog)).collect::<Result<Vec<_>>>()?;
            let other = self.against.as_deref().map(|library| session.catalog(&project, Some(library))).transpose()?;
            diffs.extend(other.iter().flat_map(|other| diff::replaced_upstream(&grafts, &*other.library)));
            for (subject, graft) in subjects.iter().zip(&grafts) {
                let compared = match &other {
                    None => subject
                        .stock(&catalog)
                        .and_then(|stock| diff::grafts((&stock, "stock"), (graft, "patched"), scope)),
                    Some(other) => subject.graft(other).and_then(|moved| {
                        diff::grafts((graft, catalog.library.name()), (&moved, other.library.name()), scope)
                    }),
                };
                compared.map_or_else(|error| faults.extend(error.diagnostics), |found| diffs.extend(found));
            }
        }
        diffs.iter().for_each(print::out);
        Error::unless_empty(faults)?;
        Ok(ExitCode::from(u8::from(self.exit_code && !diffs.is_empty())))
    }

    fn since_build(
        &self,
        folder: &Path,
        subjects: &[Subject],
        catalog: &Catalog,
        scope: Scope,
        session: &Session,
    ) -> Result<Vec<FileDiff>> {
        let Selection { material, base, .. } = &self.selection;
        let is_chosen = |name: &str, program: Option<&str>| {
            material.as_ref().is_none_or(|chosen| chosen == name) && (base.is_none() || base.as_deref() == program)
        };
        let mut materials: Vec<_> = subjects.iter().map(|subject| &subject.material).collect();
        materials.dedup_by_key(|material| &material.name);
        let mut grafts =
            materials.into_iter().flat_map(|material| Graft::all(catalog, material)).collect::<Result<Vec<_>, _>>()?;
        grafts.retain(|graft| is_chosen(&graft.material.name, graft.base()));
        diff::against_build(folder, &grafts, is_chosen, scope, &session.files)
    }
}
