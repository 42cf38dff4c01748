//! The two shader stages, and a pair of values indexed by them.

use std::fmt;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// A stage of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// The vertex shader.
    Vertex,
    /// The fragment shader.
    Fragment,
}

impl Stage {
    /// Both, in the order in which they run.
    pub const ALL: [Stage; 2] = [Stage::Vertex, Stage::Fragment];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Stage::Vertex => "vertex",
            Stage::Fragment => "fragment",
        }
    }

    /// The extension of a GLSL file of this stage.
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Stage::Vertex => "vert",
            Stage::Fragment => "frag",
        }
    }

    pub(crate) fn other(self) -> Stage {
        match self {
            Stage::Vertex => Stage::Fragment,
            Stage::Fragment => Stage::Vertex,
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One value for each stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Stages<T> {
    pub vertex: T,
    pub fragment: T,
}

impl<T> Stages<T> {
    pub fn from_fn(mut make: impl FnMut(Stage) -> T) -> Self {
        Stages { vertex: make(Stage::Vertex), fragment: make(Stage::Fragment) }
    }

    pub fn try_from_fn<E>(mut make: impl FnMut(Stage) -> Result<T, E>) -> Result<Self, E> {
        Ok(Stages { vertex: make(Stage::Vertex)?, fragment: make(Stage::Fragment)? })
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Stages<U> {
        Stages { vertex: convert(self.vertex), fragment: convert(self.fragment) }
    }

    pub fn as_ref(&self) -> Stages<&T> {
        Stages { vertex: &self.vertex, fragment: &self.fragment }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Stage, &T)> {
        Stage::ALL.into_iter().map(|stage| (stage, &self[stage]))
    }
}

impl<T> Index<Stage> for Stages<T> {
    type Output = T;

    fn index(&self, stage: Stage) -> &T {
        match stage {
            Stage::Vertex => &self.vertex,
            Stage::Fragment => &self.fragment,
        }
    }
}

impl<T> IndexMut<Stage> for Stages<T> {
    fn index_mut(&mut self, stage: Stage) -> &mut T {
        match stage {
            Stage::Vertex => &mut self.vertex,
            Stage::Fragment => &mut self.fragment,
        }
    }
}
