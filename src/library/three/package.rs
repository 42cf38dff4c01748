//! The user's three.js package: where it is, and which of its files a script may import.

use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use include_dir::{Dir, include_dir};
use serde::Deserialize;

use super::sandbox::Modules;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::Files;
use crate::base::source::Owner;

/// The build that bundlers and import maps use, and so the one that runs.
const BUILD: &str = "build/three.module.js";
/// How the names of the package's modules start, and those of ours.
const THEIRS: &str = "three/";
const OURS: &str = "shadergraft/";

static SCRIPTS: Scripts =
    Scripts { folder: "library/three/js", files: include_dir!("$CARGO_MANIFEST_DIR/src/library/three/js") };

/// A folder of this crate's scripts. Modules are named as they lie under `src`, so relative imports work.
pub struct Scripts {
    pub folder: &'static str,
    pub files: Dir<'static>,
}

impl Scripts {
    fn text(&self, module: &str) -> Option<&[u8]> {
        let file = module.strip_prefix(OURS)?.strip_prefix(self.folder)?.strip_prefix('/')?;
        Some(self.files.get_file(file)?.contents())
    }
}

/// Whether a folder holds a three.js package, and not chunks.
pub fn is_package(folder: &Path, files: &Files) -> bool {
    files.is_file(&folder.join(BUILD))
}

/// A three.js package. As [`Modules`] it serves `three`, `three/addons/…` and its other files, and
/// this crate's scripts as `shadergraft/…`.
pub struct Package {
    pub folder: PathBuf,
    pub version: String,
    pub files: Files,
    scripts: Mutex<Vec<&'static Scripts>>,
}

impl Package {
    pub fn open(folder: &Path, files: &Files) -> Result<Package> {
        #[derive(Deserialize)]
        struct Manifest {
            version: String,
        }

        let manifest = files.text(&folder.join("package.json"), Owner::Library)?;
        let Manifest { version } = serde_json::from_str(&manifest.text).map_err(|error| {
            Diagnostic::new(
                Code::Library,
                format!("`{}` is not a package's manifest: {error}", manifest.path.display()),
            )
        })?;
        Ok(Package { folder: folder.to_owned(), version, files: files.clone(), scripts: Mutex::new(vec![&SCRIPTS]) })
    }

    /// The text of the module that has the renderer.
    pub fn build(&self) -> Result<Vec<u8>> {
        self.files.bytes(&self.folder.join(BUILD))
    }

    /// Serves more of this crate's scripts, and gives the name of their `index.js`.
    pub fn serve(&self, scripts: &'static Scripts) -> String {
        let mut served = self.scripts.lock().unwrap();
        if !served.iter().any(|known| known.folder == scripts.folder) {
            served.push(scripts);
        }
        format!("{OURS}{}/index.js", scripts.folder)
    }

    /// Whether a module is one of three.js's, and not one of this crate's.
    pub fn is_three(name: &str) -> bool {
        name.starts_with(THEIRS)
    }

    /// Whether a specifier, or the name of a module, is one of those that a package serves.
    pub fn serves(name: &str) -> bool {
        name == "three" || name.starts_with(THEIRS) || name.starts_with(OURS)
    }
}

impl Modules for Package {
    fn resolve(&self, importer: &str, specifier: &str) -> Result<String> {
        let name = match specifier {
            "three" => format!("{THEIRS}{BUILD}"),
            _ if specifier.starts_with('.') => format!("{importer}/../{specifier}"),
            _ => specifier.replacen("three/addons/", "three/examples/jsm/", 1),
        };
        tidy(&name).filter(|name| Package::serves(name)).ok_or_else(|| {
            Diagnostic::new(Code::Library, format!("`{importer}` imports `{specifier}`, which is outside three.js"))
                .into()
        })
    }

    fn load(&self, name: &str) -> Result<Vec<u8>> {
        let script = self.scripts.lock().unwrap().iter().find_map(|scripts| scripts.text(name));
        match script {
            Some(table) if name.ends_with(".json") => Ok([b"export default ", table].concat()),
            Some(script) => Ok(script.to_vec()),
            None => self.files.bytes(&self.folder.join(name.strip_prefix(THEIRS).unwrap_or(name))),
        }
    }
}

/// A relative path without `.` and `..`, unless it climbs out of its first folder.
fn tidy(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in Path::new(path).components() {
        match part {
            Component::Normal(name) => parts.push(name.to_str()?),
            Component::CurDir => {}
            Component::ParentDir if parts.len() > 1 => parts.truncate(parts.len() - 1),
            _ => return None,
        }
    }
    Some(parts.join("/"))
}
