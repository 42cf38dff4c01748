//! Finds a chunk's text in the package's `src/`, which has the comments and lines that its build lacks.

use super::package::Package;
use crate::library::Chunk;
use crate::source::{Owner, Span};

/// The chunk as its authors wrote it, if the package has that and it is the same code.
pub fn find(package: &Package, chunk: &Chunk) -> Option<Span> {
    let name = &*chunk.name;
    // A program's two stages were once two files, and are now two exports of one.
    let joint = [("_vert", "export const vertex"), ("_frag", "export const fragment")]
        .into_iter()
        .find_map(|(ending, export)| Some(("ShaderLib", name.strip_suffix(ending)?, export)));
    let places = [("ShaderChunk", name, "export default"), ("ShaderLib", name, "export default")];
    places.into_iter().chain(joint).find_map(|(folder, stem, export)| {
        let path = package.folder.join(format!("src/renderers/shaders/{folder}/{stem}.glsl.js"));
        let source = path.is_file().then(|| package.files.text(&path, Owner::Library))?.ok()?;
        let export = source.text.find(export)?;
        let start = export + source.text[export..].find('`')? + 1;
        let ends = source.text[start..].match_indices('`').map(|(at, _)| start + at);
        let end = ends.into_iter().find(|end| !source.text[..*end].ends_with('\\'))?;
        let span = source.span(start..end);
        (code_of(span.text()) == code_of(chunk.code.text())).then_some(span)
    })
}

/// A text without its comments and white space.
fn code_of(text: &str) -> String {
    static IGNORED: std::sync::LazyLock<regex::Regex> =
        std::sync::LazyLock::new(|| regex::Regex::new(r"//.*|(?s:/\*.*?\*/)|(?-u:\s)+").unwrap());
    IGNORED.replace_all(text, "").into_owned()
}
