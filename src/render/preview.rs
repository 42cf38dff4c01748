//! The scene that a material gets when the project has none for it.
//!
//! It is what a user would write, with what the material's first variant turns on.

use std::f64::consts::PI;
use std::sync::Arc;

use image::{Rgba, RgbaImage};
use regex::Regex;

use super::scene::{Image, Listed, Property, PropertyValue, Scene, Texture, Uniform};
use crate::base::config::{At, Either, Table};
use crate::base::stage::Stages;
use crate::base::value::Value;
use crate::base::variant::{Setting, Variant};
use crate::library::Kind;
use crate::project::Material;
use crate::project::scene::{self as written, Camera, Fog, Solid, SolidKind};

/// The revision from which three.js no longer multiplies each light by pi.
const PHYSICAL_LIGHTS: u32 = 155;

const BACKGROUND: &str = "#20242c";

/// The scene's table. Each of its parts has the place of the material's name, in the project file.
pub fn scene(material: &Material, revision: Option<u32>) -> written::Scene {
    let base = material.kinds[0].0.base().unwrap_or_default();
    let preview = Preview { material, base, variant: first_variant(material), revision };
    let shows_depth = matches!(base, "depth" | "distance");
    written::Scene {
        background: Some(preview.text(BACKGROUND)),
        camera: shows_depth.then(|| preview.at(Camera { near: 3.0, far: 7.0, ..Camera::default() })),
        fog: preview.fog().map(|fog| preview.at(fog)),
        lights: preview.lights(),
        meshes: vec![preview.at(preview.mesh())],
        ..written::Scene::default()
    }
}

struct Preview<'a> {
    material: &'a Material,
    /// Empty for own sources.
    base: &'a str,
    variant: Variant,
    revision: Option<u32>,
}

impl Preview<'_> {
    fn fog(&self) -> Option<Fog> {
        let color = Some(self.text(BACKGROUND));
        if self.is_on("fogExp2") {
            Some(Fog { color, near: None, far: None, density: Some(0.15) })
        } else if self.is_on("fog") {
            Some(Fog { color, near: Some(3.0), far: Some(8.0), density: None })
        } else {
            None
        }
    }

    fn lights(&self) -> Vec<At<Table<At<Value>>>> {
        let unit = if self.revision.is_some_and(|revision| revision < PHYSICAL_LIGHTS) { 1.0 } else { PI };
        let light = |kind: &str, intensity: f64, more: Vec<(&str, At<Value>)>| {
            let keys = [("type", self.text(kind)), ("intensity", self.number(intensity * unit))];
            self.at(self.table(keys.into_iter().chain(more)))
        };
        let position = |numbers| ("position", self.vector(numbers));
        let no_decay = || ("decay", self.number(0.0));
        let casts = ("castShadow", self.bare(Setting::Bool(self.has_shadows())));
        let (angle, penumbra) = (("angle", self.number(0.25)), ("penumbra", self.number(0.5)));
        vec![
            light("hemisphere", 0.2, vec![("color", self.text("#dfe8ff")), ("groundColor", self.text("#403830"))]),
            light("directional", 0.5, vec![position([3.0, 4.0, 5.0]), casts]),
            light("point", 0.15, vec![position([-4.0, -2.0, 2.0]), no_decay()]),
            light("spot", 0.2, vec![position([-1.0, 1.0, 4.0]), angle, penumbra, no_decay()]),
        ]
    }

    fn mesh(&self) -> written::Mesh {
        let mut mesh = written::Mesh {
            material: self.at(self.material.name.clone()),
            cast_shadow: self.has_shadows(),
            receive_shadow: self.has_shadows(),
            properties: self.properties(),
            ..written::Mesh::default()
        };
        if self.is_on("instancing") || self.is_on("instanceColor") {
            mesh.instances = Some(vec![self.table([("color", self.vector([1.0; 3]))])]);
        }
        let solid = |kind, args: &[f64]| Some(self.at(Either::Table(Solid { kind, args: args.to_vec() })));
        let tilt = Some(self.vector([0.4, 0.6, 0.0]));
        match self.base {
            "sprite" => mesh.scale = Some(self.number(3.0)),
            "points" => mesh.geometry = solid(SolidKind::Sphere, &[1.5, 24.0, 12.0]),
            "line" | "dashed" => (mesh.geometry, mesh.rotation) = (solid(SolidKind::Box, &[2.0; 3]), tilt),
            // Such shaders often ignore the camera, and expect a quad that fills clip space.
            _ if matches!(self.material.kinds[0].0, Kind::Own { raw: true, .. }) => {
                mesh.geometry = solid(SolidKind::Plane, &[2.0; 2]);
            }
            _ => (mesh.geometry, mesh.rotation) = (solid(SolidKind::Sphere, &[1.5, 64.0, 32.0]), tilt),
        }
        mesh
    }

    fn properties(&self) -> Table<At<Value>> {
        let mut properties = match self.base {
            "points" => vec![("size", self.number(0.1))],
            "dashed" => vec![("scale", self.number(8.0))],
            _ => Vec::new(),
        };
        if self.is_on("vertexColors") {
            properties.push(("vertexColors", self.bare(Setting::Bool(true))));
        }
        if !self.variant.defines.is_empty() {
            let defines = self.variant.defines.iter().map(|(name, value)| (name.as_str(), self.bare(value.clone())));
            properties.push(("defines", self.at(Value::Table(self.table(defines)))));
        }
        self.table(properties)
    }

    fn has_shadows(&self) -> bool {
        self.revision.is_some() && (self.base == "shadow" || self.is_on("shadows"))
    }

    fn is_on(&self, feature: &str) -> bool {
        self.variant.features.get(feature).is_some_and(Setting::is_on)
    }

    fn at<T>(&self, value: T) -> At<T> {
        At { value, range: self.material.span.range.clone() }
    }

    fn bare(&self, setting: Setting) -> At<Value> {
        self.at(Value::Bare(setting))
    }

    fn text(&self, text: &str) -> At<Value> {
        self.bare(Setting::Text(text.to_owned()))
    }

    fn number(&self, number: f64) -> At<Value> {
        self.bare(Setting::Float(number))
    }

    fn vector(&self, numbers: [f64; 3]) -> At<Value> {
        self.at(Value::List(numbers.map(|number| self.number(number)).into()))
    }

    fn table<'k>(&self, keys: impl IntoIterator<Item = (&'k str, At<Value>)>) -> Table<At<Value>> {
        keys.into_iter().map(|(key, value)| (self.at(key.to_owned()), value)).collect()
    }
}

