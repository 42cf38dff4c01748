import { keepThroughCopies, sayOnce, STATE, stateOf } from './state.js';
import { checkNames, settleUniforms } from './values.js';

/** @import { Graft, Options, Uniforms } from './types' */

/** @type {(graft: Graft, material: any, values?: any) => object} */
export function graftMaterial(graft, material, values) {
  const reason = misfit(graft, material);
  if (reason) throw new TypeError(`shadergraft: "${graft.name}" ${reason}.`);
  checkNames(graft, (values ??= {}));
  graft.verify?.(graft, [material]);
  return { uniforms: addLayer(graft, material, [material], values) };
}

/** @type {(graft: Graft, object: any, values?: any, options?: Options) => object} */
export function graftObject(graft, object, values, { clone, filter } = {}) {
  if (!object?.isObject3D) throw new TypeError(`shadergraft: applyTo() of "${graft.name}" takes an Object3D.`);
  checkNames(graft, (values ??= {}));

  const skipped = new Set();
  /** @type {[any, any][]} */
  let worn = [];
  for (const [mesh, material] of materialsUnder(object)) {
    if (filter && !filter(mesh, material)) continue;
    if (material.isNodeMaterial && graft.target === 'js') sayOnce(`WebGPURenderer ignores "${graft.name}". Use its nodes module.`);
    // Own sources would replace those of any ShaderMaterial, so they go only to one that has them already.
    const isOthers = material.isShaderMaterial && !material[STATE]?.layers.has(graft.id);
    if (isOthers || misfit(graft, material, mesh)) skipped.add(material);
    else worn.push([mesh, material]);
  }
  if (!clone) worn = worn.filter(([, material]) => !skipped.has(material));
  let materials = [...new Set(worn.map(([, material]) => material))];
  graft.verify?.(graft, materials);

  if (clone) {
    const copies = new Map(materials.map((material) => [material, copyFor(graft, object, material)]));
    for (const [mesh, material] of worn) swapMaterial(mesh, material, copies.get(material));
    materials = [...copies.values()];
  }
  const uniforms = addLayer(graft, object, materials, values, clone);
  for (const [mesh] of worn) graft.dress?.(mesh).forEach((material) => skipped.add(material));
  return { uniforms, skipped: [...skipped] };
}

/** @type {(graft: Graft, target: any) => void} */
export function ungraft(graft, target) {
  for (const [mesh, material] of target.isMaterial ? [[undefined, target]] : materialsUnder(target)) {
    if (material[STATE]?.layers.has(graft.id)) {
      const { layers, slots } = stateOf(material);
      layers.delete(graft.id);
      for (const [name, { names = [name] }] of Object.entries(graft.uniforms)) {
        if (!namesake(material, graft, name)) names.forEach((name) => slots.delete(name));
      }
      graft.refresh(material);
    }
    if (mesh) graft.dress?.(mesh);
  }
}

/** @type {(graft: Graft, owner: object, materials: any[], values: any, isApart?: boolean) => Uniforms} */
function addLayer(graft, owner, materials, values, isApart) {
  const uniforms = settleUniforms(graft, owner, materials, values, isApart);
  for (const material of materials) {
    graft.prepare?.(graft, material);
    stateOf(material).layers.set(graft.id, graft);
    keepThroughCopies(material);
    graft.refresh(material);
    graft.watchMaterial?.(material, uniforms);
  }
  return uniforms;
}

// Why the module cannot be put on a material, if it cannot.
/** @type {(graft: Graft, material: any, mesh?: any) => string | undefined} */
function misfit(graft, material, mesh) {
  if (!material?.isMaterial) return 'takes a material. Give a mesh to applyTo()';
  if (!Object.hasOwn(graft.programs, material.type)) {
    return `is for a ${Object.keys(graft.programs).join(' or a ')}, but was given a ${material.type}`;
  }
  for (const [name, { type }] of Object.entries(graft.uniforms)) {
    const other = namesake(material, graft, name);
    if (other && other.uniforms[name].type !== type) return `and "${other.name}" give "${name}" different types`;
  }
  return graft.lack?.(material, mesh);
}

// Another module on the material that has this very uniform in its shaders.
/** @type {(material: any, graft: Graft, name: string) => Graft | undefined} */
function namesake(material, graft, name) {
  /** @type {(graft: Graft) => boolean} */
  const isPublic = ({ uniforms }) => Object.hasOwn(uniforms, name) && !uniforms[name].names;
  const layers = [...(material[STATE]?.layers.values() ?? [])];
  return layers.find((other) => other.id !== graft.id && isPublic(other) && isPublic(graft));
}

// Each mesh under an object, with each of its materials.
/** @type {(object: any) => [any, any][]} */
function materialsUnder(object) {
  /** @type {[any, any][]} */
  const worn = [];
  object.traverse((/** @type {any} */ mesh) => {
    for (const material of [mesh.material].flat()) if (material) worn.push([mesh, material]);
  });
  return worn;
}

// A copy that this module made for this object is its own already, and so is the material of a troika text.
/** @type {(graft: Graft, object: any, material: any) => any} */
function copyFor(graft, object, material) {
  if ((material[STATE]?.copiedFor === object && material[STATE].layers.has(graft.id)) || material.isTroikaTextMaterial) return material;
  const copy = graft.copy?.(material) ?? material.clone();
  stateOf(copy).copiedFor = object;
  return copy;
}

// `mesh.clone()` may share a list of materials, so the list is not changed in place.
/** @type {(mesh: any, material: any, copy: any) => void} */
function swapMaterial(mesh, material, copy) {
  if (copy === material) return;
  mesh.material = mesh.material.isMaterial ? copy : mesh.material.map((/** @type {any} */ one) => (one === material ? copy : one));
}
