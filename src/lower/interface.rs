//! What a translated program takes and gives: enough to build a pipeline from the emitted files alone.
//!
//! These types are written to `manifest.json` as they are, and `docs/reference/targets.md` describes them. Names of
//! formats, dimensions and sample types are WebGPU's.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::base::stage::Stage;

/// The entry point of every emitted module.
pub(crate) const ENTRY_POINT: &str = "main";
/// The bind group of the uniform buffer, at binding 0, and of the uniform blocks after it.
pub(crate) const BUFFER_GROUP: u32 = 0;
/// The bind group of textures and samplers. It is empty if the program has none.
pub(crate) const TEXTURE_GROUP: u32 = 1;

/// The inputs, resources and outputs that `main` reaches, in both stages of a program.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Interface {
    /// The vertex inputs.
    pub attributes: Vec<Attribute>,
    /// Holds a [`Viewport`] and then `uniforms`. Every program has it.
    pub uniform_buffer: Buffer,
    /// The uniforms declared outside blocks, samplers aside.
    pub uniforms: Vec<Uniform>,
    /// Each has a buffer of its own.
    pub uniform_blocks: Vec<UniformBlock>,
    /// One for each GLSL sampler.
    pub textures: Vec<Texture>,
    /// The colour targets.
    pub outputs: Vec<Output>,
    /// Whether the program can draw points as quads: see [`Viewport::point_viewport`].
    pub points: bool,
}

/// The first bytes of the uniform buffer, by which a shader gets WebGL's view of the render target.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewport {
    /// The viewport's size in pixels while drawing points, and zero while drawing anything else.
    ///
    /// A point is one instance of a triangle strip of four vertices, so its attributes step by instance.
    pub point_viewport: [f32; 2],
    /// The target's height in pixels, from which `gl_FragCoord.y` is counted. Unused with `flip_y`.
    pub height: f32,
    /// Puts the bottom of the picture in the target's first row, as WebGL does. Windings are then reversed.
    pub flip_y: bool,
}

impl Viewport {
    /// The bytes that it takes.
    pub const SIZE: u32 = 16;

    /// Writes the header of a uniform buffer.
    pub fn write(&self, buffer: &mut [u8]) {
        let words = [self.point_viewport[0], self.point_viewport[1], self.height, f32::from(self.flip_y)];
        for (bytes, word) in buffer.chunks_exact_mut(4).zip(words) {
            bytes.copy_from_slice(&word.to_le_bytes());
        }
    }
}

/// A vertex input. A matrix takes one location a column, from `location` on, each with `format`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Attribute {
    /// As the shader spells it.
    pub name: String,
    /// Its GLSL type.
    #[serde(rename = "type")]
    pub ty: ValueType,
    /// The first location.
    pub location: u32,
    /// How many it takes.
    pub locations: u32,
    /// A vertex format, such as `float32x3`.
    pub format: &'static str,
}

/// Where a uniform buffer is bound, and the least size in bytes that it must have.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Buffer {
    /// The bind group.
    pub group: u32,
    /// The binding in that group.
    pub binding: u32,
    /// In bytes.
    pub size: u32,
    /// The stages that read it.
    pub visibility: Visibility,
}

/// A `uniform Name { ... }` block, laid out as std140. Each element of an array of blocks is one of these.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UniformBlock {
    /// `Name`, or `Name[1]`.
    pub name: String,
    /// Where it is bound.
    #[serde(flatten)]
    pub buffer: Buffer,
    /// Its members.
    pub uniforms: Vec<Uniform>,
}

/// A scalar, vector or matrix in a buffer, or an array of them. Structs are listed member by member.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Uniform {
    /// Such as `spotLights[0].color`. An array's own name has no `[0]`.
    pub name: String,
    /// Its type, or that of an element.
    #[serde(rename = "type")]
    pub ty: ValueType,
    /// The bytes before it in its buffer.
    pub offset: u32,
    /// Present for an array.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub array_length: Option<u32>,
    /// The bytes from one element to the next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub array_stride: Option<u32>,
    /// The bytes from one column of a matrix to the next, or from row to row with `row_major`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matrix_stride: Option<u32>,
    /// Whether a matrix is stored row by row.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub row_major: bool,
}

impl Uniform {
    /// How many numbers the uniform holds.
    pub fn components(&self) -> usize {
        (self.array_length.unwrap_or(1) * self.ty.columns * self.ty.rows) as usize
    }

