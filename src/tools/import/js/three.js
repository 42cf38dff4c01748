// three.js as the user's code sees it: with nothing to draw on, and nothing to load from.

import * as THREE from 'three';
import { standIn } from './stand-ins.js';

export * from 'three';

export const WebGLRenderer = standIn('WebGLRenderer');
export const WebGL1Renderer = WebGLRenderer;
export const PMREMGenerator = standIn('PMREMGenerator');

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
