//! Vertices: listed, read from a model, or made as three.js makes its planes, boxes and spheres.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use super::{Mesh, Solid, SolidKind};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::Span;
use crate::base::suggest::listed;
use crate::render::frame;

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Geometry {
    /// Left as its arguments, because their defaults and the vertices depend on the three.js release.
    Solid(Solid),
    Vertices(Vertices),
}

impl Geometry {
    /// How many vertices there are, without making them. It may be more than an integer holds.
    pub(super) fn vertex_count(&self) -> f64 {
        let solid = match self {
            Geometry::Solid(solid) => solid,
            Geometry::Vertices(vertices) => return vertices.count() as f64,
        };
        let grid = |a, b| (f64::from(solid.segments(a, 1)) + 1.0) * (f64::from(solid.segments(b, 1)) + 1.0);
        match solid.kind {
            SolidKind::Plane => grid(2, 3),
            SolidKind::Box => 2.0 * (grid(3, 4) + grid(3, 5) + grid(4, 5)),
            SolidKind::Sphere => grid(1, 2),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Vertices {
    /// Always has `position`.
    pub attributes: IndexMap<String, Column>,
    pub indices: Option<Arc<[u32]>>,
}

impl Vertices {
    pub fn count(&self) -> usize {
        self.attributes["position"].values.len() / 3
    }
}

/// `width` numbers for each vertex or instance.
#[derive(Clone, Debug, Serialize)]
pub struct Column {
    pub values: Arc<[f64]>,
    pub width: usize,
}

impl Column {
    pub fn attribute(&self, per_instance: bool) -> frame::Attribute {
        let Column { values, width } = self.clone();
        frame::Attribute { values, offset: 0, stride: width, width, per_instance }
    }
}

/// One of a mesh's `attributes`, whose width follows from the number of vertices.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Listed {
    pub values: Arc<[f64]>,
    /// The attribute's name.
    #[serde(skip)]
    pub span: Span,
}

impl Listed {
    pub fn column(&self, vertices: usize) -> Result<Column> {
        let width = self.values.len() / vertices.max(1);
        if width * vertices != self.values.len() || !(1..=16).contains(&width) {
            let (name, numbers) = (self.span.text(), self.values.len());
            let message =
                format!("`{name}` has {numbers} numbers, which is not one value for each of {vertices} vertices");
            return Err(Diagnostic::new(Code::Config, message).at(self.span.clone()).into());
        }
        Ok(Column { values: self.values.clone(), width })
    }
}

impl Mesh {
    /// The geometry with the mesh's attributes. A solid has the vertices of the newest three.js.
    pub fn vertices(&self) -> Result<Vertices> {
        let mut vertices = match &self.geometry {
            Geometry::Solid(solid) => solid.vertices(),
            Geometry::Vertices(vertices) => vertices.clone(),
        };
        let count = vertices.count();
        for (name, listed) in &self.attributes {
            vertices.attributes.insert(name.clone(), listed.column(count)?);
        }
        Ok(vertices)
    }
}

impl Solid {
    /// The names and defaults of the arguments.
    fn parameters(&self) -> &'static [(&'static str, f64)] {
        match self.kind {
            SolidKind::Plane => &[("width", 1.0), ("height", 1.0), ("widthSegments", 1.0), ("heightSegments", 1.0)],
            SolidKind::Box => &[
                ("width", 1.0),
                ("height", 1.0),
                ("depth", 1.0),
                ("widthSegments", 1.0),
                ("heightSegments", 1.0),
                ("depthSegments", 1.0),
            ],
            SolidKind::Sphere => &[
                ("radius", 1.0),
                ("widthSegments", 32.0),
                ("heightSegments", 16.0),
                ("phiStart", 0.0),
                ("phiLength", TAU),
                ("thetaStart", 0.0),
                ("thetaLength", PI),
            ],
        }
    }

    fn arg(&self, index: usize) -> f64 {
        self.args.get(index).copied().unwrap_or(self.parameters()[index].1)
    }

    fn segments(&self, index: usize, least: u32) -> u32 {
        (self.arg(index) as u32).max(least)
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.args.len() <= self.parameters().len() && self.args.iter().all(|arg| arg.is_finite()) {
            return Ok(());
        }
        let names = listed(self.parameters().iter().map(|(name, _)| name));
        Err(Diagnostic::new(Code::Config, format!("`args` takes a number for each of {names}, at most")).into())
    }

