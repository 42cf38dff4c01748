// The rule of `patch/order.rs`.

import { enclosed } from './marks.js';

/** @import { Found } from './types' */

// A replacement may bring its place back. What the edits of these numbers added behind the original then stands behind
// the whole replacement, and new GLSL goes behind that.
/** @type {(numbers: number[]) => (text: string, places: Found[]) => void} */
export function behindEdits(numbers) {
  return (text, places) => {
    // Inner replacements come later, and the outermost one has the last word.
    for (const { 1: mark, index: start } of [...text.matchAll(/\0<(\d+) =\0/g)].reverse()) {
      const close = `\0>${mark}\0`;
      const end = text.indexOf(close) + close.length;
      const inside = places.filter((place) => place.start >= start && place.end <= end);
      const addition = enclosed('\\+(\\d*)', 'y');
      addition.lastIndex = end;
      for (let match; inside.length === 1 && (match = addition.exec(text)); ) {
        if (numbers.includes(Number(match[2]))) inside[0].behind = end;
      }
    }
  };
}
