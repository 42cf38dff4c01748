// What an effect reads besides a slot's fields, and the attributes that it can replace.

import { AttributeNode, DoubleSide, Matrix4, Node, TSL, WebGPUCoordinateSystem } from 'three/webgpu';

/** Stands in for an attribute, for maps, morphs, skinning and the user's own nodes alike. */
class Replacement extends Node {
  /**
   * @param {any} value Of the vertex stage.
   * @param {string} type
   */
  constructor(value, type) {
    super(type);
    this._stages = { vertex: value, fragment: TSL.varying(value) };
  }

  isCacheable() {
    return false;
  }

  /**
   * @param {any} builder
   * @param {string | null} output
   */
  generate(builder, output) {
    return this._stages[/** @type {'vertex' | 'fragment'} */ (builder.shaderStage)].build(builder, output);
  }
}

/**
 * An attribute as the geometry has it, or what WebGL gives for one that the geometry lacks.
 *
 * @param {any} builder
 * @param {string} name
 * @param {string} type
 */
export function rawAttribute(builder, name, type) {
  if (!builder.geometry.hasAttribute(name)) return type.endsWith('vec4') ? TSL[type](0, 0, 0, 1) : TSL[type](0);
  const node = new AttributeNode(name, type);
  // Under its name's hash, it would be merged with what stands in for it.
  node.getHash = () => node.uuid;
  return node;
}

/**
 * Makes all that reads an attribute in this program read `value`. Attribute nodes are shared by their name.
 *
 * @param {any} builder
 * @param {string} name
 * @param {string} type
 * @param {any} value
 */
export function replaceAttribute(builder, name, type, value) {
  builder.setHashNode(new Replacement(value, type), name);
}

/** @param {any} builder */
export function uvOf(builder) {
  const hasUv = builder.geometry.hasAttribute('uv') || builder.getNodeFromHash('uv') instanceof Replacement;
  return hasUv ? TSL.uv() : TSL.vec2(0);
}

/** @param {any} builder */
export function instanceOf(builder) {
  // A batch uses the instance index for its own draws.
  return TSL.int(builder.object.isBatchedMesh ? 0 : TSL.instanceIndex);
}

/** From the bottom left, as in WebGL. */
export function fragCoord() {
  return TSL.vec2(TSL.screenCoordinate.x, TSL.screenSize.y.sub(TSL.screenCoordinate.y));
}

/** @param {any} builder */
export function frontFacing(builder) {
  // For the back side alone, WebGLRenderer turns the winding round.
  return builder.material.side === DoubleSide ? TSL.frontFacing : TSL.bool(true);
}

/** @param {any} builder */
export function pointCoord(builder) {
  // A point is one pixel here.
  return TSL.vec2(builder.object.isPoints ? 0.5 : 0);
}

/**
 * @param {any} builder
 * @param {import('./types.js').Input} input
 */
export function inputNode(builder, { source, name, type }) {
  if (source === 'attribute') return rawAttribute(builder, name, type);
  /** @type {Record<string, () => any>} */
  const predefined = {
    modelMatrix: () => TSL.modelWorldMatrix,
    viewMatrix: () => TSL.cameraViewMatrix,
    projectionMatrix: () => toWebGlDepth(builder).mul(TSL.cameraProjectionMatrix),
    cameraPosition: () => TSL.cameraPosition,
    gl_VertexID: () => TSL.int(TSL.vertexIndex),
    gl_InstanceID: () => instanceOf(builder),
    gl_FragCoord: () => windowPosition(builder),
    gl_FrontFacing: () => frontFacing(builder),
    gl_PointCoord: () => pointCoord(builder),
  };
  return predefined[name]();
}

/**
 * Takes a clip position from the renderer's range of depths to WebGL's.
 *
 * @param {any} builder
 */
function toWebGlDepth({ renderer }) {
  const matrix = new Matrix4();
  if (renderer.coordinateSystem === WebGPUCoordinateSystem && !renderer.reversedDepthBuffer) {
    matrix.makeScale(1, 1, 2).setPosition(0, 0, -1);
  }
  return TSL.mat4(matrix);
}

/** @param {any} builder */
function windowPosition(builder) {
  const clip = toWebGlDepth(builder).mul(TSL.cameraProjectionMatrix).mul(TSL.vec4(TSL.positionView, 1));
  return TSL.vec4(fragCoord(), clip.z.div(clip.w).mul(0.5).add(0.5), clip.w.reciprocal());
}
