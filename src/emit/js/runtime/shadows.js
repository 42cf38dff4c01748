import { MeshDepthMaterial, MeshDistanceMaterial, ShaderLib } from 'three';
import { setUpShadow } from '../../../library/three/js/shadows.js';
import { intercept, STATE, stateOf } from '../../esm/runtime/state.js';
import { FIRST_STATE, refresh } from './hooks.js';

/** @import { State } from './types' */

// On a mesh: the material that its shadows were set up for, and the shadow materials that it had then.
const WORN = Symbol.for('shadergraft 2 worn');
/** @type {[string, any][]} */
const SHADOWS = [
  ['customDepthMaterial', MeshDepthMaterial],
  ['customDistanceMaterial', MeshDistanceMaterial],
];

// Shadow materials belong to meshes, and a material meets its meshes only when it is drawn.
/** @type {(material: any) => void} */
export function castShadows(material) {
  /** @type {State} */
  const state = stateOf(material);
  intercept(material, 'onBeforeRender', wrapMaterialDraw);
  if (state.followers) return;
  const followers = (state.followers = new Set());
  state.shadows = {};
  state.updateShadows = () => {
    state.casts = [...state.layers.values()].some((graft) => graft.shadows);
    for (const shadow of followers) follow(shadow, material);
  };
  material.addEventListener('dispose', () => followers.forEach((shadow) => shadow.dispose()));
}

/** @type {(inner?: Function) => Function} */
function wrapMaterialDraw(inner) {
  /** @type {(this: unknown, ...args: any[]) => void} */
  return function (renderer, scene, camera, geometry, mesh, group) {
    inner?.call(this, renderer, scene, camera, geometry, mesh, group);
    keepDressed(mesh);
  };
}

// A mesh that has changed to a stock material no longer meets the hook above.
/** @type {(inner?: Function) => Function} */
function wrapMeshDraw(inner) {
  /** @type {(this: unknown, ...args: any[]) => void} */
  return function (renderer, scene, camera, geometry, material, group) {
    inner?.call(this, renderer, scene, camera, geometry, material, group);
    keepDressed(this);
  };
}

// This is all that runs in each draw.
/** @type {(mesh: any) => void} */
export function keepDressed(mesh) {
  const worn = mesh[WORN];
  const isSame =
    worn &&
    worn.caster === casterOf(mesh) &&
    worn.depth === mesh.customDepthMaterial &&
    worn.distance === mesh.customDistanceMaterial;
  if (!isSame) dress(mesh);
}

// A mesh has one shadow material of each kind, however many materials it has.
/** @type {(mesh: any) => any} */
function casterOf({ material }) {
  if (Array.isArray(material)) return material.find((one) => one?.[STATE]?.casts);
  return material[STATE]?.casts ? material : undefined;
}

// Gives a mesh the shadows of its material. Those that the user gave it are patched, or returned if they cannot be.
/** @type {(mesh: any) => any[]} */
export function dress(mesh) {
  const caster = casterOf(mesh);
  if (!caster && !mesh[WORN]) return [];
  const skipped = [];
  for (const [property, Shadow] of SHADOWS) {
    const shadow = mesh[property];
    if (!shadow || (shadow[STATE]?.isMade && !shadow[FIRST_STATE])) {
      mesh[property] = caster && (caster[STATE].shadows[property] ??= makeShadow(Shadow, caster));
    } else if (shadow.type === new Shadow().type) {
      follow(shadow, caster);
    } else {
      skipped.push(shadow);
    }
  }
  intercept(mesh, 'onAfterRender', wrapMeshDraw);
  mesh[WORN] = { caster, depth: mesh.customDepthMaterial, distance: mesh.customDistanceMaterial };
  return skipped;
}

/** @type {(Shadow: any, caster: any) => any} */
function makeShadow(Shadow, caster) {
  const shadow = setUpShadow(new Shadow(), caster, ShaderLib);
  follow(shadow, caster);
  shadow[STATE].isMade = true;
  return shadow;
}

// Gives a shadow material the layers, uniforms and defines of a material, in place of those that it had from one.
/** @type {(shadow: any, caster?: any) => void} */
function follow(shadow, caster) {
  /** @type {State} */
  const state = stateOf(shadow);
  /** @type {State | undefined} */
  const theirs = caster?.[STATE];
  if (state.caster !== caster) state.caster?.[STATE].followers.delete(shadow);
  state.caster = caster;
  theirs?.followers?.add(shadow);

  for (const [id, graft] of state.layers) if (graft.isCast) state.layers.delete(id);
  for (const [id, graft] of theirs?.layers ?? []) {
    if (!graft.shadows || theirs?.dropped?.has(graft)) continue;
    const defines = { ...caster.defines };
    for (const ofClass of ['STANDARD', 'PHYSICAL', 'TOON', 'MATCAP']) delete defines[ofClass];
    const { programs, lack } = graft.shadows;
    state.layers.set(id, { ...graft, programs, lack, defines, key: `${graft.key} cast`, isCast: true, cast: undefined });
  }
  theirs?.slots.forEach((slot, name) => state.slots.set(name, slot));
  refresh(shadow);
}
