// A renderer and a scene that are set up for one variant after another.

import * as THREE from 'three';
import { createRenderer } from './context.js';
import { Lights } from './lights.js';
import { createMaterial, objectClassOf } from './materials.js';
import { objectFor } from './objects.js';
import { Refusal } from './refusal.js';
import { EXTENSION_KEYS, SCENE_KEYS } from './scene-keys.js';
import { Textures } from './textures.js';

/** @typedef {import('./keys.js').Plan} Plan */
/** @typedef {import('./programs.js').Pass} Pass */

/** Scene keys that older releases also need as flags on the material. */
const FLAGS = ['skinning', 'morphTargets', 'morphNormals', 'vertexTangents'];
const EXTENSIONS = Object.keys(EXTENSION_KEYS);
const PLANE = new THREE.Plane();

/**
 * Tells apart the variants that cannot share a studio, because a renderer keeps these settings for life.
 *
 * @param {Record<string, any>} on
 * @param {Record<string, any>} usual
 */
export function rendererId(on, usual) {
  const { logarithmicDepthBuffer = false, reversedDepthBuffer = false, webgl = usual.webgl } = on;
  return `${logarithmicDepthBuffer} ${reversedDepthBuffer} ${webgl}`;
}

export class Studio {
  camera = new THREE.PerspectiveCamera();
  scene = new THREE.Scene();
  lights = new Lights();
  fog = new THREE.Fog(0);
  fogExp2 = new THREE.FogExp2(0);
  /** @type {any} Where the variant is drawn. The canvas is `null`. */
  target = null;
  /** @type {Record<string, any>} Render targets, and the mesh that brings a transmission pass. */
  props = {};

  /**
   * @param {import('./context.js').Methods} methods What the context does. Its other methods do nothing.
   * @param {Record<string, any>} on The settings of {@link rendererId}.
   */
  constructor(methods, { logarithmicDepthBuffer = false, reversedDepthBuffer = false, webgl } = {}) {
    const parameters = { logarithmicDepthBuffer, reversedDepthBuffer, reverseDepthBuffer: reversedDepthBuffer };
    const renderer = createRenderer(methods, () => () => ({}), parameters, webgl);
    this.renderer = Object.assign(renderer, { autoClear: false, sortObjects: false });
    this.textures = new Textures(renderer);

    // A release that has dropped a property may keep an accessor for it, which only warns.
    this.properties = [...SCENE_KEYS]
      .filter(([name, key]) => key.ofRenderer && (Object.hasOwn(renderer, name) || Object.hasOwn(renderer, `_${name}`)))
      .map(([name]) => name);
    /** @type {Record<string, any>} The defaults of the keys that are the renderer's to choose. */
    this.usual = { shadowMapType: renderer.shadowMap.type, webgl: renderer.capabilities.isWebGL2 === false ? 1 : 2 };
    for (const name of this.properties) this.usual[name] = renderer[name];
    if (webgl !== undefined && webgl !== this.usual.webgl) {
      throw new Refusal('unknown-feature', `three.js r${THREE.REVISION} has no WebGL ${webgl}`, { keys: ['webgl'] });
    }

    // Nothing moves. The flag was renamed.
    for (const still of [this.scene, this.camera]) still['autoUpdate' in still ? 'autoUpdate' : 'matrixWorldAutoUpdate'] = false;
  }

  /**
   * Puts a variant in the scene, on a new material, and returns its object.
   *
   * @param {Plan} plan
   * @param {Pass} pass The shadow map of this pass is drawn, and the object in it.
   */
  arrange(plan, pass) {
    const { scene } = this;
    const { on } = plan;
    const material = this.createMaterial(plan);
    const className = objectClassOf(plan.kind);
    const object = objectFor(on.object ?? className, plan, className === 'Mesh');
    object.material = material;
    object.castShadow = pass !== 'color';
    object.customDepthMaterial = object.customDistanceMaterial = undefined;

    this.setUpRenderer(on);
    scene.children = [object, ...this.lights.arrange(on, pass)];
    if (on.transmissionPass) scene.children.push((this.props.glass ??= createGlass()));
    scene.fog = on.fogExp2 ? this.fogExp2 : on.fog ? this.fog : null;
    if ('environment' in scene) scene.environment = on.environment ? this.textures.environment : null;
    return object;
  }

  render() {
    // The oldest releases take the target here.
    this.renderer.render(this.scene, this.camera, this.target ?? undefined);
  }

  /**
   * Draws a frame with nothing in it but lights, which the renderer then remembers.
   *
   * @param {boolean} isLit
   */
  renderEmpty(isLit) {
    const { scene } = this;
    const { children } = scene;
    const { shadowMap } = this.renderer;
    const { enabled } = shadowMap;
    scene.children = isLit ? children.filter((/** @type {any} */ child) => child.isLight) : [];
    shadowMap.enabled = false;
    this.render();
    scene.children = children;
    shadowMap.enabled = enabled;
  }

  /** @param {Plan} plan */
  createMaterial({ kind, properties, maps, textures, on }) {
    const material = createMaterial(kind);
    Object.assign(material, properties);
    for (const name of maps) {
      const texture = (material[name] = this.textures.get(name, textures[name]));
      // The geometry gets the set of UVs that a map reads. Before textures had colour spaces, the second was `uv2`.
      if (texture.channel) on[`uv${'colorSpace' in texture ? texture.channel : texture.channel + 1}`] = true;
    }
    for (const name of FLAGS) if (on[name] && name in material) material[name] = true;
    for (const name of EXTENSIONS) if (on[name]) (material.extensions ??= {})[name] = true;
    if (on.clippingPlanes) material.clippingPlanes = Array(on.clippingPlanes).fill(PLANE);
    // Some releases go on using the last precision that a material named.
    material.precision = on.precision ?? 'highp';
    return material;
  }

  /** @param {Record<string, any>} on */
  setUpRenderer(on) {
    const { renderer } = this;
    for (const name of this.properties) {
      const value = on[name] ?? this.usual[name];
      if (renderer[name] !== value) renderer[name] = value;
    }
    renderer.shadowMap.type = on.shadowMapType ?? this.usual.shadowMapType;
    renderer.shadowMap.enabled = on.shadows === true && on.shadowMapEnabled !== false;
    renderer.localClippingEnabled = on.clippingPlanes > 0;
    renderer.clippingPlanes = Array(on.globalClippingPlanes ?? 0).fill(PLANE);

    this.target = null;
    if (on.renderTarget) this.target = this.props.target ??= new THREE.WebGLRenderTarget(1, 1);
    if (on.multiview) this.target = this.props.views ??= createMultiviewTarget();
    if (this.target && 'outputEncoding' in this.usual) this.target.texture.encoding = renderer.outputEncoding;
    if (renderer.getRenderTarget() !== this.target) renderer.setRenderTarget(this.target);
  }
}

function createGlass() {
  const glass = new THREE.Mesh(new THREE.PlaneGeometry(), new THREE.MeshPhysicalMaterial({ transmission: 1 }));
  return Object.assign(glass, { frustumCulled: false });
}

/** The class is private to the renderer, which knows it by its flag. */
function createMultiviewTarget() {
  return Object.assign(new THREE.WebGLRenderTarget(1, 1), { isWebGLMultiviewRenderTarget: true, numViews: 2 });
}
