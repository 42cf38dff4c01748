// Keeps one module on whatever is under a group, with one set of uniforms.

import { Group } from 'three';
import { Mirror } from './mirror.js';

/** @typedef {Record<string, { value: unknown }>} Uniforms */
/** @typedef {(mesh: any, material: any) => boolean} Filter */
/**
 * @typedef {object} Effect
 * @property {(object: any, values?: any, options?: any) => { uniforms: Uniforms, skipped: any[] }} applyTo
 * @property {(target: any) => void} remove
 */
/** @typedef {{ effect: Effect, clone?: boolean, filter?: Filter, children?: import('react').ReactNode }} Props */

/**
 * The material that each copy was made from. A `<Graft clone>` may copy what one inside it has patched.
 *
 * @type {WeakMap<object, any>}
 */
const originals = new WeakMap();
/**
 * Those that are mounted, by their groups. Two may have one material under them.
 *
 * @type {Map<object, Patcher>}
 */
const mounted = new Map();
/** A module that is applied to this makes uniforms, and patches nothing. */
const NOTHING = new Group();

export class Patcher {
  /** @type {Uniforms} */
  #uniforms = {};
  /** @type {Record<string, unknown>} */
  #values = {};
  /** @type {Filter | undefined} */
  #filter;
  #isFilterNew = false;
  /**
   * The materials that each mesh had when it was last looked at.
   *
   * @type {Map<any, any[]>}
   */
  #seen = new Map();
  #patched = new Set();
  #copies = new Set();
  /**
   * For each copy of a material that was declared in JSX.
   *
   * @type {Map<any, Mirror>}
   */
  #mirrors = new Map();

  /**
   * @param {Effect} effect
   * @param {any} group
   * @param {boolean} clone
   */
  constructor(effect, group, clone) {
    this.effect = effect;
    this.group = group;
    this.clone = clone;
    mounted.set(group, this);
  }

