//! What each name means at a point in a shader.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::stage::Stage;
use crate::glsl::token::Id;
use crate::glsl::tree::{Global, LocalId, Name, Signature, TokenRange};
use crate::glsl::types::{Dimension, Precision, Sampler, Scalar, Struct, Type};

#[derive(Clone)]
pub(super) enum Symbol {
    Local(LocalId),
    Global(Arc<Global>),
    /// A member of a uniform block that has no instance name.
    Member(Arc<Global>, u32),
    Struct(Arc<Struct>),
    Functions(Vec<Overload>),
    /// The name of a uniform block, which only keeps others from taking it.
    Block,
    /// Its declaration had an error, so its uses are not judged.
    Spoiled,
}

#[derive(Clone)]
pub(super) struct Overload {
    pub signature: Arc<Signature>,
    /// The token of its name, in its definition or else its prototype.
    pub token: u32,
    pub defined: bool,
    pub has_prototype: bool,
}

pub(super) struct Entry {
    pub id: Id,
    pub symbol: Symbol,
    /// The token that declares it.
    pub token: u32,
    /// For a global name, a hash of all that a user of the name can depend on.
    pub meaning: u64,
    shadowed: Option<u32>,
}

pub(super) struct Scopes {
    visible: FxHashMap<Id, u32>,
    entries: Vec<Entry>,
    /// Where the entries of the innermost scope start.
    innermost: usize,
    pub precisions: Precisions,
}

/// What leaving a scope goes back to.
pub(super) struct Outer {
    innermost: usize,
    precisions: Precisions,
}

impl Scopes {
    pub fn new(stage: Stage) -> Self {
        Self {
            visible: FxHashMap::with_capacity_and_hasher(400, Default::default()),
            entries: Vec::with_capacity(320),
            innermost: 0,
            precisions: Precisions::new(stage),
        }
    }

    #[inline(always)]
    pub fn get(&self, id: Id) -> Option<&Entry> {
        self.visible.get(&id).map(|&index| &self.entries[index as usize])
    }

    pub fn in_innermost(&mut self, id: Id) -> Option<&mut Entry> {
        let index = *self.visible.get(&id)? as usize;
        if index < self.innermost {
            return None;
        }
        self.entries.get_mut(index)
    }

    pub fn insert(&mut self, id: Id, symbol: Symbol, token: u32, meaning: u64) {
        let shadowed = self.visible.insert(id, self.entries.len() as u32);
        self.entries.push(Entry { id, symbol, token, meaning, shadowed });
    }

    pub fn enter(&mut self) -> Outer {
        Outer { innermost: std::mem::replace(&mut self.innermost, self.entries.len()), precisions: self.precisions }
    }

    pub fn leave(&mut self, outer: Outer) {
        for entry in self.entries.drain(self.innermost..).rev() {
            match entry.shadowed {
                Some(index) => self.visible.insert(entry.id, index),
                None => self.visible.remove(&entry.id),
            };
        }
        (self.innermost, self.precisions) = (outer.innermost, outer.precisions);
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }
}

/// The default precision of each type that has one, at two bits a type.
#[derive(Clone, Copy)]
pub(super) struct Precisions(pub u64);

impl Precisions {
    fn new(stage: Stage) -> Self {
        let mut precisions = Self(0);
        for dimension in [Dimension::D2, Dimension::Cube] {
            precisions.set(&Type::Sampler(Sampler { dimension, scalar: Scalar::Float, shadow: false }), Precision::Low);
        }
        if stage == Stage::Vertex {
            precisions.set(&Type::FLOAT, Precision::High);
        }
        precisions.set(&Type::INT, if stage == Stage::Vertex { Precision::High } else { Precision::Medium });
        precisions
    }

    /// Where a type's default is kept, if precision applies to it.
    fn shift(ty: &Type) -> Option<u32> {
        Some(match ty.element() {
            Type::Sampler(sampler) => {
                2 * (2 + 4 * sampler.dimension as u32 + if sampler.shadow { 3 } else { sampler.scalar as u32 })
            }
            other => match other.scalar()? {
                Scalar::Float => 0,
                Scalar::Int | Scalar::Uint => 2,
                Scalar::Bool => return None,
            },
        })
    }

    pub fn apply_to(ty: &Type) -> bool {
        Self::shift(ty).is_some()
    }

    pub fn get(self, ty: &Type) -> Option<Precision> {
        [None, Some(Precision::Low), Some(Precision::Medium), Some(Precision::High)]
            [(self.0 >> Self::shift(ty)? & 3) as usize]
    }

    pub fn set(&mut self, ty: &Type, precision: Precision) {
        if let Some(shift) = Self::shift(ty) {
            self.0 = self.0 & !(3 << shift) | (precision as u64 + 1) << shift;
        }
    }
}

/// A name as it stands in a declaration or a use.
#[derive(Clone, Copy)]
pub(super) struct Named<'a> {
    pub name: &'a Name,
    pub id: Id,
    pub span: TokenRange,
}
