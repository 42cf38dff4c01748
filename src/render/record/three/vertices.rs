//! WebGL's buffers and vertex arrays, from which a draw takes its attributes and indices.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::call::{Call, Handle};
use crate::base::diagnostic::Result;
use crate::lower::interface;
use crate::render::frame::Attribute;

#[derive(Default)]
pub struct Vertices {
    buffers: FxHashMap<Handle, Buffer>,
    array_buffer: Handle,
    arrays: FxHashMap<Handle, VertexArray>,
    array: Handle,
    /// The values of attributes that have no buffer, by location.
    constants: FxHashMap<u32, Arc<[f64]>>,
}

/// The elements of the typed array that filled a buffer. three.js always reads them as that type.
#[derive(Default)]
struct Buffer {
    values: Arc<[f64]>,
    element_size: usize,
    /// The same, for a buffer of indices.
    indices: Arc<[u32]>,
}

#[derive(Default)]
struct VertexArray {
    pointers: FxHashMap<u32, Pointer>,
    index_buffer: Handle,
}

/// Offsets and strides are in bytes.
#[derive(Clone, Copy, Default)]
struct Pointer {
    is_enabled: bool,
    buffer: Handle,
    width: usize,
    stride: usize,
    offset: usize,
    per_instance: bool,
}

impl Vertices {
    /// Carries out a call, and says whether it was one about vertices.
    pub fn call(&mut self, call: &Call) -> Result<bool> {
        let array = self.arrays.entry(self.array).or_default();
        let is_index = call.name(0) == "ELEMENT_ARRAY_BUFFER";
        match call.method {
            "bindVertexArray" => self.array = call.whole(0),
            "bindBuffer" if is_index => array.index_buffer = call.whole(1),
            "bindBuffer" if call.name(0) == "ARRAY_BUFFER" => self.array_buffer = call.whole(1),
            "bufferData" => {
                let values = call.numbers(1);
                let indices = values.iter().take_while(|_| is_index).map(|index| *index as u32).collect();
                let buffer = Buffer { values, indices, element_size: call.whole(2).max(1) as usize };
                self.buffers.insert(if is_index { array.index_buffer } else { self.array_buffer }, buffer);
            }
            "vertexAttrib" => _ = self.constants.insert(call.whole(0), call.numbers(1)),
            "enableVertexAttribArray" => array.pointer(call).is_enabled = true,
            "disableVertexAttribArray" => array.pointer(call).is_enabled = false,
            "vertexAttribDivisor" if call.whole(1) <= 1 => array.pointer(call).per_instance = call.flag(1),
            "vertexAttribPointer" if !call.flag(3) => {
                let [width, stride, offset] = [1, 4, 5].map(|index| call.whole(index) as usize);
                let pointer = array.pointer(call);
                *pointer = Pointer { buffer: self.array_buffer, width, stride, offset, ..*pointer };
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// What a program's attribute reads. three.js lays the columns of a matrix side by side.
    pub fn attribute(&self, input: &interface::Attribute) -> Option<Attribute> {
        let pointers = &self.arrays.get(&self.array)?.pointers;
        let enabled = |column| pointers.get(&(input.location + column)).filter(|pointer| pointer.is_enabled);
        let Some(first) = enabled(0) else {
            let values = self.constants.get(&input.location)?.clone();
            return Some(Attribute { width: values.len(), values, offset: 0, stride: 0, per_instance: false });
        };
        let Buffer { values, element_size, .. } = self.buffers.get(&first.buffer)?;
        let width = (0..input.locations).map_while(enabled).map(|pointer| pointer.width).sum();
        Some(Attribute {
            values: values.clone(),
            offset: first.offset / element_size,
            stride: if first.stride == 0 { width } else { first.stride / element_size },
            width,
            per_instance: first.per_instance,
        })
    }

    /// The bound indices, and the one that starts at a byte `offset`.
    pub fn indices(&self, offset: u32) -> Option<(Arc<[u32]>, u32)> {
        let buffer = self.buffers.get(&self.arrays.get(&self.array)?.index_buffer)?;
        Some((buffer.indices.clone(), offset / buffer.element_size as u32))
    }
}

impl VertexArray {
    fn pointer(&mut self, call: &Call) -> &mut Pointer {
        self.pointers.entry(call.whole(0)).or_default()
    }
}
