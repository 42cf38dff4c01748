//! Turns `needs` into the tests that a module makes of a material, of its mesh and of its program.

use super::code::Code;
use super::{Module, Script};
use crate::base::diagnostic::{self, Diagnostic, Result};
use crate::base::variant::Setting;

const NEEDS: Script = Script(include_str!("runtime/needs.js"));

/// What shows a variant key when the app runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Witness {
    /// An expression of `material`.
    Material(String),
    /// One of `mesh`.
    Mesh(&'static str),
    /// Only the renderer knows it, when it builds a program.
    Scene,
}

const OF_MESH: [(&str, &str); 18] = [
    ("instancing", "mesh.isInstancedMesh"),
    ("instanceColor", "mesh.instanceColor"),
    ("instanceMorph", "mesh.morphTexture"),
    ("batching", "mesh.isBatchedMesh"),
    ("batchColor", "mesh._colorsTexture"),
    ("skinning", "mesh.isSkinnedMesh"),
    ("morphTargets", "mesh.geometry.morphAttributes.position"),
    ("morphNormals", "mesh.geometry.morphAttributes.normal"),
    ("morphColors", "mesh.geometry.morphAttributes.color"),
    ("morphTargetsCount", "mesh.geometry.morphAttributes.position?.length"),
    ("vertexTangents", "mesh.geometry.attributes.tangent"),
    ("vertexAlphas", "(mesh.geometry.attributes.color?.itemSize === 4)"),
    ("vertexNormals", "mesh.geometry.attributes.normal"),
    ("pointsUvs", "mesh.geometry.attributes.uv"),
    ("uv1", "mesh.geometry.attributes.uv1"),
    ("uv2", "mesh.geometry.attributes.uv2"),
    ("uv3", "mesh.geometry.attributes.uv3"),
    ("object", "(mesh.isPoints ? 'Points' : mesh.isLine ? 'Line' : 'Mesh')"),
];

#[rustfmt::skip]
const OF_SCENE: [&str; 39] = [
    "receiveShadow", "dirLights", "pointLights", "spotLights", "hemiLights", "rectAreaLights", "sunLights", "shadows",
    "shadowMapType", "shadowMapEnabled", "lightProbe", "lightProbeGrids", "spotLightMaps", "firstFrame",
    "dirLightsWithoutShadow", "pointLightsWithoutShadow", "spotLightsWithoutShadow", "sunLightsWithoutShadow",
    "spotLightMapsWithoutShadow", "fog", "fogExp2", "environment", "clippingPlanes", "globalClippingPlanes",
    "toneMapping", "logarithmicDepthBuffer", "reversedDepthBuffer", "precision", "renderTarget", "transmissionPass",
    "outputColorSpace", "outputEncoding", "gammaInput", "gammaOutput", "physicallyCorrectLights", "useLegacyLights",
    "webgl", "multiview", "envMapType",
];

/// The keys that are members of `material.extensions`.
pub const EXTENSIONS: [&str; 6] =
    ["clipCullDistance", "multiDraw", "derivatives", "fragDepth", "drawBuffers", "shaderTextureLOD"];

impl Witness {
    pub fn of(key: &str) -> Witness {
        if let Some((_, expression)) = OF_MESH.iter().find(|(known, _)| *known == key) {
            return Witness::Mesh(expression);
        }
        if OF_SCENE.contains(&key) {
            return Witness::Scene;
        }
        for (suffix, property) in [("Channel", "channel"), ("Encoding", "encoding"), ("Video", "isVideoTexture")] {
            if let Some(map) = key.strip_suffix(suffix) {
                return Witness::Material(format!("material.{map}?.{property}"));
            }
        }
        Witness::Material(match key {
            "physical" => "material.isMeshPhysicalMaterial".to_owned(),
            _ if EXTENSIONS.contains(&key) => format!("material.extensions?.{key}"),
            _ => format!("material.{key}"),
        })
    }
}

/// The `Lack` of `runtime/types.d.ts` for some of a material's needs, unless there are none. `in_program` gives an
/// expression of `parameters` and `renderer` for a key of the mesh or the scene, if the target has one.
pub fn lack(
    module: &mut Module,
    is_wanted: impl Fn(&str) -> bool,
    in_program: impl Fn(&str) -> Option<String>,
) -> Result<Option<Code>> {
    let mut needs = Vec::new();
    for (key, need) in module.material().needs.iter().filter(|(key, _)| is_wanted(key)) {
        let mut fields = vec![("name", Code::text(&describe(key, &need.value)))];
        let mut test = |field, parameters: &str, expression: &str| {
            fields
                .push((field, Code::Raw(format!("({parameters}) => {}", condition(module, expression, &need.value)))));
        };
        let (witness, of_program) = (Witness::of(key), in_program(key));
        let is_name = key.chars().all(|c| c.is_ascii_alphanumeric());
        match &witness {
            Witness::Material(expression) if is_name => test("material", "material", expression),
            Witness::Mesh(expression) => test("mesh", "mesh", expression),
            Witness::Scene if of_program.is_some() => {}
            _ => {
                let message = format!("a module cannot tell whether a program has `{key}`");
                let fault = Diagnostic::new(diagnostic::Code::Untranslatable, message).at(need.span.clone());
                return Err(fault.help("list it under `variants`, and not under `needs`").into());
            }
        }
        if let Some(expression) = of_program {
            test("program", "parameters, renderer", &expression);
        }
        needs.push(Code::object(fields));
    }
    if needs.is_empty() {
        return Ok(None);
    }
    module.include(NEEDS);
    Ok(Some(Code::around("needing(", Code::Array(needs), ")")))
}

fn describe(key: &str, value: &Setting) -> String {
    match value {
        Setting::Bool(true) => format!("`{key}`"),
        Setting::Bool(false) => format!("`{key}` off"),
        Setting::Int(_) | Setting::Float(_) => format!("`{key}` at {value} or more"),
        Setting::Text(_) => format!("`{key}` at {value}"),
    }
}

fn condition(module: &mut Module, expression: &str, needed: &Setting) -> String {
    match needed {
        Setting::Bool(true) => expression.to_owned(),
        Setting::Bool(false) => format!("!{expression}"),
        Setting::Int(_) | Setting::Float(_) => format!("{expression} >= {needed}"),
        Setting::Text(_) => format!("{expression} === {}", value_of(module, needed).write(0)),
    }
}

/// A variant's setting as three.js holds it. The check has made sure that a constant's name is one.
pub fn value_of(module: &mut Module, setting: &Setting) -> Code {
    let Setting::Text(text) = setting else { return Code::raw(setting) };
    let is_word = text.chars().all(|c| c.is_ascii_alphanumeric());
    let is_constant = text.chars().skip(1).any(|c| c.is_ascii_uppercase());
    if is_word && is_constant { module.import(text) } else { Code::text(text) }
}
