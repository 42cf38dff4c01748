//! Draws scenes and checks the pictures.
//!
//! A library turns a [`scene::Scene`] into a [`frame::Frame`], with programs from [`Shaders`]. The executor
//! draws frames, and knows nothing of any library.

pub mod frame;
pub mod scene;
mod shaders;

pub use shaders::{Module, Program, Shaders};
