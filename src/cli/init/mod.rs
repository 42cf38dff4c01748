//! `init`.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::print::{self, GOOD};
use super::schema::Schema;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::driver::Session;
use crate::project::FILE_NAME;

/// The name and the text of the example.
const EFFECT: (&str, &str) = ("stripes.graft.glsl", include_str!("stripes.graft.glsl"));
/// The same for a release of three.js that is too old for effects.
const PATCH: (&str, &str) = ("stripes.toml", include_str!("stripes.toml"));

#[derive(clap::Args)]
pub struct Init {
    /// The folder to write to, which is made if it is missing
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
}

impl Init {
    pub fn run(self, session: &Session) -> Result<ExitCode> {
        let is_here = self.folder == Path::new(".");
        let path = |name: &str| if is_here { PathBuf::from(name) } else { self.folder.join(name) };
        let exists = |path: &PathBuf| path.symlink_metadata().is_ok();
        let three = session.library(Path::new("three"), Path::new("three"), &self.folder);
        let (example, text) = if three.is_ok_and(|three| three.slots().is_none()) { PATCH } else { EFFECT };
        if let Some(taken) = [FILE_NAME, example].map(path).into_iter().find(exists) {
            let fault = Diagnostic::new(Code::WouldOverwrite, format!("`{}` is already there", taken.display()));
            return Err(fault.help("give a new folder, as in `shadergraft init shaders`").into());
        }
        // The `#:schema` lines of the project and of a TOML patch name these.
        for (name, schema) in [("project", Schema::Project), ("patch", Schema::Patch)] {
            let path = path(&format!(".shadergraft/{name}.schema.json"));
            if !exists(&path) {
                create(&path, schema.json())?;
            }
        }
        let library = if session.find_three(&self.folder).is_ok() { "three" } else { "builtin" };
        let project =
            include_str!("project.toml").replace("library = \"builtin\"", &format!("library = \"{library}\""));
        create(&path(example), text)?;
        create(&path(FILE_NAME), &project.replace(EFFECT.0, example))?;

        let (project, example) = (path(FILE_NAME), path(example));
        print::say(format!(
            "{GOOD}wrote{GOOD:#} {} and {}, for the library `{library}`",
            project.display(),
            example.display()
        ));
        print::say(if is_here { "\nNext:".into() } else { format!("\nNext, in {}:", self.folder.display()) });
        print::say("  shadergraft check    compile every variant");
        print::say("  shadergraft build    write the shaders to dist/");
        if cfg!(feature = "render") {
            print::say("  shadergraft render   draw dist/renders/ball.png");
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn create(path: &Path, text: &str) -> Result<()> {
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::create_new(path)?.write_all(text.as_bytes())
    };
    write().map_err(|error| Diagnostic::io("write", path, &error).into())
}
