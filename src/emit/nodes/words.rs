//! Where a module keeps its uniforms: the numbers in one buffer of four-number words, and each texture in a unit.
//!
//! TSL has no uniform of a struct type and cannot pass a texture to native code in every case. So the effect's
//! uniforms become plain variables that are read from the buffer, and a sampler becomes the number of its unit.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value as Json;

use super::PREFIX;
use crate::glsl::{Dimension, Sampler, Scalar, Type};

/// The `words`, `numbers` and `units` of `runtime/types.d.ts`.
#[derive(Default, Serialize)]
pub struct Layout {
    words: u32,
    numbers: Vec<Numbers>,
    pub units: Vec<Unit>,
    /// By the uniform's name as written, under which effects share it.
    #[serde(skip)]
    starts: IndexMap<String, Start>,
}

/// The first word and the first unit of a value.
#[derive(Clone, Copy)]
pub struct Start {
    pub word: u32,
    pub unit: u32,
}

/// A scalar, a vector or a matrix, or an array of them. A column takes one word.
#[derive(Serialize)]
struct Numbers {
    path: Vec<Json>,
    scalar: &'static str,
    start: u32,
    columns: u8,
    rows: u8,
    /// Zero for what is no array.
    length: u32,
}

#[derive(Serialize)]
pub struct Unit {
    path: Vec<Json>,
    dimension: &'static str,
    scalar: &'static str,
    #[serde(skip)]
    pub ty: Sampler,
}

impl Layout {
    /// Makes room for a uniform, unless it has some.
    pub fn place(&mut self, name: &str, ty: &Type) -> Start {
        if let Some(start) = self.starts.get(name) {
            return *start;
        }
        let start = Start { word: self.words, unit: self.units.len() as u32 };
        self.starts.insert(name.to_owned(), start);
        self.add(vec![name.into()], ty);
        start
    }

    fn add(&mut self, path: Vec<Json>, ty: &Type) {
        let within = |step: Json| [path.as_slice(), &[step]].concat();
        if let Some(scalar) = ty.element().scalar() {
            let (columns, rows) = shape(ty.element());
            let (scalar, length) = (scalar_name(scalar), ty.length().unwrap_or(0));
            self.numbers.push(Numbers { path, scalar, start: self.words, columns, rows, length });
            self.words += words_in(ty);
            return;
        }
        match ty {
            Type::Array(element, length) => (0..*length).for_each(|index| self.add(within(index.into()), element)),
            Type::Struct(definition) => {
                for field in &definition.fields {
                    self.add(within(field.name.as_str().into()), &field.ty);
                }
            }
            Type::Sampler(sampler) => {
                let dimension = match sampler.dimension {
                    Dimension::D2 => "2D",
                    Dimension::D3 => "3D",
                    Dimension::Cube => "Cube",
                    Dimension::D2Array => "2DArray",
                };
                self.units.push(Unit { path, dimension, scalar: scalar_name(sampler.scalar), ty: *sampler });
            }
            _ => unreachable!("any other type has numbers"),
        }
    }
}

pub fn words_in(ty: &Type) -> u32 {
    count_leaves(ty, &|leaf| if leaf.has_sampler() { 0 } else { shape(leaf).0.into() })
}

pub fn units_in(ty: &Type) -> u32 {
    count_leaves(ty, &|leaf| leaf.has_sampler().into())
}

fn count_leaves(ty: &Type, count: &dyn Fn(&Type) -> u32) -> u32 {
    match ty {
        Type::Array(element, length) => count_leaves(element, count).saturating_mul(*length),
        Type::Struct(definition) => {
            definition.fields.iter().map(|field| count_leaves(&field.ty, count)).fold(0, u32::saturating_add)
        }
        leaf => count(leaf),
    }
}

/// GLSL for a value that lies `at` past the word `word` and the unit `unit`, which are variables.
pub fn read(ty: &Type, at: Start) -> String {
    let parts = match ty {
        Type::Sampler(_) => return format!("{ty}(unit + {})", at.unit),
        Type::Scalar(scalar) | Type::Vector(scalar, _) => {
            let bits = format!("{PREFIX}word(word + {}).{}", at.word, &"xyzw"[..shape(ty).1.into()]);
            let conversion = if *scalar == Scalar::Float { "uintBitsToFloat".to_owned() } else { ty.to_string() };
            return format!("{conversion}({bits})");
        }
        Type::Matrix { columns, rows } => vec![Type::Vector(Scalar::Float, *rows); (*columns).into()],
        Type::Struct(definition) => definition.fields.iter().map(|field| field.ty.clone()).collect(),
        Type::Array(element, length) => vec![Type::clone(element); *length as usize],
        Type::Void => unreachable!("no uniform is void"),
    };
    let mut next = at;
    let mut values = Vec::new();
    for part in &parts {
        values.push(read(part, next));
        next = Start { word: next.word + words_in(part), unit: next.unit + units_in(part) };
    }
    format!("{ty}({})", values.join(", "))
}

/// Columns and rows.
fn shape(ty: &Type) -> (u8, u8) {
    match *ty {
        Type::Matrix { columns, rows } => (columns, rows),
        Type::Vector(_, size) => (1, size),
        _ => (1, 1),
    }
}

fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Float => "float",
        Scalar::Int => "int",
        Scalar::Uint => "uint",
        Scalar::Bool => "bool",
    }
}
