//! The std140 layout, which every uniform buffer has. Samplers take no room in it.

use super::interface::{ScalarType, Uniform, ValueType};
use crate::glsl::{Field, Scalar, Struct, Type};

/// The size of a `vec4`, to which arrays, matrices and structs are aligned.
pub(super) const ROW: u32 = 16;

/// Whether a value holds anything but samplers.
pub(super) fn has_data(ty: &Type) -> bool {
    match ty.element() {
        Type::Struct(definition) if ty.has_sampler() => definition.fields.iter().any(|field| has_data(&field.ty)),
        Type::Sampler(_) | Type::Void => false,
        _ => true,
    }
}

pub(super) fn alignment(ty: &Type) -> u32 {
    match ty {
        Type::Scalar(_) => 4,
        Type::Vector(_, 2) => 8,
        _ => ROW,
    }
}

pub(super) fn size(ty: &Type, row_major: bool) -> u32 {
    match ty {
        Type::Void | Type::Sampler(_) => 0,
        Type::Scalar(_) => 4,
        Type::Vector(_, size) => 4 * u32::from(*size),
        Type::Matrix { columns, rows } => ROW * u32::from(if row_major { *rows } else { *columns }),
        Type::Array(element, length) => stride(element, row_major) * length,
        Type::Struct(definition) => {
            let ends = fields(definition, row_major).map(|(field, row_major, at)| at + size(&field.ty, row_major));
            ends.last().unwrap_or(0).next_multiple_of(ROW)
        }
    }
}

fn stride(element: &Type, row_major: bool) -> u32 {
    size(element, row_major).next_multiple_of(ROW)
}

/// The fields that hold data, each with whether its matrices are row-major, and its offset.
pub(super) fn fields(definition: &Struct, row_major: bool) -> impl Iterator<Item = (&Field, bool, u32)> {
    definition.fields.iter().filter(|field| has_data(&field.ty)).scan(0_u32, move |end, field| {
        let (row_major, offset) = (row_major || field.row_major, end.next_multiple_of(alignment(&field.ty)));
        *end = offset + size(&field.ty, row_major);
        Some((field, row_major, offset))
    })
}

/// Whether WGSL lays the type out in this way by itself, so that a value can be loaded from a buffer as it is.
pub(super) fn is_native(ty: &Type, row_major: bool) -> bool {
    match ty {
        Type::Scalar(scalar) | Type::Vector(scalar, _) => *scalar != Scalar::Bool,
        Type::Matrix { rows, .. } => *rows > 2 && !row_major,
        Type::Array(element, _) => alignment(element) == ROW && is_native(element, row_major),
        Type::Struct(definition) => {
            let mut data = definition.fields.iter().filter(|field| has_data(&field.ty));
            data.clone().any(|field| alignment(&field.ty) == ROW)
                && data.all(|field| is_native(&field.ty, row_major || field.row_major))
        }
        Type::Void | Type::Sampler(_) => false,
    }
}

/// Lists a value that is stored at `offset`, as `getActiveUniform` would.
pub(super) fn list(name: String, ty: &Type, row_major: bool, offset: u32, uniforms: &mut Vec<Uniform>) {
    match (ty, ty.element()) {
        (Type::Struct(definition), _) => {
            for (field, row_major, at) in fields(definition, row_major) {
                let name = if name.is_empty() { field.name.to_string() } else { [&name, ".", &field.name].concat() };
                list(name, &field.ty, row_major, offset + at, uniforms);
            }
        }
        (Type::Array(_, length), element @ Type::Struct(_)) => {
            let stride = stride(element, row_major);
            for index in 0..*length {
                list(format!("{name}[{index}]"), element, row_major, offset + index * stride, uniforms);
            }
        }
        (_, element) => {
            let is_matrix = matches!(element, Type::Matrix { .. });
            uniforms.push(Uniform {
                name,
                ty: value_type(element),
                offset,
                array_length: ty.length(),
                array_stride: ty.length().map(|_| stride(element, row_major)),
                matrix_stride: is_matrix.then_some(ROW),
                row_major: row_major && is_matrix,
            });
        }
    }
}

/// Describes a scalar, a vector or a matrix.
pub(super) fn value_type(ty: &Type) -> ValueType {
    let (scalar, columns, rows) = super::types::shape(ty);
    let scalar = match scalar {
        Scalar::Float => ScalarType::Float,
        Scalar::Int => ScalarType::Int,
        Scalar::Uint => ScalarType::Uint,
        Scalar::Bool => ScalarType::Bool,
    };
    ValueType { scalar, columns: columns.into(), rows: rows.into() }
}
