// The lights of a variant. Nothing is drawn, so only their number and what each has matter.

import * as THREE from 'three';

/** @typedef {import('./programs.js').Pass} Pass */

/**
 * By the key that counts them: how to make one, and the program that draws its shadow.
 *
 * @type {{ key: string, create: () => any, pass?: Pass }[]}
 */
const TYPES = [
  { key: 'dirLights', create: () => new THREE.DirectionalLight(), pass: 'depth' },
  { key: 'pointLights', create: () => new THREE.PointLight(), pass: 'distance' },
  { key: 'spotLights', create: () => new THREE.SpotLight(), pass: 'depth' },
  { key: 'sunLights', create: createSun, pass: 'depth' },
  { key: 'hemiLights', create: () => new THREE.HemisphereLight() },
  { key: 'rectAreaLights', create: () => new THREE.RectAreaLight() },
  { key: 'lightProbe', create: () => new THREE.LightProbe() },
  { key: 'lightProbeGrids', create: createProbeGrid },
];

const MAP = new THREE.Texture();

/** The lights of one renderer, which serve one variant after another. Lights that are alike are one object. */
export class Lights {
  /** @type {Map<string, any>} */
  made = new Map();

  /**
   * @param {Record<string, any>} on
   * @param {Pass} pass One light that casts for this pass draws its shadow map, and no other does.
   */
  arrange(on, pass) {
    const lights = [];
    let isDrawn = false;
    for (const type of TYPES) {
      const count = on[type.key];
      if (!count) continue;
      const casters = type.pass && on.shadows ? count - (on[`${type.key}WithoutShadow`] ?? 0) : 0;
      for (let i = 0; i < count; i++) {
        const casts = i < casters;
        const isMapped = i < on.spotLightMaps || (!casts && count - i <= on.spotLightMapsWithoutShadow);
        /** @type {boolean} */
        const draws = casts && type.pass === pass && !isDrawn;
        isDrawn ||= draws;
        lights.push(this.get(type, casts && `${on.shadowMapType}`, draws, isMapped && type.key === 'spotLights'));
      }
    }
    return lights;
  }

  /**
   * @param {(typeof TYPES)[number]} type
   * @param {string | false} casts The type of its shadow map, which a light keeps once it is made.
   * @param {boolean} draws
   * @param {boolean} hasMap
   */
  get({ key, create }, casts, draws, hasMap) {
    const id = `${key} ${casts} ${draws} ${hasMap}`;
    let light = this.made.get(id);
    if (!light) {
      light = create();
      light.castShadow = casts !== false;
      if (light.shadow) light.shadow.autoUpdate = draws;
      if (hasMap) light.map = MAP;
      this.made.set(id, light);
    }
    return light;
  }
}

// The classes of these two are add-ons, which the renderer knows by their flags.

function createSun() {
  const sun = Object.assign(new THREE.DirectionalLight(), { isDirectionalLight: false, isSunLight: true });
  Object.assign(sun.shadow, { _cascadeData: [], getMatrix: () => sun.shadow.matrix });
  return sun;
}

function createProbeGrid() {
  const boundingBox = new THREE.Box3();
  return Object.assign(new THREE.Light(), { isLightProbeGrid: true, texture: {}, priority: 0, boundingBox });
}
