//! Draws scenes and checks the pictures.
//!
//! A library turns a [`scene::Scene`] into a [`frame::Frame`], with programs from [`Shaders`]. The executor
//! draws frames, and knows nothing of any library.

mod compare;
pub mod frame;
mod gpu;
pub mod scene;
mod shaders;

pub use gpu::Executor;
pub use shaders::{Module, Program, Shaders};
