//! Puts a build's files into a folder, so that a failed build changes nothing and no one else's file is lost.
//!
//! Files that change are written to a staging folder inside the output folder. Only when all are there are they
//! renamed into place, the manifest last. The last manifest says which files are ours, and no input ever is.

mod lock;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

use lock::FolderLock;
use tempfile::TempDir;

use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::suggest::listed;
use crate::emit::{Artifact, Manifest, manifest};

const STAGING_PREFIX: &str = ".shadergraft-staging-";

/// Held while a folder has files of two builds, so that whoever ends the process can wait.
pub static RENAMING: Mutex<()> = Mutex::new(());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Write,
    /// Also overwrites files that shadergraft did not make, unless they are inputs.
    Force,
    /// Writes nothing, and fails if a build would.
    Verify,
}

/// A build on its way into a folder. Threads add to it side by side.
pub struct Output<'a> {
    folder: PathBuf,
    mode: Mode,
    /// The real paths of the files that were read.
    inputs: &'a BTreeSet<PathBuf>,
    added: Mutex<Added>,
    /// Absent when verifying. The staging folder goes before the lock does.
    staging: Option<(TempDir, FolderLock)>,
}

#[derive(Default)]
struct Added {
    /// Every file of the build, by its path in lower case, since that is how some file systems see it.
    files: BTreeMap<String, String>,
    /// Those that differ from the disk, each with its name in the staging folder.
    changed: BTreeMap<String, String>,
}

