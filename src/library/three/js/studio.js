// A renderer and a scene that are set up for one variant after another.

import * as THREE from 'three';
import { createRenderer } from './context.js';
import { requireKey, SCENE_FEATURES } from './features.js';
import { convert, createMaterial, isMap, objectClassOf } from './materials.js';
import { objectFor } from './objects.js';
import { Refusal } from './refusal.js';

/** @typedef {import('./materials.js').Kind} Kind */
/** @typedef {import('./objects.js').Features} Features */

const LIGHTS = Object.entries({
  dirLights: 'DirectionalLight',
  pointLights: 'PointLight',
  spotLights: 'SpotLight',
  hemiLights: 'HemisphereLight',
});
/** Scene features that older releases also need as flags on the material. */
const FLAGS = new Set(['skinning', 'morphTargets', 'vertexTangents']);

export class Studio {
  /**
   * @param {import('./context.js').Methods} methods What the context does. Its other methods do nothing.
   * @param {Features} features Those of the renderer, which cannot change later.
   */
  constructor(methods, { logarithmicDepthBuffer = false, shadowMapType } = {}) {
    const renderer = createRenderer(methods, () => () => ({}), { logarithmicDepthBuffer });
    this.renderer = Object.assign(renderer, { autoClear: false, sortObjects: false });
    this.usual = { toneMapping: renderer.toneMapping, shadowMapType: renderer.shadowMap.type };
    if (shadowMapType !== undefined) renderer.shadowMap.type = sceneValue('shadowMapType', shadowMapType);

    this.camera = new THREE.PerspectiveCamera();
    this.scene = new THREE.Scene();
    // Nothing moves. The flag was renamed.
    this.scene['autoUpdate' in this.scene ? 'autoUpdate' : 'matrixWorldAutoUpdate'] = false;
    /** @type {Record<string, any[]>} */
    this.lights = Object.fromEntries(LIGHTS.map(([key]) => [key, []]));
    this.fog = new THREE.Fog(0);
    this.fogExp2 = new THREE.FogExp2(0);
    this.map = new THREE.Texture({ width: 256, height: 256 });
    this.envMap = new THREE.CubeTexture(Array(6).fill(this.map.image));
    this.environment = new THREE.Texture({ width: 1024, height: 512 }, THREE.EquirectangularReflectionMapping);
  }

  /**
   * Puts a variant in the scene, on a new material, and returns its object.
   *
   * @param {Kind} kind
   * @param {Features} features
   * @param {boolean} castShadow Whether shadow maps are drawn, and the object in them.
   */
  arrange(kind, features, castShadow) {
    const { renderer, scene } = this;
    const material = createMaterial(kind);
    /** @type {Record<string, any>} */
    const on = {};
    for (const key in features) {
      requireKey(key, kind, material);
      const setting = features[key];
      if (!SCENE_FEATURES.has(key)) material[key] = this.propertyValue(key, setting, material[key]);
      else on[key] = sceneValue(key, setting);
      if (FLAGS.has(key) && key in material) material[key] = setting;
    }
    if (on.vertexAlphas && !('vertexColors' in features)) material.vertexColors = true;
    if (on.clippingPlanes) material.clippingPlanes = Array(on.clippingPlanes).fill(new THREE.Plane());

    const object = objectFor(objectClassOf(kind), features);
    object.material = material;
    object.castShadow = castShadow;
    object.customDepthMaterial = object.customDistanceMaterial = undefined;

    scene.children = [object];
    for (const [key, className] of LIGHTS) {
      for (let i = 0; i < on[key]; i++) {
        const light = (this.lights[key][i] ??= new THREE[className]());
        if (light.shadow) {
          light.castShadow = on.shadows === true;
          light.shadow.autoUpdate = castShadow;
        }
        scene.children.push(light);
      }
    }
    scene.fog = on.fogExp2 ? this.fogExp2 : on.fog ? this.fog : null;
    if ('environment' in scene) scene.environment = on.environment ? this.environment : null;
    renderer.shadowMap.enabled = on.shadows === true;
    renderer.localClippingEnabled = on.clippingPlanes > 0;
    renderer.toneMapping = on.toneMapping ?? this.usual.toneMapping;
    return object;
  }

  render() {
    this.renderer.render(this.scene, this.camera);
  }

  /** Draws a frame with nothing in it, after which the renderer remembers no lights. */
  renderEmpty() {
    const { children } = this.scene;
    this.scene.children = [];
    this.render();
    this.scene.children = children;
  }

  /**
   * @param {string} key
   * @param {import('./materials.js').Setting} setting
   * @param {unknown} usual
   */
  propertyValue(key, setting, usual) {
    if (!isMap(key)) return convert(key, setting, usual, 'unknown-feature');
    if (!convert(key, setting, false, 'unknown-feature')) return null;
    return key === 'envMap' ? this.envMap : this.map;
  }
}

/**
 * @param {string} key
 * @param {import('./materials.js').Setting} setting
 */
function sceneValue(key, setting) {
  const type = SCENE_FEATURES.get(key)?.type;
  if (type !== 'count') return convert(key, setting, type === 'flag' ? false : 0, 'unknown-feature');
  const count = typeof setting === 'string' ? NaN : Number(setting);
  if (Number.isInteger(count) && count >= 0) return count;
  throw new Refusal('unknown-feature', `\`${key}\` takes a count, not \`${setting}\``);
}
