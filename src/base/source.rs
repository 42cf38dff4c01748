//! Texts, places in them, and the one door through which files are read.

use std::collections::BTreeSet;
use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::limits;

/// Whose a text is. A fault is reported in text that the user can change, where there is any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner {
    User,
    Library,
    /// Made for one variant, as a prefix is.
    Generated,
}

/// A text with `\n` line ends and no byte order mark, and the name under which diagnostics show it.
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    pub owner: Owner,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: &str, owner: Owner) -> Arc<Source> {
        let mut text = text.strip_prefix('\u{feff}').unwrap_or(text).to_owned();
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Arc::new(Source { path: path.into(), text, owner })
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.ceil_char_boundary(range.end).max(start);
        Span { source: self.clone(), range: start..end }
    }

    pub fn whole(self: &Arc<Self>) -> Span {
        self.span(0..self.text.len())
    }

    /// Resolves a path that this file names.
    pub fn sibling(&self, path: impl AsRef<Path>) -> PathBuf {
        let joined = self.path.parent().unwrap_or(Path::new("")).join(path);
        let tidy: PathBuf = joined.components().filter(|part| *part != Component::CurDir).collect();
        if tidy.as_os_str().is_empty() { ".".into() } else { tidy }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path.fmt(f)
    }
}

/// A run of bytes in a source.
#[derive(Clone, Debug)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// A part of this span, given by offsets into its text.
    pub fn slice(&self, range: Range<usize>) -> Span {
        self.source.span(self.range.start + range.start..self.range.start + range.end)
    }

    pub fn first_line(&self) -> Span {
        self.slice(0..self.text().find('\n').unwrap_or(self.range.len()))
    }

    /// The line on which the span starts, from 1.
    pub fn line(&self) -> usize {
        memchr::memchr_iter(b'\n', self.before().as_bytes()).count() + 1
    }

    /// The column at which the span starts, in characters from 1.
    pub fn column(&self) -> usize {
        self.before().chars().rev().take_while(|c| *c != '\n').count() + 1
    }

    pub fn is_users(&self) -> bool {
        self.source.owner == Owner::User
    }

    /// The text in front of the span. The end of a file is the end of its last line, and no line of its own.
    fn before(&self) -> &str {
        let text = &self.source.text;
        &text[..self.range.start.min(text.strip_suffix('\n').unwrap_or(text).len())]
    }

    fn key(&self) -> (&Path, usize, usize) {
        (&self.source.path, self.range.start, self.range.end)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.source.path.display(), self.line())
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Span {}

impl PartialOrd for Span {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Span {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.key().cmp(&other.key())
    }
}

impl std::hash::Hash for Span {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

/// Reads files, and remembers which, so that a build script and `--watch` know what to wait for.
/// Clones share one record.
#[derive(Clone, Debug, Default)]
pub struct Files {
    asked: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Files {
    /// Reads a UTF-8 text. Use [`Error::at`](crate::base::diagnostic::Error::at) to say where the file was named.
    pub fn text(&self, path: &Path, owner: Owner) -> Result<Arc<Source>> {
        let bytes = self.read(path, limits::TEXT_SIZE)?;
        match std::str::from_utf8(&bytes) {
            Ok(text) => Ok(Source::new(path, text, owner)),
            Err(_) => {
                let source = Source::new(path, &String::from_utf8_lossy(&bytes), owner);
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

    /// Records a file or folder that the result depends on, and that is not read through this.
    pub fn depend_on(&self, path: &Path) {
        self.asked.lock().unwrap().insert(path.to_owned());
    }

    /// Every path asked for so far, whether or not it could be read.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.asked.lock().unwrap().iter().cloned().collect()
    }

    fn read(&self, path: &Path, limit: usize) -> Result<Vec<u8>> {
        self.depend_on(path);
        let read = || {
            let file = std::fs::File::open(path)?;
            let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit as u64) as usize + 1);
            file.take(limit as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
        };
        let bytes = read().map_err(|error| Diagnostic::io("read", path, &error))?;
        if bytes.len() > limit {
            let message = format!("`{}` is larger than the limit of {} MiB", path.display(), limit >> 20);
            return Err(Diagnostic::new(Code::Limit, message).into());
        }
        Ok(bytes)
    }
}

/// The one spelling of a file's path, whether or not the file or its folder exists yet.
pub fn in_real_folder(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or(path.to_owned());
    let real = |folder: &Path| Some(folder.canonicalize().ok()?.join(absolute.strip_prefix(folder).ok()?));
    absolute.ancestors().skip(1).find_map(real).unwrap_or(absolute)
}
