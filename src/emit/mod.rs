//! The targets.

pub(crate) mod desktop;
mod loads;
pub(crate) mod spirv;
pub(crate) mod wgsl;
