// Finds the hook in whatever the user's file has: a function, a material, a class, or something that makes one.

import * as THREE from 'three';
import { hooked, isStandIn, standIn } from './stand-ins.js';

/** @typedef {{ hook: Function, owner?: any }} Hook */

const STOCK_HOOK = THREE.Material.prototype.onBeforeCompile;

/**
 * Every material that has been made. Each sets its `uuid` first thing, however its hook gets there.
 *
 * @type {any[]}
 */
const materials = [];
Object.defineProperty(THREE.Material.prototype, 'uuid', {
  set(value) {
    materials.push(this);
    Object.defineProperty(this, 'uuid', { value, writable: true, enumerable: true, configurable: true });
  },
});

/**
 * The hook of each material that has one by now.
 *
 * @returns {Hook[]}
 */
export function everyHook() {
  return [...materials, ...hooked].flatMap((owner) => hookOf(owner) ?? []);
}

/**
 * The hooks that materials have by now, one for each text.
 *
 * @returns {Hook[]}
 */
export function installedHooks() {
  const hooks = everyHook();
  return hooks.filter(({ hook }, index) => hooks.findIndex((first) => String(first.hook) === String(hook)) === index);
}

/**
 * The hook of a material, or of a mesh's material.
 *
 * @param {any} value
 * @returns {Hook | undefined}
 */
function hookOf(value) {
  for (const owner of [value, value?.material, value?.material?.[0]]) {
    const hook = owner?.onBeforeCompile;
    if (typeof hook === 'function' && hook !== STOCK_HOOK && !isStandIn(hook)) return { hook, owner };
  }
}

/**
 * Whether a value may be a hook or lead to one, by its text.
 *
 * @param {any} value
 */
export function mayHaveHook(value) {
  if (isStandIn(value) || typeof value !== 'function') return hookOf(value) !== undefined;
  const mentionsShaders = /vertexShader|fragmentShader|onBeforeCompile|ShaderChunk/.test(String(value));
  return mentionsShaders || hookOf(value.prototype) !== undefined;
}

/**
 * The ways to get a hook out of a value, the likeliest first. Each may throw, or give nothing.
 *
 * @param {any} value
 * @param {() => any} createMaterial
 * @returns {(() => Promise<Hook[]>)[]}
 */
export function waysToHook(value, createMaterial) {
  if (isStandIn(value) || typeof value !== 'function') return [async () => [hookOf(value) ?? []].flat()];
  const source = String(value);
  const isClass = /^class\b/.test(source) || value.prototype instanceof THREE.Material;
  const argumentLists = [
    () => [createMaterial()],
    () => [new THREE.Mesh(new THREE.BufferGeometry(), createMaterial())],
    () => Array.from({ length: value.length }, () => standIn(`the argument of ${value.name || 'the function'}`)),
  ];
  if (value.prototype instanceof THREE.Material) argumentLists.splice(0, 2, () => [{}]);
  argumentLists.splice(value.length === 0 ? 0 : Infinity, 0, () => []);

  const asMaker = argumentLists.map((list) => async () => {
    const [before, args] = [installedHooks().map(({ hook }) => hook), list()];
    const made = isClass ? new value(...args) : await value(...args);
    const given = [made, ...args].flatMap((owner) => hookOf(owner) ?? []);
    if (given.length > 0) return given.slice(0, 1);
    if (typeof made === 'function' && !isStandIn(made)) return [{ hook: made }];
    return installedHooks().filter(({ hook }) => !before.includes(hook));
  });
  if (isClass) return asMaker;
  const asHook = async () => [{ hook: value }];
  const installsHook = /[.{,\s]onBeforeCompile\s*[=:(]/.test(source.slice(source.indexOf('(')));
  return installsHook || value.length === 0 ? [...asMaker, asHook] : [asHook, ...asMaker];
}

/**
 * The hooks that a text spells out, for code that never runs as far as them, such as a loader's callback.
 *
 * @param {string} source
 * @param {string} name What the hook is assigned to, or declared as.
 * @param {(code: string) => unknown} evaluate
 * @returns {Hook[]}
 */
export function hooksInText(source, name, evaluate) {
  const heads = new RegExp(`\\b${name}\\s*(?:[:=]\\s*|(?=\\())`, 'g');
  return [...source.matchAll(heads)].flatMap(({ 0: head, index }) => {
    const isMethod = !/[:=]/.test(head);
    const start = isMethod ? index : index + head.length;
    // In JSX the function stands in braces.
    const text = source.slice(source[start] === '{' ? start + 1 : start);
    // Blank lines keep the line numbers.
    const lead = '\n'.repeat([...source.slice(0, start).matchAll(/\n/g)].length);
    // The engine is the parser: the function ends at the first brace up to which it is an expression.
    for (const brace of text.matchAll(/\}/g)) {
      const code = text.slice(0, brace.index + 1);
      const expression = isMethod ? `({${lead}${code}}).${name}` : `(${lead}${code})`;
      try {
        new Function(`return ${expression}`);
      } catch {
        continue;
      }
      const hook = evaluate(expression);
      return typeof hook === 'function' && mayHaveHook(hook) ? [{ hook }] : [];
    }
    return [];
  });
}
