// The few globals of a browser that three.js expects. None of them reaches outside the engine.

const ignore = () => {};

/** @type {ProxyHandler<any>} */
const TRAPS = {
  get: (target, name) => (Object.hasOwn(target, name) || name === Symbol.hasInstance ? target[name] : report()),
  set: (_, name, value, receiver) =>
    Reflect.defineProperty(receiver, name, { value, writable: true, enumerable: true, configurable: true }),
  has: report,
  ownKeys: report,
  getOwnPropertyDescriptor: report,
  getPrototypeOf: report,
  construct: report,
  apply: report,
};

Object.assign(globalThis, {
  console: new Proxy({}, { get: () => ignore }),
  navigator: { userAgent: '' },
  AbortController: class AbortController {
    signal = {};
    abort() {}
  },
  VideoFrame: class VideoFrame {},
  WebGLRenderingContext: class WebGLRenderingContext {},
  WebGL2RenderingContext: class WebGL2RenderingContext {},
  trimmedAway,
  trimmedClass,
});

/** What a function throws whose body was left out to save time. The mark stays, whoever catches the error. */
function trimmedAway() {
  Object.assign(globalThis, { trimmedCodeWasCalled: true });
  return new Error('this code was trimmed away');
}

/** Stands in for a class that was left out. It can be extended and added to, and any other use is reported. */
function trimmedClass() {
  // A bound function can be a parent class, and has no members but these two.
  const StandIn = function () {}.bind(null);
  for (const name of ['name', 'length']) Reflect.deleteProperty(StandIn, name);
  StandIn.prototype = new Proxy({}, TRAPS);
  return new Proxy(StandIn, TRAPS);
}

/** @returns {never} */
function report() {
  throw trimmedAway();
}
