// One run of the user's file, from a stock three.js, and the calls that lead it on to a site.
//
// No function is called that has run by itself, so nothing that the file does happens twice.

import * as REAL from 'three';
import { BASES, createMaterial } from '../../../library/three/js/materials.js';
import { setCircumstances } from './circumstances.js';
import { element, isVueComponent, vueInstance } from './frameworks.js';
import { Guesses } from './guesses.js';
import { Loader } from './loader.js';
import { forgetStandIns, isStandIn, sourceOf, standIn } from './stand-ins.js';
import { createRenderer, forgetMaterials } from './three.js';
import { startWatching, trace } from './trace.js';

/**
 * @typedef {object} Site The `Site` of `script/sites.rs`.
 * @property {'assignment' | 'method' | 'function' | 'body' | 'chunk' | 'pair'} kind
 * @property {string[]} names
 * @property {number | null} scope
 * @property {[number, number]} at
 */

/** @typedef {{ name: string, annotation?: string, isOptional?: boolean, isObject?: boolean }} Parameter */
/** @typedef {{ parent: number | null, needsInstance: boolean, parameters: Parameter[], callers: number[] }} Scope */

/**
 * What a trial does otherwise than the plainest.
 *
 * @typedef {object} Plan
 * @property {number} [steersTo] The site for which tests are overruled.
 * @property {number} [callers] How many callers up a function is called from. With 0, it is called itself.
 * @property {'material' | 'mesh'} [firstArgument] In place of a guess from the parameter's name.
 * @property {boolean} [fillsOptional] Guesses the arguments that have defaults too.
 * @property {boolean} [editsChunks] First runs the file's edits of chunks.
 * @property {boolean} [hasLenientThis] Gives the hook a `this` that has every property.
 * @property {boolean} [loadsEveryPackage]
 * @property {boolean} [sharesPageScripts] Takes globals from the page's `<script src>`, in place of stand-ins.
 * @property {boolean} [hasOtherCircumstances]
 * @property {string} [base]
 */

/** @type {any} */
const THREE = REAL;

/** Turns of the job queue after which a promise counts as waiting for something that never comes. */
const PATIENCE = 40;
/** Bounds the waits, the effects and the overruled tests of one trial, each of which can cause another. */
const MOST_ROUNDS = 200;

export class Trial {
  /** @type {Map<number, { value: any, holder: any }[]>} The functions and classes that each scope has given. */
  made = new Map();
  /** @type {WeakMap<object, number>} */
  scopeOf = new WeakMap();
  /** @type {Map<number, any>} The scopes that have run, with the first instance of a class. */
  entered = new Map();
  /** @type {Set<number>} */
  enteredByHook = new Set();
  /** @type {Map<number, { value: any, owner: any }[]>} What each site was given, each time that it ran. */
  reached = new Map();
  /** @type {{ fault: any, subject: string, bearsOnShaders: boolean }[]} */
  skipped = [];
  /** @type {Record<string, any>} The classes given to React Three Fiber's `extend`. */
  tags = {};
  /** @type {Map<unknown, string | undefined>} The materials that were made up as arguments, each with any known base. */
  guessed = new Map();
  hasGuessedArguments = false;
  /** Whether any function in a JSX element is run, and not only those that lead to a site. */
  runsEveryComponent = false;
  /** @type {{ fault: unknown } | undefined} */
  pastLimit;
  /** @type {Function[]} */
  #effects = [];
  /** @type {Set<() => void>} */
  #waiting = new Set();
  /** @type {Set<number>} */
  #visited = new Set();
  /** @type {Map<number, any>} */
  #owners = new Map();
  #steered = 0;
  /** @type {unknown} The `this` of a Vue component's options. */
  #component;

  /**
   * @param {import('./loader.js').Host} host
   * @param {import('./index.js').Request} request
   * @param {Plan} plan
   */
  constructor(host, request, plan) {
    setCircumstances(Boolean(plan.hasOtherCircumstances));
    forgetStandIns();
    forgetMaterials();
    startWatching();
    this.plan = plan;
    this.base = plan.base ?? request.base ?? 'standard';
    this.guesses = new Guesses(request.loopTime);
    this.probes = this.#createProbes();
    this.loader = new Loader(host, this, request.elements);
    this.entry = this.loader.module(request.module);
    this.script = this.entry.script;
    this.defaulted = new Set(this.script.defaulted);
  }

  /** @param {object} globals */
  async load(globals) {
    this.entry.start(globals);
    await this.settle();
  }

  addEffect = (/** @type {Function} */ effect) => void this.#effects.push(effect);

