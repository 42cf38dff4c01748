//! `import`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::print::{self, GOOD, counted};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::driver::Session;
use crate::library::three;
use crate::project::Project;
use crate::tools::import::{Request, import};

#[derive(clap::Args)]
pub struct Import {
    /// An ES module, a plain script or a pasted snippet
    #[arg(value_name = "FILE.js")]
    file: PathBuf,
    /// The three.js material that the hook is for, such as phong or standard
    #[arg(long, value_name = "NAME")]
    base: String,
    /// The function, or a material or class that has the hook, if the file has several
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// The folder of a three.js package [default: that of the project here, or node_modules/three]
    #[arg(long, value_name = "LIBRARY")]
    library: Option<PathBuf>,
    /// Write the patch to this file, and not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Overwrite that file if it exists
    #[arg(long, requires = "out")]
    force: bool,
    /// Write nothing if a replace matches nothing, or a part of the hook is left out
    #[arg(long)]
    deny_warnings: bool,
}

impl Import {
    pub fn run(self, session: &Session) -> Result<ExitCode> {
        let three = self.three(session)?;
        let request = Request { file: &self.file, three: &three, base: &self.base, function: self.function.as_deref() };
        let mut warnings = Vec::new();
        let imported = import(&request, &session.files, &mut warnings);
        print::diagnostics(&warnings);
        let imported = imported?;
        if self.deny_warnings && !warnings.is_empty() {
            return Ok(ExitCode::FAILURE);
        }
        match &self.out {
            Some(out) if session.inputs().contains(&session.files.real_path(out)) => {
                let fault = Diagnostic::new(Code::WouldOverwrite, format!("`{}` is an input", out.display()));
                return Err(fault.help("choose another file with `--out`").into());
            }
            Some(out) => self.write(out, &imported.text)?,
            None => print::out(&imported.text),
        }
        let (edits, uniforms) = (counted(imported.edits, "edit"), counted(imported.uniforms, "uniform"));
        let out = self.out.as_ref().map(|out| format!(" into {}", out.display())).unwrap_or_default();
        print::say(format_args!("{GOOD}imported{GOOD:#} {edits} and {uniforms}{out}"));
        print::say(format_args!(
            "the patch gives the same program as the hook, for {} on {}",
            self.base, imported.library
        ));
        Ok(ExitCode::SUCCESS)
    }

    fn three(&self, session: &Session) -> Result<PathBuf> {
        let of_project = || {
            let project = Project::read(Path::new("."), &session.files).ok()?;
            Some(project.source.sibling(project.file.library?.as_str()))
                .filter(|folder| three::is_package(folder, &session.files))
        };
        match self.library.clone().or_else(of_project) {
            Some(folder) if three::is_package(&folder, &session.files) => Ok(folder),
            Some(other) if other != Path::new("three") => {
                let message = format!("`import` needs three.js, and `{}` is not a three.js package", other.display());
                Err(Diagnostic::new(Code::Usage, message).into())
            }
            _ => session
                .find_three(self.file.parent().unwrap_or(Path::new(".")))
                .or_else(|_| session.find_three(Path::new("."))),
        }
    }

    fn write(&self, out: &Path, text: &str) -> Result<()> {
        let write = || {
            std::fs::create_dir_all(out.parent().unwrap_or(Path::new("")))?;
            let mut options = std::fs::File::options();
            options
                .write(true)
                .create(true)
                .truncate(true)
                .create_new(!self.force)
                .open(out)?
                .write_all(text.as_bytes())
        };
        write().map_err(|error| match error.kind() {
            std::io::ErrorKind::AlreadyExists => {
                Diagnostic::new(Code::WouldOverwrite, format!("`{}` exists", out.display()))
                    .help("choose another file with `--out`, or overwrite it with `--force`")
                    .into()
            }
            _ => Diagnostic::io("write", out, &error).into(),
        })
    }
}
