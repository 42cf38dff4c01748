//! naga's types for those of GLSL.
//!
//! A GLSL type has up to three parts here: its *value*, with samplers left out; the form in which that is *stored* in
//! a uniform buffer; and a texture and a sampler for each of its samplers.
//!
//! naga's WGSL writer prints no offsets or strides. So every type here has the layout that WGSL gives it by itself,
//! and a stored type reaches std140 with wider vectors and members that only pad.

use naga::{ArraySize, Binding, Handle, ImageClass, ImageDimension, StructMember, TypeInner, UniqueArena, VectorSize};
use rustc_hash::FxHashMap;

use super::std140;
use crate::glsl::{Dimension, Sampler, Scalar, Struct, Type};

pub(super) type Ty = Handle<naga::Type>;

/// No GLSL name has two underscores in a row, and naga's writers drop these.
const PADDING: &str = "padding__";

#[derive(Default)]
pub(super) struct Types {
    pub arena: UniqueArena<naga::Type>,
    /// The size and alignment of each type in the arena.
    extents: Vec<(u32, u32)>,
    /// By scalar, columns and rows.
    numeric: [[[Option<Ty>; 4]; 4]; 4],
    values: FxHashMap<Type, Ty>,
}

/// A member of a struct that is being made.
pub(super) struct Member {
    pub name: String,
    pub ty: Ty,
    pub binding: Option<Binding>,
    /// Padding comes before the member until it starts here or later.
    pub least_offset: u32,
}

impl Member {
    pub fn new(name: &str, ty: Ty) -> Self {
        Self { name: identifier(name), ty, binding: None, least_offset: 0 }
    }
}

impl Types {
    /// The type of a value that has data.
    pub fn value(&mut self, ty: &Type) -> Ty {
        if ty.scalar().is_some() {
            let (scalar, columns, rows) = shape(ty);
            return self.numeric(scalar, columns, rows);
        }
        if let Some(&known) = self.values.get(ty) {
            return known;
        }
        let handle = match ty {
            Type::Array(element, length) => {
                let element = self.value(element);
                self.array(element, *length)
            }
            Type::Struct(definition) => {
                let fields = definition.fields.iter().filter(|field| std140::has_data(&field.ty));
                let members = fields.map(|field| Member::new(&field.name, self.value(&field.ty))).collect();
                self.structure(struct_name(definition), members, 0)
            }
            _ => unreachable!("`{ty}` has no data"),
        };
        self.values.insert(ty.clone(), handle);
        handle
    }

    /// The type that holds a value in a uniform buffer.
    pub fn stored(&mut self, ty: &Type, row_major: bool) -> Ty {
        if std140::is_native(ty, row_major) {
            return self.value(ty);
        }
        match ty {
            Type::Array(element, length) => {
                let element = match **element {
                    Type::Scalar(scalar) | Type::Vector(scalar, 2) => self.vector(stored_scalar(scalar), 4),
                    _ => self.stored(element, row_major),
                };
                self.array(element, *length)
            }
            Type::Struct(definition) => {
                let member = |(field, row_major, least_offset): (&crate::glsl::Field, _, _)| Member {
                    least_offset,
                    ..Member::new(&field.name, self.stored(&field.ty, row_major))
                };
                let members = std140::fields(definition, row_major).map(member).collect();
                self.structure(&format!("{}Stored", struct_name(definition)), members, std140::size(ty, row_major))
            }
            Type::Matrix { columns, rows } => {
                let (vectors, size) = if row_major { (*rows, *columns) } else { (*columns, *rows) };
                self.numeric(Scalar::Float, vectors, if size == 2 { 4 } else { size })
            }
            _ => self.vector(Scalar::Uint, shape(ty).2),
        }
    }

    /// A vector, or a scalar where `size` is 1.
    pub fn vector(&mut self, scalar: Scalar, size: u8) -> Ty {
        self.numeric(scalar, 1, size)
    }