  /** Runs the effects, and ends each `await` that would wait for ever, the innermost first. */
  async settle() {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      for (let turn = 0; turn < PATIENCE; turn++) await null;
      if (this.pastLimit) throw this.pastLimit.fault;
      const [effect, [release]] = [this.#effects.shift(), this.#waiting];
      if (effect) this.tolerate('', () => effect());
      else if (release) release();
      else return;
    }
  }

  /**
   * Runs what has to run for a site to be reached.
   *
   * @param {number} index
   */
  async leadTo(index) {
    const { kind, scope } = this.script.sites[index];
    if (kind === 'function' && scope !== null) await this.#make(scope);
    else if (!this.reached.has(index)) await this.#enter(scope);
  }

  /** @param {number} id */
  async #make(id, callers = this.plan.callers ?? Infinity) {
    const { parent, needsInstance } = this.script.scopes[id];
    if (!this.made.has(id) || needsInstance) await this.#enter(parent, callers);
  }

  /** @param {number | null} id */
  async #enter(id, callers = this.plan.callers ?? Infinity) {
    if (id === null || this.entered.has(id) || this.#visited.has(id)) return;
    this.#visited.add(id);
    await this.#make(id, callers);
    for (const caller of callers > 0 ? this.script.scopes[id].callers : []) {
      if (!this.entered.has(id)) await this.#enter(caller, callers - 1);
    }
    const [made] = this.made.get(id) ?? [];
    if (made && !this.entered.has(id)) await this.call(made.value, this.receiver(id, made.holder));
  }

  /**
   * The `this` of a function.
   *
   * @param {number} id
   * @param {any} holder The class or object that has it as a method.
   */
  receiver(id, holder) {
    const { parent, needsInstance } = this.script.scopes[id];
    const options = holder && this.entry.variables.has('default$') && this.entry.variable('default$');
    if (isVueComponent(options) && [options, options.methods].includes(holder)) {
      return (this.#component ??= vueInstance(options, this));
    }
    if (!needsInstance || parent === null) return holder ?? standIn('this');
    return this.entered.get(parent) ?? Object.create(holder.prototype);
  }

  /**
   * Calls a function or constructs a class, with guessed arguments.
   *
   * @param {any} callee
   * @param {unknown} self
   */
  async call(callee, self) {
    const list = this.argumentsFor(callee);
    const isClass = /^class\b/.test(sourceOf(callee)) || callee.prototype instanceof THREE.Material;
    let result = this.tolerate('', () => (isClass ? new callee(...list) : callee.apply(self, list)));
    if (result instanceof Promise) result.then((value) => (result = value)).catch((fault) => this.#skip(fault));
    await this.settle();
    return { result, list };
  }

  /** @param {Function} callee */
  argumentsFor(callee) {
    const parameters = this.script.scopes[this.scopeOf.get(callee) ?? -1]?.parameters ?? parametersInText(callee);
    this.hasGuessedArguments ||= parameters.length > 0;
    const { firstArgument } = this.plan;
    return parameters.map((parameter, index) =>
      this.#guess(index === 0 && firstArgument ? { name: firstArgument } : parameter),
    );
  }

  /** @param {Parameter} parameter */
  #guess({ name, annotation = '', isOptional, isObject }) {
    if (isOptional && !this.plan.fillsOptional) return undefined;
    const base = Object.keys(BASES).find((base) => annotation.split(/[:.]/).at(-1)?.trim() === BASES[base].material);
    if (base) return this.createMaterial(base);
    if (/^([A-Z]\w*)?Material(Class|Type)?$|^materialClass$/.test(name)) return this.createMaterial().constructor;
    if (/^mat$|material$/i.test(name) || /^:\s*[\w.]*Material\s*$/.test(annotation)) return this.createMaterial();
    if (/^materials$/.test(name)) return [this.createMaterial()];
    if (
      /^(obj|child|node|model)$|(mesh|object(3d)?)$/i.test(name) ||
      /^:\s*[\w.]*(Mesh|Object3D)\s*$/.test(annotation)
    ) {
      return new THREE.Mesh(new THREE.BoxGeometry(), this.createMaterial());
    }
    if (/^(renderer|gl)$/.test(name)) return createRenderer();
    if (/^(ref|fref|forwardedRef)$/.test(name)) return { current: null };
    return this.defaulted.has(name) && !isObject ? undefined : this.argument(name);
  }

  /**
   * An argument that has no value for any option that the file has a default for.
   *
   * @param {string} name
   */
  argument(name) {
    return standIn(name, {
      kind: 'argument',
      why: 'is an argument that nothing in this file passes',
      defaulted: this.defaulted,
    });
  }

  /** @param {string} [base] What a type says that it is. */
  createMaterial(base) {
    const material = createMaterial({ base: base ?? this.base });
    this.guessed.set(material, base);
    return material;
  }

  /** @param {any} type Of a JSX element. */
  isComponent(type) {
    if (typeof type !== 'function' || isStandIn(type) || /^class\b/.test(sourceOf(type))) return false;
    return this.runsEveryComponent || this.scopeOf.has(type);
  }

  /**
   * Gives a stand-in in place of a value that cannot be worked out.
   *
   * @param {string} name
   * @param {() => any} work
   */
  tolerate(name, work) {
    try {
      return work();
    } catch (fault) {
      this.#skip(fault);
      return standIn(name, { kind: 'fault', why: `cannot be worked out: ${fault}` });
    }
  }

  /** @param {any} fault */
  #skip(fault, subject = '', bearsOnShaders = false) {
    this.notice(fault);
    // Nothing is left out of a hook.
    if (trace.isInHook || this.pastLimit) throw fault;
    this.skipped.push({ fault, subject, bearsOnShaders });
  }

  /**
   * Keeps a passed limit from being swallowed. With no memory left for an error, the engine throws null.
   *
   * @param {any} fault
   */
  notice(fault) {
    if (fault === null || (fault instanceof Error && /^(out of memory|Maximum call stack size)/.test(fault.message))) {
      this.pastLimit ??= { fault };
    }
  }

  /**
   * @param {any} value
   * @returns {unknown}
   */
  #wait(value) {
    if (!(value instanceof Promise) || trace.isInHook) return value;
    return new Promise((resolve) => {
      const end = (/** @type {unknown} */ result) => {
        this.#waiting.delete(release);
        resolve(result);
      };
      const release = () => end(standIn('await …', { kind: 'fault', why: 'is loaded when the app runs' }));
      this.#waiting.add(release);
      value.then(end, release);
    });
  }

  /** @param {number} site */
  #isSteering(site) {
    if (this.plan.steersTo !== site || this.reached.has(site)) return false;
    const { kind, scope } = this.script.sites[site];
    return !(kind === 'function' && this.made.has(scope ?? -1)) && ++this.#steered < MOST_ROUNDS;
  }

  /** The `graft$` that `script/probes.rs` calls. */
  #createProbes() {
    /** @type {(id: number, value: any, holder?: any) => any} */
    const made = (id, value, holder) => {
      if (typeof value !== 'function') return value;
      this.scopeOf.set(value, id);
      addTo(this.made, id, { value, holder });
      return value;
    };
    /** @type {Record<string, (...list: any[]) => unknown>} */
    const probes = {
      made,
      madeIn(id, key, holder) {
        made(id, Object.getOwnPropertyDescriptor(holder, key)?.value, holder);
        return holder;
      },
      enter: (id, instance) => {
        if (!this.entered.has(id)) this.entered.set(id, instance);
        if (trace.isInHook) this.enteredByHook.add(id);
      },
      owner: (site, find) => {
        const owner = this.tolerate('material', find) ?? standIn('material');
        this.#owners.set(site, owner);
        return owner;
      },
      reach: (site, value, owner) => {
        addTo(this.reached, site, { value, owner: owner ?? this.#owners.get(site) });
        return value;
      },
      steer: (site, wanted, value) => (Boolean(value) !== wanted && this.#isSteering(site) ? wanted : value),
      steerCase: (site, value) => (this.#isSteering(site) ? this : value),
      steerLoop: (site, items) => (!items?.length && this.#isSteering(site) ? [this.argument('')] : items),
      ...this.guesses.probes(this.guessed),
      same: (value) => value,
      guard: (name, work) => this.tolerate(name, work),
      skip: (fault, subject, bearsOnShaders) => this.#skip(fault, subject, bearsOnShaders),
      wait: (value) => this.#wait(value),
      element: (tag, type, props, ...children) => element(this, tag, type, props, children),
    };
    return probes;
  }
}

/**
 * Keeps the first few values of a key. More would only repeat them.
 *
 * @template T
 * @param {Map<number, T[]>} lists
 * @param {number} key
 * @param {T} value
 */
function addTo(lists, key, value) {
  const list = lists.get(key) ?? [];
  if (list.length < 8) lists.set(key, [...list, value]);
}

/**
 * The parameters of a function from another file, as far as they are plain names.
 *
 * @param {Function} callee
 * @returns {Parameter[]}
 */
function parametersInText(callee) {
  const text = sourceOf(callee);
  const list = /^class\b/.test(text) ? /\bconstructor\s*\(([^)]*)/.exec(text) : /^[^(=]*\(([^)]*)|^(\w+)/.exec(text);
  const names = (list?.[1] ?? list?.[2] ?? '').split(',').map((name) => /^\s*([\w$]*)/.exec(name)?.[1] ?? '');
  return Array.from({ length: callee.length }, (_, index) => ({ name: names[index] ?? '' }));
}
