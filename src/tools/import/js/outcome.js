// Describes what a hook has done, as the `Outcome` of `run.rs`.

import * as THREE from 'three';
import { MARK, isStandIn } from './stand-ins.js';
import { textureFiles } from './three.js';
import { chunks, stockChunks, trace } from './trace.js';

const INCLUDE = /^[ \t]*#include +<([\w./]+)>/gm;
const LARGEST_FLOAT = 3.4e38;

/** @param {number} value */
const finite = (value) => Math.max(-LARGEST_FLOAT, Math.min(value, LARGEST_FLOAT));

/**
 * @param {string} shader A stage as the hook left it.
 * @param {string} stock That stage as it was.
 */
export function describeStage(shader, stock) {
  const read = new Set(trace.read);
  /** @type {(text: string, open: string[], isKept: boolean) => string} */
  const expand = (text, open, isKept) =>
    text.replace(INCLUDE, (line, name) => {
      const chunk = chunks[name] ?? THREE.ShaderChunk[name];
      if (chunk === undefined) return line;
      if (open.includes(name)) throw new Error(`the chunk ${name} includes itself`);
      const expanded = expand(String(chunk), [...open, name], isKept);
      if (expanded === stockChunks[name] && isKept) return line;
      read.add(name);
      return expanded;
    });

  // Chunks that were edited in place are inlined, and those that were inlined unchanged are included again.
  // Some have the same text as a chunk of the other stage, so only this stage's own are.
  let text = expand(shader, [], true);
  const own = includedBy([stock], stockChunks);
  const inlined = [...read].filter((name) => own.has(name) && stockChunks[name]?.trim());
  inlined.sort((a, b) => stockChunks[b].length - stockChunks[a].length);
  for (const name of [...inlined, ...inlined]) {
    const [before, after, ...more] = text.split(stockChunks[name].trim());
    const isWhole = after !== undefined && /(^|\n)[ \t]*$/.test(before) && /^[ \t]*(\n|$)/.test(after);
    if (isWhole && more.length === 0 && !text.includes(`<${name}>`)) text = `${before}#include <${name}>${after}`;
  }
  return {
    text: text.replace(/^[ \t]*#include +<[\w./]+>(?=[ \t]*[^\s/])/gm, '$&\n'),
    opened: [...read],
    expanded: expand(shader, [], false),
  };
}

/**
 * The lines of some GLSL, without comments and the space around them.
 *
 * @param {string} glsl
 */
export function codeLines(glsl) {
  const code = glsl.replace(/\/\/.*|\/\*[^]*?\*\//g, '');
  return code.split('\n').map((line) => line.trim());
}

/**
 * The chunks that some shaders include, at any depth.
 *
 * @param {string[]} shaders
 * @param {Record<string, unknown>} library
 */
export function includedBy(shaders, library) {
  /** @type {(text: unknown) => string[]} */
  const includes = (text) => [...String(text).matchAll(INCLUDE)].map(([, name]) => name);
  const included = new Set(shaders.flatMap(includes));
  for (const name of included) includes(library[name]).forEach((inner) => included.add(inner));
  return included;
}

/**
 * The uniforms that the hook has added or changed.
 *
 * @param {Record<string, any>} uniforms
 * @param {Record<string, any>} stock
 */
export function describeUniforms(uniforms, stock) {
  /** @type {[string, unknown][]} */
  const described = Object.entries(uniforms).map(([name, uniform]) => [name, describeValue(uniform?.value)]);
  /** @type {(entry: [string, unknown]) => boolean} */
  const isNew = ([name, value]) =>
    !Object.hasOwn(stock, name) || JSON.stringify(value) !== JSON.stringify(describeValue(stock[name].value));
  return Object.fromEntries(described.filter(([name]) => !name.includes(MARK)).filter(isNew));
}

/**
 * The defines that the user's code has set, as `[defines]` spells them.
 *
 * @param {Record<string, unknown>} defines
 * @param {any[]} stock New materials, whose defines are three.js's own.
 */
export function describeDefines(defines, stock) {
  const usual = Object.assign({}, ...stock.map((material) => material.defines));
  /** @type {(value: unknown) => unknown} */
  const spell = (value) => {
    if (value === '' || value === false) return value === '';
    return typeof value === 'number' && Math.abs(value) < 1e15 ? value : String(value);
  };
  const own = Object.entries(defines).filter(([name, value]) => usual[name] !== value);
  return Object.fromEntries(own.map(([name, value]) => [name, spell(value)]));
}

/**
 * A uniform's value as plain data. What has no sensible default is null.
 *
 * @param {any} value
 * @param {number} [depth]
 * @returns {unknown}
 */
function describeValue(value, depth = 0) {
  if (typeof value === 'boolean') return { bool: value };
  if (typeof value === 'number') return Number.isNaN(value) ? null : { number: finite(value) };
  if (!value || typeof value !== 'object' || depth > 8) return null;
  if (value.isTexture === true) return { texture: textureFiles.get(value) ?? null };
  const types = [
    THREE.Color,
    THREE.Quaternion,
    THREE.Vector2,
    THREE.Vector3,
    THREE.Vector4,
    THREE.Matrix3,
    THREE.Matrix4,
  ];
  if (types.some((type) => value instanceof type)) {
    const numbers = value.toArray();
    // One that was made from a stand-in has stand-ins in it.
    if (numbers.some((/** @type {unknown} */ number) => isStandIn(number) || Number.isNaN(Number(number)))) return null;
    if (!value.isColor) return { vector: numbers.map(Number).map(finite) };
    const hex = `#${value.getHexString()}`;
    return { color: [numbers.map(Number).map(finite), new THREE.Color(hex).equals(value) ? hex : null] };
  }
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const items = Array.from(/** @type {any} */ (value), (item) => describeValue(item, depth + 1));
    return items.includes(null) ? null : { list: items };
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return null;
  const fields = Object.entries(value).map(([name, field]) => [name, describeValue(field, depth + 1)]);
  return { table: Object.fromEntries(fields.filter(([, field]) => field)) };
}
