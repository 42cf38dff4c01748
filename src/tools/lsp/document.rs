//! An open file, and the protocol's ways to name a file and a place in it: URIs, and lines of UTF-16.

use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::{Position, Uri};

use crate::base::source::{Owner, Source};

#[derive(Clone)]
pub struct Document {
    pub uri: Uri,
    pub version: i32,
    /// The unsaved text, under the file's real path.
    pub source: Arc<Source>,
    /// An editor that sends a byte order mark counts it as a character, and a source has none.
    has_mark: bool,
}

impl Document {
    pub fn new(uri: Uri, version: i32, real_path: &Path, text: &str) -> Document {
        let source = Source::new(real_path, text, Owner::User);
        Document { uri, version, source, has_mark: text.starts_with('\u{feff}') }
    }

    pub fn path(&self) -> &Path {
        &self.source.path
    }

    pub fn is_toml(&self) -> bool {
        has_ending(self.path(), ".toml")
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset_at(&self, position: Position) -> usize {
        let text = &self.source.text;
        let start: usize = text.split_inclusive('\n').take(position.line as usize).map(str::len).sum();
        let mut units = u32::from(self.has_mark && position.line == 0);
        for (offset, character) in text[start..].char_indices() {
            if units >= position.character || character == '\n' {
                return start + offset;
            }
            units += character.len_utf16() as u32;
        }
        text.len()
    }

    /// Turns a range of the source into one of the editor's text.
    pub fn shifted(&self, mut range: lsp_types::Range) -> lsp_types::Range {
        for position in [&mut range.start, &mut range.end] {
            position.character += u32::from(self.has_mark && position.line == 0);
        }
        range
    }

    pub fn range_of(&self, bytes: &Range<usize>) -> lsp_types::Range {
        self.shifted(range_in(&self.source.text, bytes))
    }
}

pub fn range_in(text: &str, bytes: &Range<usize>) -> lsp_types::Range {
    let position = |offset: usize| {
        let before = &text[..offset];
        let line = before.rsplit('\n').next().unwrap_or_default();
        Position::new(before.matches('\n').count() as u32, line.encode_utf16().count() as u32)
    };
    lsp_types::Range::new(position(bytes.start), position(bytes.end))
}

pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(ending)
}

/// `None` for a text that is no file, such as an old revision.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    if !uri.scheme()?.eq_lowercase("file") {
        return None;
    }
    let path = uri.path().as_estr().decode().into_string_lossy().into_owned();
    let host = uri.authority().map_or("", |authority| authority.as_str());
    Some(match host {
        _ if cfg!(not(windows)) => path.into(),
        "" => path.trim_start_matches('/').into(),
        _ => format!("//{host}{path}").into(),
    })
}

/// The URI of an absolute path, if that is Unicode.
pub fn uri_of(path: &Path) -> Option<Uri> {
    let mut spelt = path.to_str()?.to_owned();
    if cfg!(windows) {
        spelt = spelt.replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "/").replace('\\', "/");
    }
    let mut uri = String::from(match spelt.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    });
    for byte in spelt.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~:".contains(&byte) {
            uri.push(char::from(byte));
        } else {
            let _ = write!(uri, "%{byte:02X}");
        }
    }
    uri.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_has_one_position() {
        for text in ["a🌊b\r\n\r\n木 é", "\u{feff}🌊a\nb\n"] {
            let document = Document::new("file:///a".parse().unwrap(), 1, Path::new("/a"), text);
            for (offset, _) in document.source.text.char_indices() {
                assert_eq!(document.offset_at(document.range_of(&(offset..offset)).start), offset);
            }
            assert_eq!(document.offset_at(Position::new(9, 9)), document.source.text.len());
        }
    }

    #[cfg(unix)]
    #[test]
    fn any_path_survives_as_a_uri() {
        let path = Path::new("/a b/[木]#?%20.toml");
        assert_eq!(path_of(&uri_of(path).unwrap()).unwrap(), path);
        assert_eq!(path_of(&"untitled:1".parse().unwrap()), None);
    }
}
