import { registry, STATE } from './state.js';
import { settleUniforms } from './values.js';

/** @import { Graft, Uniform, Uniforms } from './types' */

/**
 * @typedef {object} Watched What is known of all the versions of one module.
 * @property {Graft} graft The first one's data. Importers and materials keep it, so later versions are written into it.
 * @property {object} controls
 * @property {Set<WeakRef<any>>} materials
 * @property {WeakMap<object, Set<Uniforms>>} handles For each material, the `uniforms` that the app was given.
 * @property {WeakSet<Uniform>} untouched The uniforms that the module made, and that the app has not assigned to.
 */

// Takes a module's data, and gives what its exports are to use. A later version updates all that the first has patched.
/** @type {(graft: Graft, controls: object) => Graft} */
export function followUpdates(graft, controls) {
  registry.hot ??= new Map();
  const watched = registry.hot.get(graft.id);
  if (watched) update(watched, graft, controls);
  else registry.hot.set(graft.id, watch(graft, controls));
  return registry.hot.get(graft.id).graft;
}

/** @type {(graft: Graft, controls: object) => Watched} */
function watch(graft, controls) {
  /** @type {Watched} */
  const watched = { graft, controls, materials: new Set(), handles: new WeakMap(), untouched: new WeakSet() };
  graft.watchUniform = (value) => {
    const uniform = {
      get value() {
        return value;
      },
      set value(given) {
        value = given;
        watched.untouched.delete(uniform);
      },
    };
    watched.untouched.add(uniform);
    return uniform;
  };
  graft.watchMaterial = (material, uniforms) => {
    if (!watched.handles.has(material)) {
      watched.materials.add(new WeakRef(material));
      watched.handles.set(material, new Set());
    }
    // An app that applies the module in every frame holds on to the first answer, if to any.
    const handles = watched.handles.get(material);
    if (uniforms && handles && handles.size < 16) handles.add(uniforms);
  };
  return watched;
}

/** @type {(watched: Watched, next: Graft, controls: object) => void} */
function update(watched, next, controls) {
  const { graft } = watched;
  const { uniforms: earlier, watchUniform, watchMaterial } = graft;
  replaceFields(graft, { ...next, watchUniform, watchMaterial });
  replaceFields(watched.controls, controls);

  // The materials of one `applyTo` go on sharing their uniforms, new ones too.
  /** @type {Map<object, any[]>} */
  const groups = new Map();
  for (const reference of watched.materials) {
    const material = reference.deref();
    if (!material) watched.materials.delete(reference);
    if (material?.[STATE].layers.get(graft.id) !== graft) continue;
    const newest = [...(watched.handles.get(material) ?? [])].at(-1) ?? material;
    groups.set(newest, [...(groups.get(newest) ?? []), material]);
  }

  for (const materials of groups.values()) {
    const uniforms = settleUniforms(graft, materials[0], materials, {});
    for (const [name, uniform] of Object.entries(uniforms)) {
      if (!watched.untouched.has(uniform)) continue;
      // The app may have changed a vector in place.
      if (JSON.stringify(uniform.value) !== JSON.stringify(earlier[name]?.initial())) continue;
      uniform.value = graft.uniforms[name].initial();
      watched.untouched.add(uniform);
    }
    for (const material of materials) {
      for (const handle of watched.handles.get(material) ?? []) Object.assign(handle, uniforms);
      if (Object.hasOwn(graft.programs, material.type)) graft.prepare?.(graft, material);
      else material[STATE].layers.delete(graft.id);
      graft.refresh(material);
    }
  }
  // An app that draws only on demand has to be told.
  const page = /** @type {any} */ (globalThis);
  page.dispatchEvent?.(new page.Event('shadergraft:update'));
}

/** @type {(target: any, source: object) => void} */
function replaceFields(target, source) {
  for (const name of Object.keys(target)) delete target[name];
  Object.assign(target, source);
}
