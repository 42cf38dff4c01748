//! The parts of a `.glb` file that shape its geometry. The rest is not looked at, so it cannot be refused.

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Refusal;

pub struct File<'a> {
    pub root: Root,
    binary: &'a [u8],
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Root {
    pub scene: usize,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    accessors: Vec<Accessor>,
    buffer_views: Vec<View>,
    buffers: Vec<Buffer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub weights: Option<Vec<f64>>,
    pub matrix: Option<[f32; 16]>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: Attributes,
}

/// The accessor of each attribute, by glTF's name.
pub type Attributes = IndexMap<String, usize>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mesh {
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<usize>,
    pub mode: Option<u32>,
    pub targets: Vec<Attributes>,
    pub extensions: IndexMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skin {
    pub joints: Vec<usize>,
    pub inverse_bind_matrices: Option<usize>,
}

#[derive(Deserialize)]
struct Accessor {
    #[serde(flatten)]
    start: Start,
    #[serde(rename = "componentType")]
    component: u32,
    #[serde(default)]
    normalized: bool,
    count: usize,
    #[serde(rename = "type")]
    shape: String,
    sparse: Option<Sparse>,
}

#[derive(Deserialize)]
struct Sparse {
    count: usize,
    indices: SparseIndices,
    values: Start,
}

#[derive(Deserialize)]
struct SparseIndices {
    #[serde(flatten)]
    start: Start,
    #[serde(rename = "componentType")]
    component: u32,
}

/// Where a run of elements starts. With no view they are all zero.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Start {
    buffer_view: Option<usize>,
    byte_offset: usize,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct View {
    buffer: usize,
    byte_offset: usize,
    byte_stride: usize,
    extensions: IndexMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
struct Buffer {
    uri: Option<IgnoredAny>,
}

/// The elements of an accessor, `width` numbers each.
#[derive(Clone)]
pub struct Numbers {
    pub values: Vec<f64>,
    pub width: usize,
}

impl Numbers {
    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn element(&self, index: usize) -> &[f64] {
        &self.values[index * self.width..][..self.width]
    }
}

/// One of the parts that a file refers to by number.
pub fn part<T>(parts: &[T], index: usize) -> Result<&T, Refusal> {
    parts.get(index).ok_or("it refers to a part that it does not have".into())
}

impl<'a> File<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<File<'a>, Refusal> {
        const HEADER: usize = 12;
        let chunks = bytes.get(HEADER..).unwrap_or_default();
        let (true, Some((json, rest))) = (bytes.starts_with(b"glTF\x02"), chunk(chunks, b"JSON")) else {
            return Err("it is not a whole .glb file".into());
        };
        let root =
            serde_json::from_slice(json).map_err(|error| Refusal::Because(format!("its JSON is wrong: {error}")))?;
        let (binary, _) = chunk(rest, b"BIN\0").unwrap_or_default();
        Ok(File { root, binary })
    }

    /// An accessor whose elements have one of `widths`, and of which there may be `most`.
    pub fn numbers(&self, index: usize, widths: &[usize], most: usize) -> Result<Numbers, Refusal> {
        let accessor = part(&self.root.accessors, index)?;
        let width = match accessor.shape.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            _ => 0,
        };
        if !widths.contains(&width) {
            return Err("an accessor has the wrong type for its use".into());
        }
        if accessor.count > most {
            return Err(Refusal::TooLarge);
        }
        let format = Format { component: accessor.component, normalized: accessor.normalized, width };
        let mut values = self.read(&accessor.start, format, accessor.count)?;
        if let Some(sparse) = &accessor.sparse {
            let count = sparse.count.min(accessor.count);
            let index_format = Format { component: sparse.indices.component, normalized: false, width: 1 };
            let indices = self.read(&sparse.indices.start, index_format, count)?;
            let replacements = self.read(&sparse.values, format, count)?;
            for (index, replacement) in indices.into_iter().zip(replacements.chunks_exact(width)) {
                let element = values.chunks_exact_mut(width).nth(index as usize);
                element.ok_or("a sparse accessor reaches past its end")?.copy_from_slice(replacement);
            }
        }
        Ok(Numbers { values, width })
    }

    fn read(&self, start: &Start, format: Format, count: usize) -> Result<Vec<f64>, Refusal> {
        let Some(view) = start.buffer_view else { return Ok(vec![0.0; count * format.width]) };
        let view = part(&self.root.buffer_views, view)?;
        let is_here = view.buffer == 0 && part(&self.root.buffers, 0)?.uri.is_none();
        if !is_here {
            refuse_compression(&view.extensions)?;
            return Err("its vertices are in another file".into());
        }
        let size = format.component_size()?;
        let stride = view.byte_stride.max(size * format.width);
        let bytes = self.binary.get(view.byte_offset.saturating_add(start.byte_offset)..).unwrap_or_default();
        let mut values = Vec::new();
        for element in bytes.chunks(stride).take(count) {
            values.extend(element.chunks_exact(size).take(format.width).map(|bytes| format.decode(bytes)));
        }
        if values.len() != count * format.width {
            return Err("an accessor has too few numbers".into());
        }
        Ok(values)
    }
}

pub fn refuse_compression(extensions: &IndexMap<String, IgnoredAny>) -> Result<(), Refusal> {
    match extensions.keys().find(|name| name.ends_with("_compression")) {
        Some(name) => Err(Refusal::Because(format!("its vertices are compressed with `{name}`"))),
        None => Ok(()),
    }
}

/// The body of the chunk that `bytes` start with, and what follows it.
fn chunk<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> Option<(&'a [u8], &'a [u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.strip_prefix(kind)?.split_at_checked(u32::from_le_bytes(*length) as usize)
}

#[derive(Clone, Copy)]
struct Format {
    component: u32,
    normalized: bool,
    width: usize,
}

const BYTE: u32 = 5120;
const UNSIGNED_BYTE: u32 = 5121;
const SHORT: u32 = 5122;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

impl Format {
    fn component_size(self) -> Result<usize, Refusal> {
        match self.component {
            BYTE | UNSIGNED_BYTE => Ok(1),
            SHORT | UNSIGNED_SHORT => Ok(2),
            UNSIGNED_INT | FLOAT => Ok(4),
            _ => Err("an accessor has an unknown type".into()),
        }
    }

    fn decode(self, bytes: &[u8]) -> f64 {
        let word = bytes.iter().rfold(0, |word, byte| word << 8 | u32::from(*byte));
        let (number, most): (f64, f64) = match self.component {
            BYTE => ((word as i8).into(), i8::MAX.into()),
            UNSIGNED_BYTE => (word.into(), u8::MAX.into()),
            SHORT => ((word as i16).into(), i16::MAX.into()),
            UNSIGNED_SHORT => (word.into(), u16::MAX.into()),
            UNSIGNED_INT => (word.into(), u32::MAX.into()),
            _ => return f32::from_bits(word).into(),
        };
        if self.normalized { (number / most).max(-1.0) } else { number }
    }
}
