//! The `[scenes.*]` tables of a project file, as written. `docs/reference/scenes.md` describes them.

use serde::Deserialize;

use crate::base::config::{At, Either, Table};
pub use crate::base::value::Value;

/// Something to draw, and what the picture must show.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Scene {
    /// Width and height in pixels. The default is 256 by 256.
    pub size: Option<At<[u32; 2]>>,
    /// A colour. The default is black.
    pub background: Option<At<Value>>,
    /// A perspective camera.
    pub camera: Option<At<Camera>>,
    /// Linear fog, with `near` and `far`, or exponential fog, with `density`.
    pub fog: Option<At<Fog>>,
    /// An equirectangular texture that lights the scene. It is not the background.
    pub environment: Option<At<Value>>,
    /// Properties of three.js's `WebGLRenderer`, such as `toneMapping`.
    pub renderer: Table<At<Value>>,
    /// An image that the picture must match. Only `render --update` writes it.
    pub golden: Option<At<Either<String, Golden>>>,
    /// Each has a `type` (`ambient`, `hemisphere`, `directional`, `point`, `spot`, `rectArea`, `sun` or `probe`), and
    /// may have a `position`, a `target` and any other property of that three.js light.
    pub lights: Vec<At<Table<At<Value>>>>,
    /// What is drawn.
    pub meshes: Vec<At<Mesh>>,
    /// Pixels whose colour is known.
    pub expect: Vec<At<Expect>>,
}

#[cfg(feature = "render")]
impl Scene {
    /// `golden` in its long spelling.
    pub fn golden(&self) -> Option<At<Golden>> {
        let At { value, range } = self.golden.clone()?;
        let value = match value {
            Either::Short(file) => Golden { file, ..Golden::default() },
            Either::Table(golden) => golden,
        };
        Some(At { value, range })
    }
}

/// A perspective camera. Its up is +Y.
#[derive(Clone, Copy, Debug, Deserialize, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Camera {
    /// The default is `[0, 0, 5]`.
    pub position: [f64; 3],
    /// The default is the origin.
    pub look_at: [f64; 3],
    /// The vertical field of view in degrees. The default is 45.
    pub fov: f64,
    /// The default is 0.1.
    pub near: f64,
    /// The default is 100.
    pub far: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Camera { position: [0.0, 0.0, 5.0], look_at: [0.0; 3], fov: 45.0, near: 0.1, far: 100.0 }
    }
}

/// A `THREE.Fog`, or with `density` a `THREE.FogExp2`.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Fog {
    /// The default is white.
    pub color: Option<At<Value>>,
    /// The distance at which the fog starts. The default is 1.
    pub near: Option<f64>,
    /// The distance at which it hides everything. The default is 1000.
    pub far: Option<f64>,
    /// How fast exponential fog thickens.
    pub density: Option<f64>,
}

/// An image to match, and how far the picture may be from it.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Golden {
    /// A PNG file.
    pub file: String,
    /// A pixel is off if a channel differs by more than this. The default is 6.
    pub tolerance: Option<u8>,
    /// The share of the pixels that may be off, from 0 to 1. The default is 0.01.
    pub max_off: Option<f64>,
    /// How much the channels of the other pixels may differ on average. The default is 0.5.
    pub max_mean: Option<f64>,
}

/// One object of a scene.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Mesh {
    /// The name of one of the project's materials.
    pub material: At<String>,
    /// Which of the material's bases to draw, if it has several. The default is the first.
    pub base: Option<At<String>>,
    /// The three.js class that draws it. The default follows the base, and is `Mesh` for own sources.
    pub object: Option<Object>,
    /// A plane, a box or a sphere, or the path of a `.glb` file.
    pub geometry: Option<At<Either<String, Solid>>>,
    /// Flat lists with a value for each vertex. With `position` among them, they are the geometry.
    #[serde(default)]
    pub attributes: Table<At<Value>>,
    /// The default is the origin.
    pub position: Option<At<Value>>,
    /// Euler angles in radians, in the order XYZ.
    pub rotation: Option<At<Value>>,
    /// One factor, or one for each axis.
    pub scale: Option<At<Value>>,
    /// Whether it is drawn into the lights' shadow maps.
    #[serde(default)]
    pub cast_shadow: bool,
    /// Whether shadows fall on it.
    #[serde(default)]
    pub receive_shadow: bool,
    /// Properties of the three.js material, for this mesh alone.
    #[serde(default)]
    pub properties: Table<At<Value>>,
    /// Values for the uniforms of the patches or own sources, for this mesh alone.
    #[serde(default)]
    pub uniforms: Table<At<Value>>,
    /// Each may have a `position`, `rotation`, `scale` and `color`. Other keys are attributes.
    pub instances: Option<Vec<Table<At<Value>>>>,
}

/// The three.js class that draws a geometry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Object {
    /// Triangles.
    Mesh,
    /// A point at each vertex.
    Points,
    /// One line through all the vertices.
    Line,
    /// A line for each pair of vertices.
    LineSegments,
    /// A square that faces the camera.
    Sprite,
}

/// One of three.js's geometries.
#[derive(Clone, Debug, Deserialize, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Solid {
    /// Which one.
    #[serde(rename = "type")]
    pub kind: SolidKind,
    /// The arguments of its constructor.
    #[serde(default)]
    pub args: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum SolidKind {
    /// Width, height, and the segments along each.
    Plane,
    /// Width, height, depth, and the segments along each.
    Box,
    /// Radius, the segments around and down, and the start and length of each angle.
    Sphere,
}

/// The colour of one pixel.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Expect {
    /// The column and row, from the top left.
    pub at: At<[u32; 2]>,
    /// Red, green, blue and optionally alpha, from 0 to 255.
    pub color: At<Vec<u8>>,
    /// How far each channel may be off. The default is 2.
    pub tolerance: Option<u8>,
}
