//! Draws scenes and checks the pictures.
//!
//! [`record`] turns a [`scene::Scene`] into a library's [`frame::Frame`], with programs from [`Shaders`]. The
//! [`Executor`] draws frames, and knows nothing of any library. A [`Renderer`] joins the two for a project.

pub mod compare;
pub mod files;
mod fit;
pub mod frame;
mod gpu;
mod idle;
mod inputs;
mod memo;
mod preview;
mod programs;
mod record;
pub mod renderer;
mod report;
pub mod run;
pub mod scene;
mod shaders;

pub use gpu::Executor;
pub use renderer::Renderer;
pub use shaders::{Module, Shaders, Translated, Via};
