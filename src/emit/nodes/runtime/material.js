// Gets the modules of a material into every program that three.js builds for it.

import { Node, NodeMaterial, NodeUtils, REVISION, TSL } from 'three/webgpu';
import { sayOnce, STATE } from '../../esm/runtime/state.js';
import { Feed, texturesOf } from './feed.js';
import { Running } from './native.js';
import { Slots } from './slots.js';
import { textureForm } from './textures.js';

/** @import { NodesGraft, Override } from './types' */

// Every module in a page finds what the others have set up under this key. The number is that of its shape.
const NODES = Symbol.for('shadergraft nodes 1');

// The shadow pass draws with a material of its own, and borrows one node from the caster's. This is that node.
class Carrier extends Node {
  /** @param {any} material */
  constructor(material) {
    super('vec3');
    // three.js takes a property with no underscore for a child of the node.
    this._caster = material;
    // What the user has set, or sets later, in the property that the carrier takes.
    this._given = material.castShadowPositionNode;
    // The ids of the modules whose needs the scene did not meet. The shadow pass does not see that scene.
    /** @type {string[]} */
    this._dropped = [];
  }

  get [NODES]() {
    return this._caster;
  }

  usersPosition() {
    return this._given ?? this._caster.positionNode ?? null;
  }

  getCacheKey() {
    return NodeUtils.hashString(codeKey(this._caster) + this._dropped + (this.usersPosition()?.getCacheKey(true) ?? ''));
  }

  setup() {
    return this.usersPosition() ?? TSL.positionLocal;
  }
}

/** @type {(material: any) => NodesGraft[]} */
function graftsOn(material) {
  return [...(material[STATE]?.layers.values() ?? [])].filter((graft) => graft.target === 'nodes');
}

// Equal for materials whose modules give them the same code.
/** @type {(material: any) => string} */
function codeKey(material) {
  return graftsOn(material)
    .map((graft) => `${graft.key} ${texturesOf(graft, material).map(textureForm)}`)
    .join();
}

/** @type {(material: any) => void} */
export function refresh(material) {
  wrapBuild();
  const isAttached = Object.hasOwn(material, NODES);
  const hasGrafts = graftsOn(material).length > 0;
  if (hasGrafts && !isAttached) attach(material);
  if (isAttached && !hasGrafts) detach(material);
  rebuild(material);
}

/** @type {(material: any) => void} */
function attach(material) {
  // A copy of a node material has its original's carrier.
  if (material.castShadowPositionNode?.[NODES]) material.castShadowPositionNode = usersOwn(material.castShadowPositionNode);
  const carrier = new Carrier(material);
  Object.defineProperties(material, {
    [NODES]: { configurable: true, value: carrier },
    // A node among a material's properties also keeps three.js uploading its uniforms.
    castShadowPositionNode: {
      configurable: true,
      enumerable: true,
      get: () => carrier,
      set(node) {
        carrier._given = usersOwn(node);
      },
    },
    // A plain material's key takes in its strings, and in some releases not its nodes.
    shadergraftKey: { configurable: true, enumerable: true, get: () => codeKey(material), set() {} },
  });
  // Only WebGLRenderer reads this of a plain material. A node material reads all its own properties.
  if (material.isNodeMaterial) return;
  Object.defineProperty(material, 'index0AttributeName', { configurable: true, get: () => noticeWebGl(material) });
}

/** @type {(node: any) => any} */
function usersOwn(node) {
  return node?.[NODES] ? (node._given ?? null) : node;
}

/** @type {(material: any) => void} */
function detach(material) {
  const given = material[NODES]._given;
  for (const key of [NODES, 'castShadowPositionNode', 'shadergraftKey', 'index0AttributeName']) delete material[key];
  if (given !== undefined) material.castShadowPositionNode = given;
}

/** @type {(material: any) => void} */
function noticeWebGl(material) {
  for (const { name, id } of graftsOn(material)) {
    // An app that switches between the renderers has both modules on the material.
    if (material[STATE].layers.has(id.slice(0, -' nodes'.length))) continue;
    sayOnce(`"${name}" is the module for WebGPURenderer, and WebGLRenderer ignores it. Import the one without "nodes".`);
  }
}

