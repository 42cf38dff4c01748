import { ShaderLib, UniformsLib, UniformsUtils } from 'three';
import { copyValue, install, ownDefines, STAGES, STATE, stateOf } from './material.js';
import { patchStage } from './splice.js';

/** @import { Graft, Program, Slot } from './types' */

const RGBA_DEPTH_PACKING = 3201;

/** @type {(graft: Graft, material: any, values?: any) => object} */
export function graftMaterial(graft, material, values) {
  if (!material?.isMaterial || !Object.hasOwn(graft.programs, material.type)) {
    const given = material?.type ? `a ${material.type}` : Array.isArray(material) ? 'an array' : String(material);
    const hint = material?.isObject3D || Array.isArray(material) ? ' Give the mesh to applyTo().' : '';
    const types = Object.keys(graft.programs).join(' or a ');
    throw new TypeError(`shadergraft: "${graft.name}" is for a ${types}, but was given ${given}.${hint}`);
  }
  return { uniforms: graftAll(graft, material, new Map([[material, []]]), values) };
}

/** @type {(graft: Graft, object: any, values?: any) => object} */
export function graftObject(graft, object, values) {
  if (!object?.isObject3D) {
    throw new TypeError(`shadergraft: applyTo() of "${graft.name}" takes an Object3D, such as a mesh or gltf.scene.`);
  }
  // Own sources would replace those of any ShaderMaterial, so they go only to one that has them already.
  /** @type {(material: any) => boolean} */
  const matches = (material) =>
    Object.hasOwn(graft.programs, material.type) &&
    (!material.isShaderMaterial || material[STATE]?.layers.has(graft.name));
  const meshes = new Map();
  const skipped = new Set();
  object.traverse((/** @type {any} */ mesh) => {
    const materials = [mesh.material].flat().filter(Boolean);
    for (const material of materials) {
      if (!matches(material)) skipped.add(material);
      else if (!meshes.has(material)) meshes.set(material, []);
    }
    // A mesh has one shadow material of each kind, however many materials it has.
    meshes.get(materials.find(matches))?.push(mesh);
    for (const [property, { Material }] of Object.entries(materials.some(matches) ? (graft.shadows ?? {}) : {})) {
      if (mesh[property] && !(mesh[property] instanceof Material)) skipped.add(mesh[property]);
    }
  });
  return { uniforms: graftAll(graft, object, meshes, values), skipped: [...skipped] };
}

// Patches materials with one set of uniforms, and the shadows of the meshes that are listed with each.
/** @type {(graft: Graft, owner: object, meshes: Map<any, any[]>, values?: any) => object} */
function graftAll(graft, owner, meshes, values) {
  const materials = [...meshes.keys()];
  const shadows = Object.entries(graft.shadows ?? {});
  // Trying the stock shaders first makes a lost place an error here, and not in the middle of a frame.
  const programs = new Set(materials.map(({ type }) => graft.programs[type]));
  for (const program of [...programs, ...shadows.map(([, program]) => program)]) {
    const stock = ShaderLib[`${program.base}RGBA`] ?? ShaderLib[`${program.base}`];
    const layers = [{ graft, program, defines: {} }];
    for (const stage of STAGES) patchStage(program[stage].source ?? stock[stage], stage, layers);
  }
  const slots = settleUniforms(graft, owner, materials, values ?? {});

  for (const material of materials) {
    const state = stateOf(material);
    const program = graft.programs[material.type];
    state.layers.set(graft.name, { graft, program, defines: graft.defines });
    if (!program.base) {
      Object.assign(material, program.properties);
      for (const stage of STAGES) material[stage] = program[stage].source;
      for (const group of ['lights', 'fog'].filter((group) => material[group])) {
        const stock = Object.entries(UniformsUtils.clone(UniformsLib[group]));
        for (const [name, uniform] of stock) material.uniforms[name] ??= uniform;
      }
    }
    install(material, slots);

    for (const [property, program] of shadows) giveShadows(material, meshes.get(material) ?? [], property, program);
    for (const shadow of state.shadows) {
      const [, program] = shadows.find(([, { Material }]) => shadow instanceof Material) ?? [];
      const { layers } = stateOf(shadow);
      if (program) layers.set(graft.name, { graft, program, defines: { ...graft.defines, ...ownDefines(material) } });
      else layers.delete(graft.name);
      install(shadow, slots);
    }
  }
  return Object.fromEntries([...slots].map(([name, { uniform }]) => [name, uniform]));
}

// Meshes share the shadow material of their material, unless they bring their own.
/** @type {(material: any, meshes: any[], property: string, program: Program) => void} */
function giveShadows(material, meshes, property, { Material }) {
  let shared;
  for (const mesh of meshes) {
    const caster = mesh[property]?.[STATE]?.caster;
    // A mesh that has changed its material leaves the shadow material of the old one to the other meshes.
    if (!mesh[property] || (caster && ![mesh.material].flat().includes(caster))) {
      shared ??= mesh[property]?.clone() ?? new Material();
      stateOf(shared).caster = material;
      // A release that has this program keeps shadows in colour textures.
      if (ShaderLib.distanceRGBA && 'depthPacking' in shared) shared.depthPacking = RGBA_DEPTH_PACKING;
      for (const flag of ['skinning', 'morphTargets']) if (material[flag]) shared[flag] = true;
      mesh[property] = shared;
    }
    if (mesh[property] instanceof Material) stateOf(material).shadows.add(mesh[property]);
  }
}

/** @type {(graft: Graft, owner: object, materials: any[], values: any) => Map<string, Slot>} */
function settleUniforms(graft, owner, materials, values) {
  const given = new Map(Object.entries(values));
  const unknown = [...given.keys()].find((name) => !Object.hasOwn(graft.uniforms, name));
  if (unknown !== undefined) {
    const known = Object.keys(graft.uniforms).join(', ') || 'none';
    throw new TypeError(`shadergraft: "${graft.name}" has no uniform "${unknown}". It has ${known}.`);
  }
  // A struct may have a field that is called `value`, and a `{ value }` object then has one more.
  /** @type {(value: any) => number} */
  const depth = (value) => (value && typeof value === 'object' && 'value' in value ? 1 + depth(value.value) : 0);

  return new Map(Object.entries(graft.uniforms).map(([name, { type, initial }]) => {
    const [value, usual] = [given.get(name), initial()];
    const kept = materials.map((material) => stateOf(material).slots.get(name)).find((slot) => slot?.type === type);
    const fresh = { type, uniform: { value: usual }, owner };
    const isBorrowed = kept && materials.every((material) => stateOf(material).borrowed.has(kept));
    if (value === undefined && isBorrowed && kept.owner && given.size > 0) {
      return [name, { ...fresh, uniform: { value: copyValue(kept.uniform.value) } }];
    }
    if (value === undefined || value === kept?.uniform) return [name, kept ?? fresh];
    if (depth(value) > depth(usual)) return [name, { type, uniform: value }];
    // A uniform that is shared with something else, such as the original of a clone, is not written to.
    const slot = kept && !isBorrowed && (kept.owner === owner || materials.includes(kept.owner)) ? kept : fresh;
    if (Array.isArray(value) && usual?.fromArray) slot.uniform.value = usual.fromArray(value);
    else slot.uniform.value = usual?.isColor && typeof value !== 'object' ? usual.set(value) : value;
    return [name, slot];
  }));
}
