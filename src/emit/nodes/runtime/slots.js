// Where the five slots sit in the set-up of a node material.

import { TSL } from 'three/webgpu';
import { fragCoord, frontFacing, inputNode, instanceOf, pointCoord } from './inputs.js';
import { rawAttribute, replaceAttribute, uvOf } from './inputs.js';

/** @typedef {import('./native.js').Running} Running */
/** @typedef {import('./native.js').Fields} Fields */

const [DIRECTIONAL_LIGHT, POINT_LIGHT, SPOT_LIGHT] = [0, 1, 2];

/** The effects of one material, while one of its programs is set up. */
export class Slots {
  /**
   * @param {any} material The node material.
   * @param {any} builder
   * @param {Running[]} effects
   * @param {(key: string, value: any) => void} override Sets a property of the material until the set-up ends.
   */
  constructor(material, builder, effects, override) {
    this.material = material;
    this.builder = builder;
    this.effects = effects;
    this.override = override;
  }

  /** @param {boolean} isShadow */
  install(isShadow) {
    const { material, builder, override } = this;
    const { setupPosition, setupVariants, setupLightingModel, setupOutput } = material;
    override('setupPosition', () => this.move(() => setupPosition.call(material, builder)));
    override('setupVariants', () => {
      if (isShadow) this.cutShadow();
      else this.surface();
      return setupVariants.call(material, builder);
    });
    if (isShadow) return;
    // Exactly the materials that lights fall on have an emissive colour.
    if (builder.material.emissive?.isColor && this.has('light')) {
      override('setupLightingModel', () => this.light(setupLightingModel.call(material, builder)));
    }
    override('setupOutput', (/** @type {any} */ _builder, /** @type {any} */ color) =>
      setupOutput.call(material, builder, this.finish(color)),
    );
  }

  /** @param {import('./types.js').Slot} slot */
  has(slot) {
    return this.effects.some(({ effect }) => effect.slots[slot]);
  }

  /**
   * Runs a slot of each effect on what the one before it left, and returns the fields that any wrote.
   *
   * @param {import('./types.js').Slot} slot
   * @param {Fields} fields
   * @param {Running[]} effects
   */
  run(slot, fields, effects = this.effects) {
    /** @type {Record<string, any>} */
    const written = {};
    for (const running of effects) {
      for (const [name, value] of Object.entries(running.run(this.builder, slot, fields))) {
        if (name === 'normal') written[name] = value.normalize();
        else if (name === 'color' && slot !== 'light' && this.builder.isOpaque()) written[name] = TSL.vec4(value.rgb, 1);
        else if (['roughness', 'metalness'].includes(name) && !this.material.isMeshStandardMaterial) continue;
        else written[name] = value;
        fields[name] = () => written[name];
      }
    }
    return written;
  }

  /**
   * @param {import('./types.js').Stage} stage
   * @param {Running[]} effects
   */
  start(stage, effects = this.effects) {
    for (const running of effects) running.start(this.builder, stage, (input) => inputNode(this.builder, input));
  }

  /** @param {() => any} stock Morphs, skinning, displacement, instancing and the user's `positionNode`. */
  move(stock) {
    const { builder } = this;
    this.start('vertex');
    const hasNormal = builder.geometry.hasAttribute('normal');
    const written = this.run('vertex', {
      position: () => rawAttribute(builder, 'position', 'vec3'),
      normal: () => (hasNormal ? rawAttribute(builder, 'normal', 'vec3').normalize() : normalToLocal(towardsCamera())),
      uv: () => rawAttribute(builder, 'uv', 'vec2'),
      pointSize: () => (builder.material.isPointsMaterial ? TSL.materialPointSize : TSL.float(1)),
      instance: () => instanceOf(builder),
    });
    for (const [name, type] of Object.entries({ position: 'vec3', normal: 'vec3', uv: 'vec2' })) {
      if (written[name]) replaceAttribute(builder, name, type, written[name]);
    }
    // Some releases fill this at the very top of the program, before the slot has run.
    if (written.position) TSL.positionLocal.assign(written.position);

    // Some releases put instancing at the end of the stack that is open, so it gets one of its own.
    builder.addStack();
    const position = stock();
    const moves = builder.removeStack();
    builder.stack.addToStack(moves);
    if (this.has('world')) this.world(hasNormal);
    return position;
  }

  /** @param {boolean} hasNormal */
  world(hasNormal) {
    const { builder, material } = this;
    // A sprite's corners have no place until they are in view space.
    const isSprite = material.isSpriteNodeMaterial && !builder.object.isPoints;
    const { position, normal } = this.run('world', {
      position: () =>
        isSprite
          ? movePoint(TSL.cameraWorldMatrix, material.setupPositionView(builder).xyz)
          : movePoint(TSL.modelWorldMatrix, TSL.positionLocal),
      normal: () => (hasNormal ? TSL.modelNormalMatrix.mul(TSL.normalLocal).normalize() : towardsCamera()),
      localPosition: () => TSL.positionGeometry,
      uv: () => uvOf(builder),
      instance: () => instanceOf(builder),
    });
    if (position && isSprite) {
      builder.context.setupPositionView = () => movePoint(TSL.cameraViewMatrix, position);
    } else if (position) {
      TSL.positionLocal.assign(movePoint(TSL.modelWorldMatrixInverse, position));
    }
    if (normal && hasNormal) TSL.normalLocal.assign(normalToLocal(normal));
  }

