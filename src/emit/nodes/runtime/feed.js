// Brings a module's uniforms to a program, before each draw.
//
// Materials share programs, so the values are looked up from the material that is being drawn.

import { BufferNode, Node, NodeUpdateType } from 'three/webgpu';
import { STATE } from '../../esm/runtime/state.js';
import { bindingNode, blankTexture, textureForm } from './textures.js';

/** @import { NodesGraft, Path } from './types' */

export class Feed extends Node {
  /**
   * @param {NodesGraft} graft
   * @param {any} material The one for which the program is built.
   * @param {{ patchedBehind(material: any): any, rebuild(material: any): void }} materials
   */
  constructor(graft, material, materials) {
    super('void');
    this.updateType = NodeUpdateType.OBJECT;
    const { words, units } = graft;
    const bits = new Uint32Array(4 * Math.max(words, 1));
    const textures = texturesOf(graft, material);
    // three.js takes a property with no underscore for a child of the node.
    this._materials = materials;
    // A hot update changes a module's data in place, and this program is for the data as it is now.
    this._graft = { ...graft };
    this._views = { float: new Float32Array(bits.buffer), int: new Int32Array(bits.buffer), uint: bits, bool: bits };
    this._buffer = new BufferNode(bits, 'uvec4', bits.length / 4);
    this._bindings = units.map((unit, index) => bindingNode(unit, textures[index]));
    this._first = textures;
    this._forms = textures.map(textureForm);
  }

  /** @param {{ material: any }} frame */
  update(frame) {
    const graft = this._graft;
    const material = this._materials.patchedBehind(frame.material);
    if (!material) return;
    for (const { path, scalar, start, columns, rows, length } of graft.numbers) {
      const view = this._views[scalar];
      const size = columns * rows;
      const whole = valueAt(graft, material, path);
      // An array may be given flat, as WebGLRenderer takes it.
      const isFlat = length > 0 && typeof whole?.[0] !== 'object';
      for (let element = 0; element < Math.max(length, 1); element++) {
        const numbers = numbersOf(length === 0 || isFlat ? whole : whole[element]);
        const first = isFlat ? element * size : 0;
        for (let index = 0; index < size; index++) {
          const word = start + element * columns + Math.floor(index / rows);
          view[4 * word + (index % rows)] = numbers[first + index] ?? 0;
        }
      }
    }
    texturesOf(graft, material).forEach((texture, index) => {
      if (textureForm(texture) === this._forms[index]) {
        this._bindings[index].value = texture;
      } else {
        // This program cannot read it. The next frame has one that can.
        this._bindings[index].value = this._first[index];
        this._materials.rebuild(material);
      }
    });
  }

  generate() {
    return '';
  }
}

// The texture of each of a module's units.
/** @type {(graft: NodesGraft, material: any) => any[]} */
export function texturesOf(graft, material) {
  return graft.units.map((unit) => {
    const value = valueAt(graft, material, unit.path);
    return value?.isTexture ? value : blankTexture(unit);
  });
}

/** @type {(graft: NodesGraft, material: any, path: Path) => any} */
function valueAt(graft, material, path) {
  const name = String(path[0]);
  let value = material[STATE].slots.get(graft.uniforms[name].names?.[0] ?? name)?.uniform.value;
  for (let step = 1; step < path.length; step++) value = value?.[path[step]];
  return value;
}

/** @type {number[]} */
const scratch = [];

/**
 * A number, a vector, a colour or a matrix as a list, which lasts until the next call.
 *
 * @param {any} value
 * @returns {ArrayLike<number>}
 */
function numbersOf(value) {
  if (value?.elements) return value.elements;
  if (value?.toArray) return value.toArray(scratch);
  if (value?.length !== undefined) return value;
  scratch[0] = Number(value ?? 0);
  scratch.length = 1;
  return scratch;
}
