//! Writes reports for people, for programs and for GitHub.

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};

use super::github::Workspace;
use crate::base::diagnostic::{Colors, Diagnostic, Error};
use crate::driver::Report;

pub const BOLD: Style = Style::new().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// The flags of every command that reports diagnostics.
#[derive(clap::Args)]
pub struct Reporting {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Fail on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people, on standard error
    #[default]
    Human,
    /// One JSON object, on standard output
    Json,
    /// Annotations for GitHub Actions, on standard output
    Github,
}

impl Reporting {
    /// Prints a report, with `json` as its JSON. `summary` follows the diagnostics for people.
    pub fn print(&self, report: &Report, json: &impl serde::Serialize, summary: impl FnOnce()) -> ExitCode {
        match self.format {
            Format::Json => out(serde_json::to_string_pretty(json).expect("a report's keys are strings") + "\n"),
            Format::Github => {
                let workspace = Workspace::find();
                report.diagnostics.iter().for_each(|diagnostic| out(workspace.annotation(diagnostic)));
            }
            Format::Human => diagnostics(&report.diagnostics),
        }
        if self.format != Format::Json {
            summary();
        }
        exit_status(&report.diagnostics, report.fails(self.deny_warnings))
    }
}

/// Writes to standard output. If nobody reads it any more, the rest is dropped without a word.
pub fn out(text: impl Display) {
    let written = anstream::stdout().lock().write_all(text.to_string().as_bytes());
    if let Some(error) = written.err().filter(|error| error.kind() != std::io::ErrorKind::BrokenPipe) {
        diagnostics(&[Diagnostic::io("write to", "standard output".as_ref(), &error)]);
        std::process::exit(2);
    }
}

/// Writes a line to standard error.
pub fn say(line: impl Display) {
    let _ = anstream::stderr().lock().write_all(format!("{line}\n").as_bytes());
}

pub fn diagnostics(diagnostics: &[Diagnostic]) {
    diagnostics.iter().for_each(|diagnostic| say(diagnostic.draw(Colors::On) + "\n"));
}

/// Prints why a command gave no result.
pub fn failure(error: Error) -> ExitCode {
    let mut report = Report { diagnostics: error.diagnostics, ..Report::default() };
    report.tidy();
    diagnostics(&report.diagnostics);
    exit_status(&report.diagnostics, true)
}

/// "1 error", or "2 errors".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn exit_status(diagnostics: &[Diagnostic], failed: bool) -> ExitCode {
    let could_not_run = diagnostics.iter().any(|diagnostic| diagnostic.code.prevents_running());
    ExitCode::from(if could_not_run { 2 } else { u8::from(failed) })
}
