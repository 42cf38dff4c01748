//! A scene's lights as uniforms in view space, with three.js's units and defaults.

use std::f64::consts::{FRAC_PI_3, PI};

use glam::{DMat4, DVec3};

use super::keys::Keys;
use super::{Uniforms, unsupported};
use crate::base::diagnostic::Result;
use crate::base::variant::{Setting, Settings};
use crate::library::folder::Folder;
use crate::render::scene::{Color, Light, LightKind};

const WHITE: Color = Color::Linear([1.0; 3]);

/// Each kind that has an array: the feature that counts it, and the array's name.
const ARRAYS: [(LightKind, &str, &str); 4] = [
    (LightKind::Directional, "dirLights", "directionalLights"),
    (LightKind::Point, "pointLights", "pointLights"),
    (LightKind::Spot, "spotLights", "spotLights"),
    (LightKind::Hemisphere, "hemiLights", "hemisphereLights"),
];

pub struct Lights {
    /// How many there are of each kind, by feature.
    pub counts: Settings,
    pub uniforms: Uniforms,
}

/// The members of one light's struct. The first is its colour.
type Members = Vec<(&'static str, Vec<f64>)>;

impl Lights {
    pub fn new(folder: &Folder, lights: &[Light], view: DMat4) -> Result<Lights> {
        let mut shining = Vec::new();
        for light in lights {
            shining.extend(members(folder, light, view)?.map(|members| (light.kind, members)));
        }
        let of_kind = |wanted| shining.iter().filter(move |(kind, _)| *kind == wanted).map(|(_, members)| members);

        let ambient: DVec3 = of_kind(LightKind::Ambient).map(|members| DVec3::from_slice(&members[0].1)).sum();
        let mut uniforms = Uniforms::from_iter([("ambientLightColor".into(), vector(ambient))]);
        let mut counts = Settings::new();
        for (kind, feature, array) in ARRAYS {
            counts.insert(feature.into(), Setting::Int(of_kind(kind).count() as i64));
            for (index, members) in of_kind(kind).enumerate() {
                uniforms
                    .extend(members.iter().map(|(name, value)| (format!("{array}[{index}].{name}"), value.clone())));
            }
        }
        Ok(Lights { counts, uniforms })
    }
}

/// `None` for a light that is not visible.
fn members(folder: &Folder, light: &Light, view: DMat4) -> Result<Option<Members>> {
    let mut keys = Keys::new(&light.properties);
    if keys.flag("castShadow", false)? {
        return Err(unsupported(folder, "shadows", &light.properties["castShadow"].key));
    }
    let visible = keys.flag("visible", true)?;
    let mut intensity = keys.number("intensity", 1.0)?;
    // Lumens are another way to give the intensity of a light that has a place.
    let steradians = match light.kind {
        LightKind::Point => Some(4.0 * PI),
        LightKind::Spot => Some(PI),
        _ => None,
    };
    if let Some(steradians) = steradians {
        intensity = keys.number("power", intensity * steradians)? / steradians;
    }
    let mut color = |key| keys.color(key, WHITE).map(|color| vector(DVec3::from(color) * intensity));

    let place = light.position.map_or(if light.kind == LightKind::Point { DVec3::ZERO } else { DVec3::Y }, DVec3::from);
    let target = light.target.map_or(DVec3::ZERO, DVec3::from);
    let direction = ("direction", vector(view.transform_vector3(place - target).normalize_or_zero()));
    let mut members = match light.kind {
        LightKind::Ambient | LightKind::Point => vec![("color", color("color")?)],
        LightKind::Directional | LightKind::Spot => vec![("color", color("color")?), direction],
        LightKind::Hemisphere => vec![("skyColor", color("color")?), ("groundColor", color("groundColor")?), direction],
        LightKind::RectArea | LightKind::Sun | LightKind::Probe => {
            return Err(unsupported(folder, "lights of this type", &light.span));
        }
    };
    if steradians.is_some() {
        members.push(("position", vector(view.transform_point3(place))));
        members.push(("distance", vec![keys.number("distance", 0.0)?]));
        members.push(("decay", vec![keys.number("decay", 2.0)?]));
    }
    if light.kind == LightKind::Spot {
        let (angle, penumbra) = (keys.number("angle", FRAC_PI_3)?, keys.number("penumbra", 0.0)?);
        members.push(("coneCos", vec![angle.cos()]));
        members.push(("penumbraCos", vec![(angle * (1.0 - penumbra)).cos()]));
    }
    keys.finish("this light", folder)?;
    Ok(visible.then_some(members))
}

fn vector(value: DVec3) -> Vec<f64> {
    value.to_array().into()
}
