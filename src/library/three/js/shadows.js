// How a material is set up to draw the shadows of another. Emitted modules hold this file too, so it imports nothing.

const RGBA_DEPTH_PACKING = 3201;

/**
 * @param {any} shadow A `MeshDepthMaterial` or a `MeshDistanceMaterial`.
 * @param {any} caster The material of the mesh.
 * @param {any} ShaderLib That of three.js.
 */
export function setUpShadow(shadow, caster, ShaderLib) {
  // A release that has this program keeps shadows in colour textures.
  if (ShaderLib.distanceRGBA && 'depthPacking' in shadow) shadow.depthPacking = RGBA_DEPTH_PACKING;
  // Older releases go by these flags, and not by the mesh.
  for (const flag of ['skinning', 'morphTargets']) if (caster[flag]) shadow[flag] = true;
  return shadow;
}
