// Times a frame of 2,000 meshes with a module, beside one with the hooks that a person would write.
//
//   SHADERGRAFT_BINARY=$PWD/target/release/shadergraft node benches/frame.mjs

/* global window */

import { App } from '../tests/apps/app.mjs';
import { withPage } from '../tests/browser/launch.mjs';

const app = new App('tests/apps/module');
await app.shadergraft('build', 'latest.toml');

/** Runs in the page, and leaves `window.frame`, which gives the milliseconds that three.js takes for one. */
async function setUp(way) {
  const [THREE, mark] = await Promise.all([import('three'), import('/app/latest/mark.js')]);
  const renderer = new THREE.WebGLRenderer();
  renderer.setSize(8, 8);
  renderer.shadowMap.enabled = true;
  const light = Object.assign(new THREE.DirectionalLight(), { castShadow: true });
  const [scene, camera, geometry] = [new THREE.Scene().add(light), new THREE.PerspectiveCamera(), new THREE.PlaneGeometry()];

  const hooked = (material, uniforms) => Object.assign(material, {
    onBeforeCompile(shader) {
      Object.assign(shader.uniforms, uniforms);
      const edit = (text, chunk, glsl) => text.replace(`#include <${chunk}>`, `$&\n${glsl}`);
      shader.vertexShader = `uniform float rise;\n${edit(shader.vertexShader, 'begin_vertex', 'transformed.z += rise;')}`;
      shader.fragmentShader = `uniform vec3 tint;\n${edit(shader.fragmentShader, 'color_fragment', 'diffuseColor.rgb *= tint;')}`;
    },
  });
  const uniforms = { rise: { value: 0.5 }, tint: { value: new THREE.Color('red') } };
  for (let count = 0; count < 2000; count++) {
    const mesh = new THREE.Mesh(geometry, new THREE.MeshStandardMaterial());
    scene.add(Object.assign(mesh, { castShadow: true, frustumCulled: false }));
    if (way !== 'hook') continue;
    hooked(mesh.material, uniforms);
    mesh.customDepthMaterial = hooked(new THREE.MeshDepthMaterial(), uniforms);
  }
  if (way === 'module') mark.applyTo(scene);

  renderer.render(scene, camera);
  // The draws are the same either way, and in software they would take nearly all the time.
  renderer.getContext().drawElements = () => {};
  window.frame = () => {
    const start = performance.now();
    renderer.render(scene, camera);
    const time = performance.now() - start;
    renderer.getContext().finish();
    return time;
  };
}

await withPage(
  async (first) => {
    // Each has a page of its own, so that the engine optimises for one kind of object. They take turns.
    const second = await first.context().browser().newPage();
    await second.goto(first.url());
    const ways = [{ name: 'hook', page: first, times: [] }, { name: 'module', page: second, times: [] }];
    for (const { name, page } of ways) await page.evaluate(setUp, name);
    for (let round = 0; round < 200; round++) {
      for (const { page, times } of ways) times.push(await page.evaluate(() => window.frame()));
    }
    for (const { name, times } of ways) {
      const warm = times.slice(50).sort((one, other) => one - other);
      console.log(`${name}: median ${warm[warm.length >> 1].toFixed(1)} ms, least ${warm[0].toFixed(1)} ms`);
    }
  },
  { folders: { app: app.root, three: `${app.top}/node_modules/three` }, imports: { three: '/three/build/three.module.js' } },
);
