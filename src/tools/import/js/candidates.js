// What in a file may be a hook, and how a trial gets hold of each.

import * as REAL from 'three';
import { BASES } from '../../../library/three/js/materials.js';
import { isStandIn, seen, sourceOf } from './stand-ins.js';
import { STOCK_HOOK, materials } from './three.js';

/** @typedef {import('./trial.js').Trial} Trial */

/**
 * @typedef {object} Hook
 * @property {Function} [run] Absent where the file only edits chunks.
 * @property {any} [owner] The material.
 * @property {any} [self] Its `this`, if that is not the material.
 * @property {boolean} [takesMore] Whether it has parameters of its own after the shader.
 * @property {any} [pair] The options of a CustomShaderMaterial.
 */

/**
 * @typedef {object} Candidate
 * @property {import('./trial.js').Site['kind'] | 'value'} kind
 * @property {string[]} names
 * @property {[number, number]} [at]
 * @property {number} [site]
 * @property {(trial: Trial) => Promise<Hook[]>} take The hook, once for each material that has it.
 */

/** @type {any} */
const THREE = REAL;

/**
 * @param {import('./loader.js').Script} script
 * @returns {Candidate[]}
 */
export function siteCandidates(script) {
  return script.sites.map(({ kind, names, at }, site) => ({
    kind,
    names,
    at,
    site,
    async take(trial) {
      await trial.leadTo(site);
      return hooksAt(site, trial);
    },
  }));
}

/**
 * @param {number} site
 * @param {Trial} trial
 * @returns {Hook[]}
 */
function hooksAt(site, trial) {
  const { kind, scope } = trial.script.sites[site];
  const reached = trial.reached.get(site) ?? [];
  switch (kind) {
    case 'assignment':
      return reached
        .filter(({ value }) => isHook(value))
        .map(({ value, owner }) => ({ run: value, owner: ownerOf(value, owner, trial) }));
    case 'method': {
      const [made] = trial.made.get(scope ?? -1) ?? [];
      const owner = trial.entered.get(scope ?? -1) ?? (made && Object.create(made.value.prototype));
      return made ? [{ run: made.value.prototype.onBeforeCompile, owner }] : [];
    }
    case 'function':
      return (trial.made.get(scope ?? -1) ?? []).map(({ value, holder }) => ({
        run: value,
        owner: ownerOf(value, undefined, trial),
        self: holder && trial.receiver(scope ?? -1, holder),
        takesMore: true,
      }));
    case 'pair':
      return reached.map(({ value }) => ({ pair: 'baseMaterial' in value ? value : value.props }));
    case 'chunk':
      return reached.length > 0 ? [{}] : [];
    default:
      return [{}];
  }
}

/**
 * @param {Function} hook
 * @param {any} given What it was assigned to, if that is known.
 * @param {Trial} trial
 */
function ownerOf(hook, given, trial) {
  const isPrototype = given && !isStandIn(given) && given.constructor?.prototype === given;
  if (isPrototype)
    return given === THREE.Material.prototype ? undefined : trial.tolerate('this', () => new given.constructor());
  if (given instanceof THREE.Material || isStandIn(given)) return given;
  return materials.find((material) => material.onBeforeCompile === hook) ?? given;
}

/**
 * What a file with no hook of its own may get from a library: its materials, or else its exports.
 *
 * @param {Trial} trial One that has loaded the file.
 * @returns {Candidate[]}
 */
export function wrapperCandidates(trial) {
  const names = valueNames(trial);
  const holders = names.filter((name) => hookOf(lookUp(name, trial)));
  if (holders.length > 0) return holders.map(valueCandidate);
  const unnamed = installedHooks().filter(
    ({ run }, index, all) => all.findIndex((first) => sourceOf(first.run) === sourceOf(run)) === index,
  );
  if (unnamed.length > 0) {
    return unnamed.map(({ run }) => ({
      kind: 'value',
      names: [],
      take: async () => installedHooks().filter((hook) => sourceOf(hook.run) === sourceOf(run)),
    }));
  }
  const pair = pairIn(names, trial);
  if (pair) return [{ kind: 'pair', names: [], take: async () => [{ pair }] }];
  const exported = trial.entry.names().filter((name) => isHook(lookUp(name, trial)));
  const functions = exported.length > 0 ? exported : names.filter((name) => isHook(lookUp(name, trial)));
  return [...functions.map(valueCandidate), { kind: 'chunk', names: [], take: async () => [{}] }];
}

/**
 * The shaders of a file that only holds a CustomShaderMaterial's, if it has at most one for each stage.
 *
 * @param {string[]} names
 * @param {Trial} trial
 */