impl<'a> Output<'a> {
    /// Waits for any other build that writes to the folder.
    pub fn open(folder: &Path, mode: Mode, inputs: &'a BTreeSet<PathBuf>) -> Result<Output<'a>> {
        let mut output = Output { folder: folder.to_owned(), mode, inputs, added: Mutex::default(), staging: None };
        if mode != Mode::Verify {
            let lock = FolderLock::acquire(folder).map_err(|error| output.failure(&error))?;
            let staging = tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(folder);
            output.staging = Some((staging.map_err(|error| output.failure(&error))?, lock));
        }
        Ok(output)
    }

    pub fn add(&self, artifact: &Artifact) -> Result<()> {
        let is_current = self.is_current(artifact);
        let path = &artifact.path;
        let mut added = self.added.lock().unwrap();
        if let Some(other) = added.files.insert(path.to_lowercase(), path.clone()) {
            let message = format!("`{path}` and `{other}` would be one file on some systems");
            return Err(Diagnostic::new(Code::Config, message).help("rename one of the two materials").into());
        }
        if is_current {
            return Ok(());
        }
        // The next build knows by this name which files a killed one may have put in place.
        let staged = if path == manifest::FILE_NAME { path.clone() } else { added.changed.len().to_string() };
        added.changed.insert(path.clone(), staged.clone());
        drop(added);
        if let Some((staging, _)) = &self.staging {
            fs::write(staging.path().join(staged), &artifact.bytes).map_err(|error| self.failure(&error))?;
        }
        Ok(())
    }

    /// Makes the build the folder's content, and gives the number of files that were written or removed.
    pub fn commit(self, manifest: &Manifest) -> Result<usize> {
        self.add(&manifest.artifact())?;
        let added = self.added.lock().unwrap();
        if let Some(path) = added.files.keys().find_map(|path| added.files.get(path.split_once('/')?.0)) {
            let message = format!("`{path}` would be both a file and the folder of a material");
            return Err(Diagnostic::new(Code::Config, message).help("rename that material").into());
        }
        let inputs: Vec<_> = added.files.values().filter(|path| self.is_input(path)).collect();
        let complaint = "has files in the way that are inputs of this build";
        self.refuse(&inputs, Code::WouldOverwrite, complaint, "choose another folder with `--out`")?;

        let interrupted = self.interrupted_builds();
        let ours: BTreeSet<_> = interrupted.iter().chain([&self.folder]).flat_map(|folder| made_in(folder)).collect();
        let mut outdated = Vec::new();
        for path in &ours {
            let is_rebuilt = added.files.get(&path.to_lowercase()) == Some(path);
            if !is_rebuilt && self.has(path) && !self.is_input(path) {
                outdated.push(path);
            }
        }

        let Some((staging, _)) = &self.staging else {
            let stale: Vec<_> = added.changed.keys().chain(outdated).collect();
            self.refuse(&stale, Code::Stale, "is out of date", "run `shadergraft build`, and commit the result")?;
            return Ok(0);
        };
        let mut foreign = Vec::new();
        for path in added.changed.keys() {
            let may_overwrite = self.mode == Mode::Force || ours.contains(path);
            if self.has(path) && (!may_overwrite || self.folder.join(path).is_dir()) {
                foreign.push(path);
            }
        }
        let help = "move them away, choose another folder with `--out`, or overwrite them with `--force`";
        self.refuse(&foreign, Code::WouldOverwrite, "has files in the way that shadergraft did not make", help)?;

        self.swap_in(staging.path(), &added, &outdated).map_err(|error| self.failure(&error))?;
        for folder in interrupted {
            let _ = fs::remove_dir_all(folder);
        }
        Ok(added.changed.len() + outdated.len())
    }

    fn swap_in(&self, staging: &Path, added: &Added, outdated: &[&String]) -> io::Result<()> {
        // What can fail comes first, while the last build is still whole.
        for folder in added.changed.keys().filter_map(|path| Path::new(path).parent()).collect::<BTreeSet<_>>() {
            fs::create_dir_all(self.folder.join(folder))?;
        }
        let _renaming = RENAMING.lock();
        let mut gone = Vec::new();
        for path in outdated {
            // On a file system that ignores case, a renamed material's old file is its new one.
            match added.files.get(&path.to_lowercase()) {
                Some(new) if added.changed.contains_key(new) => fs::remove_file(self.folder.join(path))?,
                Some(_) => {}
                None => gone.push(path),
            }
        }
        for (path, staged) in added.changed.iter().filter(|(path, _)| *path != manifest::FILE_NAME) {
            fs::rename(staging.join(staged), self.folder.join(path))?;
        }
        for path in gone {
            fs::remove_file(self.folder.join(path))?;
        }
        for (folder, _) in outdated.iter().filter_map(|path| path.rsplit_once('/')) {
            // This fails, as it should, if the folder holds anything else.
            let _ = fs::remove_dir(self.folder.join(folder));
        }
        if let Some(staged) = added.changed.get(manifest::FILE_NAME) {
            fs::rename(staging.join(staged), self.folder.join(manifest::FILE_NAME))?;
        }
        Ok(())
    }

    fn is_current(&self, artifact: &Artifact) -> bool {
        let Ok(current) = fs::read(self.folder.join(&artifact.path)) else { return false };
        if *current == *artifact.bytes {
            return true;
        }
        // git may have checked a committed build out with CRLF.
        self.mode == Mode::Verify
            && String::from_utf8(current).is_ok_and(|text| *text.replace("\r\n", "\n").as_bytes() == *artifact.bytes)
    }

    /// A link counts, even if it leads nowhere.
    fn has(&self, path: &str) -> bool {
        self.folder.join(path).symlink_metadata().is_ok()
    }

    fn is_input(&self, path: &str) -> bool {
        self.folder.join(path).canonicalize().is_ok_and(|real| self.inputs.contains(&real))
    }

    /// The staging folders of builds that were killed. One that has a manifest may have put some of its files in place.
    fn interrupted_builds(&self) -> Vec<PathBuf> {
        let own = self.staging.as_ref().and_then(|(staging, _)| staging.path().file_name());
        let mut folders = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            if name.to_string_lossy().starts_with(STAGING_PREFIX) && own != Some(&name) {
                folders.push(entry.path());
            }
        }
        folders
    }

    fn refuse(&self, paths: &[&String], code: Code, complaint: &str, help: &str) -> Result<()> {
        const SHOWN: usize = 5;
        if paths.is_empty() {
            return Ok(());
        }
        let more = if paths.len() > SHOWN { format!(", and {} more", paths.len() - SHOWN) } else { String::new() };
        let message = format!("`{}` {complaint}: {}{more}", self.folder.display(), listed(paths.iter().take(SHOWN)));
        Err(Diagnostic::new(code, message).help(help).into())
    }

    fn failure(&self, error: &io::Error) -> Diagnostic {
        Diagnostic::io("write to", &self.folder, error)
    }
}

/// The files that the build in a folder made.
pub(super) fn made_in(folder: &Path) -> BTreeSet<String> {
    let written = fs::read(folder.join(manifest::FILE_NAME)).ok().and_then(|bytes| manifest::parse(&bytes));
    written.as_ref().map(manifest::files).unwrap_or_default()
}
