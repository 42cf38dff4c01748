// What a hook's material always has, which a patch says as `needs`.

import * as THREE from 'three';
import { isMap } from '../../../library/three/js/materials.js';
import { codeLines } from './outcome.js';
import { objects } from './three.js';
import { stockChunks } from './trace.js';

/** @typedef {{ code: string, isConditional: boolean }} Line */

const LAYERS = ['transmission', 'clearcoat', 'sheen', 'iridescence', 'anisotropy'];

/** @type {Record<string, { has: (mesh: any) => unknown, name: RegExp }>} With a name that only such a mesh has in GLSL. */
const OF_MESHES = {
  instancing: { has: (mesh) => mesh.isInstancedMesh, name: /\binstanceMatrix\b/ },
  instanceColor: { has: (mesh) => mesh.isInstancedMesh && mesh.instanceColor, name: /\binstanceColor\b/ },
  batching: { has: (mesh) => mesh.isBatchedMesh, name: /\b(getIndirectIndex|batchingMatrix)\b/ },
  skinning: { has: (mesh) => mesh.isSkinnedMesh, name: /\b(bindMatrix|getBoneMatrix)\b/ },
};

/**
 * The variant keys that a material has on, by itself or by every mesh that uses it.
 *
 * @param {any} material
 * @param {Line[]} [added] The hook's own GLSL. It tells of what is set elsewhere in the app, and of the layers that matter.
 */
export function describeNeeds(material, added = []) {
  const unconditional = added.filter(({ isConditional }) => !isConditional);
  /** @type {(name: RegExp) => boolean} */
  const reliesOn = (name) =>
    unconditional.some(({ code }) => name.test(code)) &&
    !added.some(({ code }) => new RegExp(`\\b(?!return)\\w+\\s+${name.source}`).test(code));

  const meshes = objects.filter((object) => [object.material].flat().includes(material));
  const needs = Object.entries(OF_MESHES)
    .filter(([key, { has, name }]) => {
      // An instanced mesh gets its colours at the first `setColorAt`.
      const isOpen = key === 'instanceColor' ? meshes.every((mesh) => mesh.isInstancedMesh) : meshes.length === 0;
      return (meshes.length > 0 && meshes.every(has)) || (isOpen && reliesOn(name));
    })
    .map(([key]) => key);
  /** @type {Record<string, any>} */
  const properties = material instanceof THREE.Material ? material : {};
  const maps = Object.keys(properties).filter((key) => isMap(key) && properties[key]);
  if (!maps.includes('map') && reliesOn(/\bvMapUv\b/)) maps.push('map');
  const layers = LAYERS.filter((key) => properties[key] > 0 && added.some(({ code }) => code.toLowerCase().includes(key)));
  return [...maps, ...layers, ...(properties.vertexColors === true ? ['vertexColors'] : []), ...needs];
}

/**
 * The lines of code that three.js does not have.
 *
 * @param {string[]} shaders
 * @param {{ vertexShader: string, fragmentShader: string }} stock
 * @returns {Line[]}
 */
export function addedLines(shaders, { vertexShader, fragmentShader }) {
  const known = new Set(codeLines([vertexShader, fragmentShader, ...Object.values(stockChunks)].join('\n')));
  const added = [];
  let depth = 0;
  for (const code of shaders.flatMap(codeLines)) {
    if (/^#\s*if/.test(code)) depth++;
    else if (/^#\s*endif/.test(code)) depth--;
    else if (!known.has(code) && !code.startsWith('#')) added.push({ code, isConditional: depth > 0 });
  }
  return added;
}
