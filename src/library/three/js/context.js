// A WebGLRenderer on a stand-in for the canvas and its context. The stand-in describes a capable GPU.

import * as THREE from 'three';
import { GL } from './constants.js';

/** @typedef {Record<string, (...args: any[]) => unknown>} Methods */

/** @type {Record<number, unknown>} */
const PARAMETERS = {
  [GL.MAX_TEXTURE_IMAGE_UNITS]: 32,
  [GL.MAX_VERTEX_TEXTURE_IMAGE_UNITS]: 32,
  [GL.MAX_COMBINED_TEXTURE_IMAGE_UNITS]: 64,
  [GL.MAX_TEXTURE_SIZE]: 16384,
  [GL.MAX_CUBE_MAP_TEXTURE_SIZE]: 16384,
  [GL.MAX_VERTEX_ATTRIBS]: 32,
  [GL.MAX_VERTEX_UNIFORM_VECTORS]: 4096,
  [GL.MAX_FRAGMENT_UNIFORM_VECTORS]: 4096,
  [GL.MAX_VARYING_VECTORS]: 31,
  [GL.MAX_UNIFORM_BUFFER_BINDINGS]: 24,
  [GL.MAX_TEXTURE_MAX_ANISOTROPY_EXT]: 16,
  [GL.MAX_SAMPLES]: 4,
  [GL.SAMPLES]: 0,
  [GL.VIEWPORT]: [0, 0, 1, 1],
  [GL.SCISSOR_BOX]: [0, 0, 1, 1],
};

/**
 * Makes a renderer.
 *
 * @param {Methods} methods What the context does. An extension's methods are found here too, without a suffix.
 * @param {(name: string) => () => unknown} otherMethod Gives any method that is not in `methods`.
 * @param {object} [parameters] More arguments for `WebGLRenderer`.
 * @param {number} [webgl] The version of WebGL to give it. The default is the one that the release asks for first.
 */
export function createRenderer(methods, otherMethod, parameters, webgl) {
  const canvas = {
    width: 1,
    height: 1,
    style: {},
    addEventListener() {},
    removeEventListener() {},
    /** @type {(name: string, attributes: object) => object} */
    getContext(name, attributes) {
      return createContext(webgl ? webgl === 2 : name === 'webgl2', attributes, methods, otherMethod);
    },
  };
  return new THREE.WebGLRenderer({ canvas, ...parameters });
}

/**
 * @param {boolean} isWebGL2
 * @param {object} attributes
 * @param {Methods} methods
 * @param {(name: string) => () => unknown} otherMethod
 */
function createContext(isWebGL2, attributes, methods, otherMethod) {
  const { WebGLRenderingContext, WebGL2RenderingContext } = /** @type {any} */ (globalThis);
  const type = isWebGL2 ? WebGL2RenderingContext : WebGLRenderingContext;
  // A constant that is not listed stands for itself, so that a message can name it.
  const others = new Proxy(Object.create(type.prototype), {
    get(known, name) {
      if (typeof name !== 'string' || name in known) return known[name];
      return (known[name] = /^[A-Z]/.test(name) ? name : otherMethod(name));
    },
  });
  const extension = new Proxy(GL, {
    get: (_, name) => context[name in GL ? name : unsuffixed(String(name))],
  });
  /** @type {Methods} */
  const queries = {
    getContextAttributes: () => attributes,
    // Only phones and headsets resolve samples implicitly.
    getExtension: (name) => (name === 'WEBGL_multisampled_render_to_texture' ? null : extension),
    getParameter: (name) => (name === GL.VERSION ? `WebGL ${isWebGL2 ? '2.0' : '1.0'}` : PARAMETERS[name]),
    getShaderPrecisionFormat: () => ({ rangeMin: 127, rangeMax: 127, precision: 23 }),
    getShaderParameter: () => true,
    getShaderInfoLog: () => '',
    getProgramInfoLog: () => '',
    getError: () => 0,
  };
  const context = Object.setPrototypeOf({ ...GL, ...queries, ...methods }, others);
  return context;
}

/**
 * The name in WebGL 2 of an extension's method or constant, such as `drawArraysInstancedANGLE`.
 *
 * @param {string} name
 */
function unsuffixed(name) {
  return name.replace(/_?(ANGLE|EXT|OES|WEBGL)$/, '');
}
