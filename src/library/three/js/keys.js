// The keys that a variant of one kind of material can have, and what their settings mean.

import * as THREE from 'three';
import { constantsFor, convert, createMaterial, heirOf, isMap, objectClassOf, propertiesOf } from './materials.js';
import { Refusal } from './refusal.js';
import { SCENE_KEYS, textureKeys } from './scene-keys.js';

/** @typedef {import('./materials.js').Kind} Kind */
/** @typedef {import('./materials.js').Setting} Setting */
/** @typedef {import('./scene-keys.js').Features} Features */
/** @typedef {import('./scene-keys.js').SceneKey} SceneKey */

/**
 * @typedef {object} Key
 * @property {string} name
 * @property {SceneKey} [scene] With none, it is a property of the material.
 * @property {string} [map] The map whose texture it describes.
 * @property {any} usual The value that three.js has for it by default. For a map, whether there is one.
 * @property {string[]} implies
 * @property {Map<Setting, any>} values The settings that have been found good, and their values.
 */

/**
 * @typedef {object} Plan What a variant asks for, in three.js's values.
 * @property {Kind} kind That of the material to make.
 * @property {Record<string, any>} properties Those of the material that are away from their defaults.
 * @property {Record<string, any>} on The other keys that are listed or implied.
 */

/** @type {Map<string, Keys>} */
const known = new Map();

/**
 * @param {Kind} kind
 * @param {{ renderer: any, usual: Record<string, any> }} studio Any with the release's own WebGL version.
 */
export function keysOf(kind, studio) {
  const id = 'base' in kind ? kind.base : `${kind.lights} ${kind.fog} ${kind.raw}`;
  const keys = known.get(id) ?? new Keys(kind, studio);
  known.set(id, keys);
  return keys;
}

export class Keys {
  /** @type {Map<string, Key | undefined>} */
  #found = new Map();
  /** @type {string[] | undefined} */
  #properties;
  #heirSample;

  /**
   * @param {Kind} kind
   * @param {{ renderer: any, usual: Record<string, any> }} studio
   */
  constructor(kind, { renderer, usual }) {
    this.kind = kind;
    this.renderer = renderer;
    this.usual = usual;
    this.sample = createMaterial(kind);
    /** The base that this one includes. Its name is a flag, and its properties are keys that imply that flag. */
    this.heir = heirOf(kind);
    this.#heirSample = this.heir ? createMaterial({ base: this.heir }) : this.sample;
  }

  /**
   * Checks a variant, and says what to set up for it.
   *
   * @param {Features} features
   * @returns {Plan}
   */
  plan(features) {
    /** @type {Plan} */
    const plan = { kind: this.kind, properties: {}, on: {} };
    /** @type {Key[]} */
    const changed = [];
    for (const name in features) {
      const key = this.find(name) ?? this.#refuse(name);
      const value = key.values.get(features[name]) ?? this.#read(key, features[name]);
      if (key.scene) plan.on[name] = value;
      else if (value !== key.usual) plan.properties[name] = value;
      if (value !== key.usual && (key.scene || key.implies.length > 0)) changed.push(key);
    }
    for (const key of changed) for (const name of key.implies) plan.on[name] = true;
    refuseExcluded(changed);
    if (plan.on.vertexAlphas && !('vertexColors' in features)) plan.properties.vertexColors = true;
    if (this.heir && plan.on[this.heir]) plan.kind = { base: this.heir };
    return plan;
  }

