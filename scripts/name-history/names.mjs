// Finds the names that a release declares, in every branch of every `#if`.

/**
 * @typedef {object} Names
 * @property {Map<string, string>} kinds By name. A chunk's is in angle brackets.
 * @property {Map<string, string[]>} tokens Those of each chunk, and of the prefixes under `prefix`.
 */

const INCLUDE = /^[ \t]*#include +<(\w+)>/gm;
const IDENTIFIER = /^[A-Za-z_]\w*$/;
const BASIC_TYPE = /^(void|bool|u?int|float|[biu]?vec\d|mat\d(x\d)?|[iu]?sampler\w+)$/;

/**
 * @param {import('./releases.mjs').Release} release
 * @returns {Names}
 */
export function readNames({ chunks, programs, prefixes }) {
  const kinds = new Map(Object.keys(chunks).map((name) => [`<${name}>`, 'chunk']));
  const unused = new Set(Object.keys(chunks));
  /** @type {(name: string) => string} */
  const expand = (name) => {
    unused.delete(name);
    return (chunks[name] ?? '').replace(INCLUDE, (_, included) => expand(included));
  };
  for (const text of new Set([...prefixes, ...programs.map(expand)])) declare(text, kinds);
  // Chunks that no program includes are still there for users' shaders.
  for (const name of [...unused]) declare(expand(name), kinds);

  const texts = { ...chunks, prefix: [...new Set(prefixes)].join('\n') };
  return { kinds, tokens: new Map(Object.entries(texts).map(([name, text]) => [name, tokenize(text)])) };
}

/**
 * Adds the macros, types, functions and globals of a shader, and the variables at the top level of its `main`.
 *
 * @param {string} text
 * @param {Map<string, string>} kinds
 */
function declare(text, kinds) {
  /** @type {(name: string, kind: string) => void} */
  const add = (name, kind) => void (kinds.has(name) || name === 'main' || kinds.set(name, kind));
  /** The brackets that are open. */
  let open = '';
  /** @type {string[]} */
  const openAtIf = [];
  let [previous, owner] = ['', ''];
  for (const line of withoutComments(text).split('\n')) {
    const tokens = tokenize(line);
    if (tokens[0] === '#') {
      // A macro with no value is a switch, and using one that is gone is not an error.
      if (tokens[1] === 'define' && tokens.length > 3 && tokens[2] !== 'SHADER_NAME') add(tokens[2], 'macro');
      if (tokens[1].startsWith('if')) openAtIf.push(open);
      if (tokens[1].startsWith('el')) open = openAtIf.at(-1) ?? open;
      if (tokens[1] === 'endif') openAtIf.pop();
      continue;
    }
    tokens.forEach((token, i) => {
      const isDeclared = IDENTIFIER.test(token) && (BASIC_TYPE.test(previous) || kinds.get(previous) === 'type');
      if (previous === 'struct') add((owner = token), 'type');
      else if (isDeclared && open === '') add((owner = token), tokens[i + 1] === '(' ? 'function' : 'global');
      else if (isDeclared && open === '{' && owner === 'main') add(token, 'local');
      if (token === '{' || token === '(') open += token;
      if (token === '}' || token === ')') open = open.slice(0, -1);
      previous = token;
    });
  }
}

/**
 * An include is one token, the name of its chunk in angle brackets.
 *
 * @param {string} text
 * @returns {string[]}
 */
function tokenize(text) {
  const tokens = withoutComments(text).match(/#include +<\w+>|\w+|\S/g) ?? [];
  return tokens.map((token) => token.replace(/#include +/, ''));
}

/** @param {string} text */
function withoutComments(text) {
  return text.replace(/\/\/.*|\/\*[^]*?\*\//g, ' ');
}
