//! `import`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::json;

use super::print::{self, BAD, BOLD, Format, GOOD, Reporting, counted};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::driver::{Report, Session};
use crate::library::three;
use crate::project::Project;
use crate::tools::import::{Form, Importer, Row, Status};

#[derive(clap::Args)]
pub struct Import {
    /// A script, a page or a component; a folder, to try every hook in it; or a CustomShaderMaterial's shader files
    #[arg(value_name = "PATH", required = true, num_args = 1..=2)]
    paths: Vec<PathBuf>,
    /// The three.js material that the hook is for, such as phong or standard [default: the one that the file makes]
    #[arg(long, value_name = "NAME")]
    base: Option<String>,
    /// The function, material or class that has the hook, or its line, if the file has several
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// The folder of a three.js package [default: that of the project here, or node_modules/three]
    #[arg(long, value_name = "LIBRARY")]
    library: Option<PathBuf>,
    /// Write the patch to this file, and not to standard output; or a folder's patches into this folder
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Overwrite what exists there
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    reporting: Reporting,
}

impl Import {
    pub fn run(self, session: &Session) -> Result<ExitCode> {
        let three = self.three(session)?;
        let importer = Importer::new(&three, self.base.as_deref(), &session.files)?;
        match self.paths.as_slice() {
            [folder] if session.files.is_folder(folder) => self.run_on_folder(folder, &importer, session),
            _ => self.run_on_file(&importer, session),
        }
    }

    fn run_on_file(&self, importer: &Importer, session: &Session) -> Result<ExitCode> {
        if self.reporting.format != Format::Human {
            return Err(Diagnostic::new(Code::Usage, "`import` takes `--format` only with a folder").into());
        }
        let mut warnings = Vec::new();
        let imported = importer.import(&self.paths, self.function.as_deref(), &mut warnings);
        print::diagnostics(&warnings);
        let imported = imported?;
        if self.reporting.deny_warnings && !warnings.is_empty() {
            return Ok(ExitCode::FAILURE);
        }
        match &self.out {
            Some(out) => self.write(&[(out.clone(), imported.text.clone())], session)?,
            None => print::out(&imported.text),
        }
        let (count, claim) = match imported.form {
            Form::Patch { edits } => (counted(edits, "edit"), "the patch gives the same program as the hook"),
            Form::Effect { slots } => (counted(slots, "slot"), "the effect compiles"),
        };
        let out = self.out.as_ref().map(|out| format!(" into {}", out.display())).unwrap_or_default();
        print::say(format_args!("{GOOD}imported{GOOD:#} {count} and {}{out}", counted(imported.uniforms, "uniform")));
        print::say(format_args!("{claim}, for {} on {}", imported.base, importer.library()));
        if matches!(imported.form, Form::Effect { .. })
            && self.out.as_ref().is_some_and(|out| out.extension() != Some("glsl".as_ref()))
        {
            print::say("an effect is known by its name: end that in `.graft.glsl`");
        }
        Ok(ExitCode::SUCCESS)
    }

    fn run_on_folder(&self, folder: &Path, importer: &Importer, session: &Session) -> Result<ExitCode> {
        if self.function.is_some() {
            return Err(Diagnostic::new(Code::Usage, "`--function` chooses among the hooks of one file").into());
        }
        let rows = importer.survey(folder)?;
        let written = match &self.out {
            Some(out) => files_of(&rows, out),
            None => Vec::new(),
        };
        self.write(&written, session)?;

        let report =
            Report { diagnostics: rows.iter().flat_map(|row| row.diagnostics.clone()).collect(), ..Report::default() };
        let json = json!({ "library": importer.library(), "hooks": Vec::from_iter(rows.iter().map(row_as_json)) });
        self.reporting.print(&report, &json, || {
            if self.reporting.format == Format::Human {
                print_table(&rows);
            }
            let count = |status| rows.iter().filter(|row| row.status == status).count();
            let (imported, broken, other) =
                (count(Status::Imported), count(Status::Broken), count(Status::NotUnderstood));
            let hooks = counted(rows.len(), "hook");
            print::say(format_args!(
                "{hooks} on {}: {imported} imported, {broken} broken, {other} not understood",
                importer.library()
            ));
            if let Some(out) = &self.out {
                print::say(format_args!("wrote {} into {}", counted(written.len(), "file"), out.display()));
            }
        });
        // A hook that was not understood may work, so it fails only a strict run.
        let is_doubtful = self.reporting.deny_warnings && !report.diagnostics.is_empty();
        let fails = is_doubtful || rows.iter().any(|row| row.status == Status::Broken);
        Ok(ExitCode::from(u8::from(fails)))
    }

