// A renderer whose context passes each call on to the host, which keeps WebGL's state and records a frame.

import { GL } from '../../../../library/three/js/constants.js';
import { createRenderer } from '../../../../library/three/js/context.js';

/**
 * @typedef {object} Active A uniform or an attribute of a linked program.
 * @property {string} name What three.js is told, which for the user's uniforms is an alias.
 * @property {string} type The name of a constant.
 * @property {number} size
 * @property {string | number} location A uniform's real name, or an attribute's index.
 */

/**
 * @typedef {object} Host
 * @property {(method: string, ...args: unknown[]) => void} call
 * @property {(program: number, vertex: string, fragment: string) => { uniforms: Active[], attributes: Active[] }} link
 * @property {(path: (string | number)[], isKey: boolean) => void} blame Places the error that is about to be thrown.
 */

/** Calls that cannot change the picture. Browsers draw every line one pixel wide. */
const HARMLESS = /^(delete|detach|invalidate|(compileShader|bindAttribLocation|lineWidth|flush|finish)$)/;

/** One of the scene's images. Its pixels stay with the host. */
export class Picture {
  /** @param {{ id: number, width: number, height: number }} image */
  constructor({ id, width, height }) {
    this.image = id;
    this.width = width;
    this.height = height;
  }

  /** As a canvas, on which three.js scales an image whose size WebGL 1 cannot repeat. */
  getContext() {
    return { drawImage: (/** @type {Picture} */ source) => (this.image = source.image) };
  }
}

Object.assign(globalThis, {
  HTMLImageElement: Picture,
  document: { createElementNS: () => new Picture({ id: 0, width: 1, height: 1 }) },
});

/**
 * @param {Host} host
 * @param {object} parameters Arguments for `WebGLRenderer`.
 */
export function createRecorder(host, parameters) {
  let handles = 0;
  /** @type {(actives: Active[], name: string) => string | number | undefined} */
  const locate = (actives, name) => actives.find((active) => active.name === name)?.location;
  /** @type {(active: Active) => object} */
  const describe = (active) => ({ ...active, type: GL[active.type] });

  /** @type {import('../../../../library/three/js/context.js').Methods} */
  const methods = {
    createShader: (type) => ({ type }),
    shaderSource: (shader, source) => (shader.source = source),
    attachShader: (program, { type, source }) => (program[type] = source),
    linkProgram: (program) =>
      Object.assign(program, host.link(program.handle, program[GL.VERTEX_SHADER], program[GL.FRAGMENT_SHADER])),
    getProgramParameter: ({ uniforms, attributes }, name) =>
      name === GL.ACTIVE_UNIFORMS ? uniforms.length : name === GL.ACTIVE_ATTRIBUTES ? attributes.length : true,
    getActiveUniform: ({ uniforms }, index) => describe(uniforms[index]),
    getActiveAttrib: ({ attributes }, index) => describe(attributes[index]),
    getUniformLocation: ({ uniforms }, name) => locate(uniforms, name),
    getAttribLocation: ({ attributes }, name) => locate(attributes, name),
    bufferData: (target, data) => host.call('bufferData', target, new Float64Array(data), data.BYTES_PER_ELEMENT),
  };

  /** @type {(method: string) => (...args: any[]) => unknown} */
  const otherMethod = (method) => {
    if (HARMLESS.test(method)) return () => {};
    if (method.startsWith('create')) return () => ({ handle: ++handles });
    if (/^uniform(Matrix)?\d/.test(method)) return (name, ...values) => host.call('uniform', name, numbers(values));
    if (/^vertexAttrib\d/.test(method)) return (index, ...values) => host.call('vertexAttrib', index, numbers(values));
    return (...args) => host.call(method, ...args.map(plain));
  };
  return createRenderer(methods, otherMethod, parameters);
}

/**
 * The numbers of a call that takes them one by one, or as a list in last place.
 *
 * @param {any[]} args
 */
function numbers(args) {
  return new Float64Array(typeof args.at(-1) === 'object' ? args.at(-1) : args);
}

/**
 * An argument in one of the forms that the host reads.
 *
 * @param {any} argument
 */
function plain(argument) {
  if (ArrayBuffer.isView(argument)) return new Uint8Array(argument.buffer, argument.byteOffset, argument.byteLength);
  if (argument instanceof Picture) return Float64Array.of(argument.image, argument.width, argument.height);
  if (Array.isArray(argument)) return new Float64Array(argument);
  return argument?.handle ?? argument;
}
