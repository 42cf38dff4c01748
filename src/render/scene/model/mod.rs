//! Reads a `.glb` file as one geometry: the meshes of its scene, as three.js's `GLTFLoader` places them.

mod file;
mod piece;
#[cfg(test)]
mod tests;

use std::path::Path;

use glam::{DMat4, DQuat, DVec3, Mat4, Quat, Vec3};
use indexmap::IndexMap;

use self::file::{File, Node, part};
use self::piece::Piece;
use super::{Column, Object, Vertices};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::Files;
use crate::base::limits;

/// A closed surface has about two triangles for each vertex.
const MOST_INDICES: usize = 6 * limits::VERTICES;

pub(super) fn read(path: &Path, object: Object, files: &Files) -> Result<Vertices> {
    parse(&files.bytes(path)?, object == Object::Points).map_err(|refusal| {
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
enum Refusal {
    TooLarge,
    Because(String),
}

impl From<&str> for Refusal {
    fn from(cause: &str) -> Refusal {
        Refusal::Because(cause.to_owned())
    }
}

fn parse(bytes: &[u8], as_points: bool) -> Result<Vertices, Refusal> {
    let file = File::parse(bytes)?;
    let placed = place_nodes(&file)?;
    let mut model = Model::default();
    for (&index, &matrix) in &placed {
        let node = &file.root.nodes[index];
        let Some(mesh) = node.mesh else { continue };
        let mesh = part(&file.root.meshes, mesh)?;
        let bones = node.skin.map(|skin| bones(&file, skin, &placed, matrix)).transpose()?;
        let instances = instances(&file, node)?;
        for primitive in &mesh.primitives {
            let mut piece = Piece::read(&file, primitive, as_points)?;
            piece.morph(&file, primitive, node.weights.as_ref().unwrap_or(&mesh.weights))?;
            if let Some(bones) = &bones {
                piece.skin(&file, primitive, bones)?;
            }
            if !as_points && !piece.attributes.contains_key("normal") {
                piece.shade_flat();
            }
            if !as_points && matrix.determinant() < 0.0 {
                piece.reverse_triangles();
            }
            for instance in &instances {
                let mut copy = piece.clone();
                copy.place(matrix * *instance);
                model.add(copy)?;
            }
        }
    }
    if model.count == 0 {
        return Err("its scene has no mesh".into());
    }
    Ok(model.finish())
}

/// The matrix of each node of the scene, parents first.
fn place_nodes(file: &File) -> Result<IndexMap<usize, DMat4>, Refusal> {
    let scene = part(&file.root.scenes, file.root.scene)?;
    let mut pending: Vec<_> = scene.nodes.iter().rev().map(|node| (*node, DMat4::IDENTITY)).collect();
    let mut placed = IndexMap::new();
    while let Some((index, parent)) = pending.pop() {
        let node = part(&file.root.nodes, index)?;
        let matrix = parent * placement(node).as_dmat4();
        if placed.insert(index, matrix).is_some() {
            return Err("its nodes do not form a tree".into());
        }
        pending.extend(node.children.iter().rev().map(|child| (*child, matrix)));
    }
    Ok(placed)
}

fn placement(node: &Node) -> Mat4 {
    if let Some(matrix) = &node.matrix {
        return Mat4::from_cols_array(matrix);
    }
    let scale = node.scale.map_or(Vec3::ONE, Vec3::from);
    let rotation = node.rotation.map_or(Quat::IDENTITY, Quat::from_array);
    Mat4::from_scale_rotation_translation(scale, rotation, node.translation.unwrap_or_default().into())
}

/// What each joint of a skin does to a vertex, in the space of the node at `holder`.
fn bones(file: &File, skin: usize, placed: &IndexMap<usize, DMat4>, holder: DMat4) -> Result<Vec<DMat4>, Refusal> {
    let skin = part(&file.root.skins, skin)?;
    let inverses = match skin.inverse_bind_matrices {
        Some(accessor) => file.numbers(accessor, &[16], limits::VERTICES)?.values,
        None => Vec::new(),
    };
    let mut inverses = inverses.chunks_exact(16).map(DMat4::from_cols_slice);
    let mut bones = Vec::new();
    for joint in &skin.joints {
        let joint = placed.get(joint).ok_or("a joint of its skin is not in its scene")?;
        bones.push(holder.inverse_or_zero() * *joint * inverses.next().unwrap_or(DMat4::IDENTITY));
    }
    Ok(bones)
}

/// Where a node draws its mesh, in its own space.
fn instances(file: &File, node: &Node) -> Result<Vec<DMat4>, Refusal> {
    let Some(instancing) = &node.extensions.instancing else { return Ok(vec![DMat4::IDENTITY]) };
    let mut parts: Vec<(DVec3, DQuat, DVec3)> = Vec::new();
    for (name, &accessor) in &instancing.attributes {
        let width = match name.as_str() {
            "TRANSLATION" | "SCALE" => 3,
            "ROTATION" => 4,
            _ => return Err(Refusal::Because(format!("`{name}` of `EXT_mesh_gpu_instancing` is not read"))),
        };
        let numbers = file.numbers(accessor, &[width], limits::VERTICES)?;
        parts.resize(parts.len().max(numbers.count()), (DVec3::ONE, DQuat::IDENTITY, DVec3::ZERO));
        for ((scale, rotation, translation), element) in parts.iter_mut().zip(numbers.values.chunks_exact(width)) {
            match name.as_str() {
                "SCALE" => *scale = DVec3::from_slice(element),
                "ROTATION" => *rotation = DQuat::from_slice(element),
                _ => *translation = DVec3::from_slice(element),
            }
        }
    }
    let matrix = |(scale, rotation, translation)| DMat4::from_scale_rotation_translation(scale, rotation, translation);
    Ok(parts.into_iter().map(matrix).collect())
}

/// Pieces on their way to becoming one geometry.
#[derive(Default)]
struct Model {
    pieces: Vec<Piece>,
    count: usize,
    indices: Vec<u32>,
}

impl Model {
    fn add(&mut self, piece: Piece) -> Result<(), Refusal> {
        if self.count + piece.count() > limits::VERTICES || self.indices.len() + piece.indices.len() > MOST_INDICES {
            return Err(Refusal::TooLarge);
        }
        if piece.count() > 0 {
            self.indices.extend(piece.indices.iter().map(|index| index + self.count as u32));
            self.count += piece.count();
            self.pieces.push(piece);
        }
        Ok(())
    }

    fn finish(self) -> Vertices {
        let mut widths = IndexMap::<&str, usize>::new();
        for (name, numbers) in self.pieces.iter().flat_map(|piece| &piece.attributes) {
            let width = widths.entry(name).or_default();
            *width = numbers.width.max(*width);
        }
        let attributes = widths.into_iter().map(|(name, width)| (name.to_owned(), self.column(name, width))).collect();
        Vertices { attributes, indices: Some(self.indices.into()) }
    }

    /// Where a piece lacks an attribute or its last component, a colour has ones, and anything else zeros.
    fn column(&self, name: &str, width: usize) -> Column {
        let filler = if name == "color" { 1.0 } else { 0.0 };
        let mut values = Vec::with_capacity(self.count * width);
        for piece in &self.pieces {
            let own = piece.attributes.get(name);
            for vertex in 0..piece.count() {
                let end = values.len() + width;
                values.extend(own.map_or(&[][..], |numbers| numbers.element(vertex)));
                values.resize(end, filler);
            }
        }
        Column { values: values.into(), width }
    }
}
