//! Finds and loads the library that a project or `--library` names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::Session;
use crate::base::config::At;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::Files;
use crate::base::source::Owner;
use crate::library::folder::{self, Folder};
use crate::library::{Catalog, Library};
use crate::project::Project;

/// Libraries by folder, each with the files that it has read. `builtin` has the empty path.
#[derive(Default)]
pub struct Loaded(Mutex<FxHashMap<PathBuf, Opened>>);

type Opened = (Arc<dyn Library>, Files);

/// Where the name of a job's library comes from.
#[derive(Clone, Copy)]
pub(super) enum Choice<'a> {
    /// From the caller. A path is relative to the current folder.
    Given(&'a Path),
    /// From the project file, to which a path is relative.
    Written(&'a At<String>),
}

impl<'a> Choice<'a> {
    /// The replacements if there are any, and else the project's libraries. There is at least one.
    pub(super) fn all(project: &'a Project, replacements: impl IntoIterator<Item = &'a Path>) -> Vec<Choice<'a>> {
        let given: Vec<_> = replacements.into_iter().map(Choice::Given).collect();
        match &project.file.library {
            _ if !given.is_empty() => given,
            Some(names) => names.iter().map(Choice::Written).collect(),
            None => vec![Choice::Given(Path::new("builtin"))],
        }
    }
}

impl Session {
    /// The project's chunks over its first library, or over `replacement`, whose path is relative to the current folder.
    pub fn catalog(&self, project: &Project, replacement: Option<&Path>) -> Result<Catalog> {
        self.catalog_of(project, Choice::all(project, replacement)[0])
    }

    pub(super) fn catalog_of(&self, project: &Project, choice: Choice) -> Result<Catalog> {
        let source = &project.source;
        let library = match choice {
            Choice::Given(name) => self.library(name, name, &source.sibling("."))?,
            Choice::Written(name) => {
                let library = self.library(name.as_ref(), &source.sibling(name.as_str()), &source.sibling("."));
                library.map_err(|error| error.at(&name.span(source)))?
            }
        };
        let own = project.file.chunks.as_ref().map(|path| {
            folder::read_chunks(&source.sibling(&path.value), Owner::User, &project.files)
                .map_err(|error| error.at(&path.span(source)))
        });
        Ok(Catalog { library, own: Arc::new(own.transpose()?.unwrap_or_default()) })
    }

    /// The library called `name`, which if it is no keyword lies at `path`. `three` is looked for from `near`.
    pub fn library(&self, name: &Path, path: &Path, near: &Path) -> Result<Arc<dyn Library>> {
        let folder = match name.to_str() {
            Some("builtin") => PathBuf::new(),
            Some("three") => self.find_three(near)?,
            _ => path.to_owned(),
        };
        let mut loaded = self.libraries.0.lock().unwrap();
        if let Some((library, _)) = loaded.get(&folder) {
            return Ok(library.clone());
        }
        let files = self.files.fork();
        let library = match open(&folder, &files) {
            Ok(library) => library,
            Err(error) => {
                self.files.absorb(&files);
                return Err(error);
            }
        };
        loaded.insert(folder, (library.clone(), files));
        Ok(library)
    }

    /// The package that `import 'three'` means in a file of `folder`.
    pub fn find_three(&self, folder: &Path) -> Result<PathBuf> {
        if cfg!(not(feature = "three")) {
            return Err(needs_three());
        }
        self.files.find_package("three", folder).ok_or_else(|| {
            let start = self.files.real_path(folder);
            let message = format!("there is no `node_modules/three` in `{}` or above it", start.display());
            let help = "run `npm install three`, or give the package's folder as the library";
            Diagnostic::new(Code::Library, message).help(help).into()
        })
    }

    /// Every file and folder that the jobs so far have read, or tried to.
    pub fn paths_read(&self) -> Vec<PathBuf> {
        self.records().iter().flat_map(Files::paths).collect()
    }

    /// Every path at which a change could change the result of those jobs.
    pub fn dependencies(&self) -> Vec<PathBuf> {
        self.records().iter().flat_map(Files::dependencies).collect()
    }

    /// The real path of every file that they have read.
    pub fn inputs(&self) -> BTreeSet<PathBuf> {
        self.records().iter().flat_map(Files::inputs).collect()
    }

    /// Whether anything that they depend on has changed.
    pub fn has_changed(&self) -> bool {
        self.records().iter().any(Files::has_changed)
    }

    /// Starts afresh, but for the libraries whose files are as they were.
    pub fn refresh(&self) {
        self.files.forget();
        self.drop_changed_libraries();
    }

    pub(super) fn drop_changed_libraries(&self) {
        self.libraries.0.lock().unwrap().retain(|_, (_, files)| !files.has_changed());
    }

    /// The session's own record of files, and each library's.
    fn records(&self) -> Vec<Files> {
        let mut records = vec![self.files.clone()];
        records.extend(self.libraries.0.lock().unwrap().values().map(|(_, files)| files.clone()));
        records
    }
}

fn open(folder: &Path, files: &Files) -> Result<Arc<dyn Library>> {
    if folder.as_os_str().is_empty() {
        return Ok(Arc::new(Folder::builtin()?));
    } else if !files.is_folder(folder) {
        let fault = Diagnostic::new(Code::Io, format!("cannot find the library `{}`", folder.display()));
        return Err(fault
            .help("a library is `builtin`, `three`, or the folder of a three.js package or of chunks")
            .into());
    }
    #[cfg(feature = "three")]
    if crate::library::three::is_package(folder, files) {
        return Ok(Arc::new(crate::library::three::open(folder, files)?));
    }
    #[cfg(not(feature = "three"))]
    if !files.has(&folder.join(folder::MANIFEST)) && files.has(&folder.join("package.json")) {
        return Err(needs_three());
    }
    Ok(Arc::new(Folder::open(folder, files)?))
}

fn needs_three() -> crate::Error {
    let fault = Diagnostic::new(Code::Usage, "this build of shadergraft cannot run three.js");
    fault.help("turn on its cargo feature `three`").into()
}
