//! Reads a `.glb` file as one geometry: the triangles of its scene, each where its node puts it.

use std::path::Path;

use glam::{DMat3, DMat4, DVec3, Mat4, Vec3};
use gltf::mesh::Mode;
use indexmap::IndexMap;

use super::{Column, Vertices};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::limits;
use crate::source::Files;

pub(super) fn read(path: &Path, files: &Files) -> Result<Vertices> {
    let bytes = files.bytes(path)?;
    let mut model = Model::default();
    match model.add_scene(&bytes) {
        Ok(()) if model.is_too_large() => {
            let message = format!("`{}` has more than the limit of {} vertices", path.display(), limits::VERTICES);
            Err(Diagnostic::new(Code::Limit, message).into())
        }
        Ok(()) => Ok(model.finish()),
        Err(cause) => {
            Err(Diagnostic::new(Code::Config, format!("`{}` cannot be drawn: {cause}", path.display())).into())
        }
    }
}

#[derive(Default)]
struct Model {
    count: usize,
    /// The numbers so far and the width of each attribute, under three.js's name for it.
    columns: IndexMap<&'static str, (Vec<f64>, usize)>,
    indices: Vec<u32>,
}

impl Model {
    fn add_scene(&mut self, bytes: &[u8]) -> Result<(), String> {
        let file = gltf::Gltf::from_slice(bytes)
            .map_err(|error| format!("it is not a glTF file that can be read ({error})"))?;
        let scene = file.default_scene().or(file.scenes().next()).ok_or("it has no scene")?;
        let mut pending: Vec<_> = scene.nodes().map(|node| (node, DMat4::IDENTITY)).collect();
        pending.reverse();
        let mut visits = 0..file.nodes().len();
        while let Some((node, parent)) = pending.pop().filter(|_| !self.is_too_large()) {
            visits.next().ok_or("its nodes do not form a tree")?;
            let matrix = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
            for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
                self.add(&primitive, file.blob.as_deref(), matrix)?;
            }
            pending.extend(node.children().map(|child| (child, matrix)).collect::<Vec<_>>().into_iter().rev());
        }
        if self.count == 0 && !self.is_too_large() { Err("its scene has no mesh".into()) } else { Ok(()) }
    }

    fn add(&mut self, primitive: &gltf::Primitive, blob: Option<&[u8]>, matrix: DMat4) -> Result<(), String> {
        const UNREADABLE: &str = "its vertices are not in the file; export it as one uncompressed .glb";
        if !matches!(primitive.mode(), Mode::Triangles | Mode::Points) {
            return Err(format!("it has {:?}, and only triangles and points are read", primitive.mode()));
        }
        let reader = primitive.reader(|buffer| blob.filter(|_| matches!(buffer.source(), gltf::buffer::Source::Bin)));
        let widen = |vector: [f32; 3]| Vec3::from(vector).as_dvec3();
        let positions = reader.read_positions().ok_or(UNREADABLE)?.take(limits::VERTICES + 1);
        let positions: Vec<_> = positions.map(|position| matrix.transform_point3(widen(position))).collect();
        let count = positions.len();
        let mut indices: Vec<_> = match primitive.indices() {
            Some(_) => reader.read_indices().ok_or(UNREADABLE)?.into_u32().take(MAX_INDICES + 1).collect(),
            None => (0..count as u32).collect(),
        };
        if count <= limits::VERTICES && indices.iter().any(|index| *index as usize >= count) {
            return Err("an index is past the end of its vertices".into());
        }
        if matrix.determinant() < 0.0 {
            indices.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }

        let linear = DMat3::from_mat4(matrix);
        let turn = linear.inverse().transpose();
        let normals: Vec<_> = match reader.read_normals() {
            Some(normals) => normals.take(count).map(|normal| turn * widen(normal)).collect(),
            None => smooth_normals(&positions, &indices),
        };
        self.extend("position", count, positions.iter().map(DVec3::to_array));
        self.extend("normal", count, normals.iter().map(|normal| normal.normalize_or_zero().to_array()));
        for (set, name) in [(0, "uv"), (1, "uv1")] {
            if let Some(uvs) = reader.read_tex_coords(set) {
                self.extend(name, count, uvs.into_f32().map(|uv| uv.map(f64::from)));
            }
        }
        if let Some(colors) = reader.read_colors(0) {
            self.extend("color", count, colors.into_rgb_f32().map(|color| color.map(f64::from)));
        }
        if let Some(tangents) = reader.read_tangents() {
            let turned = |[x, y, z, w]: [f32; 4]| (linear * widen([x, y, z])).normalize_or_zero().extend(w.into());
            self.extend("tangent", count, tangents.map(|tangent| turned(tangent).to_array()));
        }
        self.indices.extend(indices.iter().map(|index| index.saturating_add(self.count as u32)));
        self.count += count;
        Ok(())
    }

    fn extend<const N: usize>(&mut self, name: &'static str, count: usize, values: impl Iterator<Item = [f64; N]>) {
        let (numbers, _) = self.columns.entry(name).or_insert((Vec::new(), N));
        numbers.resize(self.count * N, filler(name));
        numbers.extend(values.take(count).flatten());
    }

    fn is_too_large(&self) -> bool {
        self.count > limits::VERTICES || self.indices.len() > MAX_INDICES
    }

    fn finish(self) -> Vertices {
        let column = |(name, (mut values, width)): (&str, (Vec<f64>, usize))| {
            values.resize(self.count * width, filler(name));
            (name.to_owned(), Column { values: values.into(), width })
        };
        Vertices { attributes: self.columns.into_iter().map(column).collect(), indices: Some(self.indices.into()) }
    }
}

/// A closed surface has about two triangles for each vertex.
const MAX_INDICES: usize = 6 * limits::VERTICES;

/// The value of an attribute in the parts of a model that lack it.
fn filler(name: &str) -> f64 {
    f64::from(name == "color")
}

fn smooth_normals(positions: &[DVec3], indices: &[u32]) -> Vec<DVec3> {
    let mut normals = vec![DVec3::ZERO; positions.len()];
    for triangle in indices.as_chunks::<3>().0 {
        if let [Some(a), Some(b), Some(c)] = triangle.map(|index| positions.get(index as usize)) {
            triangle.iter().for_each(|index| normals[*index as usize] += (b - a).cross(c - a));
        }
    }
    normals
}
