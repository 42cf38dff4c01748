//! The scene that a material gets when the project has none for it.

use std::sync::Arc;

use image::{Rgba, RgbaImage};
use regex::Regex;

use super::scene::{Image, Property, Scene, Texture, Uniform, Value};
use crate::library::Kind;
use crate::project::Material;
use crate::source::{Owner, Source};
use crate::stage::Stages;
use crate::variant::Setting;

const STAGE: &str = r##"background = "#20242c"
lights = [
  { type = "hemisphere", color = "#dfe8ff", groundColor = "#403830", intensity = 0.5 },
  { type = "directional", position = [3, 4, 5], intensity = 1.0 },
  { type = "spot", position = [-1, 1, 4], angle = 0.25, penumbra = 0.5, decay = 0, intensity = 0.6 },
]
"##;

/// A scene's table, as a user would write it. It has the first of each define that `variants` lists.
pub fn source(material: &Material) -> Arc<Source> {
    let shape = match &material.kinds[0].0 {
        Kind::Base(base) if base == "sprite" => "scale = 3",
        Kind::Base(base) if base == "points" => {
            "geometry = { type = \"sphere\", args = [1.5, 24, 12] }\nproperties.size = 0.1"
        }
        // Such shaders often ignore the camera, and expect a quad that fills clip space.
        Kind::Own { raw: true, .. } => "geometry = { type = \"plane\", args = [2, 2] }",
        _ => "geometry = { type = \"sphere\", args = [1.5, 64, 32] }\nrotation = [0.4, 0.6, 0]",
    };
    let mut text = format!("{STAGE}\n[[meshes]]\nmaterial = {}\n{shape}\n", toml::Value::from(material.name.as_str()));
    let first =
        material.variants.as_ref().and_then(|variants| variants.product().into_iter().next()).unwrap_or_default();
    for (name, value) in &first.defines {
        let value = if let Setting::Text(text) = value {
            toml::Value::from(text.as_str()).to_string()
        } else {
            value.to_string()
        };
        text += &format!("properties.defines.{name} = {value}\n");
    }
    if ["instancing", "instanceColor"].iter().any(|feature| first.features.get(*feature).is_some_and(Setting::is_on)) {
        text += "instances = [{ color = [1, 1, 1] }]\n";
    }
    Source::new(format!("<preview of {}>", material.name), &text, Owner::Generated)
}

/// Gives a chequerboard to the samplers that have no default, and to `map` if a variant has one.
pub fn add_textures(scene: &mut Scene, material: &Material) {
    let mut chequerboard = |dark: [u8; 4]| {
        let square = |x, y| Rgba(if (x / 16 + y / 16) % 2 == 0 { [235, 235, 235, 255] } else { dark });
        let image = Image::new(scene.images.len(), RgbaImage::from_fn(256, 128, square));
        scene.images.push(Arc::clone(&image));
        Texture { images: vec![image], properties: Default::default() }
    };
    let mesh = &mut scene.meshes[0];
    let has_map =
        material.listed_variants().iter().any(|variant| variant.features.get("map").is_some_and(Setting::is_on));
    if has_map && mesh.base.is_some() {
        let (value, span) = (Value::Texture(chequerboard([110, 120, 135, 255])), mesh.span.clone());
        mesh.properties.insert("map".into(), Property { name: "map".into(), value, key: span.clone(), span });
    }
    let mut colors = [[230, 90, 30, 255], [30, 140, 200, 255], [70, 170, 70, 255]].into_iter().cycle();
    let declared =
        material.patches.declarations.uniforms().filter(|(_, uniform)| uniform.ty.to_string() == "sampler2D");
    let sampler =
        Regex::new(r"uniform\s+(?:[a-z]+p\s+)?sampler2D\s+([0-9A-Za-z_]+)\s*;").expect("the pattern is valid");
    let sources =
        material.sources.iter().flat_map(Stages::iter).flat_map(|(_, source)| sampler.captures_iter(source.text()));
    for name in declared.map(|(name, _)| name).chain(sources.map(|found| found.extract::<1>().1[0])) {
        let texture = || Uniform::Texture(chequerboard(colors.next().unwrap_or_default()));
        mesh.uniforms.entry(name.into()).or_insert_with(texture);
    }
}
