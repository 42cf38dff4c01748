//! How `WebGPURenderer` shows the keys of a scene when it builds a program. `parameters` is its node builder.

use crate::base::diagnostic::Result;
use crate::emit::esm::code::Code;
use crate::emit::esm::{Module, needs};

const LIGHTS: [(&str, &str); 6] = [
    ("dirLights", "isDirectionalLight"),
    ("pointLights", "isPointLight"),
    ("spotLights", "isSpotLight"),
    ("hemiLights", "isHemisphereLight"),
    ("rectAreaLights", "isRectAreaLight"),
    ("sunLights", "isSunLight"),
];

const OTHERS: [(&str, &str); 10] = [
    ("shadowMapEnabled", "renderer.shadowMap.enabled"),
    ("shadowMapType", "renderer.shadowMap.type"),
    ("receiveShadow", "parameters.object.receiveShadow"),
    ("fog", "(parameters.fogNode && parameters.material.fog)"),
    ("fogExp2", "(parameters.scene.fog?.isFogExp2 && parameters.material.fog)"),
    ("environment", "(parameters.environmentNode || parameters.material.envMap)"),
    ("toneMapping", "renderer.toneMapping"),
    ("logarithmicDepthBuffer", "renderer.logarithmicDepthBuffer"),
    ("reversedDepthBuffer", "renderer.reversedDepthBuffer"),
    ("outputColorSpace", "renderer.outputColorSpace"),
];

pub fn lack(module: &mut Module) -> Result<Option<Code>> {
    needs::lack(module, |_| true, in_program)
}

fn in_program(key: &str) -> Option<String> {
    let lights = |flag: &str| format!("parameters.lightsNode?.getLights().filter((light) => light.{flag}).length");
    if key == "shadows" {
        return Some(format!("(renderer.shadowMap.enabled && {})", lights("castShadow")));
    }
    if let Some((_, flag)) = LIGHTS.iter().find(|(known, _)| *known == key) {
        return Some(lights(flag));
    }
    OTHERS.iter().find(|(known, _)| *known == key).map(|(_, expression)| (*expression).to_owned())
}
