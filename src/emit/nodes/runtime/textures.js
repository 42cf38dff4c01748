// Lets native code read a texture as it would on WebGLRenderer.
//
// TSL binds the texture, and the lookups are written here. TSL's own cannot be called from native code.

import { ClampToEdgeWrapping, CubeTexture, CubeTextureNode, Data3DTexture, DataArrayTexture } from 'three/webgpu';
import { DataTexture, FloatType, IntType, LinearFilter, MirroredRepeatWrapping, NearestFilter } from 'three/webgpu';
import { RGBAIntegerFormat, RepeatWrapping, TSL, Texture3DNode, TextureNode, UnsignedIntType } from 'three/webgpu';

/** @typedef {import('./types.js').Unit} Unit */
/** @typedef {import('./types.js').Lookup} Lookup */

/** @type {Map<string, any>} */
const blanks = new Map();

/**
 * What a sampler reads while it has no texture: zeros.
 *
 * @param {Unit} unit
 */
export function blankTexture({ dimension, scalar }) {
  if (dimension === 'Cube') return remembered(dimension, () => new CubeTexture());
  return remembered(scalar + dimension, () => {
    const Kind = { '2D': DataTexture, '3D': Data3DTexture, '2DArray': DataArrayTexture }[dimension];
    const blank = new Kind(new { float: Uint8Array, int: Int32Array, uint: Uint32Array }[scalar](4), 1, 1);
    if (scalar === 'float') {
      blank.minFilter = blank.magFilter = LinearFilter;
    } else {
      blank.format = RGBAIntegerFormat;
      blank.type = scalar === 'int' ? IntType : UnsignedIntType;
    }
    blank.needsUpdate = true;
    return blank;
  });
}

/**
 * @param {string} key
 * @param {() => any} make
 */
function remembered(key, make) {
  if (!blanks.has(key)) blanks.set(key, make());
  return blanks.get(key);
}

/**
 * Equal for textures that one program can read.
 *
 * @param {any} texture
 * @returns {number}
 */
export function textureForm(texture) {
  const isNearest = texture.minFilter === NearestFilter && texture.magFilter === NearestFilter;
  const isDeep = [FloatType, IntType, UnsignedIntType].includes(texture.type);
  const flags = Number(isNearest) + 2 * Number(isDeep) + 4 * Number(!!texture.isDepthTexture);
  const wraps = isNearest || isDeep ? wrapsOf(texture).reduce((sum, wrap) => 3 * sum + (wrap % 3), 0) : 0;
  return flags + 8 * Number(isTurned(texture)) + 16 * wraps;
}

/** @param {any} texture */
function wrapsOf(texture) {
  return [texture.wrapS, texture.wrapT, texture.wrapR ?? ClampToEdgeWrapping];
}

/**
 * Whether WebGPU holds the texture upside down, or a cube mirrored, against WebGL.
 *
 * @param {any} texture
 */
function isTurned(texture) {
  const isDrawn = texture.isRenderTargetTexture || texture.isFramebufferTexture || texture.isDepthTexture;
  // WebGL ignores `flipY` for a bitmap, and WebGPU does not.
  const isFlippedBitmap = texture.flipY && texture.image?.[Symbol.toStringTag] === 'ImageBitmap';
  return Boolean(isDrawn || isFlippedBitmap);
}

/**
 * A node that does nothing but bind a texture.
 *
 * @param {Unit} unit
 * @param {any} texture
 */
export function bindingNode({ dimension }, texture) {
  const Kind = { Cube: CubeTextureNode, '3D': Texture3DNode }[/** @type {string} */ (dimension)];
  const node = Kind ? new Kind(texture, TSL.vec3(0)) : new TextureNode(texture, TSL.vec2(0));
  // three.js merges the nodes that hold one texture when the program is built, though they may part later.
  node.getUniformHash = () => node.uuid;
  return node;
}

/**
 * The function `name`, which makes one kind of lookup in the texture of a binding node.
 *
 * @param {any} builder
 * @param {string} name
 * @param {Lookup} lookup
 * @param {Unit} unit
 * @param {any} node
 */
