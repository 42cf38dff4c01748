//! Patch three.js shaders declaratively, check them as a browser would, and emit GLSL, WGSL and SPIR-V.
//!
//! A project is a `shadergraft.toml` that names a library of shader chunks, some materials, and the patch
//! files to apply to each. The README and the pages under `docs/` describe those files. This crate does to
//! a project what the `shadergraft` command does, from a program, a build script or a test.
//!
//! # From strings
//!
//! ```
//! use shadergraft::{Project, Stage};
//!
//! let project = "materials.dim = { base = 'phong', patches = ['dim.toml'], variants = { dirLights = 1 } }";
//! let patch = "edit = [{ stage = 'fragment', chunk = 'color_fragment', after = 'diffuseColor.rgb *= 0.5;' }]";
//! let compilation = Project::from_texts([("shadergraft.toml", project), ("dim.toml", patch)])?.compile()?;
//!
//! let program = &compilation.programs[0];
//! let wgsl = program.wgsl(Stage::Fragment).unwrap();
//! let uniforms = &program.interface().unwrap().uniforms;
//! assert!(uniforms.iter().any(|uniform| uniform.name == "directionalLights[0].color"));
//! # Ok::<(), shadergraft::Error>(())
//! ```
//!
//! [`Shaders`] does the same for complete shaders. A failure is an [`Error`], whose [`Diagnostic`]s are data.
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

mod base;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod driver;
mod emit;
#[cfg(any(fuzzing, test))]
#[doc(hidden)]
pub mod fuzzing;
mod glsl;
mod graft;
mod library;
mod lower;
mod patch;
mod project;
#[cfg(feature = "render")]
mod render;
mod tools;

pub use base::diagnostic::{Error, Position, Severity};
pub use base::stage::Stage;
#[cfg(feature = "render")]
pub use driver::api::Picture;
pub use driver::api::{Compilation, Diagnostic, Fix, Program, Project, Report, Shaders, build_script};
pub use lower::interface;
pub use project::Target;
#[cfg(feature = "render")]
pub use render::Via;

/// Runs the examples of the manual's page.
#[cfg(doctest)]
#[doc = include_str!("../docs/reference/rust.md")]
struct ManualPage;
