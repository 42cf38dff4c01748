import { MARK } from './marks.js';

/** @import { Finder } from './types' */

// The pattern was translated from the patch's, and is matched against the text without its marks.
/** @type {Finder} */
export function inRegex(text, pattern) {
  const marks = [...text.matchAll(MARK)];
  /** @type {(offset: number, isStart: boolean) => number} */
  const marked = (offset, isStart) => {
    for (const { 0: mark, index } of marks) if (index < offset || (isStart && index === offset)) offset += mark.length;
    return offset;
  };
  const found = [];
  let last = -1;
  for (const match of text.replace(MARK, '').matchAll(RegExp(pattern, 'gu'))) {
    // As in Rust, an empty match does not follow another directly.
    if (!match[0] && match.index === last) continue;
    last = match.index + match[0].length;
    /** @type {(reference: string, digit?: string, number?: string) => string} */
    const group = (reference, digit, number) => {
      const index = Number(digit ?? number);
      return index < match.length ? (match[index] ?? '') : reference;
    };
    const fill = (/** @type {string} */ glsl) => glsl.replace(/\$(?:(\d)|\{(\d+)\})/g, group);
    found.push({ start: marked(match.index, true), end: marked(last, !match[0]), fill });
  }
  return found;
}
