// three.js as the user's code sees it: with nothing to draw on and nothing to load from, and watched.

import * as REAL from 'three';
import { standIn } from './stand-ins.js';

/** @type {any} */
const THREE = REAL;

/** A renderer that has what hooks ask of one. */
export function createRenderer() {
  const capabilities = standIn('renderer.capabilities', undefined, { isWebGL2: true });
  return standIn('renderer', undefined, { capabilities, isWebGLRenderer: true });
}

/** The exports of `three`. Scripts add to them, so each trial has its own. */
export function createNamespace() {
  const WebGLRenderer = function () {
    return createRenderer();
  };
  return { ...THREE, WebGLRenderer, WebGL1Renderer: WebGLRenderer, PMREMGenerator: standIn('PMREMGenerator') };
}

/** @type {any[]} Every material that has been made in this trial. */
export const materials = [];
/** @type {any[]} Every `Object3D`. */
export const objects = [];

// Each sets its `uuid` first thing.
for (const [type, list] of [
  [THREE.Material, materials],
  [THREE.Object3D, objects],
]) {
  Object.defineProperty(type.prototype, 'uuid', {
    set(value) {
      list.push(this);
      Object.defineProperty(this, 'uuid', { value, writable: true, enumerable: true, configurable: true });
    },
  });
}

export const STOCK_HOOK = THREE.Material.prototype.onBeforeCompile;

/** Undoes what an earlier trial has done to materials. */
export function forgetMaterials() {
  materials.length = objects.length = 0;
  for (const name of Object.keys(THREE).filter((name) => /^[A-Z]\w*Material$/.test(name))) {
    delete THREE[name].prototype.onBeforeCompile;
  }
  const hook = { value: STOCK_HOOK, writable: true, configurable: true };
  Object.defineProperty(THREE.Material.prototype, 'onBeforeCompile', hook);
}

/**
 * The file that each texture would have been loaded from.
 *
 * @type {WeakMap<object, string>}
 */
export const textureFiles = new WeakMap();

THREE.FileLoader.prototype.load = THREE.ImageLoader.prototype.load = () => undefined;

THREE.TextureLoader.prototype.load = (/** @type {unknown} */ file, /** @type {Function=} */ onLoad) => {
  const texture = new THREE.Texture();
  if (typeof file === 'string') textureFiles.set(texture, file);
  // A real loader calls back later, when the caller has the texture.
  Promise.resolve(texture).then((loaded) => onLoad?.(loaded));
  return texture;
};