export function lookupFunction(builder, name, lookup, unit, node) {
  const bound = node.build(builder, 'property');
  const size = unit.dimension === '2D' ? 2 : 3;
  const slope = unit.dimension === '2DArray' ? 'vec2' : `vec${size}`;
  /** @type {Record<Lookup, Record<string, string>>} */
  const signatures = {
    sample: { at: `vec${size}` },
    bias: { at: `vec${size}`, bias: 'float' },
    level: { at: `vec${size}`, level: 'float' },
    gradient: { at: `vec${size}`, across: slope, along: slope },
    fetch: { at: `ivec${size}`, level: 'int' },
    size: { level: 'int' },
  };
  const parameters = Object.entries(signatures[lookup]).map(([name, type]) => [name, builder.getType(type)]);
  const texel = { float: 'vec4', int: 'ivec4', uint: 'uvec4' }[unit.scalar];
  const result = builder.getType(lookup === 'size' ? `ivec${unit.dimension === 'Cube' ? 2 : size}` : texel);

  if (!builder.renderer.backend.isWebGPUBackend) {
    /** @type {Partial<Record<Lookup, string>>} */
    const call = { level: 'textureLod', gradient: 'textureGrad', fetch: 'texelFetch', size: 'textureSize' };
    const value = `${call[lookup] ?? 'texture'}(${bound}, ${parameters.map(([name]) => name)})`;
    return `${result} ${name}(${parameters.map(([name, type]) => `${type} ${name}`)}) { return ${value}; }\n`;
  }
  let value = wgslLookup(builder, lookup, unit, bound, node.value);
  if (node.value.isDepthTexture && lookup !== 'size') value = `vec4f(vec4f(${value}).x, 0, 0, 1)`;
  return `fn ${name}(${parameters.map(([name, type]) => `${name}: ${type}`)}) -> ${result} { return ${value}; }\n`;
}

/**
 * @param {any} builder
 * @param {Lookup} lookup
 * @param {Unit} unit
 * @param {string} bound The texture's name in the program.
 * @param {any} texture
 */
function wgslLookup(builder, lookup, { dimension }, bound, texture) {
  const isSolid = dimension === '3D';
  const layers = `i32(textureNumLayers(${bound}))`;
  const isTurnedPlane = isTurned(texture) && dimension !== 'Cube';
  // A multisampled depth texture has no levels to ask about.
  const sizeAt = (/** @type {string} */ level) =>
    `vec${isSolid ? 3 : 2}i(textureDimensions(${bound}${texture.isDepthTexture ? '' : `, ${level}`}))`;
  const point = (/** @type {string[]} */ parts, /** @type {string} */ scalar, /** @type {string} */ layer) => {
    if (dimension === '2DArray') return `vec2${scalar}(${parts.slice(0, 2)}), ${layer}`;
    return dimension === '2D' ? `vec2${scalar}(${parts.slice(0, 2)})` : `vec3${scalar}(${parts})`;
  };

  if (lookup === 'size') return dimension === '2DArray' ? `vec3i(${sizeAt('level')}, ${layers})` : sizeAt('level');
  if (lookup === 'fetch') {
    const row = isTurnedPlane ? `${sizeAt('level')}.y - 1 - at.y` : 'at.y';
    return `textureLoad(${bound}, ${point(['at.x', row, 'at.z'], 'i', 'at.z')}, level)`;
  }

  const parts = [isTurned(texture) && !isTurnedPlane ? '-at.x' : 'at.x', isTurnedPlane ? '1 - at.y' : 'at.y', 'at.z'];
  const layer = `clamp(i32(round(at.z)), 0, ${layers} - 1)`;
  if (dimension !== 'Cube' && (texture.isDepthTexture || builder.isUnfilterable(texture))) {
    // three.js binds no sampler for such a texture.
    const texels = wrapsOf(texture).map((wrap, axis) => {
      const size = `${sizeAt('0')}.${'xyz'[axis]}`;
      return `clamp(i32(${wrapped(parts[axis], wrap)} * f32(${size})), 0, ${size} - 1)`;
    });
    return `textureLoad(${bound}, ${point(texels, 'i', layer)}, 0)`;
  }
  const [call, rest] = {
    sample: ['', ''],
    bias: ['Bias', ', bias'],
    level: ['Level', ', level'],
    gradient: ['Grad', ', across, along'],
  }[lookup];
  return `textureSample${call}(${bound}, ${bound}_sampler, ${point(parts, 'f', layer)}${rest})`;
}

/**
 * @param {string} coordinate
 * @param {number} wrap
 */
function wrapped(coordinate, wrap) {
  if (wrap === RepeatWrapping) return `fract(${coordinate})`;
  if (wrap === MirroredRepeatWrapping) return `(1 - abs(2 * fract(0.5 * (${coordinate})) - 1))`;
  return `saturate(${coordinate})`;
}
