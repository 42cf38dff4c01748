//! How a library gets the programs that its frame draws with.

use std::fmt;
use std::sync::Arc;

use super::scene::Mesh;
use crate::base::diagnostic::Result;
use crate::base::stage::Stages;
use crate::library::{Pass, Setup, Subject};
use crate::lower::interface::Interface;

/// The project's side of making a frame. Equal requests are answered from a cache.
pub trait Shaders: Send + Sync {
    /// What a mesh is drawn with in a pass. For a shadow pass this is `None` unless the material sets
    /// `castShadow`, and the library then uses its own program.
    fn subject(&self, mesh: &Mesh, pass: Pass) -> Option<Subject>;

    /// Assembles, checks and translates the program of [`Shaders::subject`].
    fn program(&self, mesh: &Mesh, pass: Pass, setup: &Setup) -> Result<Arc<Translated>>;

    /// Checks and translates complete shaders that are the library's own, such as those that blur an
    /// environment.
    fn library_program(&self, text: Stages<&str>) -> Result<Arc<Translated>>;
}

/// A translated program: the very bytes that `build` emits.
#[derive(Debug)]
pub struct Translated {
    pub interface: Interface,
    pub modules: Stages<Module>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Module {
    Wgsl(String),
    Spirv(Vec<u32>),
}

/// The translation that a scene is drawn with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Via {
    /// The WGSL that `build` emits.
    #[default]
    Wgsl,
    /// The SPIR-V that `build` emits. A Vulkan driver gets it untouched.
    Spirv,
}

impl fmt::Display for Via {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Via::Wgsl => "WGSL",
            Via::Spirv => "SPIR-V",
        })
    }
}
