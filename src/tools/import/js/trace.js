// Watches what the user's code searches for in shader text, and what it does to three.js's chunks.

import * as THREE from 'three';
import { isStandIn } from './stand-ins.js';

/**
 * @typedef {object} Search
 * @property {string} pattern
 * @property {boolean} isRegex
 * @property {string} text What was searched in.
 * @property {string} stack
 * @property {string} [found] The first match.
 * @property {string} [replacement] As it was given, if it is text.
 * @property {[string, string]} [change] What a single match was, and what it became.
 */

/** @type {Record<string, string>} */
export const stockChunks = { ...THREE.ShaderChunk };
/** @type {Record<string, any>} The stock chunks as they are now. Reading them here does not count as the user's. */
export const chunks = { ...stockChunks };
/** @type {Record<string, any>} */
export const stockPrograms = {};
for (const [name, program] of Object.entries(THREE.ShaderLib)) {
  stockPrograms[name] = { ...program, uniforms: THREE.UniformsUtils.clone(program.uniforms) };
}

export const trace = {
  /** @type {Search[]} */
  searches: [],
  /** @type {Set<string>} The chunks that were read. */
  read: new Set(),
  /** @type {Map<string, string>} The stack of the last write to each chunk. */
  written: new Map(),
  /** @type {Set<unknown>} The library's texts, and what was made of them. */
  texts: new Set(),
  /** While a hook runs, any text that looks like a shader counts. */
  isInHook: false,
  /** @type {Search | undefined} The last search, if it found nothing. */
  lastMiss: undefined,
};

const { includes, indexOf, lastIndexOf, replace, replaceAll, split } = String.prototype;

/** A search that finds nothing is usually a test, but not if the code then complains. */
function complain() {
  if (trace.lastMiss && !trace.searches.includes(trace.lastMiss)) trace.searches.push(trace.lastMiss);
}
const page = /** @type {any} */ (globalThis);
page.console = Object.create(page.console, { warn: { value: complain }, error: { value: complain } });

for (const name in chunks) {
  Object.defineProperty(THREE.ShaderChunk, name, {
    get() {
      trace.read.add(name);
      trace.texts.add(chunks[name]);
      return chunks[name];
    },
    set(edited) {
      trace.written.set(name, new Error().stack ?? '');
      chunks[name] = edited;
    },
  });
}

/** Makes the library stock again, and starts a new trace. */
export function startWatching() {
  Object.assign(chunks, stockChunks);
  for (const name of Object.keys(THREE.ShaderChunk).filter((name) => !(name in stockChunks))) {
    delete THREE.ShaderChunk[name];
  }
  Object.assign(trace, { searches: [], read: new Set(), written: new Map(), texts: new Set() });
  Object.assign(trace, { isInHook: false, lastMiss: undefined });
  for (const [name, program] of Object.entries(stockPrograms)) {
    THREE.ShaderLib[name] = { ...program, uniforms: THREE.UniformsUtils.clone(program.uniforms) };
    trace.texts.add(program.vertexShader).add(program.fragmentShader);
  }
  for (const method of [includes, indexOf, lastIndexOf, replace, replaceAll, split]) {
    Object.assign(String.prototype, { [method.name]: watched(method) });
  }
}

export function stopWatching() {
  Object.assign(String.prototype, { includes, indexOf, lastIndexOf, replace, replaceAll, split });
}

/** @param {Function} method */
function watched(method) {
  /** @type {(this: string, pattern: any, argument: unknown) => any} */
  return function (pattern, argument) {
    const [text, result] = [String(this), method.call(this, pattern, argument)];
    const isShader = trace.texts.has(text) || (trace.isInHook && /void main|#include </.test(text));
    const isRegex = pattern instanceof RegExp;
    if (!isShader || !(isRegex || typeof pattern === 'string' || isStandIn(pattern))) return result;

    const source = isRegex ? pattern.source : replace.call(String(pattern), /\W/g, (c) => `\\${c}`);
    const every = new RegExp(source, isRegex && pattern.global ? pattern.flags : `${isRegex ? pattern.flags : ''}g`);
    const [first, second] = text.matchAll(every);
    /** @type {Search} */
    const search = { pattern: String(pattern), isRegex, text, stack: new Error().stack ?? '', found: first?.[0] };
    trace.lastMiss = first ? undefined : search;
    if (typeof result === 'boolean' || result === -1) return result;
    if (typeof result === 'string') {
      trace.texts.add(result);
      if (typeof argument === 'string') search.replacement = argument;
      if (first && !(second && (method === replaceAll || (isRegex && pattern.global)))) {
        const behind = text.length - first.index - first[0].length;
        search.change = [first[0], result.slice(first.index, result.length - behind)];
      }
    }
    trace.searches.push(search);
    return result;
  };
}

/**
 * The searches that found nothing, and that were meant to.
 *
 * @param {(stack: string) => boolean} isInPackage
 */
export function misses(isInPackage) {
  const hits = trace.searches.filter((search) => search.found !== undefined);
  /** @type {(search: Search) => boolean} */
  const isHarmless = (search) =>
    isCleanUp(search) ||
    // A library's regex is written for any shader.
    (search.isRegex && isInPackage(search.stack)) ||
    hits.some((hit) => isSameCall(hit, search) || isAlternative(hit, search));
  const missed = trace.searches.filter((search) => search.found === undefined && !isHarmless(search));
  return missed.filter((search, index) => missed.findIndex((first) => isSameCall(first, search)) === index);
}

/**
 * Whether it looks only for white space, comments or punctuation.
 *
 * @param {Search} search
 */
function isCleanUp({ pattern, isRegex }) {
  const words = isRegex ? pattern.replace(/\/\w*$|\\.|\[[^\]]*\]/g, '') : pattern;
  return !/[a-z]{2}/i.test(words);
}

/**
 * One line may run for both stages, or in a loop until it finds no more.
 *
 * @param {Search} a
 * @param {Search} b
 */
function isSameCall(a, b) {
  const line = (/** @type {Search} */ { stack }) => /file:.*/.exec(stack)?.[0];
  return a.pattern === b.pattern && line(a) === line(b);
}

/**
 * A hook for several releases puts the same code at a chunk's old name and at its new one, and one for a minified
 * three.js searches again without spaces.
 *
 * @param {Search} a
 * @param {Search} b
 */
function isAlternative(a, b) {
  const code = (/** @type {Search} */ { replacement, pattern }) => replacement?.replace(pattern, '$$&').trim() ?? '';
  const isVertex = (/** @type {Search} */ { text }) => text.includes('_vertex>');
  const isSameCode = code(a).length > '$&'.length && code(a) === code(b);
  const isMinified = a.pattern !== b.pattern && a.pattern.replace(/\s/g, '') === b.pattern;
  return (isSameCode || isMinified) && isVertex(a) === isVertex(b);
}
