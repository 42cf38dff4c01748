//! Finds the file that a path names: beside the file that has the path, or else in a package.

use std::path::{Component, Path, PathBuf};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::files::Files;
use crate::base::source::{Owner, Source, Span};
use crate::base::suggest::Guess;

/// The first file that is `written` with one of `endings` behind it.
pub fn locate(written: &str, endings: &[&str], from: &Source, files: &Files) -> Option<PathBuf> {
    let existing = |base: PathBuf| {
        let candidates = endings.iter().map(|ending| {
            let mut path = base.clone().into_os_string();
            path.push(ending);
            PathBuf::from(path)
        });
        candidates.into_iter().find(|path| files.is_file(path))
    };
    let found = existing(from.sibling(written)).or_else(|| existing(in_package(written, from, files)?))?;
    Some(plainest(found, files))
}

/// The file that glslify takes a path to mean.
pub fn locate_module(written: &str, from: &Source, files: &Files) -> Option<PathBuf> {
    let entry = || {
        let manifest = files.text(&locate(written, &["/package.json"], from, files)?, Owner::User).ok()?;
        let keys: serde_json::Value = serde_json::from_str(&manifest.text).ok()?;
        let entry = ["glslify", "main"].iter().find_map(|key| keys[key].as_str().filter(|it| it.ends_with(".glsl")))?;
        locate(entry, &[""], &manifest, files)
    };
    locate(written, &["", ".glsl"], from, files)
        .or_else(entry)
        .or_else(|| locate(written, &["/index.glsl"], from, files))
}

/// The diagnostic for a path that names no file.
pub fn not_found(written: &str, span: &Span, files: &Files) -> Diagnostic {
    let fault = Diagnostic::new(Code::UnknownChunk, format!("cannot find the file `{written}`")).at(span.clone());
    let from = &span.source;
    let places = [Some(from.sibling(written)), in_package(written, from, files)];
    for path in places.iter().flatten() {
        if let Some(guess) = near_name(path, files) {
            let folder = written.rfind('/').map_or("", |slash| &written[..=slash]);
            let guess = guess.respelt(|stem| format!("{folder}{stem}.glsl"));
            return fault.help(guess.help()).fixes(guess.fixes(std::slice::from_ref(span)));
        }
    }
    match (split_package(written), &places[1]) {
        (Some((name, "")), None) if !name.contains('.') => {
            fault.help(format!("a chunk of the library is written `#include <{name}>`"))
        }
        (Some((name, rest)), None) if !rest.is_empty() => {
            fault.help(format!("if `{name}` is a package, install it: `npm install {name}`"))
        }
        (Some((name, _)), Some(_)) => fault.note(format!("the package `{name}` has no such file")),
        _ => fault.note(format!("the path is relative to `{}`", from.path.display())),
    }
}

fn near_name(path: &Path, files: &Files) -> Option<Guess> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let listed = files.list(folder).ok()?;
    let shaders = listed.iter().filter(|other| other.extension().is_some_and(|extension| extension == "glsl"));
    let stems: Vec<_> = shaders.filter_map(|other| other.file_stem()?.to_str()).collect();
    let wanted = path.file_stem()?.to_str()?;
    if stems.contains(&wanted) { Some(Guess::sure(wanted, wanted)) } else { Guess::new(wanted, stems) }
}

fn in_package(written: &str, from: &Source, files: &Files) -> Option<PathBuf> {
    let (name, rest) = split_package(written)?;
    let folder = files.find_package(name, &from.sibling("."))?;
    Some(if rest.is_empty() { folder } else { folder.join(rest) })
}

/// The name of a package, with its scope, and the path inside it.
fn split_package(written: &str) -> Option<(&str, &str)> {
    if written.starts_with('.') || Path::new(written).has_root() {
        return None;
    }
    let slash = written.match_indices('/').nth(usize::from(written.starts_with('@')));
    Some(slash.map_or((written, ""), |(at, _)| (&written[..at], &written[at + 1..])))
}

/// The spelling to show: with no `folder/..`, and from the working folder if it lies in that.
fn plainest(path: PathBuf, files: &Files) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir && plain.file_name().is_some() {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    if let Ok(inside) = plain.strip_prefix(files.real_path(Path::new("."))) {
        plain = inside.to_owned();
    }
    // After a link, `..` leads somewhere else than it seems to.
    if files.real_path(&plain) == files.real_path(&path) { plain } else { path }
}