  /**
   * @param {string} name
   * @returns {Key | undefined}
   */
  find(name) {
    if (!this.#found.has(name)) this.#found.set(name, this.#lookUp(name));
    return this.#found.get(name);
  }

  /** The names of the material's properties, but for those that a scene key stands for. */
  get properties() {
    return (this.#properties ??= propertiesOf(this.#heirSample).filter((name) => !SCENE_KEYS.has(name)));
  }

  /**
   * Every key that is not a property. With `isWanted`, no time goes on finding out whether the others exist.
   *
   * @param {string[]} maps Those whose textures' keys are wanted.
   * @param {(key: SceneKey) => boolean} [isWanted]
   * @returns {Key[]}
   */
  sceneKeys(maps, isWanted = () => true) {
    const names = [...SCENE_KEYS].filter(([, key]) => isWanted(key)).map(([name]) => name);
    if (this.heir) names.push(this.heir);
    const keys = names.flatMap((name) => this.find(name) ?? []);
    return [...keys, ...maps.flatMap((map) => this.#textureKeys(map))];
  }

  /**
   * @param {string} name
   * @returns {Key | undefined}
   */
  #lookUp(name) {
    const scene = name === this.heir ? { type: /** @type {const} */ ('flag') } : SCENE_KEYS.get(name);
    if (scene) return this.#lackOf(name, scene) ? undefined : this.#sceneKey(name, scene);
    if (this.properties.includes(name)) {
      const usual = isMap(name) ? false : this.#heirSample[name];
      return { name, usual, implies: this.heir && !(name in this.sample) ? [this.heir] : [], values: new Map() };
    }
    const maps = this.properties.filter((property) => name.startsWith(property) && isMap(property));
    return maps.flatMap((map) => this.#textureKeys(map)).find((key) => key.name === name);
  }

  /** @param {string} map */
  #textureKeys(map) {
    return textureKeys(map).map(([name, scene]) => ({ ...this.#sceneKey(name, scene), map }));
  }

  /**
   * @param {string} name
   * @param {SceneKey} scene
   * @returns {Key}
   */
  #sceneKey(name, scene) {
    let usual = this.usual[name] ?? scene.usual ?? scene.choices?.()[0] ?? (scene.type === 'count' ? 0 : false);
    if (scene.type === 'constant' && scene.usual) usual = THREE[`${scene.usual}`];
    if (name === 'vertexNormals') usual = objectClassOf(this.kind) === 'Mesh';
    return { name, scene, usual, implies: scene.implies ?? [], values: new Map() };
  }

  /**
   * Why this kind of material cannot have a scene key, if it cannot.
   *
   * @param {string} name
   * @param {SceneKey} key
   */
  #lackOf(name, { objects, exists, ofRenderer }) {
    const object = objectClassOf(this.kind);
    if ((ofRenderer && !(name in this.usual)) || (exists && !exists(this.renderer))) {
      return `\`${name}\` does not exist in three.js r${THREE.REVISION}`;
    }
    if (objects && !objects.includes(object)) return `\`${name}\` does not apply to THREE.${object}, which draws this base`;
    if (name === 'object' && 'base' in this.kind) return `\`object\` is for own sources: this base draws a THREE.${object}`;
    return undefined;
  }

  /**
   * @param {string} name
   * @returns {never}
   */
  #refuse(name) {
    const scene = SCENE_KEYS.get(name);
    const lack = scene && this.#lackOf(name, scene);
    if (lack) throw new Refusal('unknown-feature', lack, { keys: [name] });
    const message = `\`${name}\` is neither a scene feature nor a property of ${this.sample.type} in r${THREE.REVISION}`;
    const others = this.sceneKeys(this.properties.filter(isMap)).map((key) => key.name);
    throw new Refusal('unknown-feature', message, { keys: [name], given: name, known: [...others, ...this.properties] });
  }

  /**
   * @param {Key} key
   * @param {Setting} setting
   */
  #read(key, setting) {
    const { name, scene, usual } = key;
    let value = scene ? sceneValue(key, scene, setting) : convert(name, setting, usual, 'unknown-feature');
    if (usual?.isColor && usual.equals(value)) value = usual;
    key.values.set(setting, value);
    return value;
  }
}

/**
 * @param {Key} key
 * @param {SceneKey} scene
 * @param {Setting} setting
 */
function sceneValue({ name, usual }, { type, choices }, setting) {
  if (type === 'flag') return convert(name, setting, false, 'unknown-feature');
  if (type === 'constant') return convert(name, setting, 0, 'unknown-feature');
  if (choices) {
    if (choices().includes(setting)) return setting;
    const details = { keys: [name], given: `${setting}`, known: choices().map(String) };
    throw new Refusal('unknown-feature', `\`${name}\` cannot be \`${setting}\``, details);
  }
  const count = typeof setting === 'string' ? NaN : Number(setting);
  if (Number.isInteger(count) && count >= usual) return count;
  const least = usual > 0 ? ` of at least ${usual}` : '';
  throw new Refusal('unknown-feature', `\`${name}\` takes a count${least}, not \`${setting}\``, { keys: [name] });
}

/**
 * Whether three.js has no object with both keys away from their defaults.
 *
 * @param {Key} one
 * @param {Key} other
 */
export function excludeEachOther(one, other) {
  return rulesOut(one, other) || rulesOut(other, one);
}

/**
 * @param {Key} one
 * @param {Key} other
 */
function rulesOut(one, other) {
  const excluded = [one.name, ...one.implies].flatMap((name) => SCENE_KEYS.get(name)?.excludes ?? []);
  return excluded.includes(other.name) || other.implies.some((name) => excluded.includes(name));
}

/** The keys that have a part in some exclusion. */
export const EXCLUSIVE = new Set(
  [...SCENE_KEYS].flatMap(([name, { excludes, implies }]) => (excludes || implies ? [name, ...(excludes ?? [])] : [])),
);

/** @param {Key[]} changed The keys that are away from their defaults. */
function refuseExcluded(changed) {
  const suspects = changed.filter((key) => EXCLUSIVE.has(key.name));
  suspects.forEach((one, index) => {
    const other = suspects.slice(index + 1).find((later) => excludeEachOther(one, later));
    if (!other) return;
    const message = `three.js has no object with both \`${one.name}\` and \`${other.name}\``;
    throw new Refusal('impossible-variant', message, { keys: [one.name, other.name] });
  });
}

/**
 * The setting that stands for one of three.js's values.
 *
 * @param {string} name That of the key.
 * @param {any} value
 * @returns {Setting}
 */
export function settingFor(name, value) {
  if (value === null || (name === 'vertexColors' && !value)) return false;
  if (value.isColor) return `#${value.getHexString()}`;
  return constantsFor(name)?.findLast((constant) => THREE[constant] === value) ?? value;
}
