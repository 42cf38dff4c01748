//! `fix`.

use std::process::ExitCode;
use std::sync::Arc;

use super::check::{self, Check};
use super::print::{self, BOLD, Format, GOOD, counted};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::Disk;
use crate::base::limits;
use crate::tools::fix::{self, Fixed, Made};

#[derive(clap::Args)]
pub struct Fix {
    #[command(flatten)]
    check: Check,
    /// Write nothing, and print the changes as a diff
    #[arg(long)]
    dry_run: bool,
}

impl Fix {
    pub fn run(self) -> Result<ExitCode> {
        let (common, job) = (&self.check.common, self.check.job());
        if self.dry_run && common.reporting.format != Format::Human {
            let message = "`--dry-run` and `--format` would both write to standard output";
            return Err(Diagnostic::new(Code::Usage, message).help("`check --format json` lists the fixes").into());
        }
        let fixed = common.with_progress(|bar| fix::fix(Arc::new(Disk), &common.paths, &job, bar));
        if self.dry_run {
            print::out(fixed.diff());
        } else {
            super::signals::wait_for_renames();
            fixed.write()?;
        }
        self.summarize(&fixed);
        // Standard output is the diff's.
        let summarize = || check::summarize(&fixed.report, &job, |table| print::say(table.trim_end()));
        Ok(common.reporting.print(&fixed.report, &fixed.report, summarize))
    }

    fn summarize(&self, fixed: &Fixed) {
        let verb = if self.dry_run { "would fix" } else { "fixed" };
        for Made { title, at } in &fixed.made {
            print::say(format!("{GOOD}{verb}{GOOD:#} {}:{}: {title}", at.file, at.line));
        }
        let left = fixed.report.diagnostics.iter().filter(|fault| !fault.fixes.is_empty()).count();
        if fixed.is_cut_short {
            print::say(format!("{BOLD}stopped{BOLD:#} at the limit of {} checks: run it again", limits::FIX_CHECKS));
        } else if left > 0 {
            print::say(format!(
                "{BOLD}left{BOLD:#} {} whose help is a guess, or would break something",
                counted(left, "fault")
            ));
        } else if fixed.made.is_empty() {
            print::say("nothing to fix");
        }
        if !fixed.report.diagnostics.is_empty() {
            print::say("");
        }
    }
}
