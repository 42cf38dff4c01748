//! Lets one build at a time write to a folder.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

const FILE_NAME: &str = ".shadergraft-lock";

/// A locked file in the folder, which is there only while a build writes. The system frees the lock of a killed build.
pub struct FolderLock {
    folder: PathBuf,
    file: File,
    has_made_folder: bool,
}

impl FolderLock {
    /// Makes the folder, and waits for any other build in it.
    pub fn acquire(folder: &Path) -> io::Result<FolderLock> {
        let has_made_folder = !folder.exists();
        loop {
            fs::create_dir_all(folder)?;
            let file = match File::options().create(true).truncate(false).write(true).open(folder.join(FILE_NAME)) {
                // A first build that failed has just removed the folder.
                Err(error) if error.kind() == ErrorKind::NotFound && !folder.exists() => continue,
                opened => opened?,
            };
            file.lock()?;
            if file.metadata()?.len() == 0 {
                return Ok(FolderLock { folder: folder.to_owned(), file, has_made_folder });
            }
            // Its holder has removed it, unless this is a stray file of that name.
            if folder.join(FILE_NAME).metadata().is_ok_and(|current| current.len() > 0) {
                return Err(io::Error::other(format!("`{FILE_NAME}` is in the way")));
            }
        }
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        if fs::remove_file(self.folder.join(FILE_NAME)).is_ok() {
            // This tells the builds that wait on the removed file to start again with a new one.
            let _ = self.file.write_all(b"removed");
        }
        if self.has_made_folder {
            // This fails, as it should, unless a first build has failed and left the folder empty.
            let _ = fs::remove_dir(&self.folder);
        }
    }
}
