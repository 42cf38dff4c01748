//! Puts fixed files in place, or shows how they would change.

use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::{ChangedFile, Fixed};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::driver::RENAMING;

impl Fixed {
    /// A unified diff that `patch -p0` takes.
    pub fn diff(&self) -> String {
        let diff = |file: &ChangedFile| {
            let name = file.path.display().to_string();
            similar::TextDiff::from_lines(&file.before, &file.after).unified_diff().header(&name, &name).to_string()
        };
        self.files.iter().map(diff).collect()
    }

    /// Replaces the files. Each is written whole beside its old self first, so a full disk changes none of them.
    pub fn write(&self) -> Result<()> {
        let mut ready = Vec::new();
        for file in &self.files {
            ready.push(stage(file).map_err(|error| Diagnostic::io("write", &file.path, &error))?);
        }
        let _renaming = RENAMING.lock();
        for (file, new) in self.files.iter().zip(ready) {
            new.persist(&file.real_path).map_err(|failure| Diagnostic::io("write", &file.path, &failure.error))?;
        }
        Ok(())
    }
}

fn stage(file: &ChangedFile) -> io::Result<NamedTempFile> {
    let permissions = std::fs::metadata(&file.real_path)?.permissions();
    if permissions.readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    if std::fs::read(&file.real_path)? != file.before.as_bytes() {
        return Err(io::Error::other("it was saved again while the fixes were tried"));
    }
    let mut new = NamedTempFile::new_in(file.real_path.parent().unwrap_or(Path::new(".")))?;
    new.write_all(file.after.as_bytes())?;
    new.as_file().set_permissions(permissions)?;
    new.as_file().sync_all()?;
    Ok(new)
}
