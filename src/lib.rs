//! Patch three.js shaders declaratively, check them as a browser would, and emit GLSL, WGSL and SPIR-V.

mod assemble;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod config;
mod diagnostic;
#[cfg(feature = "cli")]
mod diff;
mod emit;
mod glsl;
mod help;
mod job;
mod library;
mod limits;
mod lint;
mod lower;
mod outline;
mod patch;
mod project;
#[cfg(feature = "render")]
mod render;
mod source;
mod stage;
mod suggest;
mod threads;
mod traced;
mod variant;

pub use diagnostic::Error;