    pub fn numeric(&mut self, kind: Scalar, columns: u8, rows: u8) -> Ty {
        let (c, r) = (usize::from(columns) - 1, usize::from(rows) - 1);
        if let Some(known) = self.numeric[kind as usize][c][r] {
            return known;
        }
        let alignment = 4 * u32::from(rows).next_power_of_two();
        let scalar = scalar(kind);
        let (inner, size) = match (columns, rows) {
            (1, 1) => (TypeInner::Scalar(scalar), 4),
            (1, _) => (TypeInner::Vector { size: vector_size(rows), scalar }, 4 * u32::from(rows)),
            _ => {
                let inner = TypeInner::Matrix { columns: vector_size(columns), rows: vector_size(rows), scalar };
                (inner, alignment * u32::from(columns))
            }
        };
        let handle = self.insert(None, inner, (size, alignment));
        self.numeric[kind as usize][c][r] = Some(handle);
        handle
    }

    pub fn pointer(&mut self, base: Ty) -> Ty {
        self.insert(None, TypeInner::Pointer { base, space: naga::AddressSpace::Function }, (0, 1))
    }

    pub fn texture(&mut self, ty: Sampler) -> Ty {
        let dim = match ty.dimension {
            Dimension::D2 | Dimension::D2Array => ImageDimension::D2,
            Dimension::D3 => ImageDimension::D3,
            Dimension::Cube => ImageDimension::Cube,
        };
        let class = match ty.shadow {
            true => ImageClass::Depth { multi: false },
            false => ImageClass::Sampled { kind: scalar(ty.scalar).kind, multi: false },
        };
        self.insert(None, TypeInner::Image { dim, arrayed: ty.dimension == Dimension::D2Array, class }, (0, 1))
    }

    pub fn sampler(&mut self, ty: Sampler) -> Ty {
        self.insert(None, TypeInner::Sampler { comparison: ty.shadow }, (0, 1))
    }

    /// A struct that is padded to `least_size`. Sizes saturate, and naga's validator refuses those that did.
    pub fn structure(&mut self, name: &str, members: Vec<Member>, least_size: u32) -> Ty {
        let mut laid = Vec::with_capacity(members.len());
        let (mut end, mut struct_alignment) = (0, 4);
        for Member { name, ty, binding, least_offset } in members {
            let (size, alignment) = self.extents[ty.index()];
            let offset = self.pad(&mut laid, end, alignment, least_offset);
            laid.push(StructMember { name: Some(name), ty, binding, offset });
            (end, struct_alignment) = (offset.saturating_add(size), struct_alignment.max(alignment));
        }
        let span = self.pad(&mut laid, end, struct_alignment, least_size);
        self.insert(Some(name), TypeInner::Struct { members: laid, span }, (span, struct_alignment))
    }

    /// The members of a struct that are not padding, each with its index.
    pub fn members(&self, ty: Ty) -> impl Iterator<Item = (u32, Ty)> {
        let TypeInner::Struct { members, .. } = &self.arena[ty].inner else { unreachable!("not a struct") };
        (0..).zip(members).filter(|(_, it)| it.name.as_deref() != Some(PADDING)).map(|(index, it)| (index, it.ty))
    }

    pub fn element(&self, array: Ty) -> Ty {
        let TypeInner::Array { base, .. } = self.arena[array].inner else { unreachable!("not an array") };
        base
    }

    /// Pads from `end` until the next multiple of `alignment`, which it returns, is at least `least`.
    fn pad(&mut self, members: &mut Vec<StructMember>, mut end: u32, alignment: u32, least: u32) -> u32 {
        while round_up(end, alignment) < least {
            let rows = if end.is_multiple_of(std140::ROW) { (least - end) / std140::ROW } else { 0 };
            let one = self.vector(Scalar::Float, if rows > 0 { 4 } else { 1 });
            let ty = if rows > 0 { self.array(one, rows) } else { one };
            members.push(StructMember { name: Some(PADDING.to_owned()), ty, binding: None, offset: end });
            end += self.extents[ty.index()].0;
        }
        round_up(end, alignment)
    }

