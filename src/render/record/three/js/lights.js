// Makes the lights of a scene. Some need an add-on of the package, as they do in an app.

import * as THREE from 'three';
import { SCENE_KEYS } from '../../../../library/three/js/scene-keys.js';

/** @typedef {{ type: string, position?: number[], target?: number[], properties: Record<string, any> }} Light */

/** @type {(name: string) => Promise<any>} */
const addOn = async (name) => (await import(`three/addons/lights/${name}.js`))[name];

/** @type {(key: string) => boolean | undefined} */
const hasKey = (key) => SCENE_KEYS.get(key)?.exists?.(null);

/** @type {Record<string, any>} By the type of light. A type that the release lacks is absent. */
const classes = {
  ambient: THREE.AmbientLight,
  hemisphere: THREE.HemisphereLight,
  directional: THREE.DirectionalLight,
  point: THREE.PointLight,
  spot: THREE.SpotLight,
  probe: hasKey('lightProbe') && THREE.LightProbe,
};

/**
 * Loads what the lights of a scene need. The tables of a rect-area light are large, so nothing is loaded sooner.
 *
 * @param {{ lights: Light[] }} scene
 */
export async function loadLights({ lights }) {
  const isMissing = (/** @type {string} */ type) => !classes[type] && lights.some((light) => light.type === type);
  if (isMissing('rectArea')) {
    (await addOn('RectAreaLightUniformsLib')).init();
    classes.rectArea = THREE.RectAreaLight;
  }
  if (isMissing('sun') && hasKey('sunLights')) classes.sun = await addOn('SunLight');
}

/**
 * @param {import('./properties.js').Setter} setter
 * @param {Light} description
 * @param {number} index
 * @returns {any[]} The light, and its target if that has to be in the scene.
 */
export function createLight(setter, { type, position, target, properties }, index) {
  const path = ['lights', index];
  if (!classes[type]) throw setter.refusal(path, `WebGLRenderer r${THREE.REVISION} draws no \`${type}\` light`);
  const light = new classes[type]();
  if (position) light.position.fromArray(position);
  setter.setAll(light, properties, path);
  if (!target) return [light];
  if (light.isRectAreaLight) {
    light.lookAt(...target);
    return [light];
  }
  if (!light.target) throw setter.refusal(path, `a ${light.type} has no \`target\``);
  light.target.position.fromArray(target);
  return [light.target, light];
}
