// Links the user's modules. What cannot be found or does not run becomes a stand-in, and stops nothing.
//
// A module's own files run in order, as in a browser. A package, or what a file only passes on, runs at its first use.

import { frameworkFor, frameworkGlobals } from './frameworks.js';
import { isStandIn, standIn, useOf } from './stand-ins.js';
import { createNamespace } from './three.js';
import { trace } from './trace.js';

/**
 * @typedef {object} Script The `Script` of `script/mod.rs`.
 * @property {(scope: object) => (probes: object) => Promise<void>} run
 * @property {boolean} isModule
 * @property {{ specifier: string, names: [string, string][], isScriptTag: boolean }[]} imports
 * @property {{ name: string, local: string, from: string | null }[]} exports
 * @property {string[]} stars
 * @property {string[]} variables
 * @property {string[]} defaulted
 * @property {import('./trial.js').Site[]} sites
 * @property {Record<number, import('./trial.js').Scope>} scopes
 */

/**
 * @typedef {object} Resolved The `Resolved` of `modules.rs`.
 * @property {'three' | 'script' | 'value' | 'missing'} kind
 * @property {string} module
 * @property {boolean} isPackage
 * @property {boolean} isUnrelated Whether it is a package that shows no sign of three.js or GLSL.
 * @property {unknown} value
 * @property {string} why
 */

/**
 * @typedef {object} Host
 * @property {(importer: string, specifier: string) => Resolved} resolve
 * @property {(module: string) => Script} script
 */

/** @typedef {{ get(name: string): any, names(): string[] }} Exports */

/** What `typeof` finds, as in a page. Any other name that a file does not define is `undefined` to it. */
const BROWSER = /^(window|self|document|location|fetch|Image|(set|clear)(Timeout|Interval)|requestAnimationFrame)$/;

/** @type {Script} */
const EMPTY = {
  run: () => async () => {},
  isModule: true,
  imports: [],
  exports: [],
  stars: [],
  variables: [],
  defaulted: [],
  sites: [],
  scopes: {},
};

export class Loader {
  /** @type {Map<string, Module>} */
  modules = new Map();
  three = createNamespace();
  /** @type {Set<Module>} The plain scripts of the page, whose variables are globals. */
  pageScripts = new Set();

  /**
   * @param {Host} host
   * @param {import('./trial.js').Trial} trial
   * @param {Record<string, string>} elements The texts of the page's elements, by `id`.
   */
  constructor(host, trial, elements) {
    this.host = host;
    this.trial = trial;
    const find = (/** @type {unknown} */ selector) => {
      const id = String(selector).replace(/^(script)?#/, '');
      if (!Object.hasOwn(elements, id)) return standIn(`#${id}`, { kind: 'global', why: 'is no element of the page' });
      const text = elements[id];
      return standIn(`#${id}`, undefined, { textContent: text, innerHTML: text, innerText: text, text });
    };
    const document = standIn('document', undefined, { getElementById: find, querySelector: find });
    const known = { THREE: this.three, document, ...frameworkGlobals(trial) };
    this.window = standIn('', { kind: 'global', why: 'this file does not define' }, known);
    this.window.window = this.window.self = this.window;
  }

  /** @param {string} name */
  module(name) {
    let module = this.modules.get(name);
    if (!module) this.modules.set(name, (module = new Module(name, this)));
    return module;
  }

  /**
   * The script that declares a global. Its functions do not see what the page assigns to its variables, so it then
   * counts no more.
   *
   * @param {string} name
   */
  pageScriptWith(name) {
    const script = [...this.pageScripts].findLast(({ variables }) => variables.has(name));
    const isChanged = (/** @type {string} */ key) => Object.hasOwn(this.window, key) && this.window[key] !== script?.variable(key);
    return script && ![...script.variables.keys()].some(isChanged) ? script : undefined;
  }

  /**
   * @param {string} importer
   * @param {string} specifier
   * @returns {Exports}
   */
  open(importer, specifier) {
    const framework = frameworkFor(specifier, this.trial);
    if (framework) return exportsOf(framework, { kind: 'app' });
    const { kind, module, value, why, isUnrelated } = this.host.resolve(importer, specifier);
    if (kind === 'three') {
      // A file of `three/src` may export more than the build does.
      const rest = (/** @type {string} */ name) => module && name !== '*' && this.module(module).get(name);
      const three = exportsOf(this.three, { kind: 'import', why: 'this release of three.js does not export' });
      return { ...three, get: (name) => (name in this.three ? three.get(name) : rest(name) || three.get(name)) };
    }
    if (kind === 'value')
      return exportsOf({ ...(typeof value === 'object' ? value : {}), default: value }, { kind: 'import' });
    if (kind === 'missing') return exportsOf({}, { kind: 'import', why: `comes from \`${specifier}\`: ${why}` });
    if (isUnrelated && !this.trial.plan.loadsEveryPackage) {
      return exportsOf({}, { kind: 'package', why: `comes from the package \`${specifier}\`` });
    }
    return this.module(module);
  }
}

/** @implements {Exports} */
class Module {
  /** @type {Map<string, () => unknown>} The variables of its top level. */
  variables = new Map();
  commonJs = { exports: /** @type {any} */ ({}) };
  hasStarted = false;
  /** @type {any} What stopped it before its end. */
  fault;

