//! A scene with its files read and its values checked: what a library turns into a frame.
//!
//! It serialises to JSON in the shape of the project file, for a library that draws in JavaScript.

mod geometry;
mod load;
mod model;
mod reader;
mod uniforms;
mod value;

use std::sync::Arc;

use glam::{DMat4, DQuat, DVec3, EulerRot};
use indexmap::IndexMap;
use serde::{Serialize, Serializer};

pub use geometry::{Column, Geometry, Listed, Vertices};
pub use reader::{is_image_path, read_image};
pub use value::{Color, Image, Properties, Property, PropertyValue, Texture};

use crate::base::source::Span;
use crate::base::variant::Settings;
pub use crate::project::scene::{Camera, Object, Solid, SolidKind};

#[derive(Clone, Debug, Serialize)]
pub struct Scene {
    /// The scene's name in the project file.
    #[serde(skip)]
    pub span: Span,
    pub size: [u32; 2],
    pub background: Color,
    pub camera: Camera,
    pub fog: Option<Fog>,
    /// A [`PropertyValue::Texture`].
    pub environment: Option<Property>,
    pub renderer: Properties,
    pub lights: Vec<Light>,
    pub meshes: Vec<Mesh>,
    /// Every image of the scene, by [`Image::id`].
    #[serde(skip)]
    pub images: Vec<Arc<Image>>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(untagged)]
pub enum Fog {
    Linear { color: Color, near: f64, far: f64 },
    Exponential { color: Color, density: f64 },
}

#[derive(Clone, Debug, Serialize)]
pub struct Light {
    #[serde(skip)]
    pub span: Span,
    #[serde(rename = "type")]
    pub kind: LightKind,
    pub position: Option<[f64; 3]>,
    pub target: Option<[f64; 3]>,
    /// All the other keys, `color`, `intensity` and `castShadow` among them.
    pub properties: Properties,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum LightKind {
    Ambient,
    Hemisphere,
    Directional,
    Point,
    Spot,
    RectArea,
    Sun,
    Probe,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Mesh {
    /// Where the mesh names its material.
    #[serde(skip)]
    pub span: Span,
    pub material: String,
    /// `None` for own sources.
    pub base: Option<String>,
    /// `properties.defines`. The mesh's [`Subject`](crate::library::Subject) includes them.
    #[serde(skip)]
    pub defines: Settings,
    pub object: Object,
    /// A sprite's is a plane of one unit.
    pub geometry: Geometry,
    /// To be added to the geometry's own. See [`Mesh::vertices`].
    pub attributes: IndexMap<String, Listed>,
    #[serde(flatten)]
    pub transform: Transform,
    pub cast_shadow: bool,
    pub receive_shadow: bool,
    pub properties: Properties,
    /// The mesh's values over the patches' defaults, by the names in a program's interface: `time`,
    /// `waves[1].height`, `maps[0]`. All the meshes of one material have the same names, with
    /// [`Uniform::Numbers`] of zeros or [`Uniform::NoTexture`] where one sets none.
    pub uniforms: IndexMap<String, Uniform>,
    /// Where each of `uniforms` is written, if it is.
    #[serde(skip)]
    pub uniform_places: IndexMap<String, Span>,
    pub instances: Option<Instances>,
}

/// The value of one uniform that is not a struct or an array of samplers.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Uniform {
    /// Flat and column by column. A bool is 0 or 1.
    #[serde(serialize_with = "as_javascript")]
    Numbers(Vec<f64>),
    /// A `vec3` or an array of them, converted as the library converts colours.
    Colors(Vec<Color>),
    Texture(Texture),
    NoTexture,
}

/// As strings for JavaScript's `Number`, because JSON has no infinity.
fn as_javascript<S: Serializer>(numbers: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(numbers.iter().map(|number| format!("{number:e}").replace("inf", "Infinity")))
}

#[derive(Clone, Debug, Serialize)]
pub struct Instances {
    pub transforms: Vec<Transform>,
    /// Present if any instance has a colour. The others are white.
    pub colors: Option<Vec<Color>>,
    /// An instance that lacks one has zeros.
    pub attributes: IndexMap<String, Column>,
    /// Where each of `attributes` is first written.
    #[serde(skip)]
    pub places: IndexMap<String, Span>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Transform {
    pub position: [f64; 3],
    /// Euler angles in three.js's order XYZ.
    pub rotation: [f64; 3],
    pub scale: [f64; 3],
}

impl Transform {
    pub fn matrix(&self) -> DMat4 {
        let [x, y, z] = self.rotation;
        let rotation = DQuat::from_euler(EulerRot::XYZ, x, y, z);
        DMat4::from_scale_rotation_translation(DVec3::from(self.scale), rotation, DVec3::from(self.position))
    }
}
