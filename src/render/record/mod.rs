//! Works out what a library draws for a scene.

mod folder;
#[cfg(feature = "three")]
mod three;

use std::any::Any;
use std::sync::Arc;

use super::Shaders;
use super::frame::Frame;
use super::scene::Scene;
use crate::base::diagnostic::Result;
use crate::library::Library;
use crate::library::folder::Folder;

/// A fault in the scene is placed at the value that has it.
pub fn frame(library: &dyn Library, scene: &Scene, shaders: &Arc<dyn Shaders>) -> Result<Frame> {
    let library: &dyn Any = library;
    #[cfg(feature = "three")]
    if let Some(three) = library.downcast_ref::<crate::library::three::Three>() {
        return three::record(three, scene, shaders);
    }
    let folder = library.downcast_ref::<Folder>().expect("a library is three.js or a folder");
    folder::build(folder, scene, shaders.as_ref())
}
