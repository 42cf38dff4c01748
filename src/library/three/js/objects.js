// The smallest object that has a variant's features. Nothing is drawn, so only its shape matters.

import * as THREE from 'three';

/** Zeros for the three vertices of a triangle, by the size of one. */
const ZEROS = [0, 1, 2, 3, 4].map((size) => new THREE.BufferAttribute(new Float32Array(3 * size), size));
const WEIGHTS = new THREE.Texture();

/** Objects by their class. Each serves one variant after another. */
const made = new Map();

/**
 * @param {string} className `Mesh`, `Points`, `Line` or `Sprite`.
 * @param {import('./keys.js').Plan} plan
 * @param {boolean} isSurface Whether it has normals and UVs unless the variant says otherwise.
 */
export function objectFor(className, { on, properties }, isSurface) {
  if (on.instancing) className = 'InstancedMesh';
  if (on.batching) className = 'BatchedMesh';
  if (on.skinning) className = 'SkinnedMesh';
  const id = on.batchColor ? `coloured ${className}` : className;
  if (!made.has(id)) made.set(id, Object.assign(createObject(className, on.batchColor), { frustumCulled: false }));

  const object = made.get(id);
  object.receiveShadow = on.receiveShadow ?? true;
  if (on.instancing) {
    object.instanceColor = on.instanceColor ? ZEROS[3] : null;
    object.morphTexture = on.instanceMorph ? WEIGHTS : null;
  }
  if (className !== 'Sprite') {
    object.geometry.attributes = attributes(on, isSurface, properties.vertexColors);
    object.geometry.morphAttributes = morphAttributes(on);
    object.morphTargetInfluences = object.geometry.morphAttributes.position?.map(() => 0);
  }
  return object;
}

/**
 * @param {string} className
 * @param {boolean} hasColors
 */
function createObject(className, hasColors) {
  if (className === 'Sprite') return new THREE.Sprite();
  const geometry = new THREE.BufferGeometry();
  geometry.attributes.position = ZEROS[3];
  if (className === 'InstancedMesh') return new THREE.InstancedMesh(geometry, undefined, 1);
  if (className === 'BatchedMesh') {
    const mesh = new THREE.BatchedMesh(1, 3, 3);
    const id = mesh.addGeometry(geometry);
    mesh.addInstance?.(id);
    if (hasColors) mesh.setColorAt(0, new THREE.Color());
    return Object.assign(mesh, { perObjectFrustumCulled: false, sortObjects: false });
  }
  if (className === 'SkinnedMesh') {
    Object.assign(geometry.attributes, { skinIndex: ZEROS[4], skinWeight: ZEROS[4] });
    const mesh = new THREE.SkinnedMesh(geometry);
    mesh.bind(new THREE.Skeleton([new THREE.Bone()]));
    return mesh;
  }
  return new THREE[className](geometry);
}

/**
 * @param {Record<string, any>} on
 * @param {boolean} isSurface Whether it has normals and UVs unless the variant says otherwise.
 * @param {unknown} hasColors
 */
function attributes(on, isSurface, hasColors) {
  /** @type {Record<string, unknown>} */
  const all = { position: ZEROS[3] };
  if (on.vertexNormals ?? isSurface) all.normal = ZEROS[3];
  if (on.pointsUvs || isSurface) all.uv = ZEROS[2];
  if (on.uv1) all.uv1 = ZEROS[2];
  if (on.uv2) all.uv2 = ZEROS[2];
  if (on.uv3) all.uv3 = ZEROS[2];
  if (on.vertexTangents) all.tangent = ZEROS[4];
  if (on.vertexAlphas || hasColors) all.color = ZEROS[on.vertexAlphas ? 4 : 3];
  if (on.skinning) all.skinIndex = all.skinWeight = ZEROS[4];
  return all;
}

/** @param {Record<string, any>} on */
function morphAttributes(on) {
  const targets = Array(on.morphTargetsCount ?? 1).fill(ZEROS[3]);
  /** @type {Record<string, unknown[]>} */
  const all = {};
  if (on.morphTargets) all.position = targets;
  if (on.morphNormals) all.normal = targets;
  if (on.morphColors) all.color = targets;
  return all;
}
