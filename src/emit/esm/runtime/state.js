/* global console */

import { REVISION } from 'three';

/** @import { Registry, State } from './types' */

// The keys are the same in every module, so that modules stack. `userData` would be cloned as JSON.
export const STATE = Symbol.for('shadergraft 2');

// What is registered uses the three.js of the first module, and a page may have several releases.
/** @type {Registry} */
export const registry = ((/** @type {any} */ (globalThis)[STATE] ??= {})[REVISION] ??= { said: new Set(), accessors: {} });

/** @type {(message: string) => void} */
export function sayOnce(message) {
  if (!registry.said.has(message)) console.error(`shadergraft: ${message}`);
  registry.said.add(message);
}

// A material that inherits a state from its prototype, as troika's do, gets a copy of it.
/** @type {(material: any) => State} */
export function stateOf(material) {
  if (!Object.hasOwn(material, STATE)) material[STATE] = copyState(material[STATE]);
  return material[STATE];
}

/** @type {(state?: State) => State} */
function copyState(state) {
  const slots = new Map(state?.slots);
  return { layers: new Map(state?.layers), slots, borrowed: new Set(slots.values()), defines: state?.defines };
}

// Keeps a wrapper around a method, also around one that is assigned later. Each wrapper has one fixed function inside,
// so a hook that calls the one that it found cannot recurse.
/** @type {(target: any, name: string, wrap: (inner: any, target: any) => Function, enumerable?: boolean) => void} */
export function intercept(target, name, wrap, enumerable = true) {
  const wrapper = Symbol.for(`shadergraft 2 ${name}`);
  const inner = target[name];
  if (inner && inner === target[wrapper]) return;
  registry.accessors[name] ??= {
    configurable: true,
    enumerable,
    /** @this {any} */
    get() {
      return this[wrapper];
    },
    /** @this {any} */
    set(method) {
      // Some libraries put back, in every draw, the wrapper that they found.
      method = method?.[STATE] ?? method;
      this[wrapper] = Object.assign(wrap(method, this), { [STATE]: method });
    },
  };
  Object.defineProperty(target, name, registry.accessors[name])[name] = inner;
}

// three.js's `clone` drops hooks and defines, and its `copy` resets defines. The wrappers are not enumerable, since
// CustomShaderMaterial takes over all that is, and has a `clone` of its own.
/** @type {(material: any) => void} */
export function keepThroughCopies(material) {
  intercept(material, 'clone', wrapClone, false);
  intercept(material, 'copy', wrapCopy, false);
}

/** @type {(inner: Function) => Function} */
function wrapClone(inner) {
  /** @this {any} */
  return function (/** @type {unknown[]} */ ...args) {
    const clone = inner.apply(this, args);
    const state = copyState(this[STATE]);
    // A class that applies a module in its constructor may hold on to the uniforms that it got there.
    for (const [name, own] of stateOf(clone).slots) {
      const theirs = state.slots.get(name);
      if (own.owner !== clone || !theirs?.owner) continue;
      own.uniform.value = copyValue(theirs.uniform.value);
      state.slots.set(name, own);
    }
    clone[STATE] = state;
    clone.defines = { ...this.defines };
    keepThroughCopies(clone);
    return refreshLayers(clone);
  };
}

/** @type {(inner: Function) => Function} */
function wrapCopy(inner) {
  /** @this {any} */
  return function (/** @type {unknown[]} */ ...args) {
    inner.apply(this, args);
    return refreshLayers(this);
  };
}

/** @type {(material: any) => any} */
function refreshLayers(material) {
  for (const graft of stateOf(material).layers.values()) {
    graft.refresh(material);
    graft.watchMaterial?.(material);
  }
  return material;
}

/** @type {(value: any) => any} */
export function copyValue(value) {
  if (!value || typeof value !== 'object' || value.isTexture) return value;
  if (value.clone) return value.clone();
  if (value.map instanceof Function) return value.map(copyValue);
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, copyValue(field)]));
}
