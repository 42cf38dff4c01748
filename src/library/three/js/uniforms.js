// Finds out whether three.js feeds a uniform, by showing it a program that has one.

import { GL } from './constants.js';
import { sceneKeys } from './features.js';
import { addShadowMaterials, addStockUniforms } from './materials.js';
import { Studio } from './studio.js';

const LIT = { dirLights: 1, pointLights: 1, spotLights: 1, shadows: true, clippingPlanes: 1 };

/**
 * Whether three.js gives the uniform a value, for this kind of material on some object.
 *
 * @param {{ kind: import('./materials.js').Kind, pass: import('./programs.js').Pass, uniform: string }} request
 */
export function supplies({ kind, pass, uniform }) {
  let isSupplied = false;
  let isWatched = false;
  const studio = new Studio(
    {
      getProgramParameter: (_, name) => Number(name !== GL.ACTIVE_ATTRIBUTES),
      // A float takes any value without looking at it.
      getActiveUniform: () => ({ name: uniform, type: GL.FLOAT, size: 1 }),
      uniform1f: () => (isSupplied ||= isWatched),
    },
    { logarithmicDepthBuffer: true },
  );

  const { renderer } = studio;
  const { renderBufferDirect } = renderer;
  /** @type {any} */
  let watched;
  renderer.renderBufferDirect = (/** @type {any[]} */ ...args) => {
    isWatched = args[3] === watched;
    if (isWatched) renderBufferDirect.apply(renderer, args);
  };

  const keys = sceneKeys(kind);
  for (const objectKeys of [['skinning', 'morphTargets'], ['batching'], ['instancing']]) {
    const features = Object.fromEntries(objectKeys.filter((key) => keys.includes(key)).map((key) => [key, true]));
    const object = studio.arrange(kind, { ...LIT, ...features }, pass !== 'color');
    addShadowMaterials(object);
    watched = { color: object.material, depth: object.customDepthMaterial, distance: object.customDistanceMaterial }[
      pass
    ];
    addStockUniforms(watched);
    // The distance material reads its light from here, where only a shadow pass puts one.
    renderer.properties.get(watched).light = studio.lights.pointLights[0];
    watched.onBeforeCompile = (/** @type {any} */ shader) => {
      isSupplied ||= Object.hasOwn(shader.uniforms, uniform);
      shader.vertexShader = shader.fragmentShader = '';
    };
    studio.render();
    if (isSupplied) return true;
  }
  return false;
}