    /// Stores `values`, flat and column by column as `gl.uniform*v` takes them, in the bytes of its buffer.
    ///
    /// As in WebGL, values past the end are ignored, and components with no value are left as they are.
    pub fn write(&self, buffer: &mut [u8], values: &[f64]) {
        let ValueType { scalar, columns, rows } = self.ty;
        for (i, &value) in (0..).zip(values.iter().take(self.components())) {
            let (element, column, row) = (i / (columns * rows), i / rows % columns, i % rows);
            let (major, minor) = if self.row_major { (row, column) } else { (column, row) };
            let at = self.offset
                + element * self.array_stride.unwrap_or(0)
                + major * self.matrix_stride.unwrap_or(0)
                + minor * 4;
            let word = match scalar {
                ScalarType::Float => (value as f32).to_bits(),
                // Going through `i64` wraps as JavaScript does, where a direct cast would saturate.
                ScalarType::Int | ScalarType::Uint => value as i64 as u32,
                ScalarType::Bool => u32::from(value != 0.0),
            };
            buffer[at as usize..][..4].copy_from_slice(&word.to_le_bytes());
        }
    }
}

/// The texture and the sampler that stand for one GLSL sampler.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Texture {
    /// Such as `map`, `spotShadowMap[1]` or `layers[0].map`. The elements of an array are listed in order.
    pub name: String,
    /// Such as `sampler2D`.
    #[serde(rename = "type")]
    pub ty: String,
    /// The bind group.
    pub group: u32,
    /// The binding in that group.
    pub binding: u32,
    /// The kind of view to bind.
    pub view_dimension: ViewDimension,
    /// What its texels must be.
    pub sample_type: SampleType,
    /// Absent where the program only calls `texelFetch` and `textureSize`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampler: Option<Sampler>,
    /// The stages that read it.
    pub visibility: Visibility,
}

/// A sampler, in the group of its texture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sampler {
    /// The binding in that group.
    pub binding: u32,
    /// The kind of sampler to bind.
    #[serde(rename = "type")]
    pub ty: SamplerType,
}

/// The shape of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub enum ViewDimension {
    /// `sampler2D` and its kin.
    #[serde(rename = "2d")]
    D2,
    /// `sampler2DArray` and its kin.
    #[serde(rename = "2d-array")]
    D2Array,
    /// `sampler3D` and its kin.
    #[serde(rename = "3d")]
    D3,
    /// `samplerCube` and its kin.
    #[serde(rename = "cube")]
    Cube,
}

/// The kind of number that a texture gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SampleType {
    /// Floats of a format that can be filtered.
    Float,
    /// Floats that are only fetched, so that any float format will do.
    UnfilterableFloat,
    /// For a shadow sampler.
    Depth,
    /// For an `isampler`.
    Sint,
    /// For a `usampler`.
    Uint,
}

/// What a sampler may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SamplerType {
    /// Any but a comparing one.
    Filtering,
    /// One whose filters are all `nearest`.
    NonFiltering,
    /// For a shadow sampler.
    Comparison,
}

/// A colour output. Each element of an array is one of these.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Output {
    /// As the shader spells it.
    pub name: String,
    /// Its GLSL type.
    #[serde(rename = "type")]
    pub ty: ValueType,
    /// The index of its colour target.
    pub location: u32,
}

/// The stages that use a resource.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Visibility {
    /// Whether the vertex stage does.
    pub vertex: bool,
    /// Whether the fragment stage does.
    pub fragment: bool,
}

impl Visibility {
    /// Whether this stage is one of them.
    pub fn has(self, stage: Stage) -> bool {
        if stage == Stage::Vertex { self.vertex } else { self.fragment }
    }

    pub(super) fn add(&mut self, stage: Stage) {
        *(if stage == Stage::Vertex { &mut self.vertex } else { &mut self.fragment }) = true;
    }
}

/// A scalar (1 × 1), a vector (one column) or a matrix. It is written as GLSL spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ValueType {
    /// The type of each number.
    pub scalar: ScalarType,
    /// More than one only for a matrix.
    pub columns: u32,
    /// The numbers in a column.
    pub rows: u32,
}

/// The type of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScalarType {
    /// 32 bits, whatever its precision.
    Float,
    /// 32 bits, signed.
    Int,
    /// 32 bits.
    Uint,
    /// Four bytes in a buffer, zero for false.
    Bool,
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scalar, prefix) = match self.scalar {
            ScalarType::Float => ("float", ""),
            ScalarType::Int => ("int", "i"),
            ScalarType::Uint => ("uint", "u"),
            ScalarType::Bool => ("bool", "b"),
        };
        match (self.columns, self.rows) {
            (1, 1) => f.write_str(scalar),
            (1, rows) => write!(f, "{prefix}vec{rows}"),
            (columns, rows) if columns == rows => write!(f, "mat{columns}"),
            (columns, rows) => write!(f, "mat{columns}x{rows}"),
        }
    }
}

impl Serialize for ValueType {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
