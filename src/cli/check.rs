//! `check` and `build`.

use std::path::PathBuf;
use std::process::ExitCode;

use indexmap::IndexSet;
use indicatif::{ProgressBar, ProgressStyle};

use super::print::{self, BAD, BOLD, Format, GOOD, Reporting, counted};
use crate::base::diagnostic::{Result, Severity};
use crate::check::{Progress, Summary};
use crate::driver::{self, Job, MaterialReport, Mode, Report, Session};
use crate::glsl::WebGl;
use crate::project::Target;

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    pub common: Common,
    /// Use this library in place of the project's: builtin, three, or a folder. May repeat
    #[arg(long, value_name = "LIBRARY")]
    library: Vec<PathBuf>,
    /// Also vary every feature that `variants` does not list
    #[arg(long)]
    sweep: bool,
    /// Check only this material. May repeat
    #[arg(long, value_name = "NAME")]
    material: Vec<String>,
}

#[derive(clap::Args)]
pub struct Build {
    #[command(flatten)]
    common: Common,
    /// Use this library in place of the project's: builtin, three, or a folder. May repeat, for `js` and `nodes`
    #[arg(long, value_name = "LIBRARY")]
    library: Vec<PathBuf>,
    /// Write to this folder in place of the project's `out`
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Build again whenever a file changes
    #[arg(long, conflicts_with = "verify")]
    watch: bool,
    /// Write nothing, and fail if the files on disk are out of date
    #[arg(long)]
    verify: bool,
    /// Overwrite files in the output folder that shadergraft did not make
    #[arg(long, conflicts_with = "verify")]
    force: bool,
}

#[derive(clap::Args)]
pub struct Common {
    /// Project files or their folders, or complete shaders (x.vert and x.frag are linked)
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// The targets, in place of the project's
    #[arg(long, value_enum, value_delimiter = ',')]
    target: Option<Vec<Target>>,
    /// The version of WebGL that judges shader files of GLSL ES 1.00
    #[arg(long, value_name = "1|2", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=2))]
    webgl: u8,
    #[command(flatten)]
    pub reporting: Reporting,
}

impl Check {
    pub fn run(self, session: &Session) -> ExitCode {
        self.common.run(session, &self.job())
    }

    pub fn job(&self) -> Job {
        let (libraries, materials) = (self.library.clone(), self.material.clone());
        Job { libraries, materials, sweep: self.sweep, ..self.common.job() }
    }
}

impl Build {
    pub fn run(self, session: &Session) -> Result<ExitCode> {
        let mode = match (self.verify, self.force) {
            (true, _) => Mode::Verify,
            (_, true) => Mode::Force,
            _ => Mode::Write,
        };
        super::signals::wait_for_renames();
        let build = Some(driver::Build { out: self.out, mode });
        let job = Job { libraries: self.library, build, ..self.common.job() };
        let build = || self.common.run(session, &job);
        if self.watch { super::watch::watch(session, build) } else { Ok(build()) }
    }
}

impl Common {
    fn job(&self) -> Job {
        // A file of GLSL ES 3.00 can only be meant for WebGL 2.
        let webgl = if self.webgl == 2 { WebGl::TWO } else { WebGl::default() };
        Job { targets: self.target.clone(), webgl, deny_warnings: self.reporting.deny_warnings, ..Job::default() }
    }

    fn run(&self, session: &Session, job: &Job) -> ExitCode {
        let report = self.with_progress(|bar| session.run(&self.paths, job, bar));
        self.reporting.print(&report, &report, || summarize(&report, job, print::out))
    }

    pub fn with_progress<T>(&self, work: impl FnOnce(&dyn Progress) -> T) -> T {
        // The bar draws only on a terminal.
        let bar = if self.reporting.format == Format::Human { ProgressBar::new(0) } else { ProgressBar::hidden() };
        bar.set_style(
            ProgressStyle::with_template("checking [{bar:32}] {pos}/{len} variants").unwrap().progress_chars("=> "),
        );
        let result = work(&bar);
        bar.finish_and_clear();
        result
    }
}

impl Progress for ProgressBar {
    fn expect(&self, variants: usize) {
        self.inc_length(variants as u64);
    }

    fn advance(&self) {
        self.inc(1);
    }
}

/// `print_table` gets the table of materials against libraries, if there are several of those.
pub fn summarize(report: &Report, job: &Job, print_table: fn(String)) {
    let libraries: IndexSet<_> = report.materials.iter().map(|outcome| outcome.library.as_str()).collect();
    for bases in
        report.coverage.chunk_by(|one, other| (&one.material, &one.library) == (&other.material, &other.library))
    {
        let on = if libraries.len() > 1 { format!(" on {}", bases[0].library) } else { String::new() };
        print::say(format!("{BOLD}{}{BOLD:#}{on}: {}", bases[0].material, Summary(bases)));
    }
    let mut parts = vec![match libraries.len() {
        1 => format!("{} on {}", counted(report.programs, "program"), libraries[0]),
        _ => counted(report.programs, "program"),
    }];
    parts.extend(tally(report.count(Severity::Error), report.count(Severity::Warning)));
    parts.extend(report.outputs.iter().map(|(folder, changed)| match changed {
        0 => format!("{} is up to date", folder.display()),
        _ => format!("{} changed in {}", counted(*changed, "file"), folder.display()),
    }));
    let verb = if job.build.as_ref().is_some_and(|build| build.mode != Mode::Verify) { "built" } else { "checked" };
    match report.fails(job.deny_warnings) {
        true if report.programs == 0 => print::say(format!("{BAD}failed{BAD:#}: {}", parts[1..].join(", "))),
        true => print::say(format!("{BAD}failed{BAD:#}: {}", parts.join(", "))),
        false => print::say(format!("{GOOD}{verb}{GOOD:#} {}", parts.join(", "))),
    }
    if libraries.len() > 1 {
        print_table(table(&report.materials, &libraries));
    }
}

fn tally(errors: usize, warnings: usize) -> impl Iterator<Item = String> {
    [(errors, "error"), (warnings, "warning")]
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(count, noun))
}

/// Materials against libraries.
fn table(outcomes: &[MaterialReport], libraries: &IndexSet<&str>) -> String {
    let materials: IndexSet<_> = outcomes.iter().map(|outcome| outcome.material.as_str()).collect();
    let cell = |material: &str, library: &str| {
        let own = outcomes.iter().filter(|outcome| outcome.material == material && outcome.library == library);
        match own.fold((0, 0), |sum, outcome| (sum.0 + outcome.errors, sum.1 + outcome.warnings)) {
            (0, 0) => (GOOD, "ok".to_owned()),
            (errors, warnings) => {
                (if errors > 0 { BAD } else { BOLD }, tally(errors, warnings).collect::<Vec<_>>().join(", "))
            }
        }
    };
    let heading = |text: &&str| (BOLD, text.to_string());
    let mut rows = vec![["material"].iter().chain(libraries).map(heading).collect::<Vec<_>>()];
    for material in &materials {
        rows.push(
            [heading(material)].into_iter().chain(libraries.iter().map(|library| cell(material, library))).collect(),
        );
    }
    let width = |column: usize| rows.iter().map(|row| row[column].1.chars().count()).max().unwrap_or(0) + 3;
    let draw = |row: &Vec<(anstyle::Style, String)>| {
        let cells = row.iter().enumerate().map(|(column, (style, text))| {
            format!("{style}{text}{style:#}{}", " ".repeat(width(column) - text.chars().count()))
        });
        format!("\n{}", cells.collect::<String>().trim_end())
    };
    rows.iter().map(draw).collect::<String>() + "\n"
}
