// The questions about text that three.js is asked.

import * as THREE from 'three';
import { BASES } from './materials.js';
import { programs } from './programs.js';

export { programs };
export { features } from './features.js';
export { supplies } from './uniforms.js';

export const revision = parseInt(THREE.REVISION);
export const chunks = THREE.ShaderChunk;

/**
 * The names of the top chunks of each base.
 *
 * @returns {[string, import('./materials.js').Stages][]}
 */
export function bases() {
  const names = Object.keys(chunks);
  return Object.keys(BASES)
    .filter((base) => BASES[base].material in THREE)
    .map((base) => {
      const [stock] = programs({ kind: { base }, pass: 'color', features: {}, defines: {} }, null);
      const nameOf = (/** @type {string} */ text) => names.find((name) => chunks[name] === text) ?? '';
      return [base, { vertex: nameOf(stock.vertex), fragment: nameOf(stock.fragment) }];
    });
}

/**
 * The chunk that `#include <name>` brings, which for an old name may have another.
 *
 * @param {string} name
 */
export function included(name) {
  const texts = { ...chunks };
  const kind = { lights: false, fog: false, raw: true };
  for (const chunk in texts) chunks[chunk] = chunk;
  try {
    const body = { vertex: `#include <${name}>`, fragment: '' };
    return programs({ kind, pass: 'color', features: {}, defines: {} }, body)[0].vertex.split('\n').at(-1);
  } catch {
    return null;
  } finally {
    Object.assign(chunks, texts);
  }
}
