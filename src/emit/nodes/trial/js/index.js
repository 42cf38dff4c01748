// Draws a module's materials with WebGPURenderer on each back end, and hands over the programs that it builds.

import { canvasContext, canvasWith, context, device, errors } from './page.js';
import * as THREE from 'three/webgpu';

/**
 * @typedef {object} Base
 * @property {string} name
 * @property {string} material The name of its class.
 * @property {string} object The name of the class that draws it.
 */

/**
 * @param {{ applyTo(object: any): unknown }} module
 * @param {{ bases: Base[], attributes: [string, string][], isWgsl: boolean }} request An attribute is a name and a type.
 */
export async function draw(module, { bases, attributes, isWgsl }) {
  const scene = sceneOf(bases, attributes);
  module.applyTo(scene);
  const renderer = new THREE.WebGPURenderer(
    isWgsl ? { device, canvas: canvasWith(canvasContext) } : { forceWebGL: true, canvas: canvasWith(context) },
  );
  await renderer.init();
  renderer.shadowMap.enabled = true;

  const { backend } = renderer;
  const { createNodeBuilder } = backend;
  /** @type {any[]} */
  const builders = [];
  backend.createNodeBuilder = (/** @type {unknown[]} */ ...args) => {
    builders.push(createNodeBuilder.apply(backend, args));
    return builders.at(-1);
  };
  renderer.render(scene, new THREE.PerspectiveCamera());

  const programs = builders
    .filter((builder) => builder.object?.userData.base)
    .map(({ object, material, vertexShader, fragmentShader }) => ({
      ...object.userData,
      text: { vertex: vertexShader, fragment: fragmentShader },
      isShadow: Boolean(material.isShadowPassMaterial),
      isLit: 'emissive' in material,
    }));
  return { programs, errors };
}

/** @type {(bases: Base[], attributes: [string, string][]) => any} */
function sceneOf(bases, attributes) {
  const scene = new THREE.Scene();
  const sun = new THREE.DirectionalLight();
  sun.castShadow = true;
  scene.add(sun, new THREE.PointLight(), new THREE.SpotLight());

  /** @type {(base: Base, feature: string, object: any) => void} */
  const add = (base, feature, object) => {
    // Some releases cannot draw the shadow of a material that has no `map`, patched or not.
    const castShadow = 'map' in object.material && !object.isSprite;
    Object.assign(object, { castShadow, receiveShadow: true, frustumCulled: false });
    object.userData = { base: base.name, feature };
    scene.add(object);
  };
  for (const base of bases) {
    const material = new THREE[base.material]();
    const isSprite = base.object === 'Sprite';
    add(base, '', isSprite ? new THREE.Sprite(material) : new THREE[base.object](geometryWith(attributes), material));
  }
  const base = bases.find(({ object }) => object === 'Mesh');
  for (const [feature, make] of base ? Object.entries(MOVING) : []) {
    add(/** @type {Base} */ (base), feature, make(geometryWith(attributes), new THREE[String(base?.material)]()));
  }
  return scene;
}

// The ways in which three.js moves a vertex between the slots `vertex` and `world`.
/** @type {Record<string, (geometry: any, material: any) => any>} */
const MOVING = {
  instancing: (geometry, material) => new THREE.InstancedMesh(geometry, material, 2),
  skinning(geometry, material) {
    geometry.setAttribute('skinIndex', new THREE.Uint16BufferAttribute(new Uint16Array(16), 4));
    geometry.setAttribute('skinWeight', new THREE.Float32BufferAttribute(new Float32Array(16), 4));
    geometry.morphAttributes.position = [geometry.attributes.position.clone()];
    const mesh = new THREE.SkinnedMesh(geometry, material);
    mesh.bind(new THREE.Skeleton([new THREE.Bone()]));
    return mesh;
  },
};

/** @type {(attributes: [string, string][]) => any} */
function geometryWith(attributes) {
  const geometry = new THREE.PlaneGeometry();
  for (const [name, type] of attributes) {
    if (geometry.hasAttribute(name)) continue;
    const size = Number(type.at(-1)) || 1;
    const Numbers = { i: Int32Array, u: Uint32Array }[type[0]] ?? Float32Array;
    geometry.setAttribute(name, new THREE.BufferAttribute(new Numbers(4 * size), size));
  }
  return geometry;
}