  /**
   * Writes the values that have changed into the uniforms. No program is looked at again for that.
   *
   * @param {Record<string, unknown>} values
   * @param {Filter} [filter]
   */
  setProps(values, filter) {
    const { uniforms } = this.effect.applyTo(NOTHING, values);
    let isReplaced = false;
    for (const [name, fresh] of Object.entries(uniforms)) {
      const kept = this.#uniforms[name];
      if (kept && values[name] === this.#values[name]) {
        uniforms[name] = kept;
      } else if (kept && values[name] !== fresh && this.#values[name] !== kept) {
        uniforms[name] = Object.assign(kept, { value: fresh.value });
      } else {
        // A `{ value }` object of the app's has come or gone, or a hot update has brought a uniform.
        isReplaced = true;
      }
    }
    this.#isFilterNew ||= filter !== this.#filter;
    [this.#uniforms, this.#values, this.#filter] = [uniforms, values, filter];
    if (isReplaced) this.#applyAgain();
  }

  /** Patches what is new under the group, and takes the module off what has left. */
  followChildren() {
    for (const mirror of this.#mirrors.values()) mirror.update();
    if (this.#isFilterNew) this.#releaseRefused();
    else if (this.#isAsSeen()) return;
    // A hot update may have changed the module's uniforms.
    this.setProps(this.#values, this.#filter);
    const before = this.#materialsByMesh();
    // A mesh that has left may live on, as a cached model does.
    for (const mesh of this.#seen.keys()) if (!before.has(mesh)) this.#restore(mesh);
    // Another `<Graft>` may have copied a material that this one has patched, and the copy has the patch.
    for (const material of [...before.values()].flat()) {
      if (this.#patched.has(originals.get(material))) this.#patched.add(material);
    }

    const chosen = new Set();
    /** @type {Filter} */
    const filter = (mesh, material) => {
      const isChosen = before.has(mesh) && !this.#patched.has(material) && (this.#filter?.(mesh, material) ?? true);
      if (isChosen) chosen.add(material);
      return isChosen;
    };
    const { skipped } = this.effect.applyTo(this.group, this.#uniforms, { clone: this.clone, filter });

    this.#seen = this.#materialsByMesh();
    for (const [mesh, materials] of this.#seen) {
      materials.forEach((material, index) => {
        const original = before.get(mesh)?.[index];
        if (material !== original) this.#noteCopy(material, original);
        if (material !== original || (chosen.has(material) && !skipped.includes(material))) this.#patched.add(material);
      });
    }
    const worn = new Set([...this.#seen.values()].flat());
    for (const material of this.#patched) if (!worn.has(material)) this.#release(material);
  }

  /** Leaves the meshes with their own materials, as they were. */
  removeAll() {
    mounted.delete(this.group);
    for (const mesh of this.#seen.keys()) this.#restore(mesh);
    for (const material of this.#patched) this.#release(material);
  }

  /** Takes the module off what the filter no longer chooses. */
  #releaseRefused() {
    this.#isFilterNew = false;
    const chosen = new Set();
    for (const [mesh, materials] of this.#seen) {
      if (materials.every((material) => this.#filter?.(mesh, this.#uncopied(material)) ?? true)) {
        materials.forEach((material) => chosen.add(material));
      } else {
        this.#restore(mesh);
        materials.filter((material) => !this.clone && this.#filter?.(mesh, material)).forEach((material) => chosen.add(material));
      }
    }
    for (const material of this.#patched) if (!chosen.has(material)) this.#release(material);
  }

  /** @param {any} material */
  #uncopied(material) {
    return this.#copies.has(material) ? originals.get(material) : material;
  }

  /** @param {any} mesh */
  #restore(mesh) {
    const materials = [mesh.material].flat();
    if (!materials.some((material) => this.#copies.has(material))) return;
    const restored = materials.map((material) => this.#uncopied(material));
    mesh.material = Array.isArray(mesh.material) ? restored : restored[0];
  }

  /**
   * @param {any} copy
   * @param {any} original
   */
  #noteCopy(copy, original) {
    originals.set(copy, original);
    this.#copies.add(copy);
    let declared = original;
    while (originals.has(declared)) declared = originals.get(declared);
    if (declared.__r3f) this.#mirrors.set(copy, new Mirror(declared, copy));
  }

  /** @param {any} material */
  #release(material) {
    this.#mirrors.delete(material);
    this.#patched.delete(material);
    const heir = [...mounted.values()].find((other) => other.effect === this.effect && other.#patched.has(material));
    if (heir) heir.#applyAgain();
    else this.effect.remove(material);
    if (this.#copies.delete(material)) material.dispose();
  }

  #applyAgain() {
    /** @type {Filter} */
    const filter = (_, material) => this.#patched.has(material);
    this.effect.applyTo(this.group, this.#uniforms, { filter });
  }

  /** This runs in every frame. */
  #isAsSeen() {
    let count = 0;
    let isSame = true;
    this.#forEachMesh((mesh) => {
      const { material } = mesh;
      count++;
      const seen = this.#seen.get(mesh) ?? [];
      if (Array.isArray(material)) isSame &&= material.length === seen.length && material.every((one, at) => one === seen[at]);
      else isSame &&= material === seen[0];
    });
    return isSame && count === this.#seen.size;
  }

  #materialsByMesh() {
    /** @type {Map<any, any[]>} */
    const materials = new Map();
    this.#forEachMesh((mesh) => materials.set(mesh, [mesh.material].flat()));
    return materials;
  }

  /**
   * Leaves out what an inner `<Graft>` of the same module has under it.
   *
   * @param {(mesh: any) => void} visit
   * @param {any} parent
   */
  #forEachMesh(visit, parent = this.group) {
    for (const child of parent.children) {
      if (child.material) visit(child);
      if (mounted.get(child)?.effect !== this.effect) this.#forEachMesh(visit, child);
    }
  }
}
