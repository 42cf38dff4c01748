//! What a mesh's properties mean: its variant, its uniforms and its textures.

use super::keys::Keys;
use super::state::MaterialState;
use super::{Uniforms, World};
use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::base::variant::{Setting, Settings, Variant};
use crate::library::Kind;
use crate::library::folder::manifest::{self, Feature};
use crate::library::folder::{describe, setup};
use crate::render::scene::{Color, Fog, Mesh, Property, PropertyValue, Texture, Uniform, Vertices};

pub struct Material<'a> {
    /// It may name features that the folder does not have, which then change nothing.
    pub variant: Variant,
    pub uniforms: Uniforms,
    pub textures: Vec<Binding<'a>>,
    pub state: MaterialState,
}

pub struct Binding<'a> {
    pub sampler: &'a str,
    pub texture: &'a Texture,
    /// Whether the texture's `offset`, `repeat`, `rotation` and `center` go to `<sampler>Transform`.
    pub transformed: bool,
}

impl<'a> Material<'a> {
    pub fn new(world: &World<'a>, kind: &'a Kind, mesh: &'a Mesh, vertices: &Vertices) -> Result<Self> {
        let manifest = &world.folder.manifest;
        let is_base = matches!(kind, Kind::Base(_));
        let mut keys = Keys::new(&mesh.properties);
        let state = MaterialState::read(&mut keys)?;
        let mut features = implied_features(world, mesh, vertices, &mut keys, kind)?;
        features.extend(state.features());

        let mut textures = Vec::new();
        for (key, feature) in manifest.features(kind) {
            if features.contains_key(key) {
                continue;
            }
            let Some(property) = keys.get(key) else { continue };
            let value = if feature.texture {
                textures.push(Binding { sampler: key, texture: property.texture()?, transformed: true });
                Setting::Bool(true)
            } else {
                setting(key, feature, property)?
            };
            features.insert(key.into(), value);
        }
        if is_base && !vertices.attributes.contains_key("normal") && !features.contains_key("normalMap") {
            features.insert("flatShading".into(), Setting::Bool(true));
        }

        let mut uniforms = Uniforms::default();
        for (key, property) in manifest.properties(kind) {
            let mut value = numbers(&mut keys, key, property)?;
            if let Some((times, factor)) = property.times.as_ref().and_then(|key| Some((key, manifest.property(key)?)))
            {
                let factor = numbers(&mut keys, times, factor)?[0];
                value.iter_mut().for_each(|number| *number *= factor);
            }
            // As in three.js, own sources get their values from `uniforms` alone.
            if is_base {
                uniforms.insert(property.uniform(key).into(), value);
            }
        }
        keys.finish(&describe(kind), world.folder)?;

        for (name, uniform) in &mesh.uniforms {
            match uniform {
                Uniform::Numbers(numbers) => uniforms.extend([(name.clone(), numbers.clone())]),
                Uniform::Colors(colors) => {
                    uniforms.extend([(name.clone(), colors.iter().flat_map(|color| color.linear()).collect())]);
                }
                Uniform::Texture(texture) => textures.push(Binding { sampler: name, texture, transformed: false }),
                Uniform::NoTexture => {}
            }
        }
        Ok(Material { variant: Variant { features, defines: Settings::new() }, uniforms, textures, state })
    }
}

/// The features that follow from the scene and the geometry.
fn implied_features(world: &World, mesh: &Mesh, vertices: &Vertices, keys: &mut Keys, kind: &Kind) -> Result<Settings> {
    let fogged = kind.takes_fog() && keys.flag("fog", true)?;
    let fog = if fogged { world.scene.fog } else { None };
    let colored = keys.flag("vertexColors", false)?;
    let switches = [
        ("instancing", mesh.instances.is_some()),
        ("instanceColor", mesh.instances.as_ref().is_some_and(|instances| instances.colors.is_some())),
        ("vertexColors", colored),
        ("vertexAlphas", colored && vertices.attributes.get("color").is_some_and(|color| color.width == 4)),
        ("fog", matches!(fog, Some(Fog::Linear { .. }))),
        ("fogExp2", matches!(fog, Some(Fog::Exponential { .. }))),
    ];
    let switches = switches.into_iter().map(|(key, on)| (key.into(), Setting::Bool(on)));
    Ok(switches.chain(world.lights.counts.clone()).chain(world.renderer.clone()).collect())
}

/// A scene's value for a feature.
pub fn setting(key: &str, feature: &Feature, property: &Property) -> Result<Setting> {
    let value = match &property.value {
        PropertyValue::Bool(on) => Setting::Bool(*on),
        PropertyValue::Number(number) if number.fract() == 0.0 => Setting::Int(*number as i64),
        PropertyValue::Number(number) => Setting::Float(*number),
        PropertyValue::Text(name) => Setting::Text(name.clone()),
        _ => return Err(property.expected("`true`, `false`, a number or a name")),
    };
    match setup::refusal(key, feature, &value) {
        Some(fault) => Err(Error::from(Diagnostic { code: Code::Config, ..fault }).at(&property.span)),
        None => Ok(value),
    }
}

/// The value of a property, of the same type as its default.
fn numbers<'a>(keys: &mut Keys<'a>, key: &'a str, property: &manifest::Property) -> Result<Vec<f64>> {
    Ok(match &*property.default {
        manifest::DefaultValue::Number(default) => vec![keys.number(key, *default)?],
        manifest::DefaultValue::Color(default) => {
            keys.color(key, Color::parse(default).expect("the manifest's colours were checked"))?.into()
        }
        manifest::DefaultValue::Numbers(default) => match keys.get(key) {
            None => default.clone(),
            Some(Property { value: PropertyValue::Numbers(given), .. }) if given.len() == default.len() => {
                given.clone()
            }
            Some(given) => return Err(given.expected(&format!("a list of {} numbers", default.len()))),
        },
    })
}
