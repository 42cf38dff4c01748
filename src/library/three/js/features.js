// The keys that a variant can have, learnt by looking at the release.

import * as THREE from 'three';
import { constantsFor, createMaterial, isMap, objectClassOf, propertiesOf } from './materials.js';
import { Refusal } from './refusal.js';

/** @typedef {import('./materials.js').Kind} Kind */
/** @typedef {import('./materials.js').Setting} Setting */
/** @typedef {{ name: string, values: Setting[], adds?: boolean }} Feature */

/** @type {(name: string) => () => boolean} */
const inChunks = (name) => () => Object.values(THREE.ShaderChunk).some((chunk) => chunk.includes(name));
const MESHES = ['Mesh'];
const GEOMETRIES = ['Mesh', 'Points', 'Line'];

/**
 * What is not a property of the material: its type, the objects that can have it, and whether the release does.
 *
 * @type {Map<string, { type: 'flag' | 'count' | 'constant', objects?: string[], exists?: () => boolean }>}
 */
export const SCENE_FEATURES = new Map([
  ['instancing', { type: 'flag', objects: MESHES, exists: () => 'InstancedMesh' in THREE }],
  ['instanceColor', { type: 'flag', objects: MESHES, exists: inChunks('USE_INSTANCING_COLOR') }],
  ['batching', { type: 'flag', objects: MESHES, exists: () => 'BatchedMesh' in THREE }],
  ['skinning', { type: 'flag', objects: MESHES }],
  ['morphTargets', { type: 'flag', objects: GEOMETRIES }],
  ['vertexTangents', { type: 'flag', objects: MESHES, exists: inChunks('USE_TANGENT') }],
  ['vertexAlphas', { type: 'flag', objects: GEOMETRIES, exists: inChunks('USE_COLOR_ALPHA') }],
  ['fog', { type: 'flag' }],
  ['fogExp2', { type: 'flag' }],
  ['environment', { type: 'flag', exists: () => 'environment' in new THREE.Scene() }],
  ['dirLights', { type: 'count' }],
  ['pointLights', { type: 'count' }],
  ['spotLights', { type: 'count' }],
  ['hemiLights', { type: 'count' }],
  ['shadows', { type: 'flag' }],
  ['shadowMapType', { type: 'constant' }],
  ['clippingPlanes', { type: 'count' }],
  ['toneMapping', { type: 'constant' }],
  ['logarithmicDepthBuffer', { type: 'flag' }],
]);

/**
 * The keys that have been found good, by the class of the material.
 *
 * @type {Map<string, Set<string>>}
 */
const keysByType = new Map();

/**
 * Fails unless a variant of this material can have the key.
 *
 * @param {string} key
 * @param {Kind} kind
 * @param {any} material
 */
export function requireKey(key, kind, material) {
  const keys = keysByType.get(material.type) ?? new Set();
  keysByType.set(material.type, keys);
  if (keys.has(key)) return;

  const lack = SCENE_FEATURES.has(key) ? lackOf(key, kind) : undefined;
  if (lack) throw new Refusal('unknown-feature', lack);
  if (!SCENE_FEATURES.has(key) && !propertiesOf(material).includes(key)) {
    const message = `\`${key}\` is neither a scene feature nor a property of ${material.type} in r${THREE.REVISION}`;
    throw new Refusal('unknown-feature', message, {
      given: key,
      known: [...sceneKeys(kind), ...propertiesOf(material)],
    });
  }
  keys.add(key);
}

/**
 * What a sweep could vary: the scene features, and the properties, many of which never change a program.
 *
 * @param {Kind} kind
 * @param {Record<string, number>} usual The defaults of the scene features that are constants.
 * @returns {{ scene: Feature[], properties: Feature[] }}
 */
export function candidates(kind, usual) {
  const scene = sceneKeys(kind).map((name) => {
    const type = SCENE_FEATURES.get(name)?.type;
    const values = type === 'flag' ? [true] : type === 'count' ? [1, 2] : otherConstants(name, usual[name]);
    // All tone mappings bring the same declarations.
    return { name, values: name === 'toneMapping' ? values.slice(0, 1) : values };
  });
  const material = createMaterial(kind);
  const properties = propertiesOf(material)
    .filter((name) => !SCENE_FEATURES.has(name))
    .map((name) => {
      const values = valuesToTry(name, material[name]);
      return { name, values, adds: isMap(name) || values[0] === 0.5 };
    });
  return { scene, properties: properties.filter(({ values }) => values.length > 0) };
}

/**
 * @param {string} property
 * @param {unknown} usual
 * @returns {Setting[]}
 */
function valuesToTry(property, usual) {
  if (property === 'vertexColors' || (usual === null && isMap(property))) return [true];
  if (typeof usual === 'boolean') return [!usual];
  if (typeof usual !== 'number' || property === 'blending') return [];
  if (constantsFor(property)) return otherConstants(property, usual);
  return usual === 0 ? [0.5] : [];
}

/**
 * One name for each other value that an enumeration has.
 *
 * @param {string} property
 * @param {number} usual
 * @returns {Setting[]}
 */
function otherConstants(property, usual) {
  const byValue = new Map(constantsFor(property)?.map((name) => [THREE[name], name]));
  return [...byValue]
    .filter(([value]) => value !== usual)
    .sort(([a], [b]) => a - b)
    .map(([, name]) => name);
}

/**
 * The scene features that this kind of material can have.
 *
 * @param {Kind} kind
 */
export function sceneKeys(kind) {
  return [...SCENE_FEATURES.keys()].filter((key) => !lackOf(key, kind));
}

/**
 * Why this kind of material cannot have a scene feature, if it cannot.
 *
 * @param {string} key
 * @param {Kind} kind
 */
function lackOf(key, kind) {
  const { objects, exists } = SCENE_FEATURES.get(key) ?? {};
  const object = objectClassOf(kind);
  if (exists && !exists()) return `\`${key}\` does not exist in three.js r${THREE.REVISION}`;
  if (objects && !objects.includes(object))
    return `\`${key}\` does not apply to THREE.${object}, which draws this base`;
  return undefined;
}
