//! Texts, and places in them.

use std::fmt;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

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
    /// How the first line ends in the file, and so how a line that a fix adds should.
    pub line_end: &'static str,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: &str, owner: Owner) -> Arc<Source> {
        Source::taking(path, text.to_owned(), owner)
    }

    pub fn taking(path: impl Into<PathBuf>, mut text: String, owner: Owner) -> Arc<Source> {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        let line_end = if text.find('\n').is_some_and(|end| text[..end].ends_with('\r')) { "\r\n" } else { "\n" };
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Arc::new(Source { path: path.into(), text, owner, line_end })
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.ceil_char_boundary(range.end).max(start);
        Span { source: self.clone(), range: start..end }
    }

    pub fn whole(self: &Arc<Self>) -> Span {
        self.span(0..self.text.len())
    }

    /// Whether it came from npm.
    pub fn is_in_package(&self) -> bool {
        is_in_package(&self.path)
    }

    /// Resolves a path that this file names. `\` parts folders everywhere, since the file may come from Windows.
    pub fn sibling(&self, path: impl AsRef<Path>) -> PathBuf {
        let mut path = path.as_ref().to_owned();
        if cfg!(not(windows))
            && let Some(text) = path.to_str()
        {
            path = text.replace('\\', "/").into();
        }
        let joined = self.path.parent().unwrap_or(Path::new("")).join(path);
        let tidy: PathBuf = joined.components().filter(|part| *part != Component::CurDir).collect();
        if tidy.as_os_str().is_empty() { ".".into() } else { tidy }
    }
}

/// Whether a package manager put a file where it is, and will overwrite it.
pub fn is_in_package(path: &Path) -> bool {
    path.iter().any(|part| part == "node_modules")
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

    /// The place of a word that stands in this span once, and not as a part of a longer one.
    pub fn sole(&self, word: &str) -> Option<Span> {
        let (text, is_letter) = (self.text(), |c: char| c.is_alphanumeric() || c == '_');
        let starts = text.match_indices(word).map(|(at, _)| at);
        let mut whole =
            starts.filter(|&at| !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter));
        let at = whole.next()?;
        whole.next().is_none().then(|| self.slice(at..at + word.len()))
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