    fn three(&self, session: &Session) -> Result<PathBuf> {
        let of_project = || {
            let project = Project::read(Path::new("."), &session.files).ok()?;
            Some(project.source.sibling(project.file.library?[0].as_str()))
                .filter(|folder| three::is_package(folder, &session.files))
        };
        let path = self.paths[0].as_path();
        let folder = if session.files.is_folder(path) { path } else { path.parent().unwrap_or(Path::new(".")) };
        match self.library.clone().or_else(of_project) {
            Some(folder) if three::is_package(&folder, &session.files) => Ok(folder),
            Some(other) if other != Path::new("three") => {
                let message = format!("`import` needs three.js, and `{}` is not a three.js package", other.display());
                Err(Diagnostic::new(Code::Usage, message).into())
            }
            _ => session.find_three(folder).or_else(|_| session.find_three(Path::new("."))),
        }
    }

    /// Writes none of the files if one is in the way.
    fn write(&self, files: &[(PathBuf, String)], session: &Session) -> Result<()> {
        let inputs = session.inputs();
        for (path, _) in files {
            let refusal = |state: &str| Diagnostic::new(Code::WouldOverwrite, format!("`{}` {state}", path.display()));
            if inputs.contains(&session.files.real_path(path)) {
                return Err(refusal("is an input").help("choose another file with `--out`").into());
            }
            if !self.force && session.files.has(path) {
                return Err(refusal("exists")
                    .help("choose another file with `--out`, or overwrite it with `--force`")
                    .into());
            }
        }
        for (path, text) in files {
            let write = || {
                std::fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
                let mut options = std::fs::File::options();
                options.write(true).create(true).truncate(true).create_new(!self.force);
                options.open(path)?.write_all(text.as_bytes())
            };
            write().map_err(|error| Diagnostic::io("write", path, &error))?;
        }
        Ok(())
    }
}

/// Each patch that came of a folder, and a project that has a material for each.
fn files_of(rows: &[Row], out: &Path) -> Vec<(PathBuf, String)> {
    let (mut files, mut names) = (Vec::new(), Vec::<String>::new());
    let mut project = "library = \"three\"\n".to_owned();
    for row in rows {
        let Some(imported) = &row.imported else { continue };
        let path = &row.place.source.path;
        let mut stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if rows.iter().filter(|other| other.place.source.path == *path).count() > 1 {
            stem = format!("{stem}-{}", row.choice.as_deref().unwrap_or_default());
        }
        let stem = stem.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
        let mut name = stem.clone();
        for number in 2.. {
            if !names.iter().any(|taken| taken.to_lowercase() == name.to_lowercase()) {
                break;
            }
            name = format!("{stem}-{number}");
        }
        let file = format!("{name}.{}", imported.form.ending());
        let key = if name.is_ascii() { name.clone() } else { format!("\"{name}\"") };
        project += &format!("\n[materials.{key}]\nbase = \"{}\"\npatches = [\"patches/{file}\"]\n", imported.base);
        files.push((out.join("patches").join(file), imported.text.clone()));
        names.push(name);
    }
    if !files.is_empty() {
        files.push((out.join("shadergraft.toml"), project));
    }
    files
}

fn row_as_json(row: &Row) -> serde_json::Value {
    let mut json = json!({
        "file": row.place.source.path.to_string_lossy(),
        "line": row.place.line(),
        "function": row.choice,
        "base": row.base,
        "isBaseKnown": row.is_base_known,
        "status": row.status,
        "diagnostics": row.diagnostics,
    });
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    json
}

fn print_table(rows: &[Row]) {
    if rows.is_empty() {
        return;
    }
    let cells = |row: &Row| {
        let base = row.base.clone().unwrap_or_default();
        let is_sure = row.is_base_known || base.is_empty();
        [row.place.to_string(), row.choice.clone().unwrap_or_default(), if is_sure { base } else { base + "?" }]
    };
    let heading = ["hook", "--function", "base"].map(String::from);
    let width =
        |column: usize| rows.iter().map(cells).chain([heading.clone()]).map(|line| line[column].chars().count()).max();
    let widths = [0, 1, 2].map(|column| width(column).unwrap_or_default());
    let padded = |cells: [String; 3]| {
        String::from_iter(cells.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")))
    };
    print::out(format_args!("{BOLD}{}result{BOLD:#}\n", padded(heading.clone())));
    for row in rows {
        let (style, result) = match row.status {
            Status::Imported => (GOOD, "imported"),
            Status::Broken => (BAD, "broken"),
            Status::NotUnderstood => (BOLD, "not understood"),
        };
        let reason = row.reason().map(spell_reason).unwrap_or_default();
        print::out(format_args!("{}{style}{result}{style:#}{reason}\n", padded(cells(row))));
    }
}

/// With its variant, which the app may never have.
fn spell_reason(reason: &Diagnostic) -> String {
    match reason.context.variant.as_ref().filter(|variant| !variant.is_plain()) {
        Some(variant) => format!(" with `{variant}`: {}", reason.message),
        None => format!(": {}", reason.message),
    }
}
