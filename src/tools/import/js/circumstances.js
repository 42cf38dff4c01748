// What differs between runs of a real app, and leaves no mark in GLSL: chance, the time, and a stand-in as a number.

import { codeLines } from './outcome.js';
import { seen } from './stand-ins.js';

/** @typedef {import('./attempt.js').Attempt} Attempt */

const ENGINE_DATE = Date;
/** As a span of time, this changes every field of a date. */
const LATER = Date.UTC(1971, 1, 5, 7, 31, 23, 457);
/** How many milliseconds pass at each look at a clock of the other world. */
const OTHER_TICK = 1237;
/** Small enough to be an index or a depth of recursion, and not what `NaN` gives under `| 0` or `|| 1`. */
const OTHER_NUMBER = 2;

/** The real time, in any world. */
export const engineTime = Date.now;

/**
 * Sets up one of two worlds for a trial. Their random numbers are the same every time, so that an import can be repeated.
 *
 * @param {boolean} isOther
 */
export function setCircumstances(isOther) {
  let state = 1;
  Math.random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state / 2 ** 32 + (isOther ? 0.5 : 0)) % 1;
  };
  let elapsed = 0;
  const tick = () => (elapsed += isOther ? OTHER_TICK : 1);
  Object.assign(globalThis, { performance: { now: tick } });
  const now = () => engineTime() + LATER + tick();
  const laterDate = new Proxy(ENGINE_DATE, {
    get: (target, key) => (key === 'now' ? now : Reflect.get(target, key)),
    construct: (target, list, subclass) => Reflect.construct(target, list.length > 0 ? list : [now()], subclass),
  });
  globalThis.Date = isOther ? laterDate : ENGINE_DATE;
  seen.number = isOther ? OTHER_NUMBER : NaN;
}

/**
 * Says so if a hook's GLSL is not the same in the two worlds.
 *
 * @param {Attempt} first
 * @param {Attempt} other
 * @returns {import('./remarks.js').Remark[]}
 */
export function unsteadiness(first, other) {
  let difference = 'another gives no patch';
  if (other.status === 'edited') {
    const [lines, otherLines] = [linesOf(first), linesOf(other)];
    const line = lines.find((line, at) => line !== otherLines[at]) ?? otherLines[lines.length];
    if (line === undefined) return [];
    difference = `another differs at \`${line}\``;
  }
  const remark = {
    message: 'the GLSL depends on chance, on the time, or on a number that only the running app has',
    note: `the patch is that of one run, and ${difference}`,
    help: 'turn that value into a uniform, or into one of the `[params]` of the patch',
  };
  return [remark];
}

/** @param {Attempt} attempt */
function linesOf({ outcome, pair }) {
  const stages = pair ? Object.values(pair.stages) : Object.values(outcome.stages).map(({ expanded }) => expanded);
  const defines = Object.entries((pair ?? outcome).defines).map(([name, value]) => `#define ${name} ${value}`);
  return codeLines([...stages, ...defines].join('\n')).filter((line) => line !== '');
}