/** @type {(graft: NodesGraft) => void} */
export function verify({ name, oldest }) {
  if (parseInt(REVISION) < oldest) throw new Error(`shadergraft: "${name}" needs three.js r${oldest} or later, not r${REVISION}.`);
}

/** @type {(material: any) => void} */
function rebuild(material) {
  material.needsUpdate = true;
  // Some releases look at a caster's nodes again only when the shadow's own material changes.
  for (const reference of shadowMaterials()) {
    const shadow = reference.deref();
    if (shadow) shadow.needsUpdate = true;
    else shadowMaterials().delete(reference);
  }
}

/** @type {() => Set<WeakRef<any>>} */
function shadowMaterials() {
  return NodeMaterial[NODES];
}

/** @type {(builder: any) => void} */
function noteShadowMaterials(builder) {
  const materialOf = TSL.getShadowMaterial;
  if (!materialOf) return;
  for (const light of builder.lightsNode?.getLights() ?? []) {
    const shadow = light.castShadow && materialOf(light);
    if (!shadow || [...shadowMaterials()].some((reference) => reference.deref() === shadow)) continue;
    shadowMaterials().add(new WeakRef(shadow));
    shadow.needsUpdate = true;
  }
}

// The material that is drawn, or the one whose shadow is, if it has modules.
/** @type {(material: any) => any} */
function patchedBehind(material) {
  if (material?.isShadowPassMaterial) return material.positionNode?.[NODES];
  return material?.[NODES] && material;
}

// The one change to three.js itself, once in a page. It does nothing for a material that has no module.
function wrapBuild() {
  if (NodeMaterial[NODES]) return;
  NodeMaterial[NODES] = new Set();
  const { build } = NodeMaterial.prototype;
  NodeMaterial.prototype.build = function (/** @type {any} */ builder) {
    const patched = patchedBehind(builder.material);
    if (!patched) return build.call(this, builder);
    withOverrides(this, (override) => {
      const isShadow = Boolean(this.isShadowPassMaterial);
      if (isShadow) override('positionNode', this.positionNode.usersPosition());
      else noteShadowMaterials(builder);
      new Slots(this, builder, effectsFor(patched, builder, isShadow), override).install(isShadow);
      build.call(this, builder);
    });
  };
}

/** @type {(material: any, builder: any, isShadow: boolean) => Running[]} */
function effectsFor(material, builder, isShadow) {
  /** @type {Running[]} */
  const effects = [];
  const carrier = material[NODES];
  const dropped = [];
  for (const graft of graftsOn(material)) {
    if (isShadow && (!graft.castsShadow || carrier._dropped.includes(graft.id))) continue;
    const lack = graft.lack?.(material, builder.object, isShadow ? undefined : builder, builder.renderer);
    if (lack) {
      sayOnce(`"${graft.name}" ${lack}, so a ${material.type} is drawn without it.`);
      if (!graft.lack?.(material, builder.object)) dropped.push(graft.id);
      continue;
    }
    const feed = new Feed(graft, material, { patchedBehind, rebuild });
    for (const effect of graft.effects) effects.push(new Running(effect, effects.length, graft, feed));
  }
  if (!isShadow && `${dropped}` !== `${carrier._dropped}`) {
    carrier._dropped = dropped;
    rebuild(material);
  }
  return effects;
}

// Runs `work`, and then undoes what it has set on an object.
/** @type {(object: any, work: (override: Override) => void) => void} */
function withOverrides(object, work) {
  /** @type {[string, PropertyDescriptor | undefined][]} */
  const originals = [];
  try {
    work((key, value) => {
      originals.unshift([key, Object.getOwnPropertyDescriptor(object, key)]);
      Object.defineProperty(object, key, { configurable: true, writable: true, value });
    });
  } finally {
    for (const [key, original] of originals) {
      if (original) Object.defineProperty(object, key, original);
      else delete object[key];
    }
  }
}
