// Plays nodes-cases.mjs in Chromium on WebGLRenderer and on both back ends of WebGPURenderer, and prints what went wrong.
//
// Its argument is a JSON file of { "three": FOLDER, "dist": FOLDER, "others"?: [NAME], "only"?: TEXT }. `others` are more
// materials in `dist`, each of which is shown on one stage. The pictures are left in `dist`.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { THREE_IMPORTS, withPage } from './launch.mjs';

async function play({ others = [], only = '' }) {
  const THREE = await import('three');
  const { cases, MATERIALS, showcase } = await import('/browser/nodes-cases.mjs');
  const { createRenderer, difference, KINDS, picture, sheet } = await import('/browser/renderers.mjs');
  const [faults, sheets] = [[], {}];
  const camera = () => new THREE.PerspectiveCamera(45, 1, 1, 20).translateZ(5);

  const renderers = await Promise.all(KINDS.map((kind) => createRenderer(kind, 96, 96)));
  const plays = [...Object.entries(cases), ...others.map((name) => [name, showcase(name)])];
  for (const [name, run] of plays.filter(([name]) => name.includes(only))) {
    const rows = [];
    for (const renderer of renderers) {
      const modules = {};
      for (const material of [...MATERIALS, ...others]) {
        modules[material] = await import(`/dist/${material}${renderer.isWebGLRenderer ? '' : '.nodes'}.js`);
      }
      const [scene, eye, row] = [new THREE.Scene(), camera(), []];
      scene.background = new THREE.Color('#283040');
      renderer.shadowMap.enabled = true;
      renderer.outputColorSpace = THREE.SRGBColorSpace;
      await run({ scene, renderer, camera: eye, modules, draw: async () => row.push(await picture(renderer, scene, eye)) });
      rows.push(row);
    }
    sheets[name] = sheet(rows);
    rows[0].forEach((expected, frame) => {
      if (frame > 0 && difference(expected, rows[0][frame - 1]) < 0.04) faults.push(`${name}: picture ${frame} is no change`);
      for (const index of [1, 2]) {
        const share = difference(expected, rows[index][frame]);
        if (share > 0.015) faults.push(`${name}: picture ${frame} on ${KINDS[index]} differs in ${share.toFixed(3)} of its pixels`);
      }
    });
  }

  // Each module, on the renderer that ignores it.
  const said = [];
  const { error } = console;
  console.error = (message) => said.push(message);
  for (const [file, renderer] of [['tint.nodes.js', renderers[0]], ['tint.js', renderers[1]]]) {
    const mesh = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshBasicMaterial());
    (await import(`/dist/${file}`)).applyTo(mesh);
    await picture(renderer, new THREE.Scene().add(mesh), camera());
  }
  console.error = error;
  return { faults, said, sheets };
}

const { three, dist, ...request } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const site = { folders: { three, dist, browser: import.meta.dirname }, imports: THREE_IMPORTS };
const logged = [];
const { faults, said, sheets } = await withPage((page) => {
  // Chromium logs what a device refuses as warnings.
  const isFault = (message) => message.type() === 'error' || /INVALID_|Invalid [A-Z]|Error while/.test(message.text());
  page.on('console', (message) => isFault(message) && logged.push(message.text().slice(0, 600)));
  return page.evaluate(play, request);
}, site);
for (const [name, png] of Object.entries(sheets)) writeFileSync(join(dist, `${name}.png`), png, 'base64');
console.log(JSON.stringify({ faults: [...logged.slice(0, 5), ...faults], said }));
