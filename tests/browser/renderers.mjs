// Runs in the page: three.js's renderers side by side.

import { WebGLRenderer } from 'three';
import { WebGPURenderer } from 'three/webgpu';

export const KINDS = ['webgl', 'webgpu', 'webgpu-gl'];

export async function createRenderer(kind, width, height) {
  const renderer = kind === 'webgl' ? new WebGLRenderer() : new WebGPURenderer({ forceWebGL: kind === 'webgpu-gl' });
  await renderer.init?.();
  if (kind === 'webgpu' && !renderer.backend.isWebGPUBackend) throw new Error('this Chromium has no WebGPU');
  renderer.setSize(width, height);
  return renderer;
}

/** Draws two frames, since a change may take one to reach a program, and gives the last one's pixels. */
export async function picture(renderer, scene, camera) {
  for (let frame = 0; frame < 2; frame++) {
    // WebGPURenderer updates its nodes once in an animation frame.
    await new Promise(requestAnimationFrame);
    renderer.render(scene, camera);
  }
  const { width, height } = renderer.domElement;
  const context = new OffscreenCanvas(width, height).getContext('2d');
  context.drawImage(renderer.domElement, 0, 0);
  return context.getImageData(0, 0, width, height);
}

/** The share of pixels that differ by more than two correct rasterisers do. */
export function difference({ data: one }, { data: other }) {
  let count = 0;
  for (let at = 0; at < one.length; at += 4) {
    if ([0, 1, 2].some((channel) => Math.abs(one[at + channel] - other[at + channel]) > 6)) count++;
  }
  return count / (one.length / 4);
}

/** A PNG, in base64, with a row for each list of pictures. */
export function sheet(rows) {
  const { width, height } = rows[0][0];
  const canvas = Object.assign(document.createElement('canvas'), { width: width * rows[0].length, height: height * rows.length });
  rows.forEach((row, y) => row.forEach((image, x) => canvas.getContext('2d').putImageData(image, x * width, y * height)));
  return canvas.toDataURL().split(',')[1];
}