    fn vertices(&self) -> Vertices {
        let mut surface = Surface::default();
        match self.kind {
            SolidKind::Plane => surface.grid(self.segments(2, 1), self.segments(3, 1), |u, v| {
                ([(u - 0.5) * self.arg(0), (0.5 - v) * self.arg(1), 0.0], [0.0, 0.0, 1.0], [u, 1.0 - v])
            }),
            SolidKind::Box => self.box_faces(&mut surface),
            SolidKind::Sphere => self.sphere(&mut surface),
        }
        let columns = [("position", surface.positions, 3), ("normal", surface.normals, 3), ("uv", surface.uvs, 2)];
        let attributes =
            columns.map(|(name, values, width)| (name.to_owned(), Column { values: values.into(), width }));
        Vertices { attributes: attributes.into(), indices: Some(surface.triangles.into_flattened().into()) }
    }

    fn box_faces(&self, surface: &mut Surface) {
        // The axis and sign along which each face's rows run, its columns run, and it looks.
        const FACES: [[(usize, f64); 3]; 6] = [
            [(2, -1.0), (1, -1.0), (0, 1.0)],
            [(2, 1.0), (1, -1.0), (0, -1.0)],
            [(0, 1.0), (2, 1.0), (1, 1.0)],
            [(0, 1.0), (2, -1.0), (1, -1.0)],
            [(0, 1.0), (1, -1.0), (2, 1.0)],
            [(0, -1.0), (1, -1.0), (2, -1.0)],
        ];
        for face @ [across, down, out] in FACES {
            surface.grid(self.segments(3 + across.0, 1), self.segments(3 + down.0, 1), |u, v| {
                let (mut position, mut normal) = ([0.0; 3], [0.0; 3]);
                for ((axis, sign), along) in face.into_iter().zip([u, v, 1.0]) {
                    position[axis] = sign * (along - 0.5) * self.arg(axis);
                }
                normal[out.0] = out.1;
                (position, normal, [u, 1.0 - v])
            });
        }
    }

    fn sphere(&self, surface: &mut Surface) {
        let (columns, rows) = (self.segments(1, 3), self.segments(2, 2));
        let (north, south) = (self.arg(5) <= 0.0, self.arg(5) + self.arg(6) >= PI);
        surface.grid(columns, rows, |u, v| {
            let (phi, theta) = (self.arg(3) + u * self.arg(4), self.arg(5) + v * self.arg(6));
            let normal = [-phi.cos() * theta.sin(), theta.cos(), phi.sin() * theta.sin()];
            // A pole's vertex takes the middle of the one triangle that it belongs to.
            let pole = f64::from(north && v == 0.0) - f64::from(south && v == 1.0);
            (normal.map(|part| part * self.arg(0)), normal, [u + pole * 0.5 / f64::from(columns), 1.0 - v])
        });
        // A sphere's cells are split along the other diagonal, and lose their empty half at a pole.
        let cells = std::mem::take(&mut surface.triangles);
        for (cell, &[[top_left, bottom_left, top_right], [_, bottom_right, _]]) in (0..).zip(cells.as_chunks().0) {
            if !(north && cell / columns == 0) {
                surface.triangles.push([top_right, top_left, bottom_right]);
            }
            if !(south && cell / columns == rows - 1) {
                surface.triangles.push([top_left, bottom_left, bottom_right]);
            }
        }
    }
}

#[derive(Default)]
struct Surface {
    positions: Vec<f64>,
    normals: Vec<f64>,
    uvs: Vec<f64>,
    triangles: Vec<[u32; 3]>,
}

impl Surface {
    /// Adds a grid row by row from the top left. `vertex` takes how far across and down, from 0 to 1.
    fn grid(&mut self, columns: u32, rows: u32, vertex: impl Fn(f64, f64) -> ([f64; 3], [f64; 3], [f64; 2])) {
        for row in 0..=rows {
            for column in 0..=columns {
                let top_left = (self.uvs.len() / 2) as u32;
                let (position, normal, uv) =
                    vertex(f64::from(column) / f64::from(columns), f64::from(row) / f64::from(rows));
                self.positions.extend(position);
                self.normals.extend(normal);
                self.uvs.extend(uv);
                if row < rows && column < columns {
                    let bottom_left = top_left + columns + 1;
                    self.triangles.push([top_left, bottom_left, top_left + 1]);
                    self.triangles.push([bottom_left, bottom_left + 1, top_left + 1]);
                }
            }
        }
    }
}
