//! Where stock shaders come from: three.js itself, or a folder of chunks.
//!
//! A library answers two questions: what are its chunks and programs, and what goes in front of a program
//! for a variant.

pub mod folder;
pub mod slots;
#[cfg(feature = "three")]
pub mod three;

mod bases;
mod catalog;
mod feature;

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

pub use bases::{BASES, Base, SHADOWS_JS, base, base_includes};
pub use catalog::Catalog;
pub use feature::{Feature, IMPLIED};
use indexmap::IndexMap;

use crate::base::diagnostic::Result;
use crate::base::source::Span;
use crate::base::stage::{Stage, Stages};
use crate::base::variant::{Setting, Settings, Variant};
use crate::glsl::WebGl;

/// A source of stock shaders. It is shared by the threads that check variants.
pub trait Library: Any + Send + Sync {
    /// The name in diagnostics and manifests, such as `three 0.188.0` or `builtin`.
    fn name(&self) -> &str;

    /// The three.js revision, for three.js alone.
    fn revision(&self) -> Option<u32> {
        None
    }

    /// Whether it is a folder that the user brought.
    fn is_users(&self) -> bool {
        false
    }

    fn chunks(&self) -> &Chunks;

    /// The chunk that `#include <name>` brings, which for an old name may have another.
    fn chunk(&self, name: &str) -> Option<&Chunk> {
        self.chunks().get(name)
    }

    /// A chunk as its authors wrote it, where that is not the text that runs. The tokens are the same.
    fn authored(&self, _chunk: &Chunk) -> Option<Span> {
        None
    }

    /// The top chunks of each program, by the name that `base` takes.
    fn programs(&self) -> &IndexMap<String, Stages<Chunk>>;

    /// Where the slots of effects are, if it can have effects.
    fn slots(&self) -> Option<&slots::Slots> {
        None
    }

    /// What a proof of this subject varies. Some may have no effect on it.
    fn features(&self, subject: &Subject) -> Result<Vec<Feature>>;

    /// Whether the library's code has a way to set a macro that a sample of its variants might miss.
    fn can_set(&self, _name: &str) -> bool {
        false
    }

    /// Those of `macros` that the library's prefix can set, but that no variant of any base does.
    fn unreached(&self, _macros: &[&str]) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Whether a patch may define one of the library's macros by itself. Most stand for a map or a light, and would
    /// promise the library something that is not there.
    fn is_plain_define(&self, name: &str) -> bool {
        name.starts_with("USE_UV")
    }

    /// One setup for each program that draws this variant: nearly always one, and none for a shadow pass
    /// that the variant never reaches.
    ///
    /// Fails with `unknown-feature`; with `impossible-variant` if its features exclude each other; or with
    /// `library-fault` if the library cannot draw it. The first two have the keys at fault as their cause.
    fn setups(&self, subject: &Subject, variant: &Variant) -> Result<Vec<Setup>>;

    /// What the library's own assembly makes of a `body` with no includes, for the first of
    /// [`Library::setups`]. A library that has no assembly of its own gives `None`.
    fn reference(&self, _subject: &Subject, _variant: &Variant, _body: Stages<&str>) -> Result<Option<Stages<String>>> {
        Ok(None)
    }

    /// Whether the library gives the uniform of this name a value, in some variant of the subject.
    fn supplies(&self, subject: &Subject, uniform: &str) -> Result<bool>;
}

pub type Chunks = BTreeMap<String, Chunk>;

/// A named piece of GLSL.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub name: Arc<str>,
    /// The text that runs.
    pub code: Span,
}

/// What a library needs to know of a material, apart from the variant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject {
    pub kind: Kind,
    pub pass: Pass,
    /// The patches' `[defines]`. They follow the material's own, and a variant's follow and override them.
    pub defines: Settings,
    /// The words of the patched body that could hold a count: every longest run of capitals, digits and
    /// `_` that has an `_` between capitals. Sorted.
    pub words: Vec<String>,
}

/// Where a material's shaders come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// One of [`Library::programs`].
    Base(String),
    /// The user's own sources: a `ShaderMaterial`. The setups of a raw one have empty prefixes.
    Own { lights: bool, fog: bool, raw: bool },
}

impl Kind {
    pub fn takes_fog(&self) -> bool {
        !matches!(self, Kind::Own { fog: false, .. })
    }

    pub fn base(&self) -> Option<&str> {
        match self {
            Kind::Base(base) => Some(base),
            Kind::Own { .. } => None,
        }
    }
}

/// Which of a material's programs is meant: its own, or one that draws it into a shadow map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pass {
    Color,
    Depth,
    Distance,
}

impl Pass {
    /// The library's program that a shadow pass uses.
    pub fn shadow_program(self) -> Option<&'static str> {
        match self {
            Pass::Color => None,
            Pass::Depth => Some("depth"),
            Pass::Distance => Some("distance"),
        }
    }

    /// The variant with the shadows and the light that it takes to have this pass, unless it says otherwise.
    pub fn reached_by(self, mut variant: Variant) -> Variant {
        let light = match self {
            Pass::Color => return variant,
            Pass::Depth => "dirLights",
            Pass::Distance => "pointLights",
        };
        variant.features.entry("shadows".into()).or_insert(Setting::Bool(true));
        variant.features.entry(light.into()).or_insert(Setting::Int(1));
        variant
    }
}

/// All that a variant changes about a program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Setup {
    /// The text in front of the body, up to and including its last line end.
    pub prefix: Stages<String>,
    /// Those of [`Subject::words`] that the library replaces, each with what it becomes.
    pub counts: Vec<(String, String)>,
    pub unrolling: Unrolling,
    /// Which faces this program draws, where a variant takes two: `back` or `front`.
    pub side: Option<&'static str>,
    /// Whether the program draws points.
    pub points: bool,
    /// The context that the program is compiled in.
    pub webgl: WebGl,
}

impl Setup {
    /// The names and bodies of the macros that a stage's prefix defines outside any `#if`, in order.
    pub fn macros(&self, stage: Stage) -> impl Iterator<Item = (&str, &str)> {
        let mut depth = 0;
        self.prefix[stage].lines().filter_map(move |line| {
            let directive = line.trim_start().strip_prefix('#')?.trim_start();
            if directive.starts_with("if") {
                depth += 1;
            } else if directive.starts_with("endif") {
                depth -= 1;
            }
            let definition = directive.strip_prefix("define")?.trim();
            let (name, body) = definition.split_at(definition.find([' ', '\t', '(']).unwrap_or(definition.len()));
            (depth == 0).then(|| (name, body.trim_start()))
        })
    }
}

/// The pragmas by which a library unrolls loops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Unrolling {
    /// `#pragma unroll_loop`, which needs exact spaces and ends at the first `}`.
    pub unmarked_end: bool,
    /// `#pragma unroll_loop_start` and `#pragma unroll_loop_end`.
    pub marked_end: bool,
    /// Whether the loop's head (with a marked end) and `[ i ]` may be spaced in any way.
    pub any_spacing: bool,
    /// Whether `UNROLLED_LOOP_INDEX` is replaced in the loop's body.
    pub index_macro: bool,
}
