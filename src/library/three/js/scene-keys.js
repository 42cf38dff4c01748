// The variant keys that are not properties of the material: one for each other input of three.js's programs.

import * as THREE from 'three';

/** @typedef {import('./materials.js').Setting} Setting */
/** @typedef {Record<string, Setting>} Features */

/**
 * @typedef {object} SceneKey
 * @property {'flag' | 'count' | 'constant' | 'choice'} type
 * @property {Setting} [usual] The default, if it is not `false`, 0, the first choice or that of the renderer.
 * @property {() => Setting[]} [choices] What a choice takes.
 * @property {Setting[]} [varied] The values that a proof tries, if others bring the same declarations.
 * @property {boolean} [ofRenderer] Whether it is the renderer's property of the same name.
 * @property {string[]} [objects] The classes of object that can have it.
 * @property {(renderer: any) => boolean} [exists] Whether the release has it.
 * @property {'own' | 'shadow'} [variedFor] Only own sources, or only the shadow programs, depend on it.
 * @property {Features} [requires] Settings under which it has an effect.
 * @property {string} [partOf] The key that counts the lights of which this counts some.
 * @property {string[]} [implies] The flags that it turns on.
 * @property {string[]} [excludes] The keys that three.js cannot have with it.
 */

const CHUNKS = Object.keys(THREE.ShaderChunk);
const MESHES = ['Mesh'];
const GEOMETRIES = ['Mesh', 'Points', 'Line'];

/**
 * Whether the release's GLSL has a word, in the chunks whose names start so.
 *
 * @param {string} start
 * @param {string} word
 */
export function inChunks(start, word) {
  for (const name of CHUNKS) if (name.startsWith(start) && THREE.ShaderChunk[name].includes(word)) return true;
  return false;
}

/** @type {(start: string, word: string) => () => boolean} */
const written = (start, word) => () => inChunks(start, word);
/** @type {(name: string) => () => boolean} */
const exported = (name) => () => name in THREE;
const hasSun = written('lights_pars', 'NUM_SUN_LIGHTS');
const hasSpotMaps = written('shadowmap_pars', 'NUM_SPOT_LIGHT_COORDS');
const hasChannels = written('uv_vertex', 'MAP_UV');

/** Those that most variants are made of. Of equally small witnesses of a fault, one with these is shown. */
export const COMMON_KEYS = [
  'instancing', 'instanceColor', 'batching', 'skinning', 'morphTargets', 'vertexTangents', 'vertexAlphas', 'fog',
  'fogExp2', 'environment', 'dirLights', 'pointLights', 'spotLights', 'hemiLights', 'shadows', 'shadowMapType',
  'clippingPlanes', 'toneMapping', 'logarithmicDepthBuffer',
];

