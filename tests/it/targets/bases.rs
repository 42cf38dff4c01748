//! Every base of three.js, bare and with many features, reaches every target.

use serde_json::json;

use crate::support::{Folder, three};

const LIT: &str = "shadows = true, dirLights = 1, pointLights = 1, spotLights = 2, hemiLights = 1";
const MOVED: &str = "skinning = true, morphTargets = true, clippingPlanes = 2";
const SURFACE: &str = "map = true, alphaMap = true, alphaTest = 0.5, fog = true, logarithmicDepthBuffer = true";
const BUMPY: &str = "normalMap = true, displacementMap = true, side = 'DoubleSide'";

/// Each base with the features that every release in these tests has for it.
fn featured() -> Vec<(&'static str, String)> {
    vec![
        ("basic", format!("{MOVED}, {SURFACE}, envMap = true, vertexColors = true")),
        ("lambert", format!("{LIT}, {SURFACE}, envMap = true, aoMap = true, emissiveMap = true")),
        ("phong", format!("{LIT}, {MOVED}, {SURFACE}, bumpMap = true, flatShading = true, specularMap = true")),
        ("standard", format!("{LIT}, {MOVED}, {SURFACE}, {BUMPY}, envMap = true, roughnessMap = true")),
        ("physical", format!("{LIT}, {BUMPY}, envMap = true, toneMapping = 'ACESFilmicToneMapping'")),
        ("toon", format!("{LIT}, {SURFACE}, gradientMap = true")),
        ("matcap", format!("{MOVED}, {BUMPY}, matcap = true")),
        ("normal", format!("skinning = true, morphTargets = true, {BUMPY}")),
        ("depth", format!("{MOVED}, map = true, displacementMap = true")),
        ("distance", format!("{MOVED}, map = true, alphaTest = 0.5")),
        ("points", "map = true, fog = true, vertexColors = true, clippingPlanes = 1".into()),
        ("sprite", "map = true, fog = true, sizeAttenuation = false".into()),
        ("dashed", "fog = true, vertexColors = true, logarithmicDepthBuffer = true".into()),
        ("shadow", format!("{LIT}, shadowMapType = 'PCFSoftShadowMap', fog = true")),
    ]
}

/// A pipeline takes Chromium seconds on a CPU, so only the `extra` materials make one.
fn judge(revision: u32, extra: &[(&str, &str)]) {
    let featured = featured();
    let bare = featured.iter().map(|(base, _)| (*base, ""));
    let materials =
        bare.chain(featured.iter().map(|(base, features)| (*base, features.as_str()))).chain(extra.iter().copied());
    let mut project = format!("library = {:?}\n", three(revision));
    let mut pipelines = json!({});
    for (index, (base, features)) in materials.enumerate() {
        project += &format!("[materials.{base}{index}]\nbase = '{base}'\nvariants = {{ {features} }}\n");
        if index >= 2 * featured.len() {
            pipelines[format!("{base}{index}")] = "pipeline".into();
        }
    }
    let programs = super::build_and_judge(&Folder::with(&[("shadergraft.toml", &project)]), &pipelines);
    assert!(programs >= 28 + extra.len(), "only {programs} programs were built");
}

#[test]
fn in_glsl_es_100() {
    judge(107, &[("points", "map = true")]);
}

#[test]
fn in_r126() {
    let physical =
        "environment = true, instanceColor = true, transmission = 0.5, transmissionMap = true, clearcoat = 1.0";
    judge(126, &[("physical", physical), ("phong", "shadows = true, dirLights = 1, shadowMapType = 'VSMShadowMap'")]);
}

#[test]
fn in_r188() {
    let physical = "environment = true, transmission = 0.5, dispersion = 1.0, clearcoat = 1.0, sheen = 1.0, \
        iridescence = 1.0, anisotropy = 1.0, vertexTangents = true, normalMap = true, dirLights = 1";
    let many_varyings = "map = true, alphaMap = true, aoMap = true, lightMap = true, emissiveMap = true, normalMap = true, \
        roughnessMap = true, metalnessMap = true, shadows = true, spotLights = 3, fog = true, vertexColors = true";
    let extra = [
        ("physical", physical),
        ("standard", many_varyings),
        ("basic", "batching = true, alphaHash = true, dithering = true"),
        ("depth", MOVED),
        ("lambert", "instanceColor = true, shadows = true, pointLights = 1, shadowMapType = 'BasicShadowMap'"),
    ];
    judge(188, &extra);
}
