//! Patch three.js shaders declaratively, check them as a browser would, and emit GLSL, WGSL and SPIR-V.
//!
//! A project is a `shadergraft.toml` that names a library of shader chunks, some materials, and the patch
//! files to apply to each. The README and the pages under `docs/` describe those files. This crate does to
//! a project what the `shadergraft` command does, from a build script or a test.
//!
//! # In a build script
//!
//! [`build_script`] builds a project into `OUT_DIR`, tells Cargo which files to watch, and fails with the
//! diagnostics that the command would print. The program then includes what it needs:
//!
//! ```text
//! const FRAGMENT: &str = include_str!(concat!(env!("OUT_DIR"), "/crates/phong-map.frag.wgsl"));
//! ```
//!
//! # In a test
//!
//! [`Project`] checks, sweeps and builds, and with the feature `render` draws scenes.
//!
//! # Features
//!
//! All are on by default. A build script for a chunk folder or the built-in library needs none.
//!
//! | Feature | Brings |
//! |---|---|
//! | `three` | three.js as a library, run in an embedded JavaScript engine |
//! | `render` | drawing scenes with wgpu |
//! | `cli` | the `shadergraft` command |

#![warn(missing_docs)]
// What only one feature uses is dead without it. The build with all of them finds what is truly dead.
#![cfg_attr(not(all(feature = "cli", feature = "render", feature = "three")), allow(dead_code, unused_imports))]

mod api;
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
#[cfg(any(fuzzing, test))]
#[doc(hidden)]
pub mod fuzzing;
mod glsl;
mod help;
#[cfg(all(feature = "cli", feature = "three"))]
mod import;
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
#[cfg(test)]
mod schema;
mod source;
mod stage;
mod suggest;
mod threads;
mod traced;
mod variant;

pub use api::{Project, Report, build_script};
pub use diagnostic::Error;
pub use project::Target;
#[cfg(feature = "render")]
pub use render::{Picture, Via};
