// What a proof varies: the release's scene keys, and the properties that it reads on the way to a program.
//
// Most properties only set a uniform or GL state. They are read after the program is made, which a question never gets to.

import * as THREE from 'three';
import { EXCLUSIONS, keysOf, settingFor } from './keys.js';
import { constantsFor, isMap } from './materials.js';
import { programs, usualStudio } from './programs.js';
import { COMMON_KEYS, LIGHT_KEYS } from './scene-keys.js';

/** @typedef {import('./keys.js').Key} Key */
/** @typedef {import('./keys.js').Keys} Keys */
/** @typedef {import('./materials.js').Setting} Setting */
/** @typedef {import('./scene-keys.js').Features} Features */

/**
 * @typedef {object} Feature As in `feature.rs`.
 * @property {string} name
 * @property {Setting} default
 * @property {Setting[]} values
 * @property {boolean} isCount
 * @property {boolean} isLighting
 * @property {Features} requires
 * @property {string} [partOf]
 * @property {string[]} implies
 * @property {string[]} excludes
 * @property {boolean} isOriginal
 */

/** The value for an amount such as `clearcoat`, which turns its code on above zero. */
const SOME = 0.5;

/** Properties that some release reads in time, but that only say whether to draw, how to, or what to feed. */
const INERT =
  /^(visible|allowOverride|needsUpdate|version|lights|clipping|displacementBias|depthTest|\w+Write|polygonOffset\w*)$/;

/**
 * For a property whose values are many, one that differs from all the others that a program can tell apart.
 *
 * @type {Record<string, Setting>}
 */
const OTHER_VALUE = { vertexColors: true, blending: 'AdditiveBlending', format: 'RGBFormat' };

/**
 * What a property needs in order to have an effect, where its name does not say.
 *
 * @type {Record<string, Features>}
 */
const REQUIRES = {
  thicknessMap: { transmission: SOME },
  normalMapType: { normalMap: true },
  combine: { envMap: true },
  toneMapped: { toneMapping: 'LinearToneMapping' },
  clipIntersection: { clippingPlanes: 1 },
  wireframe: { flatShading: true },
  clipShadows: { clippingPlanes: 1 },
  forceSinglePass: { transparent: true, side: 'DoubleSide' },
};

/**
 * @param {Pick<import('./programs.js').Request, 'kind' | 'pass' | 'features'>} request Its features reach the pass.
 * @returns {Feature[]}
 */
export function features(request) {
  const keys = keysOf(request.kind, usualStudio());
  const read = propertiesRead(keys, request);
  const properties = keys.properties.filter((name) => read.has(name) && !INERT.test(name));
  const isVaried = (/** @type {import('./scene-keys.js').SceneKey} */ { varied, variedFor }) =>
    varied?.length !== 0 &&
    (variedFor !== 'own' || !('base' in request.kind)) &&
    (variedFor !== 'shadow' || request.pass !== 'color');
  const candidates = [
    ...properties.flatMap((name) => keys.find(name) ?? []),
    ...keys.sceneKeys(properties.filter(isMap), isVaried),
  ];
  const isOriginal = (/** @type {Key} */ key) => !key.scene || COMMON_KEYS.includes(key.name);
  candidates.sort((a, b) => Number(isOriginal(b)) - Number(isOriginal(a)));

  const varied = candidates.map((key) => ({ key, values: valuesToTry(key) })).filter(({ values }) => values.length > 0);
  const names = new Set(varied.map(({ key }) => key.name));
  const amounts = varied.filter(({ values }) => values[0] === SOME).map(({ key }) => key.name);
  return varied.map(({ key, values }) => ({
    name: key.name,
    default: settingFor(key.name, key.usual),
    values,
    isCount: key.scene?.type === 'count',
    isLighting: key.name in LIGHT_KEYS,
    requires: Object.fromEntries(Object.entries(requirements(keys, key, amounts)).filter(([name]) => names.has(name))),
    partOf: key.scene?.partOf,
    implies: key.name === 'vertexAlphas' ? ['vertexColors'] : key.implies,
    excludes: EXCLUSIONS.get(key.name)?.filter((name) => names.has(name)) ?? [],
    isOriginal: isOriginal(key),
  }));
}

/**
 * The names that three.js reads of a material that has every map and amount, up to the making of its programs.
 *
 * @param {Keys} keys
 * @param {Pick<import('./programs.js').Request, 'kind' | 'pass' | 'features'>} request
 */
function propertiesRead(keys, { kind, pass, features: reaching }) {
  /** @type {Features} */
  const rich = { ...reaching, clippingPlanes: 1 };
  for (const name of keys.properties) {
    const key = keys.find(name);
    // An environment map is dear to prepare, and no other property waits for it.
    if (key?.isMap && name !== 'envMap') rich[name] = true;
    if (key?.usual === 0 && !constantsFor(name) && !INERT.test(name)) rich[name] = SOME;
  }
  /** @type {Set<string | symbol>} */
  const read = new Set();
  /** @type {ProxyHandler<any>} */
  const watcher = { get: (material, name) => (read.add(name), material[name]) };
  for (const features of [rich, { ...reaching, ...REQUIRES.forceSinglePass }]) {
    programs({ kind, pass, features, defines: {} }, { vertex: '', fragment: '' }, watcher);
  }
  return read;
}

/**
 * The values besides the default, the simplest first.
 *
 * @param {Key} key
 * @returns {Setting[]}
 */
function valuesToTry({ name, usual, scene }) {
  if (name in OTHER_VALUE) return [OTHER_VALUE[name]];
  if (typeof usual === 'boolean') return [!usual];
  if (scene?.type === 'count') return [usual + 1, usual + 2];
  if (scene?.choices) return scene.choices().filter((choice) => choice !== usual);
  if (scene?.varied) return scene.varied.filter((constant) => THREE[`${constant}`] !== usual);
  if (constantsFor(name)) return otherConstants(name, usual);
  // Sheen was turned on by its colour before it had an amount.
  if (name.startsWith('sheen') && (usual === null || usual.isColor)) return ['#ffffff'];
  return usual === 0 ? [SOME] : [];
}

/**
 * One name for each other value that an enumeration has.
 *
 * @param {string} property
 * @param {number} usual
 * @returns {Setting[]}
 */
function otherConstants(property, usual) {
  const byValue = new Map(constantsFor(property)?.map((name) => [THREE[name], name]));
  return [...byValue]
    .filter(([value]) => value !== usual)
    .sort(([a], [b]) => a - b)
    .map(([, name]) => name);
}

/**
 * @param {Keys} keys
 * @param {Key} key
 * @param {string[]} amounts
 * @returns {Features}
 */
function requirements(keys, { name, scene, map, isMap: holdsMap }, amounts) {
  const parent = map && keys.find(map);
  if (parent) return { [parent.name]: true, ...requirements(keys, parent, amounts) };
  const amount = holdsMap && amounts.find((start) => name.startsWith(start));
  return amount ? { [amount]: SOME } : (scene?.requires ?? REQUIRES[name] ?? {});
}
