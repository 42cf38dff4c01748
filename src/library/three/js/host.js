// The few globals of a browser that three.js expects. None of them reaches outside the engine.

const ignore = () => {};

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
  // What a function throws whose body was left out to save time. The mark stays, whoever catches the error.
  trimmedAway() {
    Object.assign(globalThis, { trimmedCodeWasCalled: true });
    return new Error('this code was trimmed away');
  },
});
