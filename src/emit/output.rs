//! Puts a build's files into a folder, so that a failed build changes nothing and no one else's file is lost.
//!
//! Files that change are written to a staging folder inside the output folder. Only when the whole build
//! has passed are they renamed into place, the manifest last. The last manifest says which files are ours.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::TempDir;

use super::manifest::{FILE_NAME, Manifest};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::suggest::listed;

const STAGING: &str = ".shadergraft-staging-";
/// Locked while its build runs, which tells a live staging folder from an interrupted one.
const LOCK: &str = "lock";

/// Held while a folder has files of two builds, so that whoever ends the process can wait.
pub static RENAMING: Mutex<()> = Mutex::new(());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Write,
    /// Also overwrites files that shadergraft did not make.
    Force,
    /// Writes nothing, and fails if a build would.
    Verify,
}

pub struct Output {
    folder: PathBuf,
    mode: Mode,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Every file of the build, by its path in lower case, since that is how some file systems see it.
    files: BTreeMap<String, String>,
    /// Those that differ from the disk, each with the number that it has in the staging folder.
    changed: BTreeMap<String, usize>,
    staging: Option<(File, TempDir)>,
    made_folder: bool,
}

impl Output {
    pub fn new(folder: &Path, mode: Mode) -> Output {
        Output { folder: folder.to_owned(), mode, state: Mutex::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Adds a file to the build. `path` is relative, with `/`.
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        // git may have checked a committed build out with CRLF.
        let is_same_text =
            |current| String::from_utf8(current).is_ok_and(|text| text.replace("\r\n", "\n").as_bytes() == bytes);
        let is_current = fs::read(self.folder.join(path))
            .is_ok_and(|current| current == bytes || (self.mode == Mode::Verify && is_same_text(current)));
        let mut state = self.state.lock().unwrap();
        if let Some(other) = state.files.insert(path.to_lowercase(), path.to_owned()) {
            let message = format!("`{path}` and `{other}` would be one file on some systems");
            return Err(Diagnostic::new(Code::Config, message).help("rename one of the two materials").into());
        } else if is_current {
            return Ok(());
        }
        let number = state.changed.len();
        state.changed.insert(path.to_owned(), number);
        if self.mode == Mode::Verify {
            return Ok(());
        }
        let staged = self.staging(&mut state).map(|staging| staging.join(staged_name(path, number)));
        drop(state);
        staged
            .and_then(|staged| fs::write(staged, bytes))
            .map_err(|error| Diagnostic::io("write to", &self.folder, &error).into())
    }

    /// Makes the build the folder's content, and gives the number of files that were written or removed.
    pub fn commit(self, manifest: &Manifest) -> Result<usize> {
        self.write(FILE_NAME, manifest.to_json().as_bytes())?;
        let state = self.state.lock().unwrap();
        if let Some(path) = state.files.keys().find_map(|path| state.files.get(path.split_once('/')?.0)) {
            let message = format!("`{path}` would be both a file and the folder of a material");
            return Err(Diagnostic::new(Code::Config, message).help("rename that material").into());
        }
        let interrupted = self.interrupted_builds();
        let ours: BTreeSet<_> =
            interrupted.iter().chain([&self.folder]).flat_map(|folder| Manifest::files_in(folder)).collect();
        let exists = |path: &&String| self.folder.join(path).symlink_metadata().is_ok();
        let is_outdated = |path: &&String| state.files.get(&path.to_lowercase()) != Some(path);
        let outdated: Vec<_> = ours.iter().filter(is_outdated).filter(exists).collect();

        if self.mode == Mode::Verify {
            let stale: Vec<_> = state.changed.keys().chain(outdated).collect();
            let help = "run `shadergraft build`, and commit the result";
            return self.refuse(&stale, Code::Stale, "is out of date", help).map(|()| 0);
        }
        let is_foreign =
            |path: &&String| self.folder.join(path).is_dir() || (self.mode != Mode::Force && !ours.contains(*path));
        let foreign: Vec<_> = state.changed.keys().filter(exists).filter(is_foreign).collect();
        let help = "move them away, choose another folder with `--out`, or overwrite them with `--force`";
        self.refuse(&foreign, Code::WouldOverwrite, "has files in the way that shadergraft did not make", help)?;

        self.swap_in(&state, &outdated).map_err(|error| Diagnostic::io("write to", &self.folder, &error))?;
        for folder in interrupted {
            let _ = fs::remove_dir_all(folder);
        }
        Ok(state.changed.len() + outdated.len())
    }

    fn swap_in(&self, state: &State, outdated: &[&String]) -> std::io::Result<()> {
        let staging = state.staging.as_ref().map_or(Path::new(""), |(_, staging)| staging.path());
        // What can fail comes first, while the last build is still whole.
        for folder in state.changed.keys().filter_map(|path| Path::new(path).parent()).collect::<BTreeSet<_>>() {
            fs::create_dir_all(self.folder.join(folder))?;
        }
        let _renaming = RENAMING.lock();
        let rename = |(path, number): (&String, &usize)| {
            fs::rename(staging.join(staged_name(path, *number)), self.folder.join(path))
        };
        // On a file system that ignores case, a renamed material's old file is its new one.
        let (replaced, gone): (Vec<&String>, _) =
            outdated.iter().partition(|path| state.files.contains_key(&path.to_lowercase()));
        let is_rewritten = |path: &&String| state.changed.contains_key(&state.files[&path.to_lowercase()]);
        replaced.into_iter().filter(is_rewritten).try_for_each(|path| fs::remove_file(self.folder.join(path)))?;
        state.changed.iter().filter(|(path, _)| *path != FILE_NAME).try_for_each(rename)?;
        gone.iter().try_for_each(|path| fs::remove_file(self.folder.join(path)))?;
        for folder in outdated.iter().filter_map(|path| path.rsplit_once('/')) {
            // This fails, as it should, if the folder holds anything else.
            let _ = fs::remove_dir(self.folder.join(folder.0));
        }
        state.changed.get_key_value(FILE_NAME).map_or(Ok(()), rename)
    }

    fn staging(&self, state: &mut State) -> std::io::Result<PathBuf> {
        if let Some((_, staging)) = &state.staging {
            return Ok(staging.path().to_owned());
        }
        state.made_folder = !self.folder.exists();
        fs::create_dir_all(&self.folder)?;
        let staging = tempfile::Builder::new().prefix(STAGING).tempdir_in(&self.folder)?;
        let lock = File::create(staging.path().join(LOCK))?;
        lock.lock()?;
        Ok(state.staging.insert((lock, staging)).1.path().to_owned())
    }

    /// The staging folders of builds that were killed. One that has a manifest may have put some of its
    /// files in place.
    fn interrupted_builds(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let staging =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(STAGING)).map(|entry| entry.path());
        staging.filter(|folder| File::open(folder.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok())).collect()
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
}

impl Drop for Output {
    fn drop(&mut self) {
        if let Ok(state) = self.state.get_mut()
            && state.staging.take().is_some()
            && state.made_folder
        {
            // A first build that fails leaves no empty folder behind.
            let _ = fs::remove_dir(&self.folder);
        }
    }
}

fn staged_name(path: &str, number: usize) -> String {
    if path == FILE_NAME { path.to_owned() } else { number.to_string() }
}
