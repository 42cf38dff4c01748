//! A patch file as it is written. The comments here are what editors show from the JSON Schema.

use std::path::PathBuf;

use serde::Deserialize;

use super::ParamValue;
use super::versions::Versions;
use crate::base::config::{At, Either, List, Table};
use crate::base::diagnostic::Allowed;
use crate::base::stage::Stage;
use crate::base::variant::Setting;

/// A shadergraft patch.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct PatchFile {
    /// What the patch does, in a line.
    pub description: Option<String>,
    /// Patches that are applied first, and once however many patches require them.
    pub requires: Vec<At<PathBuf>>,
    /// Warnings not to give for this patch.
    pub allow: Vec<Allowed>,
    /// The variants that the patch is for: `true` asks for a feature, `false` excludes it, and a count is a minimum.
    pub needs: Table<At<Setting>>,
    /// Values for `${name}` in this patch's GLSL, types and defines, fixed at build time.
    pub params: Table<At<ParamValue>>,
    /// As `material.defines`, in the order written. `true` is defined and empty.
    pub defines: Table<At<Setting>>,
    /// Structs, each a table of its fields' types in order.
    pub structs: Table<Table<At<String>>>,
    /// Uniforms, each a type or a table. They are declared where your code uses them.
    pub uniforms: Table<At<Either<String, UniformFile>>>,
    /// The types of vertex attributes.
    pub attributes: Table<At<String>>,
    /// Varyings, each a type or a table.
    pub varyings: Table<At<Either<String, VaryingFile>>>,
    /// The edits, in order. Each sees the result of those before it.
    pub edit: Vec<At<EditFile>>,
}

/// A uniform.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct UniformFile {
    /// A GLSL type, one of `[structs]`, or `color`: a `vec3` that is held as a `THREE.Color`.
    pub r#type: At<String>,
    /// The value when none is given.
    pub default: Option<At<crate::base::value::Value>>,
    /// `false` if your own GLSL declares it.
    pub declare: Option<bool>,
    /// The least value of its control.
    pub min: Option<f64>,
    /// The greatest value of its control.
    pub max: Option<f64>,
    /// The step of its control.
    pub step: Option<f64>,
}

/// A varying.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct VaryingFile {
    /// A GLSL type.
    pub r#type: At<String>,
    /// Whether it is not interpolated. Integers never are.
    #[serde(default)]
    pub flat: bool,
}

/// A place, and what to put there. A place may be a list: the first that exists is used.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct EditFile {
    /// `vertex`, `fragment`, or a list of both.
    pub stage: List<Stage>,
    /// The `#include <name>` line, at any depth. With another place, the chunk to search in.
    pub chunk: Option<List<String>>,
    /// A function's definition. With `text` or `regex`, the body to search in.
    pub function: Option<List<String>>,
    /// A run of tokens, whatever the white space and comments between them.
    pub text: Option<List<String>>,
    /// A match in the library's text. `$1` in the GLSL is its first group.
    pub regex: Option<List<String>>,
    /// How many times the place must be found: a number, or `all` for one or more. The default is 1.
    pub count: Option<At<Setting>>,
    /// Edits only this one of the places, counted from 1.
    pub nth: Option<At<usize>>,
    /// GLSL in the place's stead. It may `#include` the chunk that it replaces.
    pub replace: Option<GlslFile>,
    /// GLSL in front of the place.
    pub before: Option<GlslFile>,
    /// GLSL behind the place.
    pub after: Option<GlslFile>,
    /// GLSL first in the function's body.
    pub start: Option<GlslFile>,
    /// GLSL last in the function's body.
    pub end: Option<GlslFile>,
    /// The three.js revisions to edit, such as `>=126, <137`. Any other library counts as the newest.
    pub versions: Option<At<Versions>>,
    /// The programs to edit. `standard` includes `physical`; the shadow programs are `depth` and `distance`.
    pub bases: Option<List<String>>,
    /// `false` keeps the edit out of the shadow programs.
    pub shadow: Option<bool>,
}

pub type GlslFile = At<Either<String, NamedFile>>;

/// GLSL that is kept in a file.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct NamedFile {
    /// The path, relative to the patch.
    pub file: At<PathBuf>,
}
