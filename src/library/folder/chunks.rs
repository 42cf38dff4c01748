//! Finds the chunks of a folder: `.glsl` files, and `.glsl.js` modules as three.js writes them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::{Files, is_hidden};
use crate::base::limits;
use crate::base::source::{Owner, Source, Span};
use crate::library::{Chunk, Chunks};

/// Reads every chunk in a folder and the folders below it. A chunk's name is that of its file.
pub fn read_chunks(folder: &Path, owner: Owner, files: &Files) -> Result<Chunks> {
    let mut paths = Vec::new();
    find(folder, 0, files, &mut paths)?;
    collect(paths.iter().map(|path| files.text(path, owner)).collect::<Result<Vec<_>>>()?)
}

fn find(folder: &Path, depth: usize, files: &Files, found: &mut Vec<PathBuf>) -> Result<()> {
    if depth > limits::FOLDER_DEPTH {
        let message = format!("`{}` is more than {} folders deep", folder.display(), limits::FOLDER_DEPTH);
        return Err(Diagnostic::new(Code::Limit, message).help("look for a link to a folder above it").into());
    }
    let entries = files.list(folder).map_err(|error| Diagnostic::io("read the chunk folder", folder, &error))?;
    for path in entries {
        let name = file_name(&path);
        if is_hidden(&path) || name == "node_modules" {
            continue;
        }
        if files.is_folder(&path) {
            find(&path, depth + 1, files, found)?;
        } else if name.ends_with(".glsl") || name.ends_with(".glsl.js") {
            found.push(path);
        }
    }
    Ok(())
}

/// The chunks that these files hold. A file of another kind holds none.
pub fn collect(sources: impl IntoIterator<Item = Arc<Source>>) -> Result<Chunks> {
    let mut chunks = Chunks::new();
    for source in sources {
        let file = file_name(&source.path);
        if let Some(name) = file.strip_suffix(".glsl") {
            insert(&mut chunks, Chunk { name: name.into(), code: source.whole() })?;
        } else if let Some(stem) = file.strip_suffix(".glsl.js") {
            for (suffix, code) in exports(&source)? {
                insert(&mut chunks, Chunk { name: format!("{stem}{suffix}").into(), code })?;
            }
        }
    }
    Ok(chunks)
}

pub(super) fn insert(chunks: &mut Chunks, chunk: Chunk) -> Result<()> {
    let start = |chunk: &Chunk| chunk.code.slice(0..0);
    let (name, second) = (chunk.name.to_string(), start(&chunk));
    match chunks.insert(name.clone(), chunk) {
        None => Ok(()),
        Some(first) => Err(Diagnostic::new(Code::Library, format!("two chunks have the name `{name}`"))
            .at(second)
            .label(start(&first), "the other one")
            .help("a chunk is named for its file, whichever folder that is in")
            .into()),
    }
}

/// The template literals that a module exports, each with what it adds to the file's name.
fn exports(source: &Arc<Source>) -> Result<Vec<(&'static str, Span)>> {
    static EXPORT: LazyLock<Regex> = LazyLock::new(|| {
        let head = r"(?m)^\s*export\s+(?:default|const\s+(vertex|fragment)\s*=)\s*(?:/\*[^*]*\*/\s*|glsl\s*)?";
        Regex::new(&format!(r"{head}`((?s:[^`\\]|\\.)*)`")).expect("the pattern is valid")
    });
    let refuse = |message: &str, span: Span| {
        Diagnostic::new(Code::Library, message).at(span).note("a `.glsl.js` file is read as text, and never run")
    };
    let mut found = Vec::new();
    for export in EXPORT.captures_iter(&source.text) {
        let code = source.span(export.get(2).map_or(0..0, |literal| literal.range()));
        if let Some(at) = code.text().find("${").or_else(|| code.text().find('\\')) {
            let fault = refuse("a chunk cannot use JavaScript's `${}` or `\\`", code.slice(at..at + 1));
            return Err(fault.help("write the GLSL out, or use `#include`").into());
        }
        let suffix = export.get(1).map_or("", |stage| if stage.as_str() == "vertex" { "_vert" } else { "_frag" });
        found.push((suffix, code));
    }
    if found.is_empty() {
        let help = "export a template literal as `default`, or as the constants `vertex` and `fragment`";
        return Err(refuse("this module exports no chunk", source.span(0..0)).help(help).into());
    }
    Ok(found)
}

fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}
