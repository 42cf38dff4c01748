//! The scene that a material gets when the project has none for it.
//!
//! It is written as a user would write it, with what the material's first variant turns on.

use std::f64::consts::PI;
use std::sync::Arc;

use image::{Rgba, RgbaImage};
use regex::Regex;

use super::scene::{Image, Listed, Property, PropertyValue, Scene, Texture, Uniform};
use crate::base::source::{Owner, Source};
use crate::base::stage::Stages;
use crate::base::variant::{Setting, Variant};
use crate::library::Kind;
use crate::project::Material;

/// The revision from which three.js no longer multiplies each light by pi.
const PHYSICAL_LIGHTS: u32 = 155;

const SPHERE: &str = "geometry = { type = \"sphere\", args = [1.5, 64, 32] }\nrotation = [0.4, 0.6, 0]";

/// The text of the scene's table.
pub fn source(material: &Material, revision: Option<u32>) -> Arc<Source> {
    let variant = first_variant(material);
    let is_on = |feature: &str| variant.features.get(feature).is_some_and(Setting::is_on);
    let base = material.kinds[0].0.base().unwrap_or_default();
    let unit = if revision.is_some_and(|revision| revision < PHYSICAL_LIGHTS) { 1.0 } else { PI };
    let casts = revision.is_some() && (base == "shadow" || is_on("shadows"));

    let mut lines = vec!["background = \"#20242c\"".to_owned()];
    let mut add = |wanted: bool, line: &str| lines.extend(wanted.then(|| line.to_owned()));
    add(matches!(base, "depth" | "distance"), "camera = { near = 3, far = 7 }");
    add(is_on("fogExp2"), "fog = { color = \"#20242c\", density = 0.15 }");
    add(is_on("fog") && !is_on("fogExp2"), "fog = { color = \"#20242c\", near = 3, far = 8 }");
    let lights = [
        ("hemisphere", 0.2, "color = \"#dfe8ff\"\ngroundColor = \"#403830\"".to_owned()),
        ("directional", 0.5, format!("position = [3, 4, 5]\ncastShadow = {casts}")),
        ("point", 0.15, "position = [-4, -2, 2]\ndecay = 0".to_owned()),
        ("spot", 0.2, "position = [-1, 1, 4]\nangle = 0.25\npenumbra = 0.5\ndecay = 0".to_owned()),
    ];
    for (kind, intensity, keys) in lights {
        add(true, &format!("[[lights]]\ntype = \"{kind}\"\nintensity = {}\n{keys}", intensity * unit));
    }

    add(true, &format!("[[meshes]]\nmaterial = {}", toml::Value::from(material.name.as_str())));
    add(casts, "castShadow = true\nreceiveShadow = true");
    add(is_on("instancing") || is_on("instanceColor"), "instances = [{ color = [1, 1, 1] }]");
    let shape = match base {
        "sprite" => "scale = 3",
        "points" => "geometry = { type = \"sphere\", args = [1.5, 24, 12] }\nproperties.size = 0.1",
        "line" => "geometry = { type = \"box\", args = [2, 2, 2] }\nrotation = [0.4, 0.6, 0]",
        "dashed" => "geometry = { type = \"box\", args = [2, 2, 2] }\nrotation = [0.4, 0.6, 0]\nproperties.scale = 8",
        // Such shaders often ignore the camera, and expect a quad that fills clip space.
        _ if matches!(material.kinds[0].0, Kind::Own { raw: true, .. }) => {
            "geometry = { type = \"plane\", args = [2, 2] }"
        }
        _ => SPHERE,
    };
    add(true, shape);
    add(is_on("vertexColors"), "properties.vertexColors = true");
    for (name, value) in &variant.defines {
        let value =
            if let Setting::Text(text) = value { toml::Value::from(&**text).to_string() } else { value.to_string() };
        add(true, &format!("properties.defines.{name} = {value}"));
    }
    Source::new(format!("<preview of {}>", material.name), &lines.join("\n"), Owner::Generated)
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
