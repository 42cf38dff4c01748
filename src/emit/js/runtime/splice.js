import { ShaderChunk } from 'three';

/** @import { Anchor, Graft, Layer, Splice } from './types' */

const TOKEN = /\/\/.*|\/\*[^]*?\*\/|\w+|\S/g;
const INCLUDE = /^[ \t]*#include +<([\w./]+)>/gm;

/** @type {(shader: string, stage: 'vertexShader' | 'fragmentShader', layers: Layer[]) => string} */
export function patchStage(shader, stage, layers) {
  // Chunks are inlined last, so that each module finds the `#include` lines that it was built for.
  const edited = new Map();
  const declarations = new Set();
  /** @type {(name: string) => string} */
  const textOf = (name) => edited.get(name) ?? ShaderChunk[name.split('/')[0]] ?? '';
  /** @type {(text: string, chunk: string) => boolean} */
  const includes = (text, chunk) =>
    [...text.matchAll(INCLUDE)].some(([, name]) => name === chunk || includes(textOf(name), chunk));
  /** @type {(text: string) => string} */
  const inline = (text) =>
    text.replace(INCLUDE, (line, name) => {
      const inlined = inline(textOf(name));
      return edited.has(name) || inlined !== textOf(name) ? inlined : line;
    });

  for (const { graft, program } of layers) {
    const { splices = [], chunks = {} } = program[stage];
    shader = splice(shader, splices, graft, `the ${stage}`);
    for (const [chunk, splices] of Object.entries(chunks)) {
      const where = `the chunk ${chunk} of the ${stage}`;
      // A chunk that is not included may have been inlined by an earlier hook.
      if (includes(shader, chunk)) edited.set(chunk, splice(textOf(chunk), splices, graft, where));
      else shader = splice(shader, splices, graft, where);
    }
    program[stage].declarations?.forEach((line) => declarations.add(line));
  }
  return [...declarations, inline(shader)].join('\n');
}

/** @type {(text: string, splices: Splice[], graft: Graft, where: string) => string} */
function splice(text, splices, graft, where) {
  const tokens = tokenize(text);
  let result = '';
  let copied = 0;
  for (const { patch, at, through, isFunction, before, replace, start, end, after } of splices) {
    /** @type {(anchor: Anchor, fault: string) => never} */
    const fail = (anchor, fault) => {
      throw new Error(
        `shadergraft: ${patch} of "${graft.name}" edits \`${typeof anchor === 'string' ? anchor : anchor.text}\` ` +
          `in ${where}, but it ${fault}. The module was built for ${graft.library}: run \`shadergraft build\` ` +
          'if three.js has changed since, or look for another hook that edits the same place.',
      );
    };
    /** @type {(glsl: string | undefined, from: number, to?: number) => void} */
    const put = (glsl, from, to = from) => {
      if (glsl === undefined) return;
      if (from < copied || to < from) fail(at, 'has moved');
      result += text.slice(copied, from) + glsl;
      copied = to;
    };
    const endOf = (/** @type {number} */ token) => tokens[token].index + tokens[token][0].length;

    const [first, named] = find(tokens, at, fail);
    const [open, last] = isFunction ? braces(tokens, named) : through ? find(tokens, through, fail) : [first, named];
    if (last < 0) fail(at, 'has no body');
    put(before, tokens[first].index);
    put(replace, tokens[first].index, endOf(last));
    put(start, endOf(open));
    put(end, tokens[last].index);
    put(after, endOf(last));
  }
  return result + text.slice(copied);
}

/** @type {(text: string) => RegExpExecArray[]} */
function tokenize(text) {
  return [...text.matchAll(TOKEN)].filter(([token]) => !/^\/[/*]/.test(token));
}

// The first and last token of an anchor, whatever the white space and comments between them.
/** @type {(tokens: RegExpExecArray[], anchor: Anchor, fail: (anchor: Anchor, fault: string) => never) => number[]} */
function find(tokens, anchor, fail) {
  const { text, nth, count } = typeof anchor === 'string' ? { text: anchor, nth: 1, count: 1 } : anchor;
  const wanted = tokenize(text);
  const starts = [...tokens.keys()].filter((start) => wanted.every(([token], i) => tokens[start + i]?.[0] === token));
  if (starts.length === 0) fail(anchor, 'is gone');
  if (starts.length !== count) fail(anchor, `is there ${starts.length} times, not ${count}`);
  return [starts[nth - 1], starts[nth - 1] + wanted.length - 1];
}

// The next opening brace, and the one that closes it.
/** @type {(tokens: RegExpExecArray[], from: number) => number[]} */
function braces(tokens, from) {
  const open = tokens.findIndex(([token], i) => i > from && token === '{');
  let depth = 0;
  return [open, tokens.findIndex(([token], i) => i >= open && (depth += +(token === '{') - +(token === '}')) === 0)];
}
