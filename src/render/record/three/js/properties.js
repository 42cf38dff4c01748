// Sets the properties of three.js objects from the tables of a scene.

import * as THREE from 'three';
import { convert, isMap, propertiesOf } from '../../../../library/three/js/materials.js';
import { Refusal } from '../../../../library/three/js/refusal.js';
import { Picture } from './recorder.js';

/** @typedef {(string | number)[]} Path Where a value is in the scene. */
/** @typedef {string | number[]} Color */
/** @typedef {{ images: { id: number, width: number, height: number }[], properties: Record<string, any> }} Texture */

/** @param {Color} color */
export function createColor(color) {
  return typeof color === 'string' ? new THREE.Color(color) : new THREE.Color().fromArray(color);
}

export class Setter {
  /**
   * Textures by their description, so that each is uploaded and filtered once.
   *
   * @type {Map<string, any>}
   */
  textures = new Map();

  /** @param {import('./recorder.js').Host} host */
  constructor(host) {
    this.host = host;
  }

  /**
   * An error at a key of the scene.
   *
   * @param {Path} path
   * @param {string} message
   * @param {{ given: string, known: string[] }} [choice]
   */
  refusal(path, message, choice) {
    this.host.blame(path, true);
    return new Refusal('config', message, choice);
  }

  /**
   * @param {any} target
   * @param {Record<string, any>} properties
   * @param {Path} path
   */
  setAll(target, properties, path) {
    for (const [key, value] of Object.entries(properties)) {
      if (!(key in target) || typeof target[key] === 'function') {
        const owner = typeof target.type === 'string' ? target.type : `\`${path.at(-1)}\``;
        const choice = { given: key, known: propertiesOf(target) };
        throw this.refusal(
          [...path, key],
          `${owner} has no property \`${key}\` in three.js r${THREE.REVISION}`,
          choice,
        );
      }
      this.set(target, key, value, [...path, key]);
    }
    target.updateProjectionMatrix?.();
    return target;
  }

  /**
   * @param {Texture} texture
   * @param {Path} path
   * @param {boolean} [isEnvironment] Whether a single image is an equirectangular view.
   */
  createTexture({ images, properties }, path, isEnvironment = false) {
    const key = JSON.stringify([images, properties, isEnvironment]);
    if (!this.textures.has(key)) {
      const pictures = images.map((image) => new Picture(image));
      const mapping = isEnvironment ? THREE.EquirectangularReflectionMapping : undefined;
      const texture = pictures.length > 1 ? new THREE.CubeTexture(pictures) : new THREE.Texture(pictures[0], mapping);
      this.setAll(texture, properties, path).needsUpdate = true;
      this.textures.set(key, texture);
    }
    return this.textures.get(key);
  }

  /**
   * @param {any} target
   * @param {string} key
   * @param {any} value
   * @param {Path} path
   */
  set(target, key, value, path) {
    const usual = target[key];
    const isTexture = typeof value.images?.[0] === 'object';
    const expected = (/** @type {string} */ what) => {
      this.host.blame(path, false);
      return new Refusal('config', `\`${key}\` ${what}`);
    };

    if (isMap(key) && !usual) {
      if (!isTexture) throw expected('takes the path of a PNG or JPEG file, or a table with `file`');
      target[key] = this.createTexture(value, path, key === 'envMap');
    } else if (isTexture) {
      throw expected('does not take a texture');
    } else if (key === 'clippingPlanes') {
      if (value.length % 4 !== 0) throw expected('takes four numbers for each plane: its normal and its constant');
      const plane = (/** @type {number} */ i) => new THREE.Plane().setComponents(...value.slice(4 * i, 4 * i + 4));
      target[key] = Array.from({ length: value.length / 4 }, (_, i) => plane(i));
    } else if (Array.isArray(value)) {
      const numbers = Array.isArray(usual) ? usual : usual?.toArray?.().filter(Number.isFinite);
      if (!numbers) throw expected('does not take a list');
      if (numbers.length !== value.length) throw expected(`takes ${numbers.length} numbers`);
      if (Array.isArray(usual)) target[key] = value;
      else usual.fromArray(value);
    } else if (typeof value === 'object') {
      if (usual === null || typeof usual !== 'object') throw expected('does not take a table');
      this.setAll(usual, value, path);
    } else {
      try {
        target[key] = convert(
          key === 'type' && path.at(-2) === 'shadowMap' ? 'shadowMapType' : key,
          value,
          usual,
          'config',
        );
      } catch (error) {
        this.host.blame(path, false);
        throw error;
      }
    }
  }
}