/** @type {Record<string, SceneKey>} */
const OBJECT_KEYS = {
  instancing: { type: 'flag', objects: MESHES, exists: exported('InstancedMesh'), excludes: ['batching', 'skinning'] },
  instanceColor: {
    type: 'flag',
    objects: MESHES,
    exists: written('color_', 'USE_INSTANCING_COLOR'),
    implies: ['instancing'],
  },
  batching: {
    type: 'flag',
    objects: MESHES,
    exists: exported('BatchedMesh'),
    excludes: ['skinning', 'morphTargets'],
  },
  skinning: { type: 'flag', objects: MESHES },
  morphTargets: { type: 'flag', objects: GEOMETRIES },
  vertexTangents: {
    type: 'flag',
    objects: MESHES,
    exists: written('beginnormal', 'USE_TANGENT'),
    requires: { normalMap: true },
  },
  vertexAlphas: { type: 'flag', objects: GEOMETRIES, exists: written('color_', 'USE_COLOR_ALPHA') },
  object: { type: 'choice', choices: () => GEOMETRIES, excludes: ['instancing', 'batching', 'skinning'] },
  instanceMorph: {
    type: 'flag',
    objects: MESHES,
    exists: written('morphinstance', 'USE_INSTANCING_MORPH'),
    implies: ['instancing', 'morphTargets'],
  },
  batchColor: { type: 'flag', objects: MESHES, exists: written('batching', 'USE_BATCHING_COLOR'), implies: ['batching'] },
  morphNormals: { type: 'flag', objects: GEOMETRIES, implies: ['morphTargets'] },
  morphColors: {
    type: 'flag',
    objects: GEOMETRIES,
    exists: written('morphcolor', 'USE_MORPHCOLORS'),
    implies: ['morphTargets'],
  },
  morphTargetsCount: {
    type: 'count',
    usual: 1,
    objects: GEOMETRIES,
    exists: written('morphtarget', 'MORPHTARGETS_COUNT'),
    implies: ['morphTargets'],
  },
  vertexNormals: { type: 'flag', objects: GEOMETRIES },
  pointsUvs: {
    type: 'flag',
    objects: ['Points'],
    exists: written('map_particle', 'USE_POINTS_UV'),
    requires: { map: true },
  },
  uv1: { type: 'flag', objects: GEOMETRIES, exists: hasChannels },
  uv2: { type: 'flag', objects: GEOMETRIES, exists: hasChannels },
  uv3: { type: 'flag', objects: GEOMETRIES, exists: hasChannels },
  receiveShadow: {
    type: 'flag',
    usual: true,
    // It has since become a uniform.
    exists: () => !inChunks('lights_pars', 'receiveShadow'),
    requires: { shadows: true, dirLights: 1 },
  },
};

/** @type {Record<string, SceneKey>} */
export const LIGHT_KEYS = {
  dirLights: { type: 'count' },
  pointLights: { type: 'count' },
  spotLights: { type: 'count' },
  hemiLights: { type: 'count' },
  shadows: { type: 'flag', requires: { dirLights: 1 } },
  shadowMapType: { type: 'constant', requires: { shadows: true, dirLights: 1 } },
  rectAreaLights: { type: 'count' },
  sunLights: { type: 'count', exists: hasSun },
  lightProbe: { type: 'flag', exists: written('lights_pars', 'lightProbe[') },
  lightProbeGrids: { type: 'count', exists: written('light', '_GRID') },
  dirLightsWithoutShadow: { type: 'count', partOf: 'dirLights', requires: { shadows: true, dirLights: 2 } },
  pointLightsWithoutShadow: { type: 'count', partOf: 'pointLights', requires: { shadows: true, pointLights: 2 } },
  spotLightsWithoutShadow: { type: 'count', partOf: 'spotLights', requires: { shadows: true, spotLights: 2 } },
  sunLightsWithoutShadow: { type: 'count', exists: hasSun, partOf: 'sunLights', requires: { shadows: true, sunLights: 2 } },
  spotLightMaps: { type: 'count', exists: hasSpotMaps, partOf: 'spotLights', requires: { spotLights: 2 } },
  spotLightMapsWithoutShadow: {
    type: 'count',
    exists: hasSpotMaps,
    partOf: 'spotLights',
    requires: { spotLights: 2, spotLightsWithoutShadow: 2 },
  },
  shadowMapEnabled: { type: 'flag', usual: true, requires: { shadows: true, dirLights: 1 } },
  firstFrame: { type: 'flag', variedFor: 'shadow' },
};

