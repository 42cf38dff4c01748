//! Repacks a draw's vertices into what every adapter takes.
//!
//! GL is looser than WebGPU about formats, strides, missing attributes and primitives. So the attributes
//! are converted to the types that the program declares and interleaved, one buffer for the vertices and one
//! for the instances, and every primitive becomes a plain list.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Gpu;
use crate::base::diagnostic::Result;
use crate::lower::interface::{self, ScalarType, ValueType};
use crate::render::frame::{Attribute, Draw, Primitive};

/// What a draw binds and calls.
pub(super) struct Geometry {
    pub layouts: Vec<Layout>,
    pub buffers: Vec<wgpu::Buffer>,
    pub topology: wgpu::PrimitiveTopology,
    pub call: Call,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Layout {
    pub stride: u64,
    pub step_mode: wgpu::VertexStepMode,
    pub attributes: Vec<wgpu::VertexAttribute>,
}

pub(super) enum Call {
    Indexed {
        buffer: wgpu::Buffer,
        count: u32,
    },
    /// Runs of points. Each point is an instance of a quad, and each of GL's instances is four vertices.
    Quads(Vec<Range<u32>>),
}

impl Call {
    pub fn is_quads(&self) -> bool {
        matches!(self, Call::Quads(_))
    }
}

/// The vertex buffers of one frame, in which a mesh may be drawn by many passes.
#[derive(Default)]
pub(super) struct Buffers(FxHashMap<(Vec<Identity>, u32, u32), wgpu::Buffer>);

/// A declared type, and the address, offset, stride and width of the numbers that feed it.
type Identity = (ValueType, Option<[usize; 4]>);

type Input<'a> = (&'a interface::Attribute, Option<&'a Attribute>);

impl Buffers {
    /// `None` if there is nothing to draw.
    pub fn geometry(&mut self, gpu: &Gpu, draw: &Draw) -> Result<Option<Geometry>> {
        let (topology, list) = list(draw);
        if draw.instances == 0 {
            return Ok(None);
        }
        let Some(last) = list.iter().max() else { return Ok(None) };
        let quads = draw.primitive == Primitive::Points && draw.program.interface.points;

        let inputs =
            draw.program.interface.attributes.iter().map(|declared| (declared, draw.attributes.get(&declared.name)));
        let (per_instance, per_vertex): (Vec<Input>, _) =
            inputs.partition(|(_, fed)| fed.is_some_and(|fed| fed.per_instance));
        let (mut layouts, mut buffers) = (Vec::new(), Vec::new());
        for (inputs, count, instanced) in [(per_vertex, last + 1, false), (per_instance, draw.instances, true)] {
            if !inputs.is_empty() {
                layouts.push(layout(&inputs, instanced != quads));
                buffers.push(self.get(gpu, &inputs, count, if instanced && quads { 4 } else { 1 })?);
            }
        }

        let (topology, call) = if quads {
            let runs = list.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len() as u32);
            (wgpu::PrimitiveTopology::TriangleStrip, Call::Quads(runs.collect()))
        } else {
            let buffer = gpu.buffer(wgpu::BufferUsages::INDEX, bytemuck::cast_slice(&list))?;
            (topology, Call::Indexed { buffer, count: list.len() as u32 })
        };
        Ok(Some(Geometry { layouts, buffers, topology, call }))
    }

    fn get(&mut self, gpu: &Gpu, inputs: &[Input], count: u32, copies: u32) -> Result<wgpu::Buffer> {
        let identify = |fed: &Attribute| [Arc::as_ptr(&fed.values).addr(), fed.offset, fed.stride, fed.width];
        let key = (inputs.iter().map(|(declared, fed)| (declared.ty, fed.map(identify))).collect(), count, copies);
        if let Some(buffer) = self.0.get(&key) {
            return Ok(buffer.clone());
        }
        let mut words = Vec::new();
        for element in 0..count * copies {
            for (declared, fed) in inputs {
                push_element(&mut words, declared.ty, *fed, (element / copies) as usize);
            }
        }
        let buffer = gpu.buffer(wgpu::BufferUsages::VERTEX, bytemuck::cast_slice(&words))?;
        Ok(self.0.entry(key).or_insert(buffer).clone())
    }
}

/// The vertices of each point, line or triangle in turn.
fn list(draw: &Draw) -> (wgpu::PrimitiveTopology, Vec<u32>) {
    use wgpu::PrimitiveTopology::{LineList, PointList, TriangleList};
    let mut order: Vec<u32> = match &draw.indices {
        Some(indices) => {
            indices.iter().take(draw.range.end as usize).skip(draw.range.start as usize).copied().collect()
        }
        None => draw.range.clone().collect(),
    };
    if draw.primitive == Primitive::LineLoop && order.len() > 1 {
        order.push(order[0]);
    }
    // A flat varying takes a triangle's last vertex in GL and its first in WebGPU.
    let triangles = |triangles: &mut dyn Iterator<Item = [u32; 3]>| {
        (TriangleList, triangles.flat_map(|[a, b, c]| [c, a, b]).collect())
    };
    match draw.primitive {
        Primitive::Points => (PointList, order),
        Primitive::Lines => (LineList, order.as_chunks::<2>().0.concat()),
        Primitive::LineStrip | Primitive::LineLoop => (LineList, order.windows(2).flatten().copied().collect()),
        Primitive::Triangles => triangles(&mut order.as_chunks().0.iter().copied()),
        Primitive::TriangleStrip => {
            triangles(&mut order.windows(3).enumerate().map(|(i, v)| [v[i % 2], v[1 - i % 2], v[2]]))
        }
        Primitive::TriangleFan => triangles(&mut order.windows(2).skip(1).map(|edge| [order[0], edge[0], edge[1]])),
    }
}

fn layout(inputs: &[Input], by_instance: bool) -> Layout {
    use wgpu::VertexFormat::*;
    let step_mode = if by_instance { wgpu::VertexStepMode::Instance } else { wgpu::VertexStepMode::Vertex };
    let mut layout = Layout { stride: 0, step_mode, attributes: Vec::new() };
    for (declared, _) in inputs {
        let formats = match declared.ty.scalar {
            ScalarType::Float => [Float32, Float32x2, Float32x3, Float32x4],
            ScalarType::Int => [Sint32, Sint32x2, Sint32x3, Sint32x4],
            ScalarType::Uint | ScalarType::Bool => [Uint32, Uint32x2, Uint32x3, Uint32x4],
        };
        let format = formats[declared.ty.rows as usize - 1];
        for shader_location in declared.location..declared.location + declared.locations {
            layout.attributes.push(wgpu::VertexAttribute { format, offset: layout.stride, shader_location });
            layout.stride += format.size();
        }
    }
    layout
}

fn push_element(words: &mut Vec<u32>, ty: ValueType, fed: Option<&Attribute>, element: usize) {
    let numbers = fed.and_then(|fed| fed.values.get(fed.offset + element * fed.stride..)?.get(..fed.width));
    let numbers = numbers.unwrap_or_default();
    let rows = numbers.len() / ty.columns as usize;
    for column in 0..ty.columns as usize {
        for row in 0..ty.rows as usize {
            let number = if row < rows { numbers[column * rows + row] } else { f64::from(row == 3) };
            words.push(if ty.scalar == ScalarType::Float { (number as f32).to_bits() } else { number as i64 as u32 });
        }
    }
}
