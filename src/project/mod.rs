//! `shadergraft.toml`: the library, the targets, the materials and the scenes.

pub mod lone;
mod material;
pub mod scene;
#[cfg(test)]
mod schema;
mod variants;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use material::{Material, MaterialFile};
use serde::{Deserialize, Serialize};

use crate::base::config::{self, At, List, Table};
use crate::base::diagnostic::{Allowed, Code, Diagnostic, Result};
use crate::base::files::Files;
use crate::base::source::{Owner, Source};
use crate::base::suggest::{did_you_mean, listed};

pub const FILE_NAME: &str = "shadergraft.toml";

/// A shadergraft project.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ProjectFile {
    /// `builtin` (the default), `three` (`node_modules/three`, found as Node finds it), or the path of a
    /// three.js package or of a chunk folder. With a list, `check` and `build` serve each, and other commands the first.
    pub library: Option<List<String>>,
    /// What `build` writes. The default is `glsl`, `wgsl`, `spirv` and, with three.js, `js`.
    pub targets: Option<Vec<At<Target>>>,
    /// The folder that `build` writes to. The default is `dist`.
    pub out: Option<PathBuf>,
    /// A folder of your own chunks. One with a library chunk's name overrides it, and may include that
    /// name to get the original.
    pub chunks: Option<At<PathBuf>>,
    /// Warnings not to give anywhere in the project.
    #[serde(default)]
    pub allow: Vec<Allowed>,
    /// The materials, by name.
    #[serde(default)]
    pub materials: Table<MaterialFile>,
    /// What `render` draws, by name.
    #[serde(default)]
    pub scenes: Table<scene::Scene>,
}

/// A kind of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Target {
    /// The assembled GLSL ES, token for token what three.js hands to WebGL.
    Glsl,
    /// WGSL, for wgpu and WebGPU.
    Wgsl,
    /// SPIR-V, for wgpu and Vulkan.
    Spirv,
    /// GLSL for desktop OpenGL.
    GlslDesktop,
    /// An ES module with its `.d.ts`, which applies the patches to a three.js material.
    Js,
    /// An ES module with its `.d.ts`, which applies a material's effects for three.js's `WebGPURenderer`.
    Nodes,
}

impl Target {
    /// What a project builds if it lists none. `js` is left out where the library is not three.js.
    pub(crate) const DEFAULT: [Target; 4] = [Target::Glsl, Target::Wgsl, Target::Spirv, Target::Js];

    /// As a project and `--target` spell it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Target::Glsl => "glsl",
            Target::Wgsl => "wgsl",
            Target::Spirv => "spirv",
            Target::GlslDesktop => "glsl-desktop",
            Target::Js => "js",
            Target::Nodes => "nodes",
        }
    }

    /// Whether this is an ES module for three.js.
    pub(crate) fn is_module(self) -> bool {
        matches!(self, Target::Js | Target::Nodes)
    }

    /// Whether this comes from naga.
    pub(crate) fn is_translated(self) -> bool {
        matches!(self, Target::Wgsl | Target::Spirv | Target::GlslDesktop)
    }
}

/// A project file that has been read. The files that it names are read when they are needed, so that a
/// fault in one material leaves the others usable.
#[derive(Clone, Debug)]
pub struct Project {
    pub source: Arc<Source>,
    pub file: ProjectFile,
    pub files: Files,
}

impl Project {
    /// Reads a project file, the one in a folder, or a lone effect.
    pub fn read(path: &Path, files: &Files) -> Result<Project> {
        let path = match path {
            path if path == Path::new(".") => PathBuf::from(FILE_NAME),
            path if files.is_folder(path) => path.join(FILE_NAME),
            path => path.to_owned(),
        };
        if let Some(name) = lone::material_name(&path) {
            return Project::of_lone_effect(&path, name, files);
        }
        let source = files.text(&path, Owner::User).map_err(|mut error| {
            if !files.has(&path) {
                error.diagnostics[0].help.push("`shadergraft init` writes a new project".into());
            }
            error
        })?;
        let is_toml = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
        if !is_toml && source.text.parse::<toml::Table>().is_err() {
            let fault = Diagnostic::new(Code::Usage, format!("`{}` is not a project", path.display()));
            let help = "`check` and `build` also take shader files that end in `.vert` or `.frag`, `.vsh` or `.fsh`, \
                        and `.vs` or `.fs`, and an effect whose name ends in `.graft.glsl`";
            return Err(fault.help(help).into());
        }
        let file: ProjectFile = config::parse(&source)?;
        Ok(Project { source, file, files: files.clone() })
    }

    /// A lone effect is built into the current folder's `dist`, as shader files are.
    pub fn out(&self) -> PathBuf {
        if self.is_lone_effect() {
            return "dist".into();
        }
        self.source.sibling(self.file.out.as_deref().unwrap_or(Path::new("dist")))
    }

    pub fn material_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.file.materials.keys().map(|name| name.as_str())
    }

    /// Reads a material's sources and patches. One with no `base` gets its bases from [`Material::on`].
    /// An unknown name is a `usage` error with no place.
    pub fn material(&self, name: &str) -> Result<Material> {
        let Some((name, file)) = self.file.materials.get_key_value(name) else {
            let known = self.material_names();
            let help = did_you_mean(name, known.clone()).unwrap_or(format!("its materials are {}", listed(known)));
            return Err(Diagnostic::new(Code::Usage, format!("the project has no material `{name}`"))
                .help(help)
                .into());
        };
        Material::read(name, file, self)
    }
}
