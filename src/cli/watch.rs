//! `build --watch`.
//!
//! An event only wakes the loop. Whether to build is decided by reading the inputs again, so nothing is missed while a
//! folder is gone, or between a build and the watches that follow it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::{ErrorKind, Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::print;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::driver::Session;

/// An editor saves in several steps. The build waits until they have stopped for this long.
const SETTLE: Duration = Duration::from_millis(5);
/// It waits no longer than this, since a log beside the inputs may never settle.
const LONGEST_SETTLE: Duration = Duration::from_millis(200);

/// Builds, and builds again whenever something that a build has read changes. Ends only on a failure to watch.
pub fn watch(session: &Session, build: impl Fn() -> ExitCode) -> Result<ExitCode> {
    let fault = |error: notify::Error| Diagnostic::new(Code::Io, format!("cannot watch for changes: {error}"));
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender).map_err(fault)?;
    let home = std::env::current_dir().map_err(|error| fault(error.into()))?;
    loop {
        build();
        watch_folders(&mut watcher, session, &home).map_err(fault)?;
        print::say("watching for changes");
        let inputs = session.inputs();
        while !session.has_changed() {
            // A save that changes nothing still asks for a build, as after a fault in the output folder.
            if !wait(&events).is_disjoint(&inputs) {
                break;
            }
            watch_folders(&mut watcher, session, &home).map_err(fault)?;
        }
        session.refresh();
    }
}

/// Folders are watched and not files, since an atomic save puts a new file in the old one's place.
fn watch_folders(watcher: &mut RecommendedWatcher, session: &Session, home: &Path) -> notify::Result<()> {
    let mut watched = BTreeSet::new();
    loop {
        // A folder that came or went meanwhile sent no event, so this goes on until the set stands still.
        let folders = match std::env::set_current_dir(home) {
            // That was no change, unless the current folder has been removed and made again.
            Ok(()) => nearest_folders(session),
            Err(_) => home
                .ancestors()
                .find(|folder| session.files.fork().is_folder(folder))
                .map(Path::to_owned)
                .into_iter()
                .collect(),
        };
        if folders == watched {
            return Ok(());
        }
        watched.clear();
        for folder in folders {
            match watcher.watch(&folder, RecursiveMode::NonRecursive) {
                Err(error) if is_gone(&error) => {}
                Err(error) if !is_forbidden(&error) => return Err(error),
                _ => drop(watched.insert(folder)),
            }
        }
    }
}

/// The folders in which a change could show: those that were listed, and the nearest above each path and above what
/// it links to.
fn nearest_folders(session: &Session) -> BTreeSet<PathBuf> {
    let files = session.files.fork();
    let mut wanted: BTreeSet<_> = session.paths_read().iter().map(|path| files.real_path(path)).collect();
    for path in session.dependencies() {
        wanted.insert(files.real_path(path.parent().unwrap_or(Path::new(""))));
    }
    let nearest = |path: &PathBuf| path.ancestors().find(|folder| files.is_folder(folder)).map(Path::to_owned);
    wanted.iter().filter_map(nearest).collect()
}

/// Waits for a change and for those that follow it closely, and gives their paths.
fn wait(events: &Receiver<notify::Result<Event>>) -> BTreeSet<PathBuf> {
    let mut paths = BTreeSet::new();
    let mut first: Option<Instant> = None;
    loop {
        let event = match first {
            None => events.recv().ok(),
            Some(first) if first.elapsed() > LONGEST_SETTLE => None,
            Some(_) => events.recv_timeout(SETTLE).ok(),
        };
        match event {
            None => return paths,
            Some(Ok(event)) if event.kind.is_access() => continue,
            Some(Ok(event)) => paths.extend(event.paths),
            // The watcher may have lost events, which is as good a reason to look as any.
            Some(Err(_)) => {}
        }
        first.get_or_insert_with(Instant::now);
    }
}

fn is_gone(error: &notify::Error) -> bool {
    match &error.kind {
        ErrorKind::PathNotFound | ErrorKind::WatchNotFound => true,
        ErrorKind::Io(error) => error.kind() == std::io::ErrorKind::NotFound,
        _ => false,
    }
}

/// The search for a package passes folders above the project, which the user may not be allowed to list.
fn is_forbidden(error: &notify::Error) -> bool {
    matches!(&error.kind, ErrorKind::Io(error) if error.kind() == std::io::ErrorKind::PermissionDenied)
}
