// Loads the user's file, finds its hook, and runs that on a stock shader.

import * as THREE from 'three';
import { createMaterial } from '../../../library/three/js/materials.js';
import { Refusal } from '../../../library/three/js/refusal.js';
import { everyHook, hooksInText, installedHooks, mayHaveHook, waysToHook } from './hooks.js';
import { describeDefines, describeStage, describeUniforms, editedElsewhere } from './outcome.js';
import { standIn } from './stand-ins.js';
import * as THEIR_THREE from './three.js';
import { chunks, chunksRead, searches, startWatching, stopWatching } from './trace.js';

/** @typedef {import('./hooks.js').Hook} Hook */

/**
 * @typedef {object} Request
 * @property {string} module The name under which the file is imported.
 * @property {string} source
 * @property {string} base
 * @property {string | null} name What `--function` says.
 * @property {string[]} undefinedNames The globals that earlier attempts have missed.
 */

/** @type {any} */
const globals = globalThis;

/** Ends an attempt that needs one more global. */
class Undefined {
  constructor(/** @type {string} */ name) {
    this.name = name;
  }
}

export class Session {
  /** @type {any} What stopped the file before its end. */
  fault;
  /** @type {Record<string, unknown>} */
  exports = {};
  /** @type {(code: string) => any} */
  evaluate = (code) => (0, eval)(code);

  /** @param {Request} request */
  constructor(request) {
    this.request = request;
    this.createMaterial = () => createMaterial({ base: request.base });
    this.library = THREE.ShaderLib[`${request.base}RGBA`] ?? THREE.ShaderLib[request.base];
    this.stockUniforms = THREE.UniformsUtils.clone(this.library.uniforms);
    this.stockText = this.libraryText();
    this.material = this.createMaterial();
    /** What a snippet calls `shader`, if it is only the body of a hook. */
    this.shader = this.createShader(this.material);

    const three = { ...THEIR_THREE };
    const module = { exports: this.exports };
    const require = (/** @type {string} */ name) => (name === 'three' ? three : standIn(name));
    const [window, material] = [standIn('window', { THREE: three }), this.material];
    /** @type {Record<string, unknown>} */
    const known = { ...three, THREE: three, window, material, shader: this.shader, module, ...module, require };
    this.commonJs = module;
    for (const name of ['THREE', 'window', 'document', ...request.undefinedNames]) {
      globals[name] = Object.hasOwn(known, name) ? known[name] : standIn(name);
    }
    startWatching();
  }

  /**
   * Runs the file. It may never finish, if it waits for something that it loads.
   *
   * @param {(code: string) => unknown} runScript Runs code under the file's name.
   */
  async load(runScript) {
    const { source, module } = this.request;
    /** @type {(code: string) => boolean} */
    const parses = (code) => attempt(() => new Function(code)) !== undefined;
    const bare = source.slice(0, source.search(/[\s,;]*$/));
    try {
      if (parses(source)) {
        this.exports.default = runScript(source);
      } else if (parses(`(${bare}\n)`)) {
        this.exports.default = runScript(`(${bare}\n)`);
      } else if (parses(`({${bare}\n})`)) {
        this.exports.default = runScript(`({${bare}\n})`);
      } else {
        // The module's first statement calls this.
        globals.shareScope = (/** @type {Function} */ evaluate) => (this.evaluate = evaluate.bind(standIn('this')));
        Object.assign(this.exports, await import(module));
      }
    } catch (error) {
      this.fault = error;
    }
  }

  /** The `Answer` of `src/import/run.rs`. */
  async finish() {
    try {
      rethrowIfUndefined(this.fault);
      if (/^cannot (import|read) /.test(this.fault?.message) || isPastLimit(this.fault)) throw this.fault;
      const hooks = everyHook();
      const shader = await this.findAndRun();
      stopWatching();
      return { outcome: { ...this.describe(shader), hasOtherForms: this.differsOnTwins(shader, hooks) } };
    } catch (error) {
      if (error instanceof Undefined) return { undefined: error.name };
      throw error;
    }
  }

