//! Where files come from: the disk, memory, or an editor's unsaved texts over either.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, RwLock};

/// All that the crate asks of a file system. Links are followed.
pub trait FileSystem: Send + Sync {
    /// A file's bytes, or the first `most` of them.
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>>;

    /// What is at a path, if anything.
    fn kind(&self, path: &Path) -> Option<PathKind>;

    /// The paths in a folder, each starting with `folder` as it is spelt.
    fn list(&self, folder: &Path) -> io::Result<BTreeSet<PathBuf>>;

    /// The absolute path, with no link, `.` or `..` in it, of something that exists.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf>;

    /// The one spelling of a path, whether or not the file or its folder exists yet.
    fn real_path(&self, path: &Path) -> PathBuf {
        let mut missing = Vec::new();
        for start in path.ancestors() {
            // The last ancestor of a relative path is empty, and means the current folder.
            if let Ok(mut real) = self.canonicalize(&Path::new(".").join(start)) {
                real.extend(missing.iter().rev());
                return without_dots(&real);
            }
            missing.extend(start.components().next_back());
        }
        without_dots(path)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PathKind {
    File,
    Folder,
}

pub struct Disk;

impl FileSystem for Disk {
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        let file = std::fs::File::open(path)?;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most as u64) as usize + 1);
        file.take(most as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn kind(&self, path: &Path) -> Option<PathKind> {
        let is_folder = path.metadata().ok()?.is_dir();
        Some(if is_folder { PathKind::Folder } else { PathKind::File })
    }

    fn list(&self, folder: &Path) -> io::Result<BTreeSet<PathBuf>> {
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect()
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }
}

/// Files that are nowhere else. The current folder is the root, and a folder exists if it holds a file.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    files: BTreeMap<PathBuf, Arc<[u8]>>,
}

impl Memory {
    pub fn insert(&mut self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        self.files.insert(rooted(path.as_ref()), content.as_ref().into());
    }

    pub fn remove(&mut self, path: &Path) {
        self.files.remove(&rooted(path));
    }

    /// What is left of each file's path below a folder.
    fn below(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        let folder = rooted(folder);
        self.files.range(folder.clone()..).map_while(move |(path, _)| path.strip_prefix(&folder).ok())
    }
}

impl<P: AsRef<Path>, C: AsRef<[u8]>> FromIterator<(P, C)> for Memory {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(files: I) -> Memory {
        let mut memory = Memory::default();
        for (path, content) in files {
            memory.insert(path, content);
        }
        memory
    }
}

impl FileSystem for Memory {
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        let content = self.files.get(&rooted(path)).ok_or_else(not_found)?;
        Ok(content[..content.len().min(most)].to_vec())
    }

    fn kind(&self, path: &Path) -> Option<PathKind> {
        let is_file = self.below(path).next()?.as_os_str().is_empty();
        Some(if is_file { PathKind::File } else { PathKind::Folder })
    }

    fn list(&self, folder: &Path) -> io::Result<BTreeSet<PathBuf>> {
        if self.kind(folder) != Some(PathKind::Folder) {
            return Err(not_found());
        }
        Ok(self.below(folder).filter_map(|rest| rest.iter().next()).map(|name| folder.join(name)).collect())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        match self.kind(path) {
            Some(_) => Ok(rooted(path)),
            None => Err(not_found()),
        }
    }
}

/// Unsaved texts over another file system. A text is found under every spelling of its path, and its file need not
/// exist beneath.
pub struct Overlay {
    /// By real path.
    unsaved: RwLock<Memory>,
    beneath: Arc<dyn FileSystem>,
}

impl Overlay {
    pub fn new(beneath: Arc<dyn FileSystem>) -> Overlay {
        Overlay { unsaved: RwLock::default(), beneath }
    }

    pub fn set(&self, path: &Path, text: &str) {
        self.unsaved.write().unwrap().insert(self.beneath.real_path(path), text);
    }

    /// Shows the file beneath again.
    pub fn unset(&self, path: &Path) {
        self.unsaved.write().unwrap().remove(&self.beneath.real_path(path));
    }
}

impl FileSystem for Overlay {
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        let unsaved = self.unsaved.read().unwrap().read(&self.beneath.real_path(path), most);
        unsaved.or_else(|_| self.beneath.read(path, most))
    }

    fn kind(&self, path: &Path) -> Option<PathKind> {
        self.beneath.kind(path).or_else(|| self.unsaved.read().unwrap().kind(&self.beneath.real_path(path)))
    }

    fn list(&self, folder: &Path) -> io::Result<BTreeSet<PathBuf>> {
        let saved = self.beneath.list(folder);
        let Ok(unsaved) = self.unsaved.read().unwrap().list(&self.beneath.real_path(folder)) else { return saved };
        let mut paths = saved.unwrap_or_default();
        paths.extend(unsaved.iter().filter_map(|path| path.file_name()).map(|name| folder.join(name)));
        Ok(paths)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        let saved = self.beneath.canonicalize(path);
        if saved.is_err() && self.kind(path).is_some() {
            return Ok(self.beneath.real_path(path));
        }
        saved
    }
}

fn rooted(path: &Path) -> PathBuf {
    without_dots(&Path::new("/").join(path))
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(plain.pop()),
            name => plain.push(name),
        }
    }
    plain
}

fn not_found() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "there is no such file")
}