  /**
   * @param {string} name
   * @param {Loader} loader
   */
  constructor(name, loader) {
    this.name = name;
    this.loader = loader;
  }

  /** @returns {Script} One that does not parse is as one that throws at once. */
  get script() {
    try {
      return this.loader.host.script(this.name);
    } catch (fault) {
      if (this === this.loader.trial.entry) throw fault;
      this.fault = fault;
      return EMPTY;
    }
  }

  /** @param {object} [globals] Some that only this module has. */
  start(globals = {}) {
    if (this.hasStarted) return;
    this.hasStarted = true;
    const { name, loader, script } = this;
    const scope = this.createScope(globals);
    for (const { specifier, names, isScriptTag } of script.imports) {
      const [searched, written] = [trace.searches.length, trace.written.size];
      const exports = loader.open(name, specifier);
      const isWanted = !loader.host.resolve(name, specifier).isPackage || (names.length === 0 && !isInstalled(name));
      if (exports instanceof Module && isWanted) exports.start();
      const isShared = isScriptTag && loader.trial.plan.sharesPageScripts;
      if (isShared && exports instanceof Module && !exports.script.isModule) loader.pageScripts.add(exports);
      // What it did with the text of chunks was for shaders of its own.
      if (trace.written.size === written) trace.searches.length = searched;
      for (const [local, exported] of names) {
        Object.defineProperty(scope, local, { get: () => named(exports.get(exported), local), configurable: true });
      }
    }
    const probes = {
      __proto__: loader.trial.probes,
      share: (/** @type {[string, () => unknown][]} */ list) =>
        list.forEach(([key, get]) => this.variables.set(key, get)),
      stop: (/** @type {unknown} */ fault) => loader.trial.notice((this.fault = fault)),
      import: async (/** @type {unknown} */ specifier) => loader.open(name, String(specifier)).get('*'),
      meta: standIn('import.meta'),
      ifDefined: (/** @type {unknown} */ value) => (isMadeUpGlobal(value) ? undefined : value),
    };
    script.run(scope).call(standIn('this'), probes);
  }

  /** @param {Record<string, any>} globals */
  createScope(globals) {
    const { loader } = this;
    const { window, three } = loader;
    const scope = Object.assign(Object.create(null), globals);
    if (!this.script.isModule) {
      const require = (/** @type {unknown} */ specifier) => {
        const exports = this.loader.open(this.name, String(specifier));
        if (exports instanceof Module && !exports.script.isModule) return exports.whole();
        return exports.names().join() === 'default' ? exports.get('default') : exports.get('*');
      };
      Object.assign(scope, { module: this.commonJs, exports: this.commonJs.exports, require });
    }
    for (const name of this.script.variables.filter((name) => !(name in globalThis) && !(name in scope))) {
      Object.defineProperty(scope, name, {
        get() {
          if (Object.hasOwn(window, name)) return window[name];
          const script = loader.pageScriptWith(name);
          if (script) return script.variable(name);
          // A snippet leaves out its imports.
          return name in three ? three[name] : window[name];
        },
        set(value) {
          window[name] = value;
        },
        configurable: true,
      });
    }
    return scope;
  }

