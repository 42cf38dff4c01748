//! `build --watch`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use notify::{RecursiveMode, Watcher};

use super::print;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::in_real_folder;
use crate::driver::Session;

/// An editor saves in several steps. The build waits until they have stopped for this long.
const SETTLE: Duration = Duration::from_millis(5);

/// Builds, and builds again whenever something that a build has read changes. Ends only on a failure to watch.
pub fn watch(session: &Session, build: impl Fn() -> ExitCode) -> Result<ExitCode> {
    let fault = |error: notify::Error| Diagnostic::new(Code::Io, format!("cannot watch for changes: {error}"));
    let (sender, events) = mpsc::channel::<notify::Result<notify::Event>>();
    let mut watcher = notify::recommended_watcher(sender).map_err(fault)?;
    let mut known = BTreeSet::new();
    loop {
        let started = SystemTime::now();
        build();
        let inputs: BTreeSet<_> = session.dependencies().iter().flat_map(|path| spellings(path)).collect();
        // Folders are watched and not files, since an atomic save puts a new file in the old one's place.
        let folders: BTreeSet<_> =
            inputs.iter().filter_map(|input| input.ancestors().find(|path| path.is_dir())).collect();
        for folder in folders {
            watcher.watch(folder, RecursiveMode::NonRecursive).map_err(fault)?;
        }
        let was_saved_unwatched = |input: &&PathBuf| {
            input
                .metadata()
                .and_then(|file| file.modified())
                .is_ok_and(|saved| (started..SystemTime::now()).contains(&saved))
        };
        let mut changed: BTreeSet<_> = inputs.difference(&known).filter(was_saved_unwatched).cloned().collect();
        print::say("watching for changes");

        let is_concerned =
            |input: &Path, path: &Path| input.starts_with(path) || (path.parent() == Some(input) && !is_hidden(path));
        while let Some(event) = if changed.is_empty() { events.recv().ok() } else { events.recv_timeout(SETTLE).ok() } {
            let event = event.map_err(fault)?;
            let paths = event.paths.iter().filter(|_| !event.kind.is_access());
            changed.extend(paths.flat_map(|path| inputs.iter().filter(|input| is_concerned(input, path))).cloned());
        }
        session.forget(|path| spellings(path).any(|path| changed.contains(&path)));
        known = inputs;
    }
}

/// A path as the watcher reports it, and the file that it links to.
fn spellings(path: &Path) -> impl Iterator<Item = PathBuf> {
    [in_real_folder(path)].into_iter().chain(path.canonicalize())
}

/// Editors keep their swap files beside the real ones.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'))
}