/// Gives a chequerboard to the variant's maps and to the samplers that have no default, and colours to
/// vertices that need them.
pub fn decorate(scene: &mut Scene, material: &Material) {
    let mut colors = [[110, 120, 135], [230, 90, 30], [30, 140, 200], [70, 170, 70]].into_iter().cycle();
    let mut chequerboard = || {
        let [red, green, blue] = colors.next().unwrap_or_default();
        let square =
            |x, y| Rgba(if (x / 16 + y / 16) % 2 == 0 { [235, 235, 235, 255] } else { [red, green, blue, 255] });
        let image = Image::new(scene.images.len(), RgbaImage::from_fn(256, 128, square));
        scene.images.push(Arc::clone(&image));
        Texture { images: vec![image], properties: Default::default() }
    };
    let mesh = &mut scene.meshes[0];
    for (name, value) in &first_variant(material).features {
        if (name == "map" || name.ends_with("Map")) && value.is_on() && mesh.base.is_some() {
            let (value, span) = (PropertyValue::Texture(chequerboard()), mesh.span.clone());
            mesh.properties.insert(name.clone(), Property { name: name.clone(), value, key: span.clone(), span });
        }
    }
    let declared =
        material.patches.declarations.uniforms().filter(|(_, uniform)| uniform.ty.to_string() == "sampler2D");
    let sampler =
        Regex::new(r"uniform\s+(?:[a-z]+p\s+)?sampler2D\s+([0-9A-Za-z_]+)\s*;").expect("the pattern is valid");
    let sources = material.sources.iter().flat_map(Stages::iter).flat_map(|(_, source)| sampler.captures_iter(source));
    for name in declared
        .flat_map(|(_, uniform)| &uniform.names)
        .map(String::as_str)
        .chain(sources.map(|found| found.extract::<1>().1[0]))
    {
        mesh.uniforms.entry(name.into()).or_insert_with(|| Uniform::Texture(chequerboard()));
    }
    if mesh.properties.contains_key("vertexColors")
        && let Ok(vertices) = mesh.vertices()
    {
        let values = vertices.attributes["normal"].values.iter().map(|part| 0.5 + 0.5 * part).collect();
        mesh.attributes.insert("color".into(), Listed { values, span: mesh.span.clone() });
    }
}

/// The first listed variant that has a `map`, or else the first of all.
pub fn first_variant(material: &Material) -> Variant {
    let mut variants = material.listed_variants();
    let with_map = variants.iter().position(|variant| variant.features.get("map").is_some_and(Setting::is_on));
    variants.swap_remove(with_map.unwrap_or(0))
}
