// While a stage is edited, each chunk, and each piece of GLSL that stands after its place, is between two marks that
// share a number. The marks nest, and are taken out at the end.

export const MARK = /\0[^\0]*\0/g;
export const INCLUDE = /^[ \t]*#include +<([\w./-]+)>/gm;

let marks = 0;

/** @type {(name: string, text: string) => string} */
export function enclose(name, text) {
  return `\0<${++marks} ${name}\0${text}\0>${marks}\0`;
}

// Matches from a mark whose name matches `pattern`, up to its partner.
/** @type {(pattern: string, flags: string) => RegExp} */
export function enclosed(pattern, flags) {
  return RegExp(`\0<(\\d+) ${pattern}\0[^]*?\0>\\1\0`, flags);
}

// The same text with spaces for its marks and comments.
/** @type {(text: string) => string} */
export function blank(text) {
  return text.replace(/\0[^\0]*\0|\/\/.*|\/\*[^]*?\*\//g, (ignored) => ' '.repeat(ignored.length));
}
