//! Reads a `.glb` file as one geometry: the meshes of its scene, each where its node puts it.
//!
//! The `gltf` crate splits the file and parses its JSON. Its accessor readers panic on a damaged file, so
//! the numbers are read here.

use std::path::Path;

use glam::{DMat3, DMat4, DVec3, Mat4, Quat, Vec3};
use gltf::json::accessor::ComponentType;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::root::Get;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Node, Root};
use indexmap::IndexMap;

use super::{Column, Vertices};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::limits;
use crate::base::source::Files;

/// What is read of a vertex: glTF's name, three.js's, and the width.
const ATTRIBUTES: [(Semantic, &str, usize); 6] = [
    (Semantic::Positions, "position", 3),
    (Semantic::Normals, "normal", 3),
    (Semantic::Tangents, "tangent", 4),
    (Semantic::TexCoords(0), "uv", 2),
    (Semantic::TexCoords(1), "uv1", 2),
    (Semantic::Colors(0), "color", 3),
];

/// A closed surface has about two triangles for each vertex.
const MOST_INDICES: usize = 6 * limits::VERTICES;

pub(super) fn read(path: &Path, files: &Files) -> Result<Vertices> {
    parse(&files.bytes(path)?).map_err(|refusal| {
        let path = path.display();
        match refusal {
            Refusal::TooLarge => Diagnostic::new(
                Code::Limit,
                format!("`{path}` has more than the limit of {} vertices", limits::VERTICES),
            ),
            Refusal::Because(cause) => Diagnostic::new(Code::Config, format!("`{path}` cannot be drawn: {cause}")),
        }
        .into()
    })
}

#[derive(Debug)]
pub(super) enum Refusal {
    TooLarge,
    Because(String),
}

impl From<&str> for Refusal {
    fn from(cause: &str) -> Refusal {
        Refusal::Because(cause.to_owned())
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<Vertices, Refusal> {
    const HEADER: u32 = 12;
    let length = bytes.as_chunks().0.get(2).copied().map_or(0, u32::from_le_bytes);
    let glb =
        (length >= HEADER).then(|| gltf::Glb::from_slice(bytes).ok()).flatten().ok_or("it is not a whole .glb file")?;
    let root = Root::from_slice(&glb.json).map_err(|error| Refusal::Because(format!("its JSON is wrong: {error}")))?;
    let file = File { root, binary: &glb.bin.unwrap_or_default() };

    let mut model = Model::default();
    let scene = file.get(file.root.scene.unwrap_or(Index::new(0)))?;
    let mut pending: Vec<_> = scene.nodes.iter().rev().map(|node| (*node, DMat4::IDENTITY)).collect();
    let mut visited = vec![false; file.root.nodes.len()];
    while let Some((index, parent)) = pending.pop() {
        let node = file.get(index)?;
        if std::mem::replace(&mut visited[index.value()], true) {
            return Err("its nodes do not form a tree".into());
        }
        let matrix = parent * placement(node).as_dmat4();
        if let Some(mesh) = node.mesh {
            file.get(mesh)?.primitives.iter().try_for_each(|primitive| model.add(&file, primitive, matrix))?;
        }
        pending.extend(node.children.iter().flatten().rev().map(|child| (*child, matrix)));
    }
    if model.count == 0 { Err("its scene has no mesh".into()) } else { Ok(model.finish()) }
}

fn placement(node: &Node) -> Mat4 {
    node.matrix.as_ref().map(Mat4::from_cols_array).unwrap_or_else(|| {
        let rotation = node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0));
        let (scale, translation) = (node.scale.map_or(Vec3::ONE, Vec3::from), node.translation.unwrap_or_default());
        Mat4::from_scale_rotation_translation(scale, rotation, translation.into())
    })
}

struct File<'a> {
    root: Root,
    binary: &'a [u8],
}

