// Builds a scene out of three.js's own objects, and draws it once into the recorder.

import * as THREE from 'three';
import { addShadowMaterials, addStockUniforms, createMaterial, heirOf } from '../../../../library/three/js/materials.js';
import { createLight } from './lights.js';
import { createColor, Setter } from './properties.js';
import { createRecorder } from './recorder.js';

export { GL } from '../../../../library/three/js/constants.js';
export { loadLights } from './lights.js';

/** @typedef {import('./properties.js').Color} Color */
/** @typedef {import('./properties.js').Texture} Texture */
/** @typedef {{ values: number[], width: number }} Column */
/** @typedef {{ position: number[], rotation: number[], scale: number[] }} Transform */
/** @typedef {'noTexture' | { numbers?: string[], colors?: Color[], texture?: Texture }} Uniform */

/**
 * @typedef {object} MeshParts
 * @property {string} object The name of its class.
 * @property {{ type: string, args: number[] } | { attributes: Record<string, Column>, indices?: number[] }} geometry
 * @property {Record<string, number[]>} attributes
 * @property {boolean} castShadow
 * @property {boolean} receiveShadow
 * @property {Record<string, any>} properties
 * @property {Record<string, Uniform>} uniforms
 * @property {{ transforms: Transform[], colors?: Color[], attributes: Record<string, Column> } | null} instances
 */
/** @typedef {MeshParts & Transform} Mesh */

/**
 * @typedef {object} Scene
 * @property {number[]} size
 * @property {Color} background
 * @property {{ position: number[], lookAt: number[], fov: number, near: number, far: number }} camera
 * @property {{ color: Color, near?: number, far?: number, density?: number } | null} fog
 * @property {Texture | null} environment
 * @property {Record<string, any>} renderer
 * @property {import('./lights.js').Light[]} lights
 * @property {Mesh[]} meshes
 */

/**
 * @typedef {object} Graft What stands in for the shaders of one pass of a mesh.
 * @property {import('../../../../library/three/js/materials.js').Kind} kind
 * @property {import('../../../../library/three/js/materials.js').Defines} defines
 * @property {import('../../../../library/three/js/materials.js').Stages} markers Equal for meshes that can share a program.
 */
/** @typedef {{ color: Graft, depth?: Graft, distance?: Graft }} Grafts */

/** Keys of a scene's `renderer` that are arguments of its constructor. */
const RENDERER_ARGUMENTS = ['logarithmicDepthBuffer', 'precision', 'stencil'];

/**
 * Draws a scene, and returns the attributes of the context that three.js asked for.
 *
 * @param {import('./recorder.js').Host} host
 * @param {Scene} description
 * @param {Grafts[]} grafts For each mesh.
 */
export function record(host, description, grafts) {
  const { size, camera: view, fog, environment } = description;
  const setter = new Setter(host);
  const settings = Object.entries(description.renderer);
  const only = (/** @type {boolean} */ isArgument) =>
    Object.fromEntries(settings.filter(([key]) => RENDERER_ARGUMENTS.includes(key) === isArgument));
  const renderer = createRecorder(host, only(true));
  renderer.setSize(size[0], size[1], false);
  renderer.shadowMap.enabled = description.lights.some((light) => light.properties.castShadow === true);
  renderer.localClippingEnabled = description.meshes.some((mesh) => 'clippingPlanes' in mesh.properties);
  setter.setAll(renderer, only(false), ['renderer']);

  const camera = new THREE.PerspectiveCamera(view.fov, size[0] / size[1], view.near, view.far);
  camera.position.fromArray(view.position);
  camera.lookAt(...view.lookAt);

  const scene = new THREE.Scene();
  scene.background = createColor(description.background);
  if (fog) {
    const color = createColor(fog.color);
    scene.fog =
      fog.density === undefined ? new THREE.Fog(color, fog.near, fog.far) : new THREE.FogExp2(color, fog.density);
  }
  if (environment) {
    if (!('environment' in scene)) throw setter.refusal(['environment'], lacks('`environment`'));
    scene.environment = setter.createTexture(environment, ['environment'], true);
  }
  description.lights.forEach((light, index) => scene.add(...createLight(setter, light, index)));
  description.meshes.forEach((mesh, index) => {
    const object = createObject(setter, mesh, grafts[index], index);
    // A distance material measures from a light that only a shadow pass gives it. The camera stands in.
    if (object.material.isMeshDistanceMaterial) {
      renderer.properties.get(object.material).light = { matrixWorld: camera.matrixWorld, shadow: { camera } };
    }
    scene.add(object);
  });

  renderer.render(scene, camera);
  return renderer.getContext().getContextAttributes();
}

/**
 * @param {Setter} setter
 * @param {Mesh} mesh
 * @param {Grafts} grafts
 * @param {number} index
 */
