//! The files that a build writes, and how they reach the disk.

pub mod desktop;
pub mod js;
mod loads;
mod manifest;
mod names;
mod output;
pub mod spirv;
mod translate;
pub mod wgsl;

pub use manifest::{Entry, Manifest, Module};
pub use names::{file_name, program_stems};
#[cfg(feature = "cli")]
pub use output::RENAMING;
pub use output::{Mode, Output};
pub use translate::{Translation, translate};
