// Does to a stage what `patch/apply.rs` did when it was checked, but in the text that is there now.

import { REVISION, ShaderChunk } from 'three';
import { enclose, enclosed, INCLUDE } from './marks.js';

/** @import { Changes, Edit, Finder, Found } from './types' */

// Gives the text with marks around the chunks that were edited. Throws if a place is lost.
/** @type {(text: string, changes?: Changes, chunks?: Record<string, string>, rename?: (glsl: string) => string) => string} */
export function editStage(text, { edits = [], top = '' } = {}, chunks = {}, rename = String) {
  /** @type {[string, string][]} */
  const expanded = [];
  // Inside an override, its name means the library's chunk.
  /** @type {(name: string, stock: string, own: Record<string, string>) => string} */
  const include = (name, stock, own) => {
    const { [name]: override, ...others } = own;
    return enclose(name, override === undefined ? expand(stock, own) : expand(rename(override), others));
  };
  /** @type {(text: string, own: Record<string, string>) => string} */
  const expand = (text, own) =>
    text.replace(INCLUDE, (line, name) => {
      const count = expanded.length;
      const whole = include(name, name === top ? original : (ShaderChunk[name] ?? ''), own);
      // Only a chunk that three.js would expand in the same way can become a line again.
      const isStock = name !== top && !(name in own) && expanded.slice(count).every(([, line]) => line);
      expanded.push([whole, isStock ? `\n${line}` : '']);
      return whole;
    });

  const original = text;
  text = include(top, text, chunks);
  const revision = parseInt(REVISION);
  for (const edit of edits) {
    const [first, last] = edit.versions ?? [0, revision];
    if (revision < first || revision > last) continue;
    const places = locate(text, edit);
    edit.order?.(text, places);
    for (const found of places.reverse()) {
      text = splice(text, edit, found, (glsl) => expand(rename(found.fill?.(glsl) ?? glsl), chunks));
    }
  }
  for (const [whole, line] of expanded.reverse()) if (line) text = text.replace(whole, () => line);
  return text;
}

/** @type {(text: string, edit: Edit) => Found[]} */
function locate(text, { patch, place, count = 1, nth }) {
  if (!place) throw new Error(`lacks an edit of ${patch}`);
  /** @type {Found[]} */
  let found = [{ start: 0, end: text.length }];
  for (const [find, ...alternatives] of place) {
    const scopes = found;
    for (const needle of alternatives) {
      found = scopes.flatMap(({ start, end, bodyStart = start, bodyEnd = end }) => find(text.slice(bodyStart, bodyEnd), needle).map((one) => moved(one, bodyStart)));
      if (found.length) break;
    }
    if (!found.length) throw new Error(`cannot find \`${alternatives[0]}\` for ${patch}`);
  }
  if ((count && found.length !== count) || (nth ?? 1) > found.length) {
    throw new Error(`finds \`${place.at(-1)?.[1]}\` ${found.length} times for ${patch}`);
  }
  return nth ? [found[nth - 1]] : found;
}

/** @type {(found: any, offset: number) => Found} */
function moved(found, offset) {
  for (const name in found) if (name !== 'fill') found[name] += offset;
  return found;
}

// Works from the end of the place to its start, so that offsets hold.
/** @type {(text: string, edit: Edit, found: Found, prepare: (glsl: string) => string) => string} */
function splice(text, edit, { start, end, behind = end, bodyStart = 0, bodyEnd = 0 }, prepare) {
  /** @type {(glsl: string, from: number, to?: number) => void} */
  const put = (glsl, from, to = from) => void (text = text.slice(0, from) + glsl + text.slice(to));
  // GLSL that is added behind one place stands in the order applied.
  /** @type {(glsl: string, at: number) => void} */
  const append = (glsl, at) => {
    const earlier = enclosed('\\+\\d*', 'y');
    earlier.lastIndex = at;
    while (earlier.test(text)) at = earlier.lastIndex;
    put(enclose(`+${edit.number ?? ''}`, prepare(glsl)), at);
  };

  if (edit.after) append(edit.after, behind);
  if (edit.end) put(prepare(edit.end), bodyEnd);
  if (edit.start) append(edit.start, bodyStart);
  if (edit.replacement) put(edit.replacement(edit, text.slice(start, end), prepare), start, end);
  if (edit.before) put(prepare(edit.before), start);
  return text;
}

// An override and the original that it includes are one place.
/** @type {Finder} */
export function inChunk(text, name) {
  return [...text.matchAll(enclosed(`${name}!?`, 'g'))].map(({ 0: all, index }) => ({ start: index, end: index + all.length }));
}
