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
});
