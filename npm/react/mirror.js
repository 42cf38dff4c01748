// React Three Fiber writes props to the material that it made, while under `<Graft clone>` the mesh wears a copy.

/** What makes a material another one, or belongs to the patch. */
const UNSHARED = new Set(['id', 'uuid', 'version', 'defines', '_listeners', '__r3f']);

/** Hands each change of one material's properties on to its copy. */
export class Mirror {
  /** @type {Map<string, any>} */
  #last = new Map();
  #version;

  /**
   * @param {any} original
   * @param {any} copy
   */
  constructor(original, copy) {
    this.original = original;
    this.copy = copy;
    this.#version = original.version;
    for (const [name, value] of Object.entries(original)) {
      if (!UNSHARED.has(name) && typeof value !== 'function') this.#last.set(name, snapshot(value));
    }
  }

  update() {
    const { original, copy } = this;
    for (const [name, last] of this.#last) {
      const value = original[name];
      if (value === last || (value?.equals && last?.equals?.(value))) continue;
      this.#last.set(name, snapshot(value));
      copy[name] = snapshot(value);
    }
    if (original.version !== this.#version) copy.needsUpdate = true;
    this.#version = original.version;
  }
}

/**
 * Colours and vectors are changed in place.
 *
 * @param {any} value
 */
function snapshot(value) {
  return value?.equals ? value.clone() : value;
}
