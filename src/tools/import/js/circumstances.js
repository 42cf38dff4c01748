// What differs between runs of a real app, and leaves no mark in GLSL: chance, the time, and a stand-in as a number.

import { seen } from './stand-ins.js';

/** @typedef {import('./attempt.js').Attempt} Attempt */

const ENGINE_DATE = Date;
/** As a span of time, this changes every field of a date. */
const LATER = Date.UTC(1971, 1, 5, 7, 31, 23, 457);
/** Small enough to count a loop, and not what `NaN` gives under `| 0` or `|| 1`. */
const OTHER_NUMBER = 7;

/**
 * Sets up one of two worlds for a trial. Each is the same every time, so that an import can be repeated.
 *
 * @param {boolean} isOther
 */
export function setCircumstances(isOther) {
  let state = 1;
  Math.random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state / 2 ** 32 + (isOther ? 0.5 : 0)) % 1;
  };
  const now = () => ENGINE_DATE.now() + LATER;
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
  const [lines, otherLines] = [linesOf(first), linesOf(other)];
  const [kept, otherKept] = [new Set(lines), new Set(otherLines)];
  const line = lines.find((line) => !otherKept.has(line)) ?? otherLines.find((line) => !kept.has(line));
  if (line === undefined && lines.length === otherLines.length) return [];
  const remark = {
    message: 'the GLSL depends on chance, on the time, or on a number that only the running app has',
    note: line ? `the patch is that of one run, and another differs in \`${line}\`` : 'the patch is that of one run',
    help: 'turn that value into a uniform, or into one of the `[params]` of the patch',
  };
  return [remark];
}

/** @param {Attempt} attempt */
function linesOf({ outcome, pair }) {
  const stages = pair ? Object.values(pair.stages) : Object.values(outcome.stages).map(({ expanded }) => expanded);
  const defines = Object.entries((pair ?? outcome).defines).map(([name, value]) => `#define ${name} ${value}`);
  const code = [...stages, ...defines].join('\n').replace(/\/\/.*|\/\*[^]*?\*\//g, '');
  return code.split('\n').flatMap((line) => line.trim() || []);
}