  async findAndRun() {
    const { source, name } = this.request;
    if (name !== null) {
      const value = this.lookUp(name);
      if (value !== undefined) return (await this.tryValue(value)) ?? this.refuse(`\`${name}\` does not edit a shader`);
      const installed = installedHooks().filter(({ hook }) => name === 'onBeforeCompile' || hook.name === name);
      const nested = installed.length > 0 || !/^\w+$/.test(name) ? installed : hooksInText(source, name, this.evaluate);
      if (nested.length > 0) return this.run(this.choose(nested));
      if (this.fault) throw this.fault;
      const known = this.candidates().map(([name]) => name);
      throw new Refusal('import', `the file has no \`${name}\``, { given: name, known });
    }

    if (installedHooks().length > 0) return this.run(this.choose(installedHooks()));
    const candidates = this.candidates();
    const best = candidates.find(([name]) => name === 'default' || name === 'onBeforeCompile');
    const exported = candidates.filter(([name]) => name in this.exports);
    // A wrapper may leave all that looks like a hook to what it imports.
    const wrappers = Object.entries(this.exported()).filter(([, value]) => typeof value === 'function');
    const likeliest = [best ? [best] : [], exported, candidates].find((list) => list.length > 0) ?? wrappers;
    const inText = () => hooksInText(source, 'onBeforeCompile', this.evaluate);
    try {
      if (likeliest.length > 1) throw several(likeliest.map(([name]) => name));
      const shader = likeliest[0] && (await this.tryValue(likeliest[0][1]));
      if (shader) return shader;
    } catch (error) {
      if (error instanceof Undefined || inText().length === 0) throw error;
    }
    if (inText().length > 0) return this.run(this.choose(inText()));
    if (this.fault) throw this.fault;
    if (this.request.undefinedNames.includes('shader')) return this.shader;
    if (this.libraryText() === this.stockText && searches.length === 0) this.refuse('the file has no hook');
    return this.run({ hook() {} });
  }

  /**
   * Runs the first hook that a value leads to.
   *
   * @param {any} value
   */
  async tryValue(value) {
    let [idle, fault] = /** @type {any[]} */ ([]);
    for (const way of waysToHook(value, this.createMaterial)) {
      const [searched, library] = [searches.length, this.libraryText()];
      try {
        const hooks = await way();
        const shader = await this.run(hooks.length > 0 ? this.choose(hooks) : { hook() {} });
        if (this.isEdited(shader) || this.libraryText() !== library || searches.length > searched) return shader;
        if (hooks.length > 0 && hooks[0].hook !== value) idle ??= shader;
      } catch (error) {
        rethrowIfUndefined(error);
        fault ??= error;
        // Code that got as far as a shader was called in the right way.
        if (searches.length > searched || error instanceof Refusal) throw error;
      }
    }
    if (fault && !idle) throw fault;
    return idle;
  }

  /** @param {Hook} hook */
  async run({ hook, owner = this.material }) {
    const searched = searches.length;
    /** @param {any} self */
    const call = async (self) => {
      const shader = this.createShader(owner);
      const result = hook.call(self, shader, standIn('renderer'));
      if (result instanceof Promise) await refuseLateEdits(shader, result);
      return shader;
    };
    try {
      return await call(owner);
    } catch (error) {
      rethrowIfUndefined(error);
      if (owner !== this.material || error instanceof Refusal) throw error;
      // A hook that was cut out of its class expects more of `this` than a stock material has.
      searches.length = searched;
      const userData = standIn('this.userData', owner.userData);
      const lenient = standIn('this', { ...owner, userData });
      // For an arrow function at the top of a script, `this` is the global object.
      Object.setPrototypeOf(globals, lenient);
      return call(lenient);
    }
  }

  /**
   * A hook that closes over values, or reads its material, may give each material its own GLSL.
   *
   * @param {any} shader What it gave the first.
   * @param {Hook[]} hooks Those that the file itself has installed.
   */
  differsOnTwins(shader, hooks) {
    const first = hooks.find(({ owner }) => owner === shader.material);
    const twins = hooks.filter((other) => other !== first && String(other.hook) === String(first?.hook));
    return twins.some(({ hook, owner }) => {
      const other = this.createShader(owner);
      const result = attempt(() => [hook.call(owner, other, standIn('renderer'))]);
      return result && (other.vertexShader !== shader.vertexShader || other.fragmentShader !== shader.fragmentShader);
    });
  }

  /** @param {any} owner */
  createShader(owner) {
    const { vertexShader, fragmentShader, uniforms } = this.library;
    const defines = (owner.defines ??= {});
    const shader = { vertexShader, fragmentShader, uniforms: THREE.UniformsUtils.clone(uniforms), defines };
    return Object.defineProperty(shader, 'material', { value: owner, writable: true });
  }

