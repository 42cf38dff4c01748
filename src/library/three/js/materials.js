// Makes three.js materials, and sets properties from values that were written in TOML.

import * as THREE from 'three';
import bases from './bases.json' with { type: 'json' };
import { Refusal } from './refusal.js';
import { setUpShadow } from './shadows.js';

/** @typedef {boolean | number | string} Setting */
/** @typedef {{ base: string } | { lights: boolean, fog: boolean, raw: boolean }} Kind */
/** @typedef {Record<string, string | false>} Defines */
/** @typedef {{ vertex: string, fragment: string }} Stages */

/**
 * The class of each base's material, and of the object that it is drawn on.
 *
 * @type {Record<string, { material: string, object: string, parent?: string }>}
 */
export const BASES = Object.fromEntries(bases.map((base) => [base.name, base]));

/**
 * Properties that hold one of three.js's constants, with the ending of those constants' names.
 *
 * @type {Map<string, string>}
 */
const ENUMERATIONS = new Map(
  Object.entries({
    side: 'Side',
    shadowSide: 'Side',
    normalMapType: 'NormalMap',
    combine: 'Operation',
    blending: 'Blending',
    depthPacking: 'DepthPacking',
    wrapS: 'Wrapping',
    wrapT: 'Wrapping',
    minFilter: 'Filter',
    magFilter: 'Filter',
    colorSpace: 'ColorSpace',
    outputColorSpace: 'ColorSpace',
    toneMapping: 'ToneMapping',
    shadowMapType: 'ShadowMap',
  }),
);

/** @param {Kind} kind */
export function createMaterial(kind) {
  if ('base' in kind) return new THREE[BASES[kind.base].material]();
  const material = kind.raw ? new THREE.RawShaderMaterial() : new THREE.ShaderMaterial();
  return Object.assign(material, { lights: kind.lights, fog: kind.fog });
}

/**
 * Gives a ShaderMaterial the uniforms that three.js expects to find on it, as an emitted module does.
 *
 * @param {any} material
 */
export function addStockUniforms(material) {
  if (!material.isShaderMaterial) return;
  const { lights, fog } = THREE.UniformsLib;
  material.uniforms = THREE.UniformsUtils.merge([material.lights ? lights : {}, material.fog ? fog : {}]);
}

/** @param {Kind} kind */
export function objectClassOf(kind) {
  return 'base' in kind ? BASES[kind.base].object : 'Mesh';
}

/**
 * The base that this kind includes, as `standard` does `physical`.
 *
 * @param {Kind} kind
 */
export function heirOf(kind) {
  return 'base' in kind ? bases.find(({ parent }) => parent === kind.base)?.name : undefined;
}

/**
 * Gives an object the materials that draw its shadows, as an emitted module's `applyTo` does.
 *
 * @param {any} object
 */
export function addShadowMaterials(object) {
  object.customDepthMaterial = setUpShadow(new THREE.MeshDepthMaterial(), object.material, THREE.ShaderLib);
  object.customDistanceMaterial = setUpShadow(new THREE.MeshDistanceMaterial(), object.material, THREE.ShaderLib);
}

/**
 * The names of the public properties that can be set, accessors included.
 *
 * @param {object} target
 */
export function propertiesOf(target) {
  const names = Object.keys(target);
  for (let type = Object.getPrototypeOf(target); type !== Object.prototype; type = Object.getPrototypeOf(type)) {
    const members = Object.entries(Object.getOwnPropertyDescriptors(type));
    names.push(...members.filter(([, member]) => member.set).map(([name]) => name));
  }
  return [...new Set(names)].filter((name) => !/^(_|is[A-Z])/.test(name));
}

/** @param {string} property */
export function isMap(property) {
  return property.endsWith('Map') || property === 'map' || property === 'matcap';
}

/**
 * The constants that a property can hold, if it is an enumeration.
 *
 * @param {string} property
 */
export function constantsFor(property) {
  const ending = endingFor(property);
  if (!ending) return undefined;
  const names = constantsByEnding.get(ending) ?? constants().filter((name) => name.endsWith(ending));
  constantsByEnding.set(ending, names);
  return names;
}

/** @type {Map<string, string[]>} */
const constantsByEnding = new Map();

/** @param {string} property */
function endingFor(property) {
  return property.endsWith('Encoding') ? 'Encoding' : ENUMERATIONS.get(property);
}

/**
 * What a setting means for a property: a constant's name stands for the constant, and `true` for 1.
 *
 * @param {string} property
 * @param {Setting} setting
 * @param {any} usual The property's default.
 * @param {import('./refusal.js').Code} code For a setting that does not fit.
 */
export function convert(property, setting, usual, code) {
  const ending = endingFor(property);
  if (typeof setting === 'string' && isConstant(THREE[setting]) && (!ending || setting.endsWith(ending))) {
    return THREE[setting];
  }
  /** @type {(takes: string, known?: string[]) => Refusal} */
  const refusal = (takes, known) =>
    new Refusal(code, `\`${property}\` takes ${takes}, not \`${setting}\``, {
      keys: [property],
      ...(known && { given: `${setting}`, known }),
    });
  if (usual === null && setting === false) return null;
  const names = constantsFor(property);
  if (names?.some((name) => THREE[name] === setting)) return setting;
  if (names) throw refusal('the name of a three.js constant', names);
  if ((usual?.isColor || usual === null) && /^#([0-9a-f]{3}){1,2}$/i.test(`${setting}`))
    return new THREE.Color(setting);
  if (usual?.isColor && typeof setting === 'number') return new THREE.Color(setting);
  if (usual?.isColor) throw refusal('a colour such as "#ff8000"');
  if (usual !== null && typeof usual === 'object') throw refusal('a list or a table');
  if (typeof usual === 'boolean' && typeof setting !== 'boolean') throw refusal('`true` or `false`');
  if (typeof usual !== 'number') return setting;
  if (typeof setting === 'string') throw refusal('a number or the name of a three.js constant', constants());
  // `vertexColors` was an enumeration before it was a flag.
  return property === 'vertexColors' && setting === true ? THREE.VertexColors : Number(setting);
}

/** @type {string[] | undefined} */
let constantNames;

function constants() {
  return (constantNames ??= Object.keys(THREE).filter((name) => isConstant(THREE[name])));
}

/** @param {unknown} value */
function isConstant(value) {
  return typeof value === 'number' || typeof value === 'string';
}
