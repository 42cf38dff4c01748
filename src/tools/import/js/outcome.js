// Describes what a hook has done, as the `Outcome` of `src/import/run.rs`.

import * as THREE from 'three';
import { isStandIn } from './stand-ins.js';
import { textureFiles } from './three.js';
import { chunks, stockChunks } from './trace.js';

const INCLUDE = /^[ \t]*#include +<([\w./]+)>/gm;
const LARGEST_FLOAT = 3.4e38;

/** @param {number} value */
const finite = (value) => Math.max(-LARGEST_FLOAT, Math.min(value, LARGEST_FLOAT));

/**
 * @param {string} shader A stage as the hook left it.
 * @param {Set<string>} read The chunks that the user's code read.
 */
export function describeStage(shader, read) {
  /** @type {(text: string, open: string[], isKept: (name: string) => boolean) => string} */
  const expand = (text, open, isKept) =>
    text.replace(INCLUDE, (line, name) => {
      const chunk = chunks[name] ?? THREE.ShaderChunk[name];
      if (chunk === undefined) return line;
      if (open.includes(name)) throw new Error(`the chunk ${name} includes itself`);
      const expanded = expand(String(chunk), [...open, name], isKept);
      if (expanded === stockChunks[name] && isKept(name)) return line;
      read.add(name);
      return expanded;
    });

  // Chunks that were edited in place are inlined, and those that were inlined unchanged are included again.
  let text = expand(shader, [], () => true);
  const inlined = [...read].filter((name) => stockChunks[name]?.trim());
  inlined.sort((a, b) => stockChunks[b].length - stockChunks[a].length);
  for (const name of [...inlined, ...inlined]) {
    const [before, after, ...more] = text.split(stockChunks[name].trim());
    const isWhole = after !== undefined && /(^|\n)[ \t]*$/.test(before) && /^[ \t]*(\n|$)/.test(after);
    if (isWhole && more.length === 0 && !text.includes(`<${name}>`)) text = `${before}#include <${name}>${after}`;
  }
  return {
    text: text.replace(/^[ \t]*#include +<[\w./]+>(?=[ \t]*[^\s/])/gm, '$&\n'),
    opened: [...read],
    expanded: expand(shader, [], () => false),
  };
}

/**
 * The chunks that the user's code has edited, and that the shaders do not include at any depth.
 *
 * @param {string[]} shaders
 */
export function editedElsewhere(shaders) {
  /** @type {(text: unknown) => string[]} */
  const includes = (text) => [...String(text).matchAll(INCLUDE)].map(([, name]) => name);
  const included = new Set(shaders.flatMap(includes));
  for (const name of included) includes(chunks[name]).forEach((inner) => included.add(inner));
  return Object.keys(chunks).filter((name) => chunks[name] !== stockChunks[name] && !included.has(name));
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
  return Object.fromEntries(described.filter(isNew));
}

/**
 * The defines that the user's code has set, as `[defines]` spells them.
 *
 * @param {any} shader
 * @param {any} stock A new material of the base.
 */
export function describeDefines({ material, defines }, stock) {
  const Material = isStandIn(material) ? undefined : THREE[material.type];
  const usual = { ...stock.defines, ...(Material && new Material().defines) };
  /** @type {(value: unknown) => unknown} */
  const spell = (value) => {
    if (value === '' || value === false) return value === '';
    return typeof value === 'number' && Math.abs(value) < 1e15 ? value : String(value);
  };
  const own = Object.entries({ ...material.defines, ...defines }).filter(([name, value]) => usual[name] !== value);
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
  if (!value || typeof value !== 'object' || isStandIn(value) || depth > 8) return null;
  if (value.isTexture) return { texture: textureFiles.get(value) ?? null };
  if (value.isColor) {
    const hex = `#${value.getHexString()}`;
    return { color: [value.toArray(), new THREE.Color(hex).equals(value) ? hex : null] };
  }
  const numbers = value.isQuaternion || /^(Vector|Matrix)\d$/.test(value.constructor?.name) ? value.toArray() : null;
  if (numbers) return numbers.some(Number.isNaN) ? null : { vector: numbers.map(finite) };
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const items = Array.from(/** @type {any} */ (value), (item) => describeValue(item, depth + 1));
    return items.includes(null) ? null : { list: items };
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return null;
  const fields = Object.entries(value).map(([name, field]) => [name, describeValue(field, depth + 1)]);
  return { table: Object.fromEntries(fields.filter(([, field]) => field)) };
}
