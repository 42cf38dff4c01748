// Stand-ins for all that a hook's file uses and does not bring: the page, the scene, other packages.

/** Surrounds a stand-in's name where it is turned into text, so that it shows if it gets into GLSL. */
export const MARK = '\u0001';

/** @type {WeakSet<object>} */
const standIns = new WeakSet();

/** @param {any} value */
export function isStandIn(value) {
  return standIns.has(value);
}

/**
 * Something that can be called, constructed and read at any depth, and that keeps what is assigned to it.
 *
 * @param {string} name
 * @param {object} [known] Its properties so far.
 * @returns {any}
 */
export function standIn(name, known = {}) {
  /** @type {Record<string | symbol, any>} */
  const assigned = { __proto__: null, ...known };
  /** @type {Record<string | symbol, any>} */
  const madeUp = {
    __proto__: null,
    [Symbol.toPrimitive]: (/** @type {string} */ hint) => (hint === 'number' ? NaN : MARK + name + MARK),
    [Symbol.iterator]: function* () {},
    prototype: {},
    // The user's callbacks are never called, but `await` has to go on.
    then(/** @type {unknown} */ resolve) {
      const isAwait = typeof resolve === 'function' && String(resolve).includes('[native code]');
      return isAwait ? resolve(standIn(name, { then: undefined })) : proxy;
    },
  };
  // A bound function can be constructed, and has no property that a proxy must report.
  const proxy = new Proxy(function () {}.bind(null), {
    get(_, key) {
      if (key in assigned) return assigned[key];
      return typeof key === 'symbol' ? madeUp[key] : (madeUp[key] ??= standIn(name));
    },
    set(_, key, value) {
      if (key === 'onBeforeCompile') hooked.add(proxy);
      assigned[key] = value;
      return true;
    },
    ownKeys: () => Object.keys(assigned).filter((key) => key !== 'then'),
    getOwnPropertyDescriptor: (_, key) =>
      key in assigned ? { value: assigned[key], enumerable: true, configurable: true, writable: true } : undefined,
    apply: () => standIn(name),
    construct: () => standIn(name),
  });
  standIns.add(proxy);
  return proxy;
}

/**
 * The stand-ins that have been given a hook.
 *
 * @type {Set<any>}
 */
export const hooked = new Set();
