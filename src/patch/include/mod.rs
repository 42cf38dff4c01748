//! Brings files into GLSL: `#include "path"`, and glslify's `require`.
//!
//! The text is not preprocessed here, because a patch's `#if`s depend on the variant. So each file goes in behind an
//! include guard of ours, and the preprocessor keeps the first copy that is live. `#include <name>` is left alone.

mod glslify;
mod locate;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use self::glslify::unmask;
pub use self::locate::locate;
use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::base::files::Files;
use crate::base::limits;
use crate::base::source::{Owner, Source, Span};
use crate::base::traced::Traced;
use crate::glsl::outline;

/// Expands the texts of one effect, one material or one shader file.
pub struct Includer<'a> {
    pub files: &'a Files,
    /// The files read so far, by real path.
    known: FxHashMap<PathBuf, File>,
    ids: FxHashSet<u32>,
    /// Bytes taken in, which bounds the work however includes multiply.
    intake: usize,
}

#[derive(Clone)]
struct File {
    source: Arc<Source>,
    /// Names the file in a shader. It follows from the text, so that it is the same on every machine.
    id: u32,
}

/// A text with its files in it.
pub struct Included {
    pub text: Traced,
    /// One for each file that was not found. An `#error` with the diagnostic's span stands in its place.
    pub missing: Vec<Diagnostic>,
}

/// The state of one text, or of one glslify module, while its includes are expanded.
#[derive(Default)]
struct Scope {
    text: Traced,
    /// Tells this scope's guards from those of another that includes the same file.
    salt: u32,
    /// The files being expanded, the outermost first.
    open: Vec<u32>,
    /// A number for each `#if` branch that is open.
    branches: Vec<usize>,
    branch_count: usize,
    /// Each file with the innermost branch around a copy of it. Inside that branch it needs no other.
    copies: FxHashSet<(u32, Option<usize>)>,
}

impl<'a> Includer<'a> {
    pub fn new(files: &'a Files) -> Self {
        Includer { files, known: FxHashMap::default(), ids: FxHashSet::default(), intake: 0 }
    }

    /// Expands a text, in which every file must be found, in dead branches too.
    pub fn expand(&mut self, text: Traced) -> Result<Traced> {
        let included = self.expand_what_exists(text)?;
        Error::unless_empty(included.missing)?;
        Ok(included.text)
    }

    /// Expands a text, in which a missing file is a fault only where the preprocessor comes to it.
    pub fn expand_what_exists(&mut self, text: Traced) -> Result<Included> {
        let mentions = |word: &str| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some();
        if !mentions("include") && !mentions("glslify") {
            return Ok(Included { text, missing: Vec::new() });
        }
        let (mut scope, mut missing) = (Scope::default(), Vec::new());
        // A file that comes back to the one that started it must not bring that again.
        if let Some(start) = text.origin(0..text.len())
            && start.source.owner == Owner::User
            && start.range == (0..start.source.text.len())
        {
            scope.open.push(self.remember(start.source).id);
        }
        self.include_into(&mut scope, &text, &mut missing)?;
        let text = glslify::Requirer::new(self, &mut missing).expand(&scope.text)?;
        missing.dedup_by(|a, b| a.span == b.span);
        Ok(Included { text, missing })
    }

    fn include_into(&mut self, scope: &mut Scope, text: &Traced, missing: &mut Vec<Diagnostic>) -> Result<()> {
        let mut copied = 0;
        for directive in outline::directives(text) {
            scope.pass(directive.name);
            let Some((line, path)) = quoted_include(text, directive.range.start) else { continue };
            scope.text.push_part(text, copied..line.start);
            copied = line.end;
            let span = text.origin(path.clone()).expect("a directive is not empty");
            let Some(found) = locate(&text[path.clone()], &[""], &span.source, self.files) else {
                scope.text.push_for("#error", &span);
                missing.push(locate::not_found(&text[path], &span, self.files));
                continue;
            };
            let file = self.read(&found, &span)?;
            if scope.has(file.id) {
                continue;
            }
            self.take_in(&file, scope.open.len(), &span)?;
            scope.copies.insert((file.id, scope.branches.last().copied()));
            let guard = format!("SG_FILE_{:08x}", file.id ^ scope.salt);
            scope.text.push_for(&format!("#ifndef {guard}\n#define {guard}\n"), &span);
            scope.open.push(file.id);
            self.include_into(scope, &Traced::from(&file.source.whole()), missing)?;
            scope.open.pop();
            scope.text.push_for("\n\n#endif", &span);
        }
        scope.text.push_part(text, copied..text.len());
        Ok(())
    }

    fn read(&mut self, path: &std::path::Path, named: &Span) -> Result<File> {
        if let Some(file) = self.known.get(&self.files.real_path(path)) {
            return Ok(file.clone());
        }
        let source = self.files.text(path, Owner::User).map_err(|error| error.at(named))?;
        Ok(self.remember(source))
    }

    fn remember(&mut self, source: Arc<Source>) -> File {
        let path = self.files.real_path(&source.path);
        if let Some(file) = self.known.get(&path) {
            return file.clone();
        }
        // Two files with one text are still two, since their own includes differ.
        let mut id = xxh3_64_with_seed(source.text.as_bytes(), 0) as u32;
        while !self.ids.insert(id) {
            id = id.wrapping_add(1);
        }
        self.known.insert(path, File { source: source.clone(), id });
        File { source, id }
    }

    /// Holds one more copy of a file to the limits.
    fn take_in(&mut self, file: &File, depth: usize, named: &Span) -> Result<()> {
        // An empty file must not make an include free.
        const OVERHEAD: usize = 1024;
        self.intake += file.source.text.len() + OVERHEAD;
        let message = if depth > limits::INCLUDE_DEPTH {
            format!("includes nest deeper than the limit of {}", limits::INCLUDE_DEPTH)
        } else if self.intake > limits::TEXT_SIZE {
            format!("the included files come to more than the limit of {} MiB", limits::TEXT_SIZE >> 20)
        } else {
            return Ok(());
        };
        Err(Diagnostic::new(Code::Limit, message).at(named.clone()).into())
    }
}

impl Scope {
    fn pass(&mut self, directive: &str) {
        if matches!(directive, "elif" | "else" | "endif") {
            self.branches.pop();
        }
        if matches!(directive, "if" | "ifdef" | "ifndef" | "elif" | "else") {
            self.branches.push(self.branch_count);
            self.branch_count += 1;
        }
    }

    /// Whether the file is there already in every variant that reaches this point.
    fn has(&self, file: u32) -> bool {
        let mut around = self.branches.iter().map(|branch| Some(*branch)).chain([None]);
        self.open.contains(&file) || around.any(|branch| self.copies.contains(&(file, branch)))
    }
}

/// If the directive at `start` is `#include "path"`, its bytes and those of the path.
fn quoted_include(text: &str, start: usize) -> Option<(Range<usize>, Range<usize>)> {
    let blanks = [' ', '\t'];
    let rest = text[start + 1..].trim_start_matches(blanks).strip_prefix("include")?.trim_start_matches(blanks);
    let quote = rest.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    let length = rest[1..].find([quote, '\n'])?;
    let path_start = text.len() - rest.len() + 1;
    let path = path_start..path_start + length;
    if path.is_empty() || !text[path.end..].starts_with(quote) {
        return None;
    }
    // vite-plugin-glsl lets a semicolon follow.
    let end = path.end + 1 + usize::from(text[path.end + 1..].starts_with(';'));
    Some((start..end, path))
}
