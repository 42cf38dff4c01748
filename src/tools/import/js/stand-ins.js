// Stand-ins for all that a hook's file uses and does not bring: the page, the scene, arguments, missing modules.

/** Surrounds a stand-in's name where it is turned into text, so that it shows if it gets into GLSL. */
export const MARK = '\u0001';

/**
 * Why there is no real value.
 *
 * @typedef {object} Origin
 * @property {'global' | 'import' | 'package' | 'argument' | 'fault' | 'app'} kind `package` is installed but not loaded.
 * @property {string} [why] Ends the sentence "..., which".
 * @property {Set<string>} [defaulted] Properties to leave undefined, since the file has defaults for them.
 * @property {boolean} [isItem] Whether it came out of a loop over another stand-in.
 */

/** @typedef {{ name: string, origin: Origin, stack?: string }} Use */

/** A loop that waits for a stand-in to change would never end. */
const MOST_READS = 200_000;
/** Enough for `const [value, setValue] = ...`. */
const ITEMS = 3;

/** @type {WeakMap<object, Use>} */
const standIns = new WeakMap();

/** What the stand-ins of one trial have seen. */
export const seen = {
  reads: 0,
  /** What each is as a number. */
  number: NaN,
  /** @type {Set<any>} Those that were given a hook. */
  hooked: new Set(),
  /** @type {Map<string, Use>} Those that were turned into text, by name. */
  texts: new Map(),
  /** @type {(use: Use, list: unknown[]) => void} */
  onCall: () => {},
};

export function forgetStandIns() {
  Object.assign(seen, { reads: 0, hooked: new Set(), texts: new Map(), onCall() {} });
}

/**
 * The text of a function. `String` does not give that of a class that extends a stand-in.
 *
 * @param {Function | undefined} callee
 */
export function sourceOf(callee) {
  return callee ? Function.prototype.toString.call(callee) : '';
}

/** @param {any} value */
export function isStandIn(value) {
  return standIns.has(value);
}

/**
 * A stand-in's name and origin, with the place at which the user's code is now.
 *
 * @param {any} value
 * @returns {Use}
 */
export function useOf(value) {
  return { .../** @type {Use} */ (standIns.get(value)), stack: new Error().stack };
}

/**
 * Something that can be called, constructed, extended and read at any depth, and that keeps what is assigned to it.
 *
 * @param {string} name As the user's code spells it. Its properties are named after it, unless it is empty.
 * @param {Origin} origin
 * @param {object} [known] Its properties so far.
 * @returns {any}
 */
export function standIn(name, origin = { kind: 'app' }, known = {}) {
  const { defaulted, ...inherited } = origin;
  /** @type {(step: string, more?: object) => any} */
  const derive = (step, more) =>
    standIn(name.length > 40 ? name : `${name}${step}`.replace(/^\./, ''), { ...inherited, ...more });
  /** @type {Record<string | symbol, any>} */
  const assigned = { __proto__: null, ...known };
  /** @type {Record<string | symbol, any>} */
  const madeUp = {
    __proto__: null,
    [Symbol.toPrimitive](/** @type {string} */ hint) {
      if (hint === 'number') return seen.number;
      if (!seen.texts.has(name)) seen.texts.set(name, useOf(proxy));
      return MARK + name + MARK;
    },
    // An item has no items, so that a walk down a tree ends.
    *[Symbol.iterator]() {
      for (let index = 0; index < (origin.isItem ? 0 : ITEMS); index++) yield derive(`[${index}]`, { isItem: true });
    },
    // The user's callbacks are not called, but `await` has to go on.
    then(/** @type {unknown} */ resolve) {
      const isAwait = typeof resolve === 'function' && String(resolve).includes('[native code]');
      return isAwait ? resolve(standIn(name, inherited, { then: undefined })) : proxy;
    },
  };
  // A bound function can be constructed, and has no property that a proxy must report.
  const proxy = new Proxy(function () {}.bind(null), {
    get(_, key) {
      if (++seen.reads % MOST_READS === 0) throw new Error(`a loop does not end, since \`${name}\` has no real value`);
      if (key in assigned) return assigned[key];
      if (typeof key === 'symbol') return madeUp[key];
      return defaulted?.has(key) ? undefined : (madeUp[key] ??= derive(`.${key}`));
    },
    set(_, key, value, receiver) {
      if (key === 'onBeforeCompile') seen.hooked.add(receiver);
      if (receiver === proxy) assigned[key] = value;
      else Object.defineProperty(receiver, key, { value, enumerable: true, configurable: true, writable: true });
      return true;
    },
    ownKeys: () => Object.keys(assigned).filter((key) => key !== 'then'),
    getOwnPropertyDescriptor: (_, key) =>
      key in assigned ? { value: assigned[key], enumerable: true, configurable: true, writable: true } : undefined,
    apply(_, __, list) {
      seen.onCall({ name, origin }, list);
      return derive('()');
    },
    /** @returns {object} */
    construct: (_, __, subclass) => (subclass === proxy ? derive('()') : Object.create(subclass.prototype)),
  });
  standIns.set(proxy, { name, origin });
  return proxy;
}
