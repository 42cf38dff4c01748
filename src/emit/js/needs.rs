//! How `WebGLRenderer` shows the keys of a mesh and of a scene, when it builds a program.

use crate::base::diagnostic::Result;
use crate::emit::esm::code::Code;
use crate::emit::esm::{Module, needs};
use crate::library::Pass;

/// Keys of the mesh that its shadow programs have too.
const OF_EVERY_PASS: [(&str, &str); 8] = [
    ("instancing", "parameters.instancing"),
    ("instanceColor", "parameters.instancingColor"),
    ("instanceMorph", "parameters.instancingMorph"),
    ("batching", "parameters.batching"),
    ("batchColor", "parameters.batchingColor"),
    ("skinning", "parameters.skinning"),
    ("morphTargets", "parameters.morphTargets"),
    ("morphTargetsCount", "parameters.morphTargetsCount"),
];

const OF_COLOR_PASS: [(&str, &str); 29] = [
    ("morphNormals", "parameters.morphNormals"),
    ("morphColors", "parameters.morphColors"),
    ("vertexAlphas", "parameters.vertexAlphas"),
    ("dirLights", "parameters.numDirLights"),
    ("pointLights", "parameters.numPointLights"),
    ("spotLights", "parameters.numSpotLights"),
    ("hemiLights", "parameters.numHemiLights"),
    ("rectAreaLights", "parameters.numRectAreaLights"),
    ("sunLights", "parameters.numSunLights"),
    ("spotLightMaps", "parameters.numSpotLightMaps"),
    ("lightProbeGrids", "parameters.numLightProbeGrids"),
    ("shadows", "parameters.shadowMapEnabled"),
    ("shadowMapEnabled", "renderer.shadowMap.enabled"),
    ("shadowMapType", "parameters.shadowMapType"),
    ("fog", "(parameters.fog && parameters.useFog)"),
    ("fogExp2", "(parameters.fogExp2 && parameters.useFog)"),
    ("environment", "parameters.envMap"),
    ("clippingPlanes", "parameters.numClippingPlanes"),
    ("globalClippingPlanes", "renderer.clippingPlanes.length"),
    ("toneMapping", "parameters.toneMapping"),
    ("logarithmicDepthBuffer", "parameters.logarithmicDepthBuffer"),
    ("reversedDepthBuffer", "parameters.reversedDepthBuffer"),
    ("precision", "parameters.precision"),
    ("renderTarget", "renderer.getRenderTarget()"),
    ("outputColorSpace", "parameters.outputColorSpace"),
    ("outputEncoding", "parameters.outputEncoding"),
    ("physicallyCorrectLights", "parameters.physicallyCorrectLights"),
    ("useLegacyLights", "parameters.useLegacyLights"),
    ("webgl", "(renderer.capabilities.isWebGL2 === false ? 1 : 2)"),
];

/// A shadow program tests only the keys of its mesh. For the others, it does as the material's own program did.
pub fn lack(module: &mut Module, pass: Pass) -> Result<Option<Code>> {
    let is_wanted = |key: &str| pass == Pass::Color || OF_EVERY_PASS.iter().any(|(known, _)| *known == key);
    let in_program = |key: &str| {
        let found = OF_EVERY_PASS.iter().chain(&OF_COLOR_PASS).find(|(known, _)| *known == key);
        found.map(|(_, expression)| (*expression).to_owned())
    };
    needs::lack(module, is_wanted, in_program)
}
