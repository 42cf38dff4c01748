//! Lowers checked GLSL ES to naga's IR.

pub(crate) mod interface;
