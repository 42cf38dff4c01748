// Watches what the user's code searches for in shader text, and which chunks it reads.

import * as THREE from 'three';

/**
 * @typedef {object} Search
 * @property {string} pattern
 * @property {boolean} isRegex
 * @property {string} text What was searched in.
 * @property {string} stack
 * @property {boolean} isFound
 * @property {[string, string]} [change] What a single match was, and what it became.
 */

/** @type {Search[]} */
export const searches = [];
/** @type {Set<string>} */
export const chunksRead = new Set();
/** @type {Record<string, string>} */
export const stockChunks = { ...THREE.ShaderChunk };
/** The stock chunks as they are now. Reading them here does not count as the user's. */
export const chunks = { ...stockChunks };

const { replace, replaceAll, split } = String.prototype;
/** Chunks, and what was made of them. A whole shader is known by its look. */
const chunkTexts = new Set();

export function startWatching() {
  for (const name in chunks) {
    Object.defineProperty(THREE.ShaderChunk, name, {
      get() {
        chunksRead.add(name);
        chunkTexts.add(chunks[name]);
        return chunks[name];
      },
      set(edited) {
        chunks[name] = edited;
      },
    });
  }
  const methods = { replace: watched(replace), replaceAll: watched(replaceAll), split: watched(split) };
  Object.assign(String.prototype, methods);
}

export function stopWatching() {
  Object.assign(String.prototype, { replace, replaceAll, split });
}

/** @param {Function} method */
function watched(method) {
  /** @type {(this: string, pattern: any, argument: unknown) => any} */
  return function (pattern, argument) {
    const [text, result] = [String(this), method.call(this, pattern, argument)];
    const isRegex = pattern instanceof RegExp;
    if (!(isRegex || typeof pattern === 'string') || !(chunkTexts.has(text) || /void main|#include </.test(text))) {
      return result;
    }
    const source = isRegex ? pattern.source : replace.call(pattern, /[\W]/g, (/** @type {string} */ c) => `\\${c}`);
    const every = new RegExp(source, isRegex && pattern.global ? pattern.flags : `${isRegex ? pattern.flags : ''}g`);
    const [first, second] = text.matchAll(every);
    /** @type {Search} */
    const search = { pattern: String(pattern), isRegex, text, stack: new Error().stack ?? '', isFound: Boolean(first) };
    if (typeof result === 'string') {
      chunkTexts.add(result);
      const after = text.length - first?.index - first?.[0].length;
      if (first && !(second && (method === replaceAll || (isRegex && pattern.global)))) {
        search.change = [first[0], result.slice(first.index, result.length - after)];
      }
    }
    searches.push(search);
    return result;
  };
}
