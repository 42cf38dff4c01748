// Finds out whether three.js feeds a uniform, by showing it a program that has one.

import { GL } from './constants.js';
import { keysOf } from './keys.js';
import { addShadowMaterials, addStockUniforms } from './materials.js';
import { usualStudio } from './programs.js';
import { Studio } from './studio.js';

/** Between them, these objects have every uniform that three.js feeds for an object's sake. */
const OBJECTS = [['skinning', 'morphTargets'], ['batching', 'batchColor'], ['instancing', 'instanceMorph']];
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

  const keys = keysOf(kind, usualStudio());
  for (const names of OBJECTS) {
    const features = Object.fromEntries(names.filter((name) => keys.find(name)).map((name) => [name, true]));
    const object = studio.arrange(keys.plan({ ...LIT, ...features }), pass);
    object.updateMorphTargets?.();
    addShadowMaterials(object);
    watched = { color: object.material, depth: object.customDepthMaterial, distance: object.customDistanceMaterial }[
      pass
    ];
    addStockUniforms(watched);
    // The distance material reads its light from here, where only a shadow pass puts one.
    renderer.properties.get(watched).light = studio.scene.children.find((/** @type {any} */ it) => it.isPointLight);
    watched.onBeforeCompile = (/** @type {any} */ shader) => {
      isSupplied ||= Object.hasOwn(shader.uniforms, uniform);
      shader.vertexShader = shader.fragmentShader = '';
    };
    studio.render();
    if (isSupplied) return true;
  }
  return false;
}
