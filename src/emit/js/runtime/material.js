import { patchStage } from './splice.js';

/** @import { Defines, Layer, Slot, State } from './types' */

// Every module keeps its state under this one key, so that modules stack. `userData` would be cloned as JSON.
export const STATE = Symbol.for('shadergraft state 1');
/** @type {('vertexShader' | 'fragmentShader')[]} */
export const STAGES = ['vertexShader', 'fragmentShader'];

/** @type {(material: any) => State} */
export function stateOf(material) {
  if (!Object.hasOwn(material, STATE)) {
    const maps = { layers: new Map(), slots: new Map(), defines: {} };
    const sets = { tables: new Set(), borrowed: new Set(), shadows: new Set(), methods: new Set() };
    Object.defineProperty(material, STATE, { value: { ...maps, ...sets } });
  }
  return material[STATE];
}

// Brings a material in line with its layers, and gives it these uniforms.
/** @type {(material: any, slots: Map<string, Slot>) => void} */
export function install(material, slots) {
  const state = stateOf(material);
  slots.forEach((slot, name) => state.slots.set(name, slot));
  // three.js does not call the hook again for a program that it has, so the tables that it holds are updated.
  if (material.isShaderMaterial) attach(material.uniforms, state);
  state.tables.forEach((table) => attach(table, state));

  const layers = [...state.layers.values()];
  const own = ownDefines(material);
  const given = Object.assign({}, ...layers.map(({ defines }) => defines));
  // The order is that of the checked programs: the class's, the patches', and then the user's.
  material.defines = { ...classDefines(material), ...given, ...own };
  state.defines = Object.fromEntries(Object.entries(given).filter(([name]) => !Object.hasOwn(own, name)));

  /** @type {(method: string, wrap: (earlier: Function, state: State) => Function) => void} */
  const override = (method, wrap) => {
    if (!state.methods.has(material[method])) state.methods.add((material[method] = wrap(material[method], state)));
  };
  override('onBeforeCompile', chainHook);
  override('customProgramCacheKey', chainKey);
  override('clone', chainClone);
  override('copy', chainCopy);
  material.needsUpdate = true;
}

/** @type {(table: any, state: State) => void} */
function attach(table, state) {
  state.slots.forEach(({ uniform }, name) => (table[name] = uniform));
  state.tables.add(table);
}

// The defines that the user has set on a material.
/** @type {(material: any) => Defines} */
export function ownDefines(material) {
  const others = { ...classDefines(material), ...stateOf(material).defines };
  return Object.fromEntries(Object.entries(material.defines ?? {}).filter(([name, value]) => others[name] !== value));
}

/** @type {(material: any) => Defines | undefined} */
function classDefines(material) {
  const [layer] = stateOf(material).layers.values();
  return layer && new layer.program.Material().defines;
}

/** @type {(earlier: Function, state: State) => Function} */
function chainHook(earlier, state) {
  /** @type {(this: unknown, shader: any, renderer: unknown) => void} */
  const hook = function (shader, renderer) {
    for (const { program } of state.layers.values()) {
      for (const stage of STAGES) if (program.base) shader[stage] = program[stage].source ?? shader[stage];
    }
    earlier.call(this, shader, renderer);
    // The earlier hook may be somebody's wrapper around one of ours, which has then done the work.
    const done = (shader[STATE] ??= new Set());
    const layers = [...state.layers.values()].filter(({ graft }) => !done.has(graft.name) && done.add(graft.name));
    for (const stage of STAGES) shader[stage] = patchStage(shader[stage], stage, layers);
    // The table of a ShaderMaterial has them already, or what the user has put there since.
    if (!state.tables.has(shader.uniforms)) attach(shader.uniforms, state);
  };
  // three.js tells programs apart by their hook's text, which is the same in every module.
  hook.toString = () => [earlier, ...[...state.layers.values()].map(({ graft }) => graft.key)].join('\n');
  return hook;
}

/** @type {(earlier: Function | undefined, state: State) => Function} */
function chainKey(earlier, state) {
  /** @this {unknown} */
  return function () {
    const hooks = [...state.methods].filter((method) => Object.hasOwn(method, 'toString'));
    return [earlier?.call(this), ...hooks].join('\n');
  };
}

// three.js's `clone` drops hooks and defines.
/** @type {(earlier: Function, state: State) => Function} */
function chainClone(earlier, state) {
  /** @this {any} */
  return function (/** @type {unknown[]} */ ...args) {
    const clone = earlier.apply(this, args);
    const { slots, borrowed } = Object.assign(stateOf(clone), { layers: new Map(state.layers), defines: state.defines });
    for (const [name, slot] of state.slots) {
      // A class that applies a module in its constructor may hold on to the uniforms that it got there.
      const own = slots.get(name);
      if (own && own.owner === clone && slot.owner) {
        own.uniform.value = copyValue(slot.uniform.value);
      } else {
        slots.set(name, slot);
        borrowed.add(slot);
      }
    }
    clone.defines = { ...this.defines };
    install(clone, new Map());
    return clone;
  };
}

// three.js's `copy` resets defines, and leaves hooks.
/** @type {(earlier: Function) => Function} */
function chainCopy(earlier) {
  /** @this {any} */
  return function (/** @type {unknown[]} */ ...args) {
    earlier.apply(this, args);
    install(this, new Map());
    return this;
  };
}

/** @type {(value: any) => any} */
export function copyValue(value) {
  if (!value || typeof value !== 'object' || value.isTexture) return value;
  if (value.clone) return value.clone();
  if (value.map instanceof Function) return value.map(copyValue);
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, copyValue(field)]));
}