function createObject(setter, mesh, grafts, index) {
  const material = setter.setAll(materialFor(grafts.color.kind, mesh.properties), mesh.properties, ['meshes', index]);
  let object;
  if (mesh.object === 'Sprite') {
    object = new THREE.Sprite(material);
  } else if (mesh.instances) {
    object = createInstances(setter, mesh.instances, createGeometry(setter, mesh, index), material, index);
  } else {
    object = new THREE[mesh.object](createGeometry(setter, mesh, index), material);
  }
  if (material.isLineDashedMaterial && object.isLine && !mesh.attributes.lineDistance) {
    if (object.geometry.index) object.geometry = object.geometry.toNonIndexed();
    object.computeLineDistances();
  }
  place(object, mesh);
  object.castShadow = mesh.castShadow;
  object.receiveShadow = mesh.receiveShadow;

  // The host gives three.js these aliases as the names of the mesh's uniforms.
  const uniforms = Object.fromEntries(
    Object.entries(mesh.uniforms).map(([name, uniform]) => [
      `__${name.replace(/[[\].]/g, '__')}`,
      { value: uniformValue(setter, uniform, ['uniforms', index, name]) },
    ]),
  );
  graft(material, grafts.color, uniforms);
  if (grafts.depth && grafts.distance) {
    addShadowMaterials(object);
    graft(object.customDepthMaterial, grafts.depth, uniforms);
    graft(object.customDistanceMaterial, grafts.distance, uniforms);
  }
  return object;
}

/**
 * A material of the kind, or of the one that it includes if only that has the properties.
 *
 * @param {Graft['kind']} kind
 * @param {object} properties
 */
function materialFor(kind, properties) {
  const [material, heir] = [createMaterial(kind), heirOf(kind)];
  return heir && Object.keys(properties).some((key) => !(key in material)) ? createMaterial({ base: heir }) : material;
}

/**
 * @param {any} material
 * @param {Graft} graft
 * @param {object} uniforms
 */
function graft(material, { defines, markers }, uniforms) {
  material.defines = { ...material.defines, ...defines };
  addStockUniforms(material);
  material.onBeforeCompile = (/** @type {any} */ shader) => {
    shader.vertexShader = markers.vertex;
    shader.fragmentShader = markers.fragment;
    Object.assign(shader.uniforms, uniforms);
  };
  // Every release keys its programs by the text of the hook.
  material.onBeforeCompile.toString = () => markers.fragment;
}

/**
 * @param {Setter} setter
 * @param {Uniform} uniform
 * @param {import('./properties.js').Path} path
 */
function uniformValue(setter, uniform, path) {
  if (uniform === 'noTexture') return null;
  if (uniform.texture) return setter.createTexture(uniform.texture, path);
  return uniform.numbers?.map(Number) ?? uniform.colors?.flatMap((color) => createColor(color).toArray());
}

/**
 * @param {Setter} setter
 * @param {Mesh} mesh
 * @param {number} index
 */
function createGeometry(setter, { geometry: given, attributes }, index) {
  let geometry = new THREE.BufferGeometry();
  if ('type' in given) {
    const name = capitalized(given.type);
    geometry = new (THREE[`${name}BufferGeometry`] ?? THREE[`${name}Geometry`])(...given.args);
  } else {
    addAttributes(geometry, given.attributes, THREE.BufferAttribute);
    if (given.indices) geometry.setIndex(new THREE.BufferAttribute(new Uint32Array(given.indices), 1));
  }
  const { count } = geometry.attributes.position;
  for (const [name, values] of Object.entries(attributes)) {
    const width = values.length / count;
    if (!Number.isInteger(width) || width < 1 || width > 16) {
      const message = `\`${name}\` has ${values.length} numbers, which is not one value for each of ${count} vertices`;
      throw setter.refusal(['attributes', index, name], message);
    }
    addAttributes(geometry, { [name]: { values, width } }, THREE.BufferAttribute);
  }
  return geometry;
}

/**
 * @param {Setter} setter
 * @param {NonNullable<Mesh['instances']>} instances
 * @param {any} geometry
 * @param {any} material
 * @param {number} index
 */
function createInstances(setter, { transforms, colors, attributes }, geometry, material, index) {
  if (!THREE.InstancedMesh) throw setter.refusal(['meshes', index], lacks('instancing'));
  const mesh = new THREE.InstancedMesh(geometry, material, transforms.length);
  if (colors && !mesh.setColorAt) throw setter.refusal(['meshes', index], lacks("an instance's `color`"));
  const instance = new THREE.Object3D();
  transforms.forEach((transform, i) => mesh.setMatrixAt(i, place(instance, transform).matrix));
  colors?.forEach((color, i) => mesh.setColorAt(i, createColor(color)));
  addAttributes(geometry, attributes, THREE.InstancedBufferAttribute);
  return mesh;
}

/**
 * @param {any} geometry
 * @param {Record<string, Column>} columns
 * @param {any} Attribute The class.
 */
function addAttributes(geometry, columns, Attribute) {
  for (const [name, { values, width }] of Object.entries(columns)) {
    geometry.attributes[name] = new Attribute(new Float32Array(values), width);
  }
}

/**
 * @param {any} object
 * @param {Transform} transform
 */
function place(object, { position, rotation, scale }) {
  object.position.fromArray(position);
  object.rotation.set(...rotation);
  object.scale.fromArray(scale);
  object.updateMatrix();
  return object;
}

/** @param {string} what */
function lacks(what) {
  return `${what} does not exist in three.js r${THREE.REVISION}`;
}

/** @param {string} word */
function capitalized(word) {
  return word[0].toUpperCase() + word.slice(1);
}
