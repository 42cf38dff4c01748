// The smallest object that has a variant's features. Nothing is drawn, so only its shape matters.

import * as THREE from 'three';
import { Refusal } from './refusal.js';

/** @typedef {Record<string, import('./materials.js').Setting>} Features */

/** The features that choose the object, and its geometry. */
const KEYS = [
  'instancing',
  'instanceColor',
  'batching',
  'skinning',
  'morphTargets',
  'vertexTangents',
  'vertexAlphas',
  'vertexColors',
];

/** Objects by their class and features. */
const made = new Map();

/**
 * The object for a variant. It is shared with other variants.
 *
 * @param {string} className `Mesh`, `Points`, `Line` or `Sprite`.
 * @param {Features} features
 */
export function objectFor(className, features) {
  let key = className;
  for (const name of KEYS) key += features[name] ? '+' : '-';
  if (!made.has(key)) {
    const object = className === 'Sprite' ? new THREE.Sprite() : createObject(className, features);
    made.set(key, Object.assign(object, { frustumCulled: false, receiveShadow: true }));
  }
  return made.get(key);
}

/**
 * @param {string} className
 * @param {Features} features
 */
function createObject(className, features) {
  const geometry = createGeometry(className === 'Mesh', features);
  const instancing = features.instancing || features.instanceColor;
  const asked = Object.entries({ instancing, batching: features.batching, skinning: features.skinning });
  const classes = asked.filter(([, on]) => on).map(([name]) => name);
  if (features.batching && features.morphTargets) classes.push('morphTargets');
  if (classes.length > 1) {
    throw new Refusal('impossible-variant', `three.js has no object with both \`${classes[0]}\` and \`${classes[1]}\``);
  }

  if (instancing) {
    const mesh = new THREE.InstancedMesh(geometry, undefined, 1);
    if (features.instanceColor) mesh.instanceColor = attribute(3);
    return mesh;
  }
  if (features.batching) {
    const mesh = new THREE.BatchedMesh(1, 3, 3);
    const id = mesh.addGeometry(geometry);
    mesh.addInstance?.(id);
    return Object.assign(mesh, { perObjectFrustumCulled: false, sortObjects: false });
  }
  if (features.skinning) {
    Object.assign(geometry.attributes, { skinIndex: attribute(4), skinWeight: attribute(4) });
    const mesh = new THREE.SkinnedMesh(geometry);
    mesh.bind(new THREE.Skeleton([new THREE.Bone()]));
    return mesh;
  }
  return new THREE[className](geometry);
}

/**
 * @param {boolean} isSurface
 * @param {Features} features
 */
function createGeometry(isSurface, features) {
  const geometry = new THREE.BufferGeometry();
  const { attributes } = geometry;
  attributes.position = attribute(3);
  if (isSurface) Object.assign(attributes, { normal: attribute(3), uv: attribute(2) });
  if (features.vertexTangents) attributes.tangent = attribute(4);
  if (features.vertexColors || features.vertexAlphas) attributes.color = attribute(features.vertexAlphas ? 4 : 3);
  if (features.morphTargets) geometry.morphAttributes.position = [attribute(3)];
  return geometry;
}

/**
 * Zeros for the three vertices of a triangle.
 *
 * @param {number} size
 */
function attribute(size) {
  return new THREE.BufferAttribute(new Float32Array(3 * size), size);
}