    fn array(&mut self, base: Ty, length: u32) -> Ty {
        let (size, alignment) = self.extents[base.index()];
        let stride = round_up(size, alignment);
        let size = ArraySize::Constant(length.try_into().expect("an array has an element"));
        self.insert(None, TypeInner::Array { base, size, stride }, (stride.saturating_mul(length), alignment))
    }

    fn insert(&mut self, name: Option<&str>, inner: TypeInner, extent: (u32, u32)) -> Ty {
        let handle = self.arena.insert(naga::Type { name: name.map(identifier), inner }, naga::Span::UNDEFINED);
        if handle.index() == self.extents.len() {
            self.extents.push(extent);
        }
        handle
    }
}

/// The scalar, columns and rows of a scalar, a vector or a matrix.
pub(super) fn shape(ty: &Type) -> (Scalar, u8, u8) {
    match *ty {
        Type::Scalar(scalar) => (scalar, 1, 1),
        Type::Vector(scalar, size) => (scalar, 1, size),
        Type::Matrix { columns, rows } => (Scalar::Float, columns, rows),
        _ => unreachable!("`{ty}` is not a scalar, a vector or a matrix"),
    }
}

pub(super) fn scalar(scalar: Scalar) -> naga::Scalar {
    match scalar {
        Scalar::Float => naga::Scalar::F32,
        Scalar::Int => naga::Scalar::I32,
        Scalar::Uint => naga::Scalar::U32,
        Scalar::Bool => naga::Scalar::BOOL,
    }
}

pub(super) fn vector_size(size: u8) -> VectorSize {
    [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad][usize::from(size) - 2]
}

/// The position of a field among those that have data.
pub(super) fn member_index(definition: &Struct, field: u32) -> u32 {
    definition.fields[..field as usize].iter().filter(|field| std140::has_data(&field.ty)).count() as u32
}

pub(super) fn count_samplers(ty: &Type) -> u32 {
    match ty {
        _ if !ty.has_sampler() => 0,
        Type::Array(element, length) => count_samplers(element).saturating_mul(*length),
        Type::Struct(definition) => {
            definition.fields.iter().map(|it| count_samplers(&it.ty)).fold(0, u32::saturating_add)
        }
        _ => 1,
    }
}

/// Visits the samplers in a variable in order, each with its name as GL gives it.
pub(super) fn for_each_sampler(name: &str, ty: &Type, visit: &mut impl FnMut(&str, Sampler)) {
    match ty {
        _ if !ty.has_sampler() => {}
        Type::Array(element, length) => {
            (0..*length).for_each(|index| for_each_sampler(&format!("{name}[{index}]"), element, visit));
        }
        Type::Struct(definition) => {
            definition.fields.iter().for_each(|it| for_each_sampler(&format!("{name}.{}", it.name), &it.ty, visit));
        }
        Type::Sampler(sampler) => visit(name, *sampler),
        _ => {}
    }
}

/// The name to give naga for one of the source. `layers[0].map` becomes `layers_0_map`.
pub(super) fn identifier(name: &str) -> String {
    // naga would number a second `gl` as `gl_1`, which GLSL reserves.
    if name == "gl" {
        return "gl0".to_owned();
    }
    if !name.bytes().any(|byte| matches!(byte, b'[' | b'.')) {
        return name.to_owned();
    }
    name.chars().filter(|&c| c != ']').map(|c| if matches!(c, '[' | '.') { '_' } else { c }).collect()
}

fn struct_name(definition: &Struct) -> &str {
    if definition.name.is_empty() { "Unnamed" } else { &definition.name }
}

fn stored_scalar(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::Uint } else { scalar }
}

fn round_up(size: u32, alignment: u32) -> u32 {
    size.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}
