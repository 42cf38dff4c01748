//! The project file.

pub mod scene;
