// The globals of a page, and stand-ins for a WebGPU device and a WebGL context that accept whatever they are asked.

/** What three.js and the module have logged as errors. @type {string[]} */
export const errors = [];

// Any property of it is itself, and so is what any call of it gives.
/** @type {any} */
const anything = new Proxy(function () {}, {
  get(_, name) {
    if (name === 'then') return undefined;
    return name === Symbol.toPrimitive ? () => 0 : anything;
  },
  apply: () => anything,
  set: () => true,
});

/** @type {(known: Record<string | symbol, any>) => any} */
const withAnything = (known) => new Proxy(known, { get: (_, name) => (name in known ? known[name] : anything[name]) });

const never = new Promise(() => {});

/** With the limits that WebGPU promises. */
export const device = withAnything({
  features: new Set(['core-features-and-limits']),
  limits: new Proxy({ maxUniformBufferBindingSize: 65536 }, { get: (known, name) => Reflect.get(known, name) ?? 2048 }),
  lost: never,
  popErrorScope: () => never,
  createBuffer: (/** @type {{ size: number }} */ { size }) =>
    withAnything({ size, getMappedRange: () => new ArrayBuffer(size) }),
  createTexture: (/** @type {object} */ descriptor) => withAnything({ ...descriptor }),
});

export const context = withAnything({
  getParameter: (/** @type {unknown} */ name) => (name === 'RECTANGLE' ? [0, 0, 1, 1] : 65536),
  VIEWPORT: 'RECTANGLE',
  SCISSOR_BOX: 'RECTANGLE',
  getSupportedExtensions: () => [],
  getExtension: () => null,
  createProgram: () => ({}),
  createShader: () => ({}),
  createBuffer: () => ({}),
  createTexture: () => ({}),
  createFramebuffer: () => ({}),
  createVertexArray: () => ({}),
});

/** @type {(drawing: unknown) => any} */
export const canvasWith = (drawing) => withAnything({ width: 1, height: 1, getContext: () => drawing });
export const canvasContext = anything;

const ignore = () => {};
const flags = new Proxy({}, { get: () => 0 });

Object.assign(globalThis, {
  self: globalThis,
  console: new Proxy({}, {
    get: (_, name) => (name === 'error' ? (/** @type {unknown[]} */ ...parts) => errors.push(parts.join(' ')) : ignore),
  }),
  navigator: { userAgent: '', gpu: { getPreferredCanvasFormat: () => 'bgra8unorm' } },
  requestAnimationFrame: ignore,
  cancelAnimationFrame: ignore,
  performance: { now: () => 0 },
  ImageBitmap: class ImageBitmap {},
  GPURenderBundleEncoder: class GPURenderBundleEncoder {},
  GPUBufferUsage: flags,
  GPUColorWrite: flags,
  GPUTextureUsage: flags,
  GPUShaderStage: { VERTEX: 1, FRAGMENT: 2, COMPUTE: 4 },
});