/** @type {Record<string, SceneKey>} */
const RENDERER_KEYS = {
  fog: { type: 'flag' },
  fogExp2: { type: 'flag', implies: ['fog'] },
  environment: { type: 'flag', exists: () => 'environment' in new THREE.Scene() },
  clippingPlanes: { type: 'count' },
  toneMapping: { type: 'constant', ofRenderer: true, varied: ['NoToneMapping', 'LinearToneMapping'] },
  logarithmicDepthBuffer: { type: 'flag' },
  precision: { type: 'choice', choices: () => ['highp', 'mediump', 'lowp'] },
  globalClippingPlanes: { type: 'count' },
  renderTarget: { type: 'flag', requires: { toneMapping: 'LinearToneMapping' } },
  transmissionPass: {
    type: 'flag',
    exists: written('transmission', 'transmissionSamplerMap'),
    requires: { toneMapping: 'LinearToneMapping' },
  },
  reversedDepthBuffer: {
    type: 'flag',
    exists: ({ capabilities }) => 'reversedDepthBuffer' in capabilities || 'reverseDepthBuffer' in capabilities,
  },
  outputColorSpace: { type: 'constant', ofRenderer: true, varied: ['LinearSRGBColorSpace'] },
  outputEncoding: { type: 'constant', ofRenderer: true, varied: ['sRGBEncoding'] },
  gammaInput: { type: 'flag', ofRenderer: true, requires: { map: true } },
  gammaOutput: { type: 'flag', ofRenderer: true },
  physicallyCorrectLights: { type: 'flag', ofRenderer: true },
  useLegacyLights: { type: 'flag', ofRenderer: true },
  webgl: { type: 'choice', choices: () => [1, 2], varied: [] },
  multiview: { type: 'flag', varied: [], exists: () => String(THREE.WebGLRenderer).includes('new WebGLMultiview(') },
};

/** The members of `material.extensions` that only WebGL 1 needs. */
const hasWebGl1Extensions = () => 'derivatives' in new THREE.ShaderMaterial().extensions;

/** @type {Record<string, SceneKey>} */
export const EXTENSION_KEYS = {
  clipCullDistance: { type: 'flag' },
  multiDraw: { type: 'flag' },
  derivatives: { type: 'flag', variedFor: 'own', exists: hasWebGl1Extensions },
  fragDepth: { type: 'flag', variedFor: 'own', exists: hasWebGl1Extensions },
  drawBuffers: { type: 'flag', variedFor: 'own', exists: hasWebGl1Extensions },
  shaderTextureLOD: { type: 'flag', variedFor: 'own', exists: hasWebGl1Extensions },
};

/** @type {Map<string, SceneKey>} */
export const SCENE_KEYS = new Map(
  Object.entries({ ...OBJECT_KEYS, ...LIGHT_KEYS, ...RENDERER_KEYS, ...EXTENSION_KEYS }),
);

/** Maps that are not read at a mesh's UVs. */
const UNPLACED_MAPS = ['envMap', 'matcap', 'gradientMap'];

/**
 * The keys that describe the texture of a map, in this release.
 *
 * @param {string} map
 * @returns {[string, SceneKey][]}
 */
export function textureKeys(map) {
  /** @type {[string, SceneKey][]} */
  const keys = [];
  if (!UNPLACED_MAPS.includes(map) && 'channel' in SAMPLE_TEXTURE) {
    keys.push([`${map}Channel`, { type: 'choice', choices: () => [0, 1, 2, 3] }]);
  }
  if (isDecodedInGlsl(map)) {
    keys.push([`${map}Encoding`, { type: 'constant', usual: 'LinearEncoding', varied: ['sRGBEncoding'] }]);
  }
  if ((map === 'map' || map === 'emissiveMap') && inChunks(`${map.toLowerCase()}_`, 'DECODE_VIDEO_TEXTURE')) {
    keys.push([`${map}Video`, { type: 'flag' }]);
  }
  if (map === 'normalMap' && inChunks('normal_', 'USE_PACKED_NORMALMAP')) keys.push(['normalMapPacked', { type: 'flag' }]);
  if (map === 'envMap') {
    keys.push(['envMapType', { type: 'choice', choices: envMapTypes }], ['envMapRefraction', { type: 'flag' }]);
  }
  return keys;
}

const SAMPLE_TEXTURE = new THREE.Texture();

/** @param {string} map */
function isDecodedInGlsl(map) {
  return THREE.ShaderChunk.map_fragment.includes('TexelToLinear') && inChunks('', `${map}TexelToLinear`);
}

function envMapTypes() {
  const types = ['cube', 'prefiltered'];
  // Later releases turn any other layout into a cube before a shader sees it.
  if (inChunks('envmap_fragment', 'ENVMAP_TYPE_EQUIREC')) types.push('equirectangular');
  if (inChunks('envmap_fragment', 'ENVMAP_TYPE_SPHERE')) types.push('spherical');
  return types;
}
