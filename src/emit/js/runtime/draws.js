import { intercept } from '../../esm/runtime/state.js';
import { keepDressed } from './shadows.js';

// In a release that does not call `material.onBeforeRender`, only the renderer knows a material's meshes.
/** @type {(shader: unknown, renderer: any) => void} */
export function watchDraws(_shader, renderer) {
  intercept(renderer, 'renderBufferDirect', wrapRendererDraw);
}

/** @type {(inner: Function) => Function} */
function wrapRendererDraw(inner) {
  /** @type {(this: unknown, ...args: any[]) => void} */
  return function (camera, scene, geometry, material, mesh, group) {
    inner.call(this, camera, scene, geometry, material, mesh, group);
    if (mesh.castShadow) keepDressed(mesh);
  };
}
