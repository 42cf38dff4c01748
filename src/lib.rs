//! Patch three.js shaders declaratively, check them as a browser would, and emit GLSL, WGSL and SPIR-V.

mod config;
mod diagnostic;
mod emit;
mod help;
mod library;
mod limits;
mod glsl;
mod lower;
mod project;
#[cfg(feature = "render")]
mod render;
mod patch;
mod source;
mod stage;
mod suggest;
mod traced;
mod variant;

pub use diagnostic::Error;
