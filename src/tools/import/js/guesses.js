// Takes down where a value that only the running app has decided what GLSL there is, as `script/guesses.rs` tells.

import { isMap } from '../../../library/three/js/materials.js';
import { engineTime } from './circumstances.js';
import { Fault } from './remarks.js';
import { isStandIn, standIn, useOf } from './stand-ins.js';
import { trace } from './trace.js';

/**
 * @typedef {object} Guess
 * @property {import('./stand-ins.js').Use} use
 * @property {boolean} isLoop
 * @property {string[] | null} variables Those that it bears on, or null if it was made inside the hook.
 */

/** The turns of loops between two looks at the clock. */
const TURNS = 4096;
const ONE_BRANCH = 'the patch has the GLSL of one branch';

export class Guesses {
  /** @type {any} What the hook is given. */
  shader;
  /** @type {Guess[]} */
  #made = [];
  /** @type {Map<string, string | undefined>} The features that the hook tested, each with the stack. */
  #features = new Map();
  #turns = 0;
  /** @type {Error | undefined} What ended the first loop that took too long. */
  #cut;

  /** @param {number} loopTime The milliseconds after which loops outside the hook are cut short. */
  constructor(loopTime) {
    this.deadline = engineTime() + loopTime;
  }

  /** The engine is far slower than a browser at making a terrain, which a hook seldom needs. */
  #goOn() {
    if (trace.isInHook || engineTime() < this.deadline) return true;
    const cut = new Error('a loop takes too long');
    this.#cut ??= cut;
    throw cut;
  }

  /**
   * @param {Map<unknown, unknown>} madeUp The materials whose maps say nothing of the real ones'.
   * @returns {Record<string, (...list: any[]) => unknown>}
   */
  probes(madeUp) {
    return {
      turn: () => ++this.#turns % TURNS !== 0 || this.#goOn(),
      decides: (value, variables) => this.#note(value, variables, false),
      repeats: (value, variables) => this.#note(value, variables, true),
      later: (name) => standIn(name, { kind: 'app', why: 'is empty until the running app fills it' }),
      picks: (key, table, variables) => (isStandIn(key) && holdsGlsl(table) ? this.#note(key, variables, false) : key),
      asks: (holder, key) => {
        if (!trace.isInHook) return holder;
        const isParameter = holder === this.shader && !(key in holder) && !key.startsWith('_');
        if (isParameter || (madeUp.has(holder) && isMap(key) && !holder[key])) {
          this.#features.set(`${isParameter ? 'shader' : 'material'}.${key}`, new Error().stack);
        }
        return holder;
      },
    };
  }

  /**
   * @param {unknown} value
   * @param {string[]} variables
   * @param {boolean} isLoop
   */
  #note(value, variables, isLoop) {
    if (isStandIn(value) && (trace.isInHook || variables.length > 0)) {
      this.#made.push({ use: useOf(value), isLoop, variables: trace.isInHook ? null : variables });
    }
    return value;
  }

  /**
   * A remark for each branch that was guessed. It fails for a loop, since no run of the app gives that GLSL.
   *
   * @param {Set<string>} words Those of the hook.
   * @returns {import('./remarks.js').Remark[]}
   */
  remarks(words) {
    const bearing = this.#made.filter(({ variables }) => variables?.some((name) => words.has(name)) ?? true);
    const loop = bearing.find(({ isLoop }) => isLoop);
    if (loop) throw Fault.lacking('the GLSL is made in a loop over', loop.use);
    const branches = bearing
      .filter(({ use }, index) => bearing.findIndex((first) => first.use.name === use.name) === index)
      .map(({ use }) => Fault.lacking('the hook takes a branch by', use, ONE_BRANCH).remark);
    const features = [...this.#features].map(([name, stack]) => ({
      message: `the hook takes a branch by \`${name}\`, which the material that it ran on does not have`,
      stack,
      note: ONE_BRANCH,
      help: 'write the other into the patch, under an `#ifdef`',
    }));
    const note = 'a value that it was to work out may be wrong in the patch';
    const cuts = this.#cut ? [{ message: 'this loop took too long, and was cut short', stack: this.#cut.stack, note }] : [];
    return [...branches, ...features, ...cuts].map((remark) => ({ ...remark, isOneOfSeveral: true }));
  }
}

/**
 * @param {any} value
 * @param {number} [depth]
 * @returns {boolean}
 */
function holdsGlsl(value, depth = 0) {
  if (typeof value === 'string') return value.includes(';');
  return depth < 4 && Object.values(value ?? {}).some((item) => holdsGlsl(item, depth + 1));
}
