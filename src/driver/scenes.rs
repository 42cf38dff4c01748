//! The job of `render`: draws a project's scenes, and reports as the other jobs do.

use std::path::Path;

use serde::Serialize;

use super::Report;
use crate::base::diagnostic::Result;
use crate::render::Renderer;
use crate::render::run::{self, Run};

/// As it is, this is the output of `--format json`.
#[derive(Serialize)]
pub struct Rendered {
    #[serde(flatten)]
    pub report: Report,
    #[serde(flatten)]
    pub run: Run,
}

/// Draws the scenes of these names into `out`, and with `update` also into their golden images.
pub fn render(renderer: &Renderer, names: &[&str], out: &Path, update: bool) -> Result<Rendered> {
    let (run, diagnostics) = run::run(renderer, names, out, update)?;
    let mut report = Report { programs: renderer.translator.count(), diagnostics, ..Report::default() };
    report.tidy();
    Ok(Rendered { report, run })
}