impl File<'_> {
    fn get<T>(&self, index: Index<T>) -> Result<&T, Refusal>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or("it refers to a part that it does not have".into())
    }

    /// The first `width` numbers of each of an accessor's elements, of which there may be `most`.
    fn numbers(&self, index: Index<Accessor>, width: usize, most: usize) -> Result<Vec<f64>, Refusal> {
        const ELSEWHERE: &str = "its vertices are compressed, sparse or in another file";
        let accessor = self.get(index)?;
        let view = self.get(accessor.buffer_view.filter(|_| accessor.sparse.is_none()).ok_or(ELSEWHERE)?)?;
        let (Valid(component), Valid(shape)) = (&accessor.component_type, &accessor.type_) else {
            return Err("an accessor has an unknown type".into());
        };
        let (size, count) = (component.0.size(), accessor.count.0);
        if view.buffer.value() != 0 || self.get(view.buffer)?.uri.is_some() {
            return Err(ELSEWHERE.into());
        } else if count > most as u64 {
            return Err(Refusal::TooLarge);
        }
        let stride = view.byte_stride.map_or(0, |stride| stride.0).max(size * shape.multiplicity());
        let offsets = [view.byte_offset, accessor.byte_offset].map(|offset| offset.unwrap_or_default().0 as usize);
        let elements = self.binary.get(offsets[0].saturating_add(offsets[1])..).unwrap_or_default().chunks(stride);
        let components = elements.take(count as usize).flat_map(|element| element.chunks_exact(size).take(width));
        let numbers: Vec<_> = components.map(|bytes| decode(bytes, component.0, accessor.normalized)).collect();
        if numbers.len() == count as usize * width {
            Ok(numbers)
        } else {
            Err("an accessor has too few numbers".into())
        }
    }
}

fn decode(bytes: &[u8], component: ComponentType, normalized: bool) -> f64 {
    let word = bytes.iter().rfold(0, |word, byte| word << 8 | u32::from(*byte));
    let (number, most): (f64, f64) = match component {
        ComponentType::I8 => ((word as i8).into(), i8::MAX.into()),
        ComponentType::U8 => (word.into(), u8::MAX.into()),
        ComponentType::I16 => ((word as i16).into(), i16::MAX.into()),
        ComponentType::U16 => (word.into(), u16::MAX.into()),
        ComponentType::U32 => (word.into(), u32::MAX.into()),
        ComponentType::F32 => return f32::from_bits(word).into(),
    };
    if normalized { (number / most).max(-1.0) } else { number }
}

#[derive(Default)]
struct Model {
    count: usize,
    /// The numbers so far and the width of each attribute.
    columns: IndexMap<&'static str, (Vec<f64>, usize)>,
    indices: Vec<u32>,
}