  /** @returns {Fields} */
  pixel() {
    const { builder } = this;
    const worldPosition = () => movePoint(TSL.cameraWorldMatrix, TSL.positionView);
    return {
      uv: () => uvOf(builder),
      localPosition: () => TSL.positionGeometry,
      worldPosition,
      viewDirection: () => TSL.cameraPosition.sub(worldPosition()).normalize(),
      depth: () => TSL.positionView.z.negate(),
      fragCoord,
      pointCoord: () => pointCoord(builder),
      frontFacing: () => frontFacing(builder),
      normal: () => this.normal(),
    };
  }

  normal() {
    const { object, geometry } = this.builder;
    // A lit material works out flat normals where the geometry has none.
    const hasNormal = object.isMesh && (geometry.hasAttribute('normal') || !this.material.isMeshBasicNodeMaterial);
    return hasNormal ? viewToWorld(TSL.normalView) : towardsCamera();
  }

  surface() {
    const { material, builder, override } = this;
    this.start('fragment');
    const isStandard = material.isMeshStandardMaterial;
    const { color, normal, ...others } = this.run('surface', {
      ...this.pixel(),
      color: () => TSL.diffuseColor,
      emissive: () => TSL.vec3(material.emissiveNode ?? (builder.material.emissive?.isColor ? TSL.materialEmissive : 0)),
      roughness: () => TSL.float(isStandard ? (material.roughnessNode ?? TSL.materialRoughness) : 1),
      metalness: () => TSL.float(isStandard ? (material.metalnessNode ?? TSL.materialMetalness) : 0),
    });
    if (normal && builder.object.isMesh) {
      TSL.normalView.assign(TSL.cameraViewMatrix.mul(TSL.vec4(normal, 0)).xyz.normalize());
      TSL.normalWorld.assign(normal);
    }
    // This material has made its colour of the normal already.
    if (normal && material.isMeshNormalNodeMaterial) material.setupDiffuseColor(builder);
    // On WebGL, a material that shows its normals has no colour but its alpha.
    if (color) TSL.diffuseColor.assign(material.isMeshNormalNodeMaterial ? TSL.vec4(TSL.diffuseColor.rgb, color.a) : color);
    for (const [name, value] of Object.entries(others)) override(`${name}Node`, value);
  }

  /** A shadow has no colour, so `surface` runs only for its `discard`. */
  cutShadow() {
    const last = this.effects.findLastIndex(({ effect }) => effect.slots.surface?.discards);
    const effects = this.effects.slice(0, last + 1);
    this.start('fragment', effects);
    const plain = { color: () => TSL.vec4(1), emissive: () => TSL.vec3(0), roughness: () => TSL.float(1) };
    this.run('surface', { ...this.pixel(), ...plain, metalness: () => TSL.float(0) }, effects);
  }

  /** @param {any} model A lighting model, made for this program alone. */
  light(model) {
    const direct = model.direct;
    model.direct = (/** @type {any} */ input, /** @type {any} */ builder) => {
      const { lightColor, lightDirection, lightNode } = input;
      const light = lightNode?.light;
      const kind = light?.isSpotLight ? SPOT_LIGHT : !light || light.isPointLight ? POINT_LIGHT : DIRECTIONAL_LIGHT;
      const { color = lightColor } = this.run('light', {
        color: () => TSL.vec3(lightColor),
        direction: () => viewToWorld(lightDirection),
        attenuation: () => attenuationOf(builder, lightNode, lightDirection),
        kind: () => TSL.int(kind),
        normal: () => this.normal(),
      });
      return direct.call(model, { ...input, lightColor: color }, builder);
    };
    return model;
  }

  /** @param {any} lit */
  finish(lit) {
    if (!this.has('finish')) return lit;
    // With a `fragmentNode` there was no surface.
    this.start('fragment');
    // The lights run while this is worked out, and `finish` may read what they leave.
    const color = TSL.vec4(lit).toVar();
    this.builder.stack.addToStack(color);
    return this.run('finish', { ...this.pixel(), color: () => color }).color ?? color;
  }
}

/**
 * The cone's factor times the distance's.
 *
 * @param {any} builder
 * @param {any} lightNode
 * @param {any} direction
 */
function attenuationOf(builder, lightNode, direction) {
  if (!lightNode?.cutoffDistanceNode) return TSL.float(1);
  const falloff = TSL.getDistanceAttenuation({
    lightDistance: lightNode.getLightVector(builder).length(),
    cutoffDistance: lightNode.cutoffDistanceNode,
    decayExponent: lightNode.decayExponentNode,
  });
  if (!lightNode.getSpotAttenuation) return falloff;
  return falloff.mul(lightNode.getSpotAttenuation(builder, direction.dot(TSL.lightTargetDirection(lightNode.light))));
}

/** @type {(matrix: any, point: any) => any} */
const movePoint = (matrix, point) => matrix.mul(TSL.vec4(point, 1)).xyz;

/** @type {(direction: any) => any} */
const viewToWorld = (direction) => TSL.vec4(direction, 0).mul(TSL.cameraViewMatrix).xyz.normalize();

/** @type {(normal: any) => any} */
const normalToLocal = (normal) => TSL.vec4(normal, 0).mul(TSL.modelWorldMatrix).xyz.normalize();

const towardsCamera = () => viewToWorld(TSL.vec3(0, 0, 1));
