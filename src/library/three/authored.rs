//! Finds a chunk's text in the package's `src/`, which has the comments and lines that its build lacks.

use super::package::Package;
use crate::base::source::{Owner, Span};
use crate::glsl::lex;
use crate::library::{Chunk, folder};

/// The chunk as its authors wrote it, if the package has that and it is the same code.
pub fn find(package: &Package, chunk: &Chunk) -> Option<Span> {
    let name = &*chunk.name;
    // A program's two stages were once two files, and are now two exports of one.
    let program = name.strip_suffix("_vert").or(name.strip_suffix("_frag")).unwrap_or(name);
    [("ShaderChunk", name), ("ShaderLib", name), ("ShaderLib", program)].into_iter().find_map(|(kind, stem)| {
        let path = package.folder.join(format!("src/renderers/shaders/{kind}/{stem}.glsl.js"));
        let source = package.files.text(&path, Owner::Library).ok()?;
        let written = folder::collect([source]).ok()?.remove(name)?.code;
        tokens(&written).eq(tokens(&chunk.code)).then_some(written)
    })
}

fn tokens(code: &Span) -> impl Iterator<Item = &str> {
    lex(code.text()).map(|token| &code.text()[token.range])
}
