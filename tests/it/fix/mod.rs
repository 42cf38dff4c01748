//! `shadergraft fix`, and the fixes of `--format json`.

mod command;
mod slips;
mod upgrades;

use crate::support::Folder;

/// Runs `fix`, which must end with `status`, as a check then does, and must leave nothing for a second run to do.
#[track_caller]
fn fix(folder: &Folder, arguments: &[&str], status: i32) {
    folder.run([&["fix"], arguments].concat()).exits(status);
    let once = folder.snapshot(".");
    let again = folder.run([&["fix"], arguments].concat()).exits(status);
    assert!(folder.snapshot(".") == once, "a second run changed more:\n{}", again.stderr);
}
