//! `expand`.

use std::process::ExitCode;

use super::print;
use super::select::Selection;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::stage::Stage;
use crate::base::suggest::listed;
use crate::driver::Session;
use crate::tools::diff::Listing;

#[derive(clap::Args)]
pub struct Expand {
    #[command(flatten)]
    selection: Selection,
    /// The stage
    #[arg(long, value_enum)]
    stage: Stage,
    /// Leave the patches out, and your overrides of the library's chunks
    #[arg(long)]
    stock: bool,
}

impl Expand {
    pub fn run(self, session: &Session) -> Result<ExitCode> {
        let selection = &self.selection;
        let (project, catalog) = selection.open(session)?;
        if selection.material.is_none() && project.material_names().count() != 1 {
            let fault = Diagnostic::new(Code::Usage, "say which material to expand, with `--material`");
            return Err(fault.help(format!("the project has {}", listed(project.material_names()))).into());
        }
        let subject = selection.subjects(&project, &catalog)?.remove(0);
        let graft = if self.stock { subject.stock(&catalog) } else { subject.graft(&catalog) }?;
        let live = selection.live.then_some(&session.compiler);
        let listing = Listing::of_variant(&graft, &selection.variant.clone().unwrap_or_default(), self.stage, live)?;
        print::out(listing.text());
        Ok(ExitCode::SUCCESS)
    }
}
