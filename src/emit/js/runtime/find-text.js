import { blank } from './marks.js';

/** @import { Finder, Found } from './types' */

const TOKEN = /\.?\d([\d.]*e[+-])?[\w.]*|\w+|<<=|>>=|([-+<>&|^])\2|[-+*/%<>=!&|^]=|\S/gi;

// Runs of tokens, whatever the white space and comments between them. They do not overlap.
/** @type {Finder} */
export function inText(text, needle) {
  const [tokens, wanted] = [text, needle].map((text) => [...blank(text).matchAll(TOKEN)]);
  /** @type {Found[]} */
  const found = [];
  for (let at = 0; at < tokens.length; at++) {
    if (!wanted.every(([token], index) => tokens[at + index]?.[0] === token)) continue;
    const start = tokens[at].index;
    at += wanted.length - 1;
    found.push({ start, end: tokens[at].index + tokens[at][0].length });
  }
  return found;
}