impl Model {
    fn add(&mut self, file: &File, primitive: &Primitive, matrix: DMat4) -> Result<(), Refusal> {
        let read = |semantic: &Semantic, width| {
            let accessor = primitive.attributes.get(&Valid(semantic.clone()));
            accessor.map(|accessor| file.numbers(*accessor, width, limits::VERTICES - self.count)).transpose()
        };
        let mut columns = Vec::new();
        for (semantic, name, width) in &ATTRIBUTES {
            columns.extend(read(semantic, *width)?.map(|numbers| (*name, numbers, *width)));
        }
        let Some(("position", positions, _)) = columns.first() else { return Err("a mesh has no positions".into()) };
        let count = positions.len() / 3;
        let indices = match primitive.indices {
            Some(accessor) => file.numbers(accessor, 1, MOST_INDICES.saturating_sub(self.indices.len()))?,
            None => (0..count as u32).map(f64::from).collect(),
        };
        let mut indices: Vec<_> = indices.into_iter().map(|index| index as u32).collect();
        if !matches!(primitive.mode, Valid(Mode::Triangles | Mode::Points)) {
            return Err("it has lines, strips or fans, and only triangles and points are read".into());
        } else if indices.iter().any(|index| *index as usize >= count) {
            return Err("an index is past the end of its vertices".into());
        } else if columns.iter().any(|(_, numbers, width)| numbers.len() != count * width) {
            return Err("the attributes of a mesh differ in length".into());
        } else if !primitive.attributes.contains_key(&Valid(Semantic::Normals)) {
            columns.push(("normal", smooth_normals(positions, &indices), 3));
        }

        let linear = DMat3::from_mat4(matrix);
        let turn = linear.inverse_or_zero().transpose();
        for (name, mut numbers, width) in columns {
            let placed = |vector| match name {
                "position" => matrix.transform_point3(vector),
                "normal" => (turn * vector).normalize_or_zero(),
                _ => (linear * vector).normalize_or_zero(),
            };
            if matches!(name, "position" | "normal" | "tangent") {
                numbers.chunks_exact_mut(width).for_each(|part| placed(DVec3::from_slice(part)).write_to_slice(part));
            }
            let (column, _) = self.columns.entry(name).or_insert((Vec::new(), width));
            column.resize(self.count * width, filler(name));
            column.extend(numbers);
        }
        if linear.determinant() < 0.0 {
            indices.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        self.indices.extend(indices.iter().map(|index| index + self.count as u32));
        self.count += count;
        Ok(())
    }

    fn finish(self) -> Vertices {
        let column = |(name, (mut values, width)): (&str, (Vec<f64>, usize))| {
            values.resize(self.count * width, filler(name));
            (name.to_owned(), Column { values: values.into(), width })
        };
        Vertices { attributes: self.columns.into_iter().map(column).collect(), indices: Some(self.indices.into()) }
    }
}

/// The value of an attribute in the parts of a model that lack it.
fn filler(name: &str) -> f64 {
    f64::from(name == "color")
}

fn smooth_normals(positions: &[f64], indices: &[u32]) -> Vec<f64> {
    let mut normals = vec![DVec3::ZERO; positions.len() / 3];
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| DVec3::from_slice(&positions[3 * index as usize..]));
        triangle.iter().for_each(|index| normals[*index as usize] += (b - a).cross(c - a));
    }
    normals.iter().flat_map(DVec3::to_array).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// One triangle, with colours in bytes, under a node that moves it and again under one that mirrors it.
    fn model() -> (Value, Vec<u8>) {
        let positions = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
        let binary = [&positions[..], &[255, 0, 51, 255].repeat(3), &[0, 1, 2, 0]].concat();
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0, "translation": [0, 0, 2], "children": [1] }, { "mesh": 0, "scale": [-1, 1, 1] }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "COLOR_0": 1 }, "indices": 2, "mode": 4 }] }],
            "accessors": [
                { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" },
                { "bufferView": 1, "componentType": 5121, "normalized": true, "count": 3, "type": "VEC4" },
                { "bufferView": 1, "byteOffset": 12, "componentType": 5121, "count": 3, "type": "SCALAR" },
            ],
            "bufferViews": [{ "buffer": 0, "byteLength": 36, "byteStride": 12 }, { "buffer": 0, "byteOffset": 36, "byteLength": 16 }],
            "buffers": [{ "byteLength": 52 }],
        });
        (json, binary)
    }

    fn pack(json: &Value, binary: &[u8]) -> Vec<u8> {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        gltf::Glb { header, json: json.to_string().into_bytes().into(), bin: Some(binary.into()) }.to_vec().unwrap()
    }

    #[test]
    fn meshes_are_merged_where_their_nodes_put_them() {
        let (json, binary) = model();
        let Vertices { attributes, indices } = parse(&pack(&json, &binary)).unwrap();
        let positions = [0, 0, 2, 1, 0, 2, 0, 1, 2, 0, 0, 2, -1, 0, 2, 0, 1, 2].map(f64::from);
        assert_eq!(*attributes["position"].values, positions);
        assert_eq!(*attributes["normal"].values, [0.0, 0.0, 1.0].repeat(6));
        assert_eq!(*attributes["color"].values, [1.0, 0.0, 0.2].repeat(6));
        assert_eq!(*indices.unwrap(), [0, 1, 2, 3, 5, 4], "the mirrored triangle still faces +Z");
    }

    #[test]
    fn a_damaged_file_is_refused_or_gives_whole_vertices() {
        fn numbers<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
            match value {
                Value::Array(values) => values.iter_mut().for_each(|value| numbers(value, found)),
                Value::Object(values) => values.values_mut().for_each(|value| numbers(value, found)),
                Value::Number(_) => found.push(value),
                _ => {}
            }
        }
        let mut random = fastrand::Rng::with_seed(4);
        for round in 0..2000 {
            let (mut json, binary) = model();
            let mut places = Vec::new();
            numbers(&mut json, &mut places);
            *random.choice(places).unwrap() =
                random.choice([0, 1, 2, 7, 5120, 5125, 1 << 31, u64::MAX]).unwrap().into();
            let mut bytes = pack(&json, &binary);
            if round % 4 == 0 {
                bytes[random.usize(..20)] = random.choice([0, 1, 255]).unwrap();
                bytes.truncate(random.usize(..2 * bytes.len()));
            }
            if let Ok(vertices) = parse(&bytes) {
                let count = vertices.count();
                assert!(vertices.attributes.values().all(|column| column.values.len() == count * column.width));
                assert!(vertices.indices.unwrap().iter().all(|index| (*index as usize) < count));
            }
        }
    }
}