  /**
   * A variable of the top level, if the module has got as far as it.
   *
   * @param {string} name
   * @returns {any}
   */
  variable(name) {
    try {
      return this.variables.get(name)?.();
    } catch {
      const reason = this.fault ? `stops with ${this.fault}` : 'has not got that far';
      return standIn(name, { kind: 'import', why: `is not set: its module ${reason}` });
    }
  }

  whole() {
    this.start();
    return this.commonJs.exports;
  }

  /**
   * @param {Set<Module>} [open] Those whose `export *` is being followed.
   * @returns {string[]}
   */
  names(open = new Set()) {
    if (!this.script.isModule) return ['default', ...Object.keys(this.whole() ?? {})];
    if (open.has(this)) return [];
    open.add(this);
    const starred = this.script.stars.flatMap((specifier) => {
      const exports = this.loader.open(this.name, specifier);
      return exports instanceof Module ? exports.names(open) : exports.names();
    });
    return [...this.script.exports.map(({ name }) => name), ...starred.filter((name) => name !== 'default')];
  }

  /**
   * @param {string} name
   * @returns {any}
   */
  get(name) {
    if (name === '*') return namespaceOf(this);
    if (!this.script.isModule) {
      const whole = this.whole();
      if (name === 'default' && !whole?.__esModule) return whole;
      return whole?.[name] ?? this.lacking(name);
    }
    const own = this.script.exports.find((exported) => exported.name === name);
    if (own?.from) return this.loader.open(this.name, own.from).get(own.local);
    if (own) {
      for (const { specifier, names } of this.script.imports) {
        const imported = names.find(([local]) => local === own.local);
        if (imported) return this.loader.open(this.name, specifier).get(imported[1]);
      }
      this.start();
      return this.variable(own.local);
    }
    const sources = this.script.stars.map((specifier) => this.loader.open(this.name, specifier));
    const source = sources.find((exports) => exports.names().includes(name));
    return source ? source.get(name) : this.lacking(name);
  }

  /** @param {string} name */
  lacking(name) {
    return standIn(name, {
      kind: 'import',
      why: this.fault ? `is not set: its module stops with ${this.fault}` : 'its module does not export',
    });
  }
}

/**
 * Whether a module, or the innermost one of a stack, is in a package.
 *
 * @param {string} text
 */
export function isInstalled(text) {
  return /[/\\]node_modules[/\\]/.test(/file:.*/.exec(text)?.[0] ?? '');
}

/**
 * The exports of a module that is made up here. A name that it lacks is a stand-in.
 *
 * @param {Record<string, any>} values
 * @param {import('./stand-ins.js').Origin} origin
 * @returns {Exports}
 */
function exportsOf(values, origin) {
  // A test such as `THREE.sRGBEncoding ?? ...` has to get the true answer.
  const whole = 'REVISION' in values ? values : standIn('', origin, { then: undefined, ...values });
  return {
    names: () => Object.keys(values),
    get(name) {
      if (name in values) return values[name];
      if (name === '*' || (name === 'default' && Object.keys(values).length > 0)) return whole;
      return whole === values ? standIn(name, origin) : whole[name];
    },
  };
}

/** @param {Module} module */
function namespaceOf(module) {
  const namespace = Object.defineProperty({}, '__esModule', { value: true });
  for (const name of new Set(module.names())) {
    if (name !== '__esModule')
      Object.defineProperty(namespace, name, { get: () => module.get(name), enumerable: true });
  }
  return namespace;
}

/**
 * Gives the stand-in for a default export the name by which the user knows it.
 *
 * @param {any} value
 * @param {string} local
 */
function named(value, local) {
  if (!isStandIn(value)) return value;
  const { name, origin } = useOf(value);
  return name === 'default' ? standIn(local, origin) : value;
}

/** @param {unknown} value */
function isMadeUpGlobal(value) {
  if (!isStandIn(value)) return false;
  const { name, origin } = useOf(value);
  return origin.kind === 'global' && /^[\w$]+$/.test(name) && !BROWSER.test(name);
}
