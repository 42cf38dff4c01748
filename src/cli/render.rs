//! `render`.

use std::path::PathBuf;
use std::process::ExitCode;

use indexmap::IndexSet;

use super::print::{self, BAD, BOLD, GOOD, Reporting};
use crate::base::diagnostic::Result;
use crate::driver::scenes::{self, Rendered};
use crate::driver::{Report, Session};
use crate::project::Project;
use crate::render::run::{Run, Verdict};
use crate::render::{Renderer, Via};

#[derive(clap::Args)]
pub struct Render {
    /// A project file or its folder
    #[arg(value_name = "PATH", default_value = ".")]
    path: PathBuf,
    /// Use this library in place of the project's: builtin, three, or a folder
    #[arg(long, value_name = "LIBRARY")]
    library: Option<PathBuf>,
    /// Write to this folder in place of `renders` in the project's `out`
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Draw only this scene, or a preview of this material. May repeat
    #[arg(long, value_name = "NAME")]
    scene: Vec<String>,
    /// The translation to draw with
    #[arg(long, value_enum, default_value_t)]
    via: Via,
    /// Make each picture its scene's golden image
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    reporting: Reporting,
}

impl Render {
    pub fn run(self, session: &Session) -> ExitCode {
        match self.draw(session) {
            Ok(rendered) => self.reporting.print(&rendered.report, &rendered, || summarize(&rendered.run)),
            Err(error) => {
                let report = Report { diagnostics: error.diagnostics, ..Report::default() };
                self.reporting.print(&report, &report, || ())
            }
        }
    }

    fn draw(&self, session: &Session) -> Result<Rendered> {
        let project = Project::read(&self.path, &session.files)?;
        let out = self.out.clone().unwrap_or_else(|| project.out().join("renders"));
        let renderer = Renderer::new(project, |project| session.catalog(project, self.library.as_deref()), self.via)?;
        self.scene.iter().try_for_each(|name| renderer.check_name(name))?;
        let chosen: IndexSet<_> = self.scene.iter().map(String::as_str).collect();
        let names = if chosen.is_empty() { renderer.names() } else { chosen.into_iter().collect() };
        scenes::render(&renderer, &names, &out, self.update)
    }
}

fn summarize(run: &Run) {
    let width = run.outcomes.iter().map(|outcome| outcome.name.chars().count()).max().unwrap_or(0);
    for outcome in &run.outcomes {
        let (verdict, name) = (outcome.verdict(), &outcome.name);
        let style = match verdict {
            Verdict::Failed => BAD,
            Verdict::Passed => GOOD,
            Verdict::Warned | Verdict::Drawn => BOLD,
        };
        let path = outcome.path.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
        let updated = outcome.updated.as_ref().map(|golden| format!(" (updated {})", golden.display()));
        let remark = updated.unwrap_or(if outcome.is_preview { " (default preview)".into() } else { String::new() });
        print::say(format!("{style}{:>6}{style:#} {name:width$}  {path}{remark}", verdict.name()).trim_end());
    }
    print::say(format!("{}, on {} via {}, drawn by {}", run.summary(), run.library, run.via, run.adapter));
    run.page.iter().for_each(|page| print::say(format!("the report is {page}")));
}
