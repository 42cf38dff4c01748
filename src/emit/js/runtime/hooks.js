import { Material, REVISION, ShaderLib } from 'three';
import { intercept, sayOnce, STATE, stateOf } from '../../esm/runtime/state.js';
import { markPlaces, patchProgram, RENAMED, STAGES } from './program.js';
import { editStage } from './edit.js';

/** @import { Graft, State } from './types' */

// Where the modules of shadergraft 0.1 keep their state.
export const FIRST_STATE = Symbol.for('shadergraft state 1');

/** @type {(material: any) => void} */
export function refresh(material) {
  /** @type {State} */
  const state = stateOf(material);
  const grafts = graftsOf(material);
  installHooks(material);
  for (const graft of grafts) graft.cast?.(material);
  setDefines(material, state, Object.assign({}, ...grafts.map((graft) => graft.defines)));

  // three.js does not call the hook again for a program that it has, so the tables that it holds are updated.
  state.tables ??= new Map();
  if (material.isShaderMaterial) state.tables.set(material.uniforms, []);
  state.tables.forEach((taken, table) => attach(state, table, taken));
  material.needsUpdate = true;
  state.updateShadows?.();

  // WebGPURenderer copies a material's properties to a node material, and then calls this method of that.
  /** @this {any} */
  material.build ??= function (/** @type {unknown} */ builder) {
    for (const { name, id } of graftsOf(material)) {
      if (!state.layers.has(`${id} nodes`)) sayOnce(`WebGPURenderer ignores "${name}". Use its nodes module.`);
    }
    return Object.getPrototypeOf(this).build.call(this, builder);
  };
}

// A module of shadergraft 0.1 has no id, so it replaces one of the same name, and is replaced by one.
/** @type {(material: any) => Graft[]} */
function graftsOf(material) {
  const layers = [...material[STATE].layers.values()];
  return layers.filter((graft) => graft.target === 'js' && !material[FIRST_STATE]?.layers.has(graft.name));
}

/** @type {(graft: Graft, material: any) => void} */
export function replaceEarlier({ name }, material) {
  const earlier = material[FIRST_STATE];
  for (const define in earlier?.layers.get(name)?.defines) delete material.defines[define];
  for (const one of earlier ? [material, ...earlier.shadows] : []) {
    one[FIRST_STATE].layers.delete(name);
    one.needsUpdate = true;
  }
}

/** @type {(material: any) => void} */
function installHooks(material) {
  // A troika material lets nobody replace its hook, but calls that of its base first, with itself as `this`.
  let base = material;
  while (base.isDerivedMaterial) base = base.baseMaterial;
  intercept(base, 'onBeforeCompile', wrapHook);
  intercept(material, 'customProgramCacheKey', wrapKey);
}

/** @type {(inner: any, host: any) => Function} */
function wrapHook(inner, host) {
  /** @type {(this: any, shader: any, renderer: unknown) => void} */
  function hook(shader, renderer) {
    const material = this?.[STATE] ? this : host;
    // Another hook may have one of these wrappers inside it. The outermost does the work.
    if (shader[STATE] || !material[STATE]) return inner?.call(this, shader, renderer);
    shader[STATE] = true;

    /** @type {State} */
    const state = material[STATE];
    const grafts = graftsOf(material);
    const stock = markPlaces(shader, grafts, material);
    inner?.call(this, shader, renderer);
    const taken = patchProgram(shader, renderer, grafts, material, stock);
    // The table of a ShaderMaterial has the uniforms already, or what the user has put there since.
    if (!state.tables?.has(shader.uniforms)) attach(state, shader.uniforms, taken);
    state.updateShadows?.();
  }
  // three.js tells programs apart by their hook's text, which is the same in every module.
  return Object.assign(hook, { toString: () => inner + keyOf(host) });
}

/** @type {(inner: Function | undefined, host: any) => Function} */
function wrapKey(inner, host) {
  /** @this {any} */
  return function () {
    // three.js's cascaded shadows delete the hook when they are disposed.
    installHooks(host);
    return inner?.call(this) + keyOf(this?.[STATE] ? this : host);
  };
}

/** @type {(material: any) => string} */
function keyOf(material) {
  return material[STATE] ? graftsOf(material).map((graft) => graft.key).join() : '';
}

/** @type {(state: State, table: any, taken: string[]) => void} */
function attach(state, table, taken) {
  state.slots.forEach(({ uniform }, name) => (table[taken.includes(name) ? name + RENAMED : name] = uniform));
  state.tables?.set(table, taken);
}

// A define that the user has set wins.
/** @type {(material: any, state: State, given: Record<string, unknown>) => void} */
function setDefines(material, state, given) {
  const defines = (material.defines = { ...material.defines });
  for (const name in state.defines) if (defines[name] === state.defines[name]) delete defines[name];
  state.defines = {};
  for (const name in given) if (!(name in defines)) defines[name] = state.defines[name] = given[name];
}

// `clone()` drops a hook that was assigned. One that the class brings belongs to the new material, and stays.
/** @type {(material: any) => any} */
export function copyMaterial(material) {
  const copy = material.clone();
  if ((copy.onBeforeCompile[STATE] ?? copy.onBeforeCompile) === Material.prototype.onBeforeCompile) {
    for (const name of ['onBeforeCompile', 'customProgramCacheKey', 'onBeforeRender']) copy[name] = material[name];
  }
  // drei's materials keep what their hooks upload in such properties, and `clone()` starts those afresh.
  for (const [name, held] of material.isShaderMaterial ? [] : Object.entries(material)) {
    if (name === 'uniforms' || (held?.constructor === Object && 'value' in held)) copy[name] = held;
  }
  copy.defines = { ...material.defines };
  return copy;
}

// On a release that the module was not built for, a lost place is an error now, and not when a program is built.
/** @type {(graft: Graft, materials: any[]) => void} */
export function verify(graft, materials) {
  if (graft.revisions.includes(parseInt(REVISION))) return;
  const programs = new Set(materials.map(({ type }) => graft.programs[type]));
  for (const program of [...programs, ...Object.values(graft.shadows?.programs ?? {})]) {
    const stock = ShaderLib[`${program.base}RGBA`] ?? ShaderLib[`${program.base}`] ?? graft.own;
    try {
      for (const stage of STAGES) editStage(stock[stage], program[stage], graft.chunks);
    } catch (error) {
      const advice = `It was built for r${graft.revisions.join(', r')}, not r${REVISION}: run \`shadergraft build\`.`;
      throw new Error(`shadergraft: "${graft.name}" ${/** @type {Error} */ (error).message}. ${advice}`);
    }
  }
}
