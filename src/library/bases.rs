//! What the names of bases mean in three.js. Chunk folders use the same names for their likes.

use std::sync::LazyLock;

/// A material of three.js, by the name that `base` takes.
#[derive(Debug, serde::Deserialize)]
pub struct Base {
    pub name: &'static str,
    /// The class of the material.
    pub material: &'static str,
    /// The class of the object that it is drawn on.
    pub object: &'static str,
    /// The base whose class this one's extends. The two have the same shaders.
    pub parent: Option<&'static str>,
}

/// The table is JSON, because the scripts that drive three.js read it too.
pub static BASES: LazyLock<Vec<Base>> =
    LazyLock::new(|| serde_json::from_str(include_str!("three/js/bases.json")).expect("the table of bases is valid"));

/// The module that sets up a mesh's shadow materials, for the checks and for emitted modules alike.
pub const SHADOWS_JS: &str = include_str!("three/js/shadows.js");

pub fn base(name: &str) -> Option<&'static Base> {
    BASES.iter().find(|base| base.name == name)
}

/// Whether what is written for the base `named` is also for `other`, as `standard` includes `physical`.
pub fn base_includes(named: &str, other: &str) -> bool {
    named == other || base(other).is_some_and(|base| base.parent == Some(named))
}
