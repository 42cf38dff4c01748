// What keeps a patch from being the hook, and what it leaves out: the `Remark`s of `run.rs`.

import * as THREE from 'three';
import { includedBy } from './outcome.js';
import { MARK, isStandIn, seen } from './stand-ins.js';
import { chunks, stockChunks, trace } from './trace.js';

/** @typedef {import('./stand-ins.js').Use} Use */

/**
 * @typedef {object} Remark
 * @property {string} message
 * @property {string} [stack] Gives its place.
 * @property {string} [word] Gives its place, by the first mention in the file.
 * @property {string} [note]
 * @property {string} [help]
 * @property {boolean} [isOneOfSeveral] Whether it says that another run would give other GLSL.
 * @property {boolean} [isBroken] Whether the hook fails in the app too.
 */

const PASS_IT = 'define it in the file, or add a function that passes it and name that with `--function`';
/** The chunks of the prefix that three.js generates, which no patch sees. */
const PREFIX_CHUNK = /^(tonemapping|colorspace|encodings)_pars_fragment$/;

/** Ends a trial. */
export class Fault {
  /** Whether the hook threw because the shader lacks what it searched for. */
  hasLostPlace = false;

  /**
   * @param {Remark} remark
   * @param {Use['origin']['kind']} [lacks] What kind of value was missing, if that is the cause.
   */
  constructor(remark, lacks) {
    this.remark = remark;
    this.lacks = lacks;
  }

  /** @param {any} thrown */
  static of(thrown) {
    if (thrown instanceof Fault) return thrown;
    return new Fault({ message: `the JavaScript fails with ${thrown}`, stack: stackOf(thrown) });
  }

  /**
   * @param {string} subject
   * @param {Use} use
   * @param {string} [note]
   */
  static lacking(subject, { name, origin, stack }, note) {
    const message = `${subject} \`${name}\`, which ${origin.why ?? 'has a value only in the running app'}`;
    return new Fault({ message, stack, note, help: PASS_IT }, origin.kind);
  }
}

/** @param {any} thrown */
export function stackOf(thrown) {
  return thrown instanceof Error ? thrown.stack : undefined;
}

/**
 * Fails unless a shader is text.
 *
 * @param {unknown} shader
 */
export function requireText(shader) {
  if (isStandIn(shader)) refuseUnknownValues(String(shader));
  if (typeof shader !== 'string')
    throw new Fault({ message: `the hook sets a shader to ${typeof shader}, which is not text` });
}

/**
 * Fails if something that has no real value has got into GLSL.
 *
 * @param {string} glsl
 */
export function refuseUnknownValues(glsl, subject = 'the GLSL depends on') {
  const unknown = new RegExp(
    `//.*|/\\*[^]*?\\*/|${MARK}([^${MARK}]*)${MARK}|(\\b(?:NaN|undefined|null)\\b|\\[object \\w+\\])`,
    'g',
  );
  for (const { 1: name, 2: missing, index } of glsl.matchAll(unknown)) {
    const line = glsl.slice(glsl.lastIndexOf('\n', index) + 1).split('\n')[0];
    const note = `in the line \`${line.trim().replaceAll(MARK, '')}\``;
    if (name !== undefined)
      throw Fault.lacking(subject, seen.texts.get(name) ?? { name, origin: { kind: 'app' } }, note);
    if (missing)
      throw new Fault({ message: `the GLSL has \`${missing}\` in it, so a value is missing`, note, help: PASS_IT });
  }
}

/** Fails if the hook has searched for something that has no real value, since that edit would be lost. */
export function refuseUnknownPlaces() {
  for (const { pattern } of trace.searches.filter(({ pattern }) => pattern.includes(MARK))) {
    refuseUnknownValues(pattern.replace(/^\/|\/\w*$/g, ''), 'the place of a replace depends on');
  }
}

/**
 * Fails if a chunk that these shaders include has been set to something that is not text.
 *
 * @param {string[]} shaders
 */
export function refuseLostChunks(shaders) {
  for (const name of includedBy(shaders, chunks)) {
    if (!trace.written.has(name) || typeof chunks[name] === 'string') continue;
    if (isStandIn(chunks[name])) refuseUnknownValues(String(chunks[name]), `the chunk \`${name}\` is set to`);
    const message = `the chunk \`${name}\` is set to \`${chunks[name]}\`, which is not text`;
    const note = 'three.js throws when it meets the `#include`';
    throw new Fault({ message, note, stack: trace.written.get(name), isBroken: true });
  }
}

/**
 * Whether the shaders include a chunk that is not there.
 *
 * @param {string[]} shaders
 */
export function lacksChunk(shaders) {
  return [...includedBy(shaders, chunks)].some((name) => !(name in THREE.ShaderChunk));
}

/**
 * The chunks that the user's code has edited, and that the shaders do not include at any depth.
 *
 * @param {string[]} shaders
 * @returns {(Remark & { isInPrefix: boolean })[]}
 */
export function editedElsewhere(shaders) {
  const included = includedBy(shaders, chunks);
  const edited = [...trace.written.keys()].filter((name) => chunks[name] !== stockChunks[name] && !included.has(name));
  return edited.map((name) => {
    const [stack, isInPrefix] = [trace.written.get(name), PREFIX_CHUNK.test(name)];
    if (!isInPrefix) {
      const message = `the file edits the chunk \`${name}\`, which this base's shaders do not include`;
      return { message, stack, note: 'the patch leaves it out', isInPrefix };
    }
    const message = `the file edits the chunk \`${name}\`, which is in the prefix that three.js generates`;
    return {
      message,
      stack,
      note: 'a patch cannot reach the prefix',
      help: 'keep this edit in your JavaScript',
      isInPrefix,
    };
  });
}

/**
 * A function that is not there may edit a shader that it is handed. One that only keeps it does no harm.
 *
 * @param {Use} callee
 * @returns {Remark[]}
 */
export function handedOn(callee) {
  const isKeeper = /(^|\.)(push|add|set\w*|log|emit|dispatch\w*|on[A-Z]\w*|resolve)$/.test(callee.name);
  // A hook that is chained before this one is a patch of its own.
  const isChained = callee.origin.kind === 'argument' || /onBeforeCompile/.test(callee.name);
  if (isKeeper || isChained) return [];
  const fault = Fault.lacking('the hook hands the shader to', callee);
  if (['import', 'package', 'global'].includes(callee.origin.kind)) throw fault;
  return [{ ...fault.remark, note: 'what that does to the shader is not in the patch' }];
}

/**
 * What a trial had to guess or skip, where that may bear on the hook.
 *
 * @param {import('./trial.js').Trial} trial
 * @param {string} hookText
 * @returns {Remark[]}
 */
export function guesses(trial, hookText) {
  /** @type {Map<string, Remark>} */
  const remarks = new Map();
  const words = new Set(hookText.match(/[\w$]+/g));
  const bearing = trial.skipped.filter(
    ({ subject, bearsOnShaders }) => bearsOnShaders || (words.has(subject) && !/^(if|for)$/.test(subject)),
  );
  for (const { fault } of bearing) {
    const message = `a statement that bears on the hook fails with ${fault}`;
    remarks.set(message, { message, stack: stackOf(fault), note: 'the hook was imported without it' });
  }
  const { fault } = trial.entry;
  if (fault) {
    const note = 'the hook was found all the same, but the code from here on has not run';
    remarks.set('', { message: `the file stops early, with ${fault}`, stack: stackOf(fault), note });
  }
  return [...trial.guesses.remarks(words), ...remarks.values()];
}
