//! How long the array uniforms of checked programs get. A length may depend on a count, such as that of the lights.

use rustc_hash::FxHashMap;

use super::Verdict;
use crate::glsl::{Storage, Type};

#[derive(Default)]
pub struct ArrayLengths(FxHashMap<String, usize>);

impl ArrayLengths {
    /// Those of one program, if it compiles.
    pub fn of(verdict: &Verdict) -> ArrayLengths {
        let mut lengths = ArrayLengths::default();
        let Some(shaders) = verdict.shaders() else { return lengths };
        for global in shaders.iter().flat_map(|(_, shader)| &shader.globals) {
            if let (Storage::Uniform, Type::Array(_, length)) = (global.storage, &global.ty) {
                lengths.add(global.name.to_string(), *length as usize);
            }
        }
        lengths
    }

    pub fn merge(&mut self, other: ArrayLengths) {
        for (uniform, length) in other.0 {
            self.add(uniform, length);
        }
    }

    pub fn longest(&self, uniform: &str) -> Option<usize> {
        self.0.get(uniform).copied()
    }

    fn add(&mut self, uniform: String, length: usize) {
        let longest = self.0.entry(uniform).or_default();
        *longest = length.max(*longest);
    }
}
