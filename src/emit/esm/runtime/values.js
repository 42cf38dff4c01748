import { copyValue, stateOf } from './state.js';

/** @import { Graft, Slot, Uniforms } from './types' */

/** @type {(graft: Graft, values: object) => void} */
export function checkNames(graft, values) {
  for (const name of Object.keys(values)) {
    if (Object.hasOwn(graft.uniforms, name)) continue;
    const known = Object.keys(graft.uniforms).join(', ') || 'none';
    throw new TypeError(`shadergraft: "${graft.name}" has no uniform "${name}". It has ${known}.`);
  }
}

// Gives the materials one set of uniforms, which keeps those that they have. `owner` is what the user named.
// With `isApart`, a clone stops sharing uniforms with its original.
/** @type {(graft: Graft, owner: object, materials: any[], values: any, isApart?: boolean) => Uniforms} */
export function settleUniforms(graft, owner, materials, values, isApart) {
  const states = materials.map(stateOf);
  const given = new Map(Object.entries(values));
  /** @type {[string, any][]} */
  const uniforms = [];

  for (const [name, { type, initial, names = [name] }] of Object.entries(graft.uniforms)) {
    const value = given.get(name);
    const usual = initial();
    const kept = states.map((state) => state.slots.get(names[0])).find((slot) => slot?.type === type);
    const isBorrowed = kept && states.every((state) => state.borrowed.has(kept));
    /** @type {(value: unknown) => Slot} */
    const newSlot = (value) => ({ type, owner, uniform: graft.watchUniform?.(value) ?? { value } });

    let slot = kept ?? newSlot(usual);
    if (value === undefined) {
      if (isBorrowed && kept.owner && (isApart || given.size)) slot = newSlot(copyValue(kept.uniform.value));
    } else if (valueDepth(value) > valueDepth(usual)) {
      if (value !== slot.uniform) slot = { type, uniform: value };
    } else {
      // A uniform that is shared with something else, such as the original of a clone, is not written to.
      if (isBorrowed || (slot.owner !== owner && !materials.includes(slot.owner))) slot = newSlot(usual);
      slot.uniform.value = convert(value, initial());
    }
    for (const state of states) for (const name of names) state.slots.set(name, slot);
    uniforms.push([name, slot.uniform]);
  }
  return Object.fromEntries(uniforms);
}

// Tells a `{ value }` object from a value, though a struct may have a field of that name too.
/** @type {(value: any) => number} */
function valueDepth(value) {
  return value && typeof value === 'object' && 'value' in value ? 1 + valueDepth(value.value) : 0;
}

// A list stands for a vector or a matrix, and a string or a number for a colour.
/** @type {(value: any, usual: any) => unknown} */
function convert(value, usual) {
  if (Array.isArray(value)) {
    if (usual?.fromArray) return usual.fromArray(value);
    // three.js throws on an array of vectors that is too short, or that has lists in it.
    const isUnfit = usual?.[0]?.fromArray && typeof value[0] !== 'number' && !value[usual.length - 1]?.fromArray;
    if (isUnfit) return usual.map((/** @type {any} */ item, /** @type {number} */ at) => convert(value[at] ?? item, item));
  }
  return usual?.isColor && typeof value !== 'object' ? usual.set(value) : value;
}
