//! The one door through which files are read.

mod system;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use system::PathKind;
pub use system::{Disk, FileSystem, Memory, Overlay};

use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::limits;
use crate::base::source::{Owner, Source};

/// Reads files, and remembers each question with a digest of its answer. So it knows which files were inputs, and
/// whether a result that was made from them still holds. Clones share one record.
#[derive(Clone)]
pub struct Files {
    system: Arc<dyn FileSystem>,
    answers: Arc<Mutex<FxHashMap<(PathBuf, Question), u64>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Question {
    Content { most: usize },
    Listing,
    Kind,
    RealPath,
}

impl Files {
    pub fn new(system: Arc<dyn FileSystem>) -> Files {
        Files { system, answers: Arc::default() }
    }

    /// The same file system, with an empty record.
    pub fn fork(&self) -> Files {
        Files::new(self.system.clone())
    }

    /// Reads a UTF-8 text. Use [`Error::at`](crate::base::diagnostic::Error::at) to say where the file was named.
    pub fn text(&self, path: &Path, owner: Owner) -> Result<Arc<Source>> {
        match String::from_utf8(self.read(path, limits::TEXT_SIZE)?) {
            Ok(text) => Ok(Source::taking(path, text, owner)),
            Err(error) => {
                let source = Source::new(path, &String::from_utf8_lossy(error.as_bytes()), owner);
                let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
                let fault = Diagnostic::new(Code::Encoding, format!("`{}` is not UTF-8 text", path.display()));
                Err(fault.at(source.span(at..at + 1)).help("save the file with the encoding UTF-8").into())
            }
        }
    }

    /// Reads an image, a model or a JavaScript module.
    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        self.read(path, limits::ASSET_SIZE)
    }

    /// The paths in a folder, in order.
    pub fn list(&self, folder: &Path) -> io::Result<BTreeSet<PathBuf>> {
        let paths = self.system.list(folder);
        self.record(folder, Question::Listing, digest_listing(&paths));
        paths
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.kind(path) == Some(PathKind::File)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.kind(path) == Some(PathKind::Folder)
    }

    pub fn has(&self, path: &Path) -> bool {
        self.kind(path).is_some()
    }

    /// The one spelling of a path: absolute, and with links followed as far as it exists.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        let real = self.system.real_path(path);
        self.record(path, Question::RealPath, digest(&real));
        real
    }

    /// The folder of the package that `import 'name'` means in a file of `folder`, as Node finds it.
    pub fn find_package(&self, name: &str, folder: &Path) -> Option<PathBuf> {
        // Node starts from the real path, which under pnpm or a linked workspace has other parents.
        let start = self.real_path(folder);
        let parents = start.ancestors().filter(|parent| !parent.ends_with("node_modules"));
        parents.map(|parent| parent.join("node_modules").join(name)).find(|package| self.is_folder(package))
    }

    /// Every file and folder whose content was asked for, whether or not it could be read.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.asked(|question| matches!(question, Question::Content { .. } | Question::Listing))
    }

    /// Every path that anything was asked about. A change at any other cannot change a result.
    pub fn dependencies(&self) -> Vec<PathBuf> {
        self.asked(|_| true)
    }

    /// The real path of each file that was read. No command writes or removes one.
    pub fn inputs(&self) -> BTreeSet<PathBuf> {
        let read = self.asked(|question| matches!(question, Question::Content { .. }));
        read.iter().filter_map(|path| self.system.canonicalize(path).ok()).collect()
    }

    /// Whether any question would now get another answer. It reads the files again, so it needs no clock.
    pub fn has_changed(&self) -> bool {
        let answers = self.answers.lock().unwrap().clone();
        answers.into_iter().any(|((path, question), answer)| {
            let now = match question {
                Question::Content { most } => digest(self.system.read(&path, most).ok()),
                Question::Listing => digest_listing(&self.system.list(&path)),
                Question::Kind => digest(self.system.kind(&path)),
                Question::RealPath => digest(self.system.real_path(&path)),
            };
            now != answer
        })
    }

    /// Adds another's record to this one.
    pub fn absorb(&self, other: &Files) {
        let answers = other.answers.lock().unwrap().clone();
        for ((path, question), answer) in answers {
            self.record(&path, question, answer);
        }
    }

    /// Empties the record, for a job that starts afresh.
    pub fn forget(&self) {
        self.answers.lock().unwrap().clear();
    }

    fn read(&self, path: &Path, limit: usize) -> Result<Vec<u8>> {
        let most = limit + 1;
        let read = self.system.read(path, most);
        self.record(path, Question::Content { most }, digest(read.as_ref().ok()));
        let bytes = read.map_err(|error| Diagnostic::io("read", path, &error))?;
        if bytes.len() > limit {
            let message = format!("`{}` is larger than the limit of {} MiB", path.display(), limit >> 20);
            return Err(Diagnostic::new(Code::Limit, message).into());
        }
        Ok(bytes)
    }

    fn kind(&self, path: &Path) -> Option<PathKind> {
        let kind = self.system.kind(path);
        self.record(path, Question::Kind, digest(kind));
        kind
    }

    /// The first answer stays, so that a file which changes during a job counts as changed after it.
    fn record(&self, path: &Path, question: Question, answer: u64) {
        self.answers.lock().unwrap().entry((path.to_owned(), question)).or_insert(answer);
    }

    fn asked(&self, is_wanted: impl Fn(Question) -> bool) -> Vec<PathBuf> {
        let answers = self.answers.lock().unwrap();
        let wanted = answers.keys().filter(|(_, question)| is_wanted(*question));
        let mut paths: Vec<_> = wanted.map(|(path, _)| path.clone()).collect();
        paths.sort();
        paths.dedup();
        paths
    }
}

impl Default for Files {
    fn default() -> Files {
        Files::new(Arc::new(Disk))
    }
}

impl From<Memory> for Files {
    fn from(memory: Memory) -> Files {
        Files::new(Arc::new(memory))
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.paths()).finish()
    }
}

/// Whether a name starts with a dot, as those of editors' swap files do.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn digest_listing(paths: &io::Result<BTreeSet<PathBuf>>) -> u64 {
    let Ok(paths) = paths else { return 0 };
    digest(paths.iter().filter(|path| !is_hidden(path)).collect::<Vec<_>>())
}

fn digest(answer: impl Hash) -> u64 {
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    answer.hash(&mut hasher);
    hasher.finish()
}
