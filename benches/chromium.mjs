// Prints the milliseconds that Chromium takes to start and to draw the benchmark's scene with three.js.
// Starting Node and closing the browser are not counted.

import { readFileSync } from 'node:fs';
import { withPage } from '../tests/browser/launch.mjs';

const { three } = JSON.parse(readFileSync(process.argv[2], 'utf8'));

async function draw() {
  const THREE = await import('three');
  const renderer = new THREE.WebGLRenderer();
  renderer.setSize(256, 256);
  const camera = new THREE.PerspectiveCamera(45, 1, 0.1, 100);
  camera.position.z = 5;
  const light = new THREE.DirectionalLight();
  light.position.set(1, 1, 1);
  const ball = new THREE.Mesh(new THREE.SphereGeometry(1, 32, 16), new THREE.MeshStandardMaterial());
  renderer.render(new THREE.Scene().add(ball, light), camera);
  return renderer.domElement.toDataURL();
}

const started = performance.now();
await withPage(
  async (page) => {
    await page.evaluate(draw);
    console.log(performance.now() - started);
  },
  { folders: { three }, imports: { three: '/three/build/three.module.js' } },
);
