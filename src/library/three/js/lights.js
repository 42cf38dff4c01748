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

/** The lights of one renderer, which serve one variant after another. */
export class Lights {
  /** @type {any[][]} */
  made = TYPES.map(() => []);
  map = new THREE.Texture();

  /**
   * @param {Record<string, any>} on
   * @param {Pass} pass One light that casts for this pass draws its shadow map, and no other does.
   */
  arrange(on, pass) {
    const lights = [];
    let isDrawn = false;
    for (let type = 0; type < TYPES.length; type++) {
      const { key, create, pass: castsFor } = TYPES[type];
      const count = Number(on[key] ?? 0);
      if (count === 0) continue;
      const casters = on.shadows ? count - (on[`${key}WithoutShadow`] ?? 0) : 0;
      for (let i = 0; i < count; i++) {
        const light = (this.made[type][i] ??= create());
        if (castsFor) {
          light.castShadow = i < casters;
          light.shadow.autoUpdate = light.castShadow && castsFor === pass && !isDrawn;
          isDrawn ||= light.shadow.autoUpdate;
        }
        if (light.isSpotLight) {
          const hasMap = i < on.spotLightMaps || (i >= casters && count - i <= on.spotLightMapsWithoutShadow);
          light.map = hasMap ? this.map : null;
        }
        lights.push(light);
      }
    }
    return lights;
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
