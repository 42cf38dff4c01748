//! One primitive of a model, and what three.js's loader does to its vertices.

use glam::{DMat3, DMat4, DVec3};
use indexmap::IndexMap;

use super::file::{File, Numbers, Primitive, refuse_compression};
use super::{MOST_INDICES, Refusal};
use crate::base::limits;

/// What is read of a vertex: glTF's name, three.js's, and the widths that it may have.
const ATTRIBUTES: [(&str, &str, &[usize]); 8] = [
    ("POSITION", "position", &[3]),
    ("NORMAL", "normal", &[3]),
    ("TANGENT", "tangent", &[4]),
    ("TEXCOORD_0", "uv", &[2]),
    ("TEXCOORD_1", "uv1", &[2]),
    ("TEXCOORD_2", "uv2", &[2]),
    ("TEXCOORD_3", "uv3", &[2]),
    ("COLOR_0", "color", &[3, 4]),
];

const POINTS: u32 = 0;
const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

#[derive(Clone)]
pub struct Piece {
    /// By three.js's names. It has `position`, and all have the same count.
    pub attributes: IndexMap<&'static str, Numbers>,
    pub indices: Vec<u32>,
}

impl Piece {
    /// With `as_points` each vertex is drawn by itself, and otherwise the indices are triangles.
    pub fn read(file: &File, primitive: &Primitive, as_points: bool) -> Result<Piece, Refusal> {
        refuse_compression(&primitive.extensions)?;
        let mut attributes = IndexMap::new();
        for (semantic, name, widths) in ATTRIBUTES {
            if let Some(&accessor) = primitive.attributes.get(semantic) {
                attributes.insert(name, file.numbers(accessor, widths, limits::VERTICES)?);
            }
        }
        let count = attributes.get("position").ok_or("a mesh has no positions")?.count();
        if attributes.values().any(|numbers| numbers.count() != count) {
            return Err("the attributes of a mesh differ in length".into());
        }
        let listed: Vec<u32> = match primitive.indices {
            Some(accessor) => file.numbers(accessor, &[1], MOST_INDICES)?.values.iter().map(|it| *it as u32).collect(),
            None => (0..count as u32).collect(),
        };
        if listed.iter().any(|index| *index as usize >= count) {
            return Err("an index is past the end of its vertices".into());
        }
        let indices = match primitive.mode.unwrap_or(TRIANGLES) {
            POINTS | TRIANGLES..=TRIANGLE_FAN if as_points => listed,
            POINTS => return Err("it has points (mode 0), which only a mesh with `object = \"Points\"` draws".into()),
            mode @ TRIANGLES..=TRIANGLE_FAN => triangles(mode, &listed),
            _ => return Err("it has lines, and only triangles and points are read".into()),
        };
        Ok(Piece { attributes, indices })
    }

    pub fn count(&self) -> usize {
        self.attributes["position"].count()
    }

    /// Adds the morph targets, each by its weight.
    pub fn morph(&mut self, file: &File, primitive: &Primitive, weights: &[f64]) -> Result<(), Refusal> {
        let count = self.count();
        for (target, &weight) in primitive.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            for (semantic, name) in [("POSITION", "position"), ("NORMAL", "normal"), ("COLOR_0", "color")] {
                let (Some(&accessor), Some(base)) = (target.get(semantic), self.attributes.get_mut(name)) else {
                    continue;
                };
                let offsets = file.numbers(accessor, &[3, 4], count)?;
                let pairs = base.values.chunks_exact_mut(base.width).zip(offsets.values.chunks_exact(offsets.width));
                for (value, offset) in pairs.flat_map(|(values, offsets)| values.iter_mut().zip(offsets)) {
                    *value += weight * offset;
                }
            }
        }
        Ok(())
    }

    /// Moves each vertex by its joints. `bones` go from the bind pose to the mesh's own space.
    pub fn skin(&mut self, file: &File, primitive: &Primitive, bones: &[DMat4]) -> Result<(), Refusal> {
        let count = self.count();
        let read = |semantic: &str| {
            let accessor = primitive.attributes.get(semantic).ok_or("a mesh with a skin has no joints or weights")?;
            file.numbers(*accessor, &[4], count)
        };
        let (joints, weights) = (read("JOINTS_0")?, read("WEIGHTS_0")?);
        if joints.count() != count || weights.count() != count {
            return Err("the attributes of a mesh differ in length".into());
        }
        for vertex in 0..count {
            let total: f64 = weights.element(vertex).iter().map(|weight| weight.abs()).sum();
            let shares = if total == 0.0 { &[1.0, 0.0, 0.0, 0.0] } else { weights.element(vertex) };
            let mut matrix = DMat4::ZERO;
            for (&joint, &share) in joints.element(vertex).iter().zip(shares).filter(|(_, share)| **share != 0.0) {
                let bone = bones.get(joint as usize).ok_or("a vertex names a joint that its skin lacks")?;
                matrix += *bone * if total == 0.0 { share } else { share / total };
            }
            // three.js turns a normal by the skin's matrix itself.
            self.move_vertex(vertex, matrix, DMat3::from_mat4(matrix));
        }
        Ok(())
    }

    /// Gives each triangle vertices of its own and its own normal, as flat shading sees it.
    pub fn shade_flat(&mut self) {
        for numbers in self.attributes.values_mut() {
            numbers.values = self.indices.iter().flat_map(|index| numbers.element(*index as usize)).copied().collect();
        }
        self.indices = (0..self.indices.len() as u32).collect();
        let mut normals = Vec::new();
        for corners in self.attributes["position"].values.chunks_exact(9) {
            let [a, b, c] = [0, 3, 6].map(|start| DVec3::from_slice(&corners[start..]));
            normals.extend((b - a).cross(c - a).to_array().repeat(3));
        }
        self.attributes.insert("normal", Numbers { values: normals, width: 3 });
    }

    pub fn place(&mut self, matrix: DMat4) {
        let turn = DMat3::from_mat4(matrix).inverse_or_zero().transpose();
        for vertex in 0..self.count() {
            self.move_vertex(vertex, matrix, turn);
        }
    }

    /// Keeps the triangles' front outside when a node mirrors them.
    pub fn reverse_triangles(&mut self) {
        for triangle in self.indices.as_chunks_mut::<3>().0 {
            triangle.swap(1, 2);
        }
    }

    fn move_vertex(&mut self, vertex: usize, matrix: DMat4, turn: DMat3) {
        for (name, numbers) in &mut self.attributes {
            let element = &mut numbers.values[vertex * numbers.width..];
            let moved = match *name {
                "position" => matrix.transform_point3(DVec3::from_slice(element)),
                "normal" => (turn * DVec3::from_slice(element)).normalize_or_zero(),
                "tangent" => (DMat3::from_mat4(matrix) * DVec3::from_slice(element)).normalize_or_zero(),
                _ => continue,
            };
            moved.write_to_slice(element);
        }
    }
}

/// Three indices for each triangle of a list, a strip or a fan.
fn triangles(mode: u32, listed: &[u32]) -> Vec<u32> {
    if mode == TRIANGLES {
        return listed.as_chunks::<3>().0.concat();
    }
    let mut indices = Vec::new();
    for (number, run) in listed.windows(3).enumerate() {
        indices.extend(match mode {
            TRIANGLE_STRIP if number % 2 == 0 => [run[0], run[1], run[2]],
            TRIANGLE_STRIP => [run[2], run[1], run[0]],
            _ => [listed[0], run[1], run[2]],
        });
    }
    indices
}
