//! Whether a program fits the least that WebGL 2 promises, which is less than linking allows.

use super::resources::{footprint, reached, sum};
use crate::base::stage::Stage;
use crate::glsl::tree::{Declared, Global, Shader, Storage};
use crate::glsl::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    TextureUnits,
    UniformVectors,
    VaryingVectors,
}

/// A stage needs more of a resource than every device has.
pub(crate) struct Shortfall<'a> {
    pub resource: Resource,
    pub needed: u64,
    pub promised: u64,
    /// What `main` reaches, each with what it would take alone, the largest first.
    pub takers: Vec<(&'a Declared<Global>, u64)>,
}

impl Resource {
    pub fn name(self) -> &'static str {
        match self {
            Self::TextureUnits => "texture units",
            Self::UniformVectors => "uniform vectors",
            Self::VaryingVectors => "varying vectors",
        }
    }

    /// What takes it in a stage, and how much there is. Varyings count where they are read.
    fn in_stage(self, stage: Stage) -> Option<(Storage, u64)> {
        match (self, stage) {
            (Self::TextureUnits, _) => Some((Storage::Uniform, 16)),
            (Self::UniformVectors, Stage::Vertex) => Some((Storage::Uniform, 256)),
            (Self::UniformVectors, Stage::Fragment) => Some((Storage::Uniform, 224)),
            (Self::VaryingVectors, Stage::Vertex) => None,
            (Self::VaryingVectors, Stage::Fragment) => Some((Storage::Input, 15)),
        }
    }

    fn needed<'t>(self, types: impl IntoIterator<Item = &'t Type>) -> u64 {
        if self == Self::TextureUnits {
            return types.into_iter().map(|ty| sum(ty, |leaf| leaf.has_sampler().into())).sum();
        }
        let mut rows = Rows::default();
        for ty in types {
            rows.add(ty, 1);
        }
        rows.packed()
    }
}

pub(crate) fn shortfalls(shader: &Shader) -> Vec<Shortfall<'_>> {
    let mut shortfalls = Vec::new();
    for resource in [Resource::TextureUnits, Resource::UniformVectors, Resource::VaryingVectors] {
        let Some((storage, promised)) = resource.in_stage(shader.stage) else { continue };
        let declared = shader.globals.iter().filter(|global| global.storage == storage);
        if resource.needed(declared.clone().map(|global| &global.ty)) <= promised {
            continue;
        }
        let reached = reached(shader);
        let active = declared.filter(|global| reached.contains(&*global.name));
        let needed = resource.needed(active.clone().map(|global| &global.ty));
        if needed > promised {
            let mut takers: Vec<_> = active.map(|global| (global, resource.needed([&global.ty]))).collect();
            takers.retain(|&(_, share)| share > 0);
            takers.sort_by_key(|&(_, share)| std::cmp::Reverse(share));
            shortfalls.push(Shortfall { resource, needed, promised, takers });
        }
    }
    shortfalls
}

/// The rows that some variables take, by their width from 1 to 4.
#[derive(Default)]
struct Rows {
    total: [u64; 4],
    /// The most in one variable, which cannot be split.
    longest: [u64; 4],
}

impl Rows {
    fn add(&mut self, ty: &Type, copies: u64) {
        if let Type::Struct(definition) = ty.element() {
            for field in &definition.fields {
                self.add(&field.ty, copies * u64::from(ty.length().unwrap_or(1)));
            }
        } else if !ty.has_sampler() {
            let (width, rows) = footprint(ty);
            self.total[width - 1] += rows as u64 * copies;
            self.longest[width - 1] = self.longest[width - 1].max(rows as u64);
        }
    }

    /// The vectors below which no packing can go.
    fn packed(&self) -> u64 {
        let [singles, pairs, triples, quads] = self.total;
        let by_pairs = quads + triples + pairs.div_ceil(2).max(self.longest[1]);
        let by_singles = quads + (3 * triples + 2 * pairs + singles).div_ceil(4).max(self.longest[0]);
        by_pairs.max(by_singles)
    }
}