  /** @param {Hook[]} hooks */
  choose(hooks) {
    const fitting = hooks.filter(({ owner }) => owner?.type === this.material.type);
    const [hook, other] = fitting.length > 0 ? fitting : hooks;
    if (other) throw several(this.candidates().map(([name]) => name));
    return hook;
  }

  /**
   * The file's exports and top-level names that may lead to a hook.
   *
   * @returns {[string, any][]}
   */
  candidates() {
    const declarations = this.request.source.matchAll(/\b(?:function|class|const|let|var)\s+([\w$]+)/g);
    const declared = [...declarations].map(([, name]) => name);
    const names = new Set([...Object.keys(this.exported()), ...declared, 'onBeforeCompile']);
    /** @type {[string, any][]} */
    const found = [...names].map((name) => [name, this.lookUp(name)]);
    const values = found.map(([, value]) => value);
    return found.filter(([, value], index) => mayHaveHook(value) && values.indexOf(value) === index);
  }

  /** @returns {Record<string, unknown>} */
  exported() {
    const { exports } = this.commonJs;
    return exports === this.exports ? exports : { ...exports, default: exports };
  }

  /** @param {string} name A name, or a path such as `effects.wave`. */
  lookUp(name) {
    const [first, ...rest] = name.split('.');
    const declared = () => (/^[\w$]+$/.test(first) ? attempt(() => this.evaluate(first)) : undefined);
    return rest.reduce((value, key) => value?.[key], this.exported()[first] ?? declared());
  }

  /** @param {any} shader */
  isEdited(shader) {
    const { vertexShader, fragmentShader, uniforms } = this.library;
    const hasUniforms = Object.keys(shader.uniforms).some((name) => !(name in uniforms));
    return shader.vertexShader !== vertexShader || shader.fragmentShader !== fragmentShader || hasUniforms;
  }

  /** All the text that this base's shaders could be made from. */
  libraryText() {
    return [this.library.vertexShader, this.library.fragmentShader, ...Object.values(chunks)].join();
  }

  /** @param {string} message */
  refuse(message) {
    throw this.fault ?? new Refusal('import', message);
  }

  /** @param {any} shader */
  describe(shader) {
    const [vertex, fragment] = [shader.vertexShader, shader.fragmentShader].map((text) => {
      if (typeof text !== 'string') this.refuse(`the hook sets a shader to ${typeof text}, which is not text`);
      return describeStage(text, new Set(chunksRead));
    });
    const usualKeys = /^(_.*|vertexShader|fragmentShader|uniforms|defines)$/;
    return {
      stages: { vertex, fragment },
      uniforms: describeUniforms(shader.uniforms, this.stockUniforms),
      defines: describeDefines(shader, this.createMaterial()),
      parameters: Object.keys(shader).filter((key) => !usualKeys.test(key)),
      otherChunks: editedElsewhere([shader.vertexShader, shader.fragmentShader]),
      searches,
      fault: this.fault && { message: String(this.fault), stack: this.fault.stack ?? '' },
    };
  }
}

/**
 * three.js compiles the shader as soon as an `async` hook gets to its first `await`.
 *
 * @param {any} shader
 * @param {Promise<unknown>} rest What the hook has yet to do.
 */
async function refuseLateEdits(shader, rest) {
  const { vertexShader, fragmentShader } = shader;
  // The hook may wait for a callback that never comes.
  const patience = async () => {
    for (let turn = 0; turn < 100; turn++) await null;
  };
  await Promise.race([rest, patience()]);
  if (shader.vertexShader !== vertexShader || shader.fragmentShader !== fragmentShader) {
    throw new Refusal('import', 'the hook edits the shader after an `await`, and three.js does not wait for it');
  }
}

/** @param {string[]} known */
function several(known) {
  const names = known.filter((name) => name !== 'default');
  return new Refusal('import', 'the file has several hooks: choose one with `--function`', { given: '', known: names });
}

/**
 * With no memory left for an error, the engine throws null.
 *
 * @param {any} error
 */
function isPastLimit(error) {
  return error === null || /^(out of memory|Maximum call stack size exceeded)$/.test(error?.message);
}

/** @param {unknown} error */
function rethrowIfUndefined(error) {
  const name = error instanceof ReferenceError && /^'?([\w$]+)'? is not defined/.exec(error.message)?.[1];
  if (name || error instanceof Undefined) throw name ? new Undefined(name) : error;
}

/**
 * @template T
 * @param {() => T} run
 */
function attempt(run) {
  try {
    return run();
  } catch {
    return undefined;
  }
}
