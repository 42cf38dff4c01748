//! A library that is a folder of chunks with a manifest. The built-in library is one, compiled in.

mod chunks;
pub mod manifest;
pub mod setup;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use include_dir::{Dir, DirEntry, include_dir};
use indexmap::IndexMap;

#[cfg(feature = "three")]
pub use chunks::collect;
pub use chunks::read_chunks;
pub use manifest::Manifest;

use super::slots::Slots;
use super::{Chunk, Chunks, Feature, Kind, Library, Setup, Subject};
use crate::base::config::At;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::Files;
use crate::base::source::{Owner, Source};
use crate::base::stage::Stages;
use crate::base::suggest::did_you_mean;
use crate::base::variant::Variant;

/// The name of the manifest, by which a chunk folder is known.
pub const MANIFEST: &str = "library.toml";

const BUILTIN_NAME: &str = "builtin";
static BUILTIN: Dir = include_dir!("$CARGO_MANIFEST_DIR/chunks");

/// The uniforms that a frame gives every program, those it adds for a lit one, and those of the fog.
const VIEW_UNIFORMS: &[&str] = &[
    "modelMatrix",
    "viewMatrix",
    "modelViewMatrix",
    "projectionMatrix",
    "normalMatrix",
    "cameraPosition",
    "isOrthographic",
];
const LIGHT_UNIFORMS: &[&str] =
    &["ambientLightColor", "directionalLights", "pointLights", "spotLights", "hemisphereLights"];
const FOG_UNIFORMS: &[&str] = &["fogColor", "fogNear", "fogFar", "fogDensity"];

pub struct Folder {
    pub name: String,
    pub manifest: Manifest,
    chunks: Chunks,
    programs: IndexMap<String, Stages<Chunk>>,
    prefix: Stages<Arc<Source>>,
}

impl Folder {
    pub fn builtin() -> Result<Folder> {
        let chunks = chunks::collect(builtin_files(&BUILTIN).into_iter().map(builtin_source))?;
        Folder::new(BUILTIN_NAME.into(), builtin_source(Path::new(MANIFEST)), chunks, |name| {
            Ok(builtin_source(Path::new(name)))
        })
    }

    /// Reads the folder at `path`, which has a [`MANIFEST`].
    pub fn open(path: &Path, files: &Files) -> Result<Folder> {
        let source = files.text(&path.join(MANIFEST), Owner::User)?;
        let chunks = read_chunks(path, Owner::Library, files)?;
        // The name goes into manifests, which must not depend on where the project is checked out.
        let whole = files.real_path(path);
        let name = whole.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        Folder::new(name, source, chunks, |name| files.text(&path.join(name), Owner::Library))
    }

    fn new(
        name: String,
        source: Arc<Source>,
        mut chunks: Chunks,
        read: impl Fn(&str) -> Result<Arc<Source>>,
    ) -> Result<Folder> {
        let manifest = Manifest::parse(&source)?;
        for empty in &manifest.empty_chunks {
            let code = source.span(empty.range.start..empty.range.start);
            chunks::insert(&mut chunks, Chunk { name: empty.as_str().into(), code })?;
        }
        let top_chunk = |name: &At<String>| {
            chunks.get(name.as_str()).cloned().ok_or_else(|| {
                Diagnostic::new(Code::UnknownChunk, format!("this folder has no chunk `{name}`"))
                    .at(name.span(&source))
                    .maybe_help(did_you_mean(name, chunks.keys().map(String::as_str)))
            })
        };
        let mut programs = IndexMap::new();
        for (program, names) in &manifest.programs {
            programs.insert(program.to_string(), Stages::try_from_fn(|stage| top_chunk(&names[stage]))?);
        }
        let prefix = Stages::try_from_fn(|stage| match &manifest.prefix {
            Some(paths) => read(&paths[stage]).map_err(|error| error.at(&paths[stage].span(&source))),
            None => Ok(builtin_source(&Path::new("prefix").with_extension(stage.extension()))),
        })?;
        Ok(Folder { name, manifest, chunks, programs, prefix })
    }
}

impl Library for Folder {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_users(&self) -> bool {
        self.name != BUILTIN_NAME
    }

    fn chunks(&self) -> &Chunks {
        &self.chunks
    }

    fn programs(&self) -> &IndexMap<String, Stages<Chunk>> {
        &self.programs
    }

    fn slots(&self) -> Option<&Slots> {
        self.manifest.slots.as_ref()
    }

    fn features(&self, subject: &Subject) -> Result<Vec<Feature>> {
        Ok(self.swept_features(subject))
    }

    fn setups(&self, subject: &Subject, variant: &Variant) -> Result<Vec<Setup>> {
        self.check_variant(&subject.kind, variant)?;
        // Nothing here draws shadows.
        Ok(if subject.pass.shadow_program().is_some() { Vec::new() } else { self.setups_of(subject, variant) })
    }

    fn supplies(&self, subject: &Subject, uniform: &str) -> Result<bool> {
        let kind = &subject.kind;
        let name = uniform.split(['[', '.']).next().unwrap_or(uniform);
        let sampler = name.strip_suffix("Transform").unwrap_or(name);
        let of_material = self.manifest.properties(kind).any(|(key, property)| property.uniform(key) == name)
            || self.manifest.features(kind).any(|(key, feature)| feature.texture && key == sampler);
        Ok(VIEW_UNIFORMS.contains(&name)
            || (kind.takes_fog() && FOG_UNIFORMS.contains(&name))
            || match *kind {
                Kind::Base(_) => of_material || LIGHT_UNIFORMS.contains(&name),
                Kind::Own { lights, .. } => lights && LIGHT_UNIFORMS.contains(&name),
            })
    }
}

fn builtin_files(folder: &'static Dir) -> Vec<&'static Path> {
    let within = |entry: &'static DirEntry| entry.as_dir().map_or_else(|| vec![entry.path()], builtin_files);
    folder.entries().iter().flat_map(within).collect()
}

fn builtin_source(path: &Path) -> Arc<Source> {
    let text = BUILTIN.get_file(path).and_then(|file| file.contents_utf8()).expect("the built-in library is whole");
    Source::new(Path::new("<builtin>").join(path), text, Owner::Library)
}

/// How a message names the material that a subject stands for.
pub fn describe(kind: &Kind) -> String {
    match kind {
        Kind::Base(base) => format!("`{base}`"),
        Kind::Own { .. } => "a material with its own sources".into(),
    }
}
