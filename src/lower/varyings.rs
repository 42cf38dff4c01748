//! Spreads varyings over locations. Only those that the fragment stage reads are passed.

use super::reach::Reach;
use super::types::shape;
use crate::base::stage::Stages;
use crate::glsl::{Interpolation, Name, Scalar, Storage, Type};

/// What every WebGPU device has, less the one that `gl_FrontFacing` may cost.
const PORTABLE_LOCATIONS: usize = 15;

#[derive(Default, Hash)]
pub(super) struct Varyings {
    /// By location.
    pub slots: Vec<Slot>,
    /// The location of `gl_PointCoord`, where points are quads and the fragment stage reads it.
    pub point_coord: Option<u32>,
}

/// The scalar or vector at one location.
#[derive(Hash)]
pub(super) struct Slot {
    pub name: String,
    pub scalar: Scalar,
    pub interpolation: Interpolation,
    /// In the order of the slot's components.
    pub parts: Vec<Part>,
}

/// A scalar or a vector within a varying.
#[derive(Hash)]
pub(super) struct Part {
    pub varying: Name,
    /// The fields, elements and columns that lead to it.
    pub path: Vec<u32>,
    pub size: u8,
}

impl Varyings {
    pub fn new(stages: &Stages<Option<Reach>>, point_coord: bool) -> Self {
        let (reach, storage) = match stages {
            Stages { fragment: Some(fragment), .. } => (fragment, Storage::Input),
            Stages { vertex: Some(vertex), .. } => (vertex, Storage::Output),
            _ => return Self::default(),
        };
        let mut slots = Vec::new();
        for global in reach.globals().filter(|global| global.storage == storage) {
            spread(global.name.to_string(), &global.ty, Vec::new(), &mut |name, scalar, size, path| {
                let interpolation = if scalar == Scalar::Float { global.interpolation } else { Interpolation::Flat };
                let parts = vec![Part { varying: global.name.clone(), path, size }];
                slots.push(Slot { name, scalar, interpolation, parts });
            });
        }
        // WebGL packs small varyings together, so it has room for programs that would not fit otherwise.
        if slots.len() + usize::from(point_coord) > PORTABLE_LOCATIONS {
            slots = pack(slots);
        }
        Self { point_coord: point_coord.then_some(slots.len() as u32), slots }
    }
}

impl Slot {
    pub fn size(&self) -> u8 {
        self.parts.iter().map(|part| part.size).sum()
    }
}

fn spread(name: String, ty: &Type, path: Vec<u32>, add: &mut impl FnMut(String, Scalar, u8, Vec<u32>)) {
    let mut inner = |index: u32, suffix: &dyn std::fmt::Display, ty: &Type| {
        spread(format!("{name}_{suffix}"), ty, [path.as_slice(), &[index]].concat(), add);
    };
    match ty {
        Type::Struct(definition) => {
            (0..).zip(&definition.fields).for_each(|(i, field)| inner(i, &field.name, &field.ty))
        }
        Type::Array(element, length) => (0..*length).for_each(|i| inner(i, &i, element)),
        Type::Matrix { columns, rows } => {
            (0..u32::from(*columns)).for_each(|i| inner(i, &i, &Type::Vector(Scalar::Float, *rows)));
        }
        _ => {
            let (scalar, _, size) = shape(ty);
            add(name, scalar, size, path);
        }
    }
}

/// First fit, from the largest down.
fn pack(mut slots: Vec<Slot>) -> Vec<Slot> {
    slots.sort_by_key(|slot| std::cmp::Reverse(slot.size()));
    let mut packed: Vec<Slot> = Vec::new();
    // Full slots are not looked at again, so that a long array packs in linear time.
    let mut open: Vec<usize> = Vec::new();
    for slot in slots {
        let fits = |other: &Slot| {
            (other.scalar, other.interpolation) == (slot.scalar, slot.interpolation) && other.size() + slot.size() <= 4
        };
        if let Some(at) = open.iter().position(|&index| fits(&packed[index])) {
            let host = &mut packed[open[at]];
            host.name = format!("{}_{}", host.name, slot.name);
            host.parts.extend(slot.parts);
            if host.size() == 4 {
                open.remove(at);
            }
        } else {
            open.extend((slot.size() < 4).then_some(packed.len()));
            packed.push(slot);
        }
    }
    packed
}