function pairIn(names, trial) {
  const values = names.map((name) => /** @type {[string, any]} */ ([name, lookUp(name, trial)]));
  const fields = values.flatMap(([, value]) => (value?.constructor === Object ? Object.entries(value) : []));
  const shaders = [...values, ...fields].filter(([, text]) => typeof text === 'string' && /\bvoid\s+main\b/.test(text));
  /** @type {(entry: [string, string]) => boolean} */
  const isVertex = ([name, text]) => /csm_(Position|Normal|PointSize)/.test(text) || /vert|^vs$/i.test(name);
  const [vertex, fragment] = [true, false].map((wanted) => [
    ...new Set(shaders.filter((shader) => isVertex(shader) === wanted).map(([, text]) => text)),
  ]);
  if (vertex.length > 1 || fragment.length > 1 || !shaders.some(([, text]) => text.includes('csm_'))) return undefined;
  const uniforms = [...values, ...fields].find(([name]) => name === 'uniforms')?.[1];
  return { vertexShader: vertex[0], fragmentShader: fragment[0], uniforms };
}

/** @param {Trial} trial */
export function valueNames(trial) {
  const own = trial.script.exports.map(({ name }) => name);
  const exported = trial.script.isModule ? own : trial.entry.names();
  return [...new Set([...exported, ...trial.entry.variables.keys()])].filter((name) => name !== 'default$');
}

/**
 * @param {string} path An export or a variable of the top level, or a path such as `effects.wave`.
 * @param {Trial} trial
 */
export function lookUp(path, trial) {
  const [first, ...rest] = path.split('.');
  if (!valueNames(trial).includes(first)) return undefined;
  const value = trial.entry.variables.has(first) ? trial.entry.variable(first) : trial.entry.get(first);
  return rest.reduce((holder, key) => holder?.[key], value);
}

/**
 * A material or a mesh, a hook, or a function or class that makes one of those.
 *
 * @param {string} path
 * @returns {Candidate}
 */
export function valueCandidate(path) {
  return {
    kind: 'value',
    names: [path],
    async take(trial) {
      const value = lookUp(path, trial);
      if (!isHook(value)) return [hookOf(value) ?? []].flat();
      if (takesShader(value)) return [{ run: value, takesMore: true }];
      const before = installedHooks();
      trial.runsEveryComponent = true;
      const { result, list } = await trial.call(value, lookUp(path.replace(/\.?[^.]*$/, ''), trial));
      const given = [result, result?.object, ...list].flatMap((owner) => hookOf(owner) ?? []);
      if (given.length > 0) return given.slice(0, 1);
      if (isHook(result) && takesShader(result)) return [{ run: result }];
      const added = installedHooks().filter(
        (hook) => !before.some(({ run, owner }) => run === hook.run && owner === hook.owner),
      );
      return added.length > 0 ? added : [{}];
    },
  };
}

/** @param {any} value */
function isHook(value) {
  return typeof value === 'function' && !isStandIn(value) && value !== STOCK_HOOK;
}

/** @param {Function} callee */
function takesShader(callee) {
  const first = /^(?:async\s+)?(?:function\b)?[^(=]*\(\s*([\w$]+)|^([\w$]+)\s*=>/.exec(sourceOf(callee));
  const name = first?.[1] ?? first?.[2];
  if (!name || /^class\b/.test(sourceOf(callee))) return false;
  return (
    /^(s|sh|shader)$/.test(name) ||
    [`${name}.vertexShader`, `${name}.fragmentShader`].some((use) => sourceOf(callee).includes(use))
  );
}

/**
 * The hook of a material, or of a mesh's material.
 *
 * @param {any} value
 * @returns {Hook | undefined}
 */
export function hookOf(value) {
  for (const owner of [value, value?.material, value?.material?.[0]]) {
    if (isHook(owner?.onBeforeCompile)) return { run: owner.onBeforeCompile, owner };
  }
}

/** The hook of each material that has one by now. */
function installedHooks() {
  return [...materials, ...seen.hooked].flatMap((owner) => hookOf(owner) ?? []);
}

/**
 * The base of a material that the user's code has made.
 *
 * @param {any} owner
 * @param {Trial} trial
 */
export function baseOf(owner, trial) {
  const madeUp = [owner, owner?.baseMaterial].find((material) => trial.guessed.has(material));
  if (madeUp) return trial.guessed.get(madeUp);
  for (let type = owner; type && !isStandIn(type); type = Object.getPrototypeOf(type)) {
    const base = Object.keys(BASES).find((name) => THREE[BASES[name].material]?.prototype === type);
    if (base) return base;
  }
}
