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
 * @property {boolean} [isMap]
 * @property {any} usual The value that three.js has for it by default. For a map, whether there is one.
 * @property {string[]} implies
 * @property {Map<Setting, any>} values The settings that have been found good, and their values.
 */

/**
 * @typedef {object} Plan What a variant changes from the defaults, in three.js's values.
 * @property {Kind} kind That of the material to make.
 * @property {Record<string, any>} properties Those of the material, but for maps.
 * @property {string[]} maps
 * @property {Record<string, Record<string, any>>} textures The keys that describe each map.
 * @property {Record<string, any>} on The other keys, and those that they imply.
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
    const plan = { kind: this.kind, properties: {}, maps: [], textures: {}, on: {} };
    /** @type {Key[]} */
    const exclusive = [];
    for (const name in features) {
      // `needs` may rule out what this base cannot have anyway.
      if (features[name] === false && !this.find(name) && isKeyOfMeshes(name)) continue;
      const key = this.#found.get(name) ?? this.find(name) ?? this.#refuse(name);
      const value = key.values.get(features[name]) ?? this.#read(key, features[name]);
      if (value === key.usual) continue;

      if (key.map) (plan.textures[key.map] ??= {})[name.slice(key.map.length)] = value;
      else if (key.scene) plan.on[name] = value;
      else if (key.isMap) plan.maps.push(name);
      else plan.properties[name] = value;
      for (let i = 0; i < key.implies.length; i++) plan.on[key.implies[i]] = true;
      if (EXCLUSIONS.has(name)) exclusive.push(key);
    }
    refuseExcluded(exclusive);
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
      const implies = this.heir && !(name in this.sample) ? [this.heir] : [];
      const holdsMap = isMap(name);
      return { name, isMap: holdsMap, usual: holdsMap ? false : this.#heirSample[name], implies, values: new Map() };
    }
    const maps = this.properties.filter((property) => name.startsWith(property) && isMap(property));
    return maps.flatMap((map) => this.#textureKeys(map)).find((key) => key.name === name);
  }

  /** @param {string} map */
  #textureKeys(map) {
    const keys = textureKeys(map).map(([name, scene]) => ({ ...this.#sceneKey(name, scene), map }));
    for (const key of keys) this.#found.set(key.name, key);
    return keys;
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

/** @param {string} name */
function isKeyOfMeshes(name) {
  return SCENE_KEYS.has(name) || propertiesOf(createMaterial({ base: 'physical' })).includes(name);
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
 * For each key that has any, the keys that three.js cannot have with it, directly or through what either implies.
 *
 * @type {Map<string, string[]>}
 */
export const EXCLUSIONS = new Map();
for (const [name, { excludes = [] }] of SCENE_KEYS) {
  for (const excluded of excludes) {
    const others = keysThatImply(excluded);
    for (const one of keysThatImply(name)) {
      for (const other of others) {
        EXCLUSIONS.set(one, [...new Set(EXCLUSIONS.get(one)).add(other)]);
        EXCLUSIONS.set(other, [...new Set(EXCLUSIONS.get(other)).add(one)]);
      }
    }
  }
}

/**
 * The key, and those that turn it on.
 *
 * @param {string} implied
 */
function keysThatImply(implied) {
  const names = [implied];
  SCENE_KEYS.forEach(({ implies }, name) => implies?.includes(implied) && names.push(name));
  return names;
}

/** @param {Key[]} keys Those of a variant that are away from their defaults. */
function refuseExcluded(keys) {
  for (const { name } of keys) {
    const other = keys.find((key) => EXCLUSIONS.get(name)?.includes(key.name))?.name;
    if (other) {
      const message = `three.js has no object with both \`${name}\` and \`${other}\``;
      throw new Refusal('impossible-variant', message, { keys: [name, other] });
    }
  }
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
