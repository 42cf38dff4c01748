//! The name that tells a material from any other that an app may load beside it.

use std::path::Path;

use crate::base::files::Files;
use crate::base::source::Owner;

/// The name of the npm package that holds `file`, and the material's name. A lone effect, which has no `material`, goes
/// by its path in the package. It is the same on every machine.
pub fn qualified_name(file: &Path, material: Option<&str>, files: &Files) -> String {
    let file = files.real_path(file);
    let package = file.ancestors().skip(1).find(|folder| files.is_file(&folder.join("package.json")));
    let name = package.and_then(|folder| package_name(folder, files)).unwrap_or_default();
    let inside = package.and_then(|folder| file.strip_prefix(folder).ok()).or(file.file_name().map(Path::new));
    let parts: Vec<_> = inside.into_iter().flatten().map(|part| part.to_string_lossy()).collect();
    format!("{name}:{}", material.map_or_else(|| format!("./{}", parts.join("/")), String::from))
}

fn package_name(folder: &Path, files: &Files) -> Option<String> {
    let source = files.text(&folder.join("package.json"), Owner::Library).ok()?;
    let manifest: serde_json::Value = serde_json::from_str(&source.text).ok()?;
    manifest["name"].as_str().map(String::from)
}
