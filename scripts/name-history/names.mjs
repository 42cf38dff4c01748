// Finds the names that a release declares, in every branch of every `#if`.

/**
 * @typedef {object} Names
 * @property {Map<string, string>} kinds By name. A chunk's is in angle brackets, a switch's starts with `#`, and a
 *   field's with its struct and a dot.
 * @property {Map<string, Set<string>>} forms The types of each variable and field, and the signatures of each function.
 * @property {Set<string>} tested The switches that the release tests or writes, as opposed to any other macro.
 * @property {Map<string, string[]>} tokens Those of each chunk, and of the prefixes under `prefix`.
 */

const INCLUDE = /^[ \t]*#include +<(\w+)>/gm;
const IDENTIFIER = /^[A-Za-z_]\w*$/;
const BASIC_TYPE = /^(void|bool|u?int|float|[biu]?vec\d|mat\d(x\d)?|[iu]?sampler\w+)$/;

/**
 * @param {import('./releases.mjs').Release} release
 * @returns {Names}
 */
export function readNames({ chunks, programs, prefixes, written }) {
  const kinds = new Map(Object.keys(chunks).map((name) => [`<${name}>`, 'chunk']));
  /** @type {Names['forms']} */
  const forms = new Map();
  const unused = new Set(Object.keys(chunks));
  /** @type {(name: string) => string} */
  const expand = (name) => {
    unused.delete(name);
    return (chunks[name] ?? '').replace(INCLUDE, (_, included) => expand(included));
  };
  for (const text of new Set([...prefixes, ...programs.map(expand)])) declare(text, kinds, forms);
  // Chunks that no program includes are still there for users' shaders.
  for (const name of [...unused]) declare(expand(name), kinds, forms);

  const texts = { ...chunks, prefix: [...new Set(prefixes)].join('\n') };
  const tokens = new Map(Object.entries(texts).map(([name, text]) => [name, withSwitches(text)]));
  const inConditions = [...tokens.values()].flat().filter((token) => /^#\w/.test(token));
  const tested = new Set([...inConditions, ...written.map((name) => `#${name}`)]);
  for (const name of tested) kinds.set(name, 'switch');
  return { kinds, forms, tested, tokens };
}

/**
 * Adds the macros, types, functions and globals of a shader, and the variables at the top level of its `main`.
 *
 * @param {string} text
 * @param {Names['kinds']} kinds
 * @param {Names['forms']} forms
 */
function declare(text, kinds, forms) {
  /** @type {(name: string, kind: string) => void} */
  const add = (name, kind) => void (kinds.has(name) || name === 'main' || kinds.set(name, kind));
  /** @type {(name: string, kind: string, form: string) => void} */
  const addTyped = (name, kind, form) => {
    add(name, kind);
    if (name !== 'main') forms.set(name, (forms.get(name) ?? new Set()).add(form));
  };
  /** The brackets that are open. */
  let open = '';
  /** @type {string[]} */
  const openAtIf = [];
  let [previous, owner] = ['', ''];
  /** @type {string[] | undefined} The types so far of the parameter list that is open. */
  let parameters;
  for (const line of withoutComments(text).split('\n')) {
    const tokens = tokenize(line);
    if (tokens[0] === '#') {
      if (tokens[1] === 'define') add(`#${tokens[2]}`, 'switch');
      if (tokens[1] === 'define' && tokens.length > 3 && tokens[2] !== 'SHADER_NAME') add(tokens[2], 'macro');
      if (tokens[1].startsWith('if')) openAtIf.push(open);
      if (tokens[1].startsWith('el')) open = openAtIf.at(-1) ?? open;
      if (tokens[1] === 'endif') openAtIf.pop();
      continue;
    }
    tokens.forEach((token, i) => {
      const isDeclared = IDENTIFIER.test(token) && (BASIC_TYPE.test(previous) || kinds.get(previous) === 'type');
      if (previous === 'struct') add((owner = token), 'type');
      else if (isDeclared && open === '' && tokens[i + 1] === '(') {
        add((owner = token), 'function');
        parameters = [];
      } else if (isDeclared && open === '') addTyped((owner = token), 'global', previous);
      else if (isDeclared && open === '(') parameters?.push(previous);
      else if (isDeclared && open === '{' && owner === 'main') addTyped(token, 'local', previous);
      else if (isDeclared && open === '{' && kinds.get(owner) === 'type') {
        addTyped(`${owner}.${token}`, 'field', previous);
      }
      if (token === ')' && open === '(' && parameters) {
        addTyped(owner, 'function', `(${parameters.join(', ')})`);
        parameters = undefined;
      }
      if (token === '{' || token === '(') open += token;
      if (token === '}' || token === ')') open = open.slice(0, -1);
      previous = token;
    });
  }
}

/**
 * The tokens of a text, in which a macro that a condition tests is its switch.
 *
 * @param {string} text
 */
function withSwitches(text) {
  return withoutComments(text)
    .split('\n')
    .flatMap((line) => {
      const tokens = tokenize(line);
      if (tokens[0] !== '#' || !/^(if|elif)/.test(tokens[1])) return tokens;
      return tokens.map((token, i) => (i > 1 && /^(?!defined$|GL_|__)[A-Za-z_]/.test(token) ? `#${token}` : token));
    });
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
