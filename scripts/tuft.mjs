// Makes the grass fixture's model: a tuft of blades. Run `node scripts/tuft.mjs` after changing it, and commit the file.
import { writeFileSync } from 'node:fs';

const { cos, sin, sqrt, PI } = Math;
const [BLADES, SEGMENTS, RADIUS, WIDTH] = [110, 4, 0.5, 0.05];

/** Numbers from 0 to 1 that are spread evenly, in another order for each prime. @type {(index: number, prime: number) => number} */
const scatter = (index, prime) => (index * sqrt(prime)) % 1;

/** @type {Record<'position' | 'normal' | 'uv' | 'index', number[]>} */
const lists = { position: [], normal: [], uv: [], index: [] };
for (let blade = 0; blade < BLADES; blade++) {
  const [distance, bearing] = [RADIUS * sqrt(blade / BLADES), 2 * PI * scatter(blade, 5)];
  const [facing, height, lean] = [2 * PI * scatter(blade, 2), 0.45 + 0.5 * scatter(blade, 3), 0.25 * scatter(blade, 7)];
  for (let row = 0; row <= SEGMENTS; row++) {
    const [up, first] = [row / SEGMENTS, lists.position.length / 3];
    for (const side of [0, 1]) {
      const [across, ahead] = [WIDTH * (side - 0.5) * (1 - up * up), lean * up * up];
      const x = distance * cos(bearing) + across * cos(facing) + ahead * sin(facing);
      const z = distance * sin(bearing) - across * sin(facing) + ahead * cos(facing);
      lists.position.push(x, height * up, z);
      lists.normal.push(sin(facing), 0, cos(facing));
      lists.uv.push(side, up);
    }
    if (row < SEGMENTS) lists.index.push(...[0, 1, 2, 2, 1, 3].map((corner) => first + corner));
  }
}

const [FLOAT, UNSIGNED_SHORT] = [5126, 5123];
const arrays = [...[lists.position, lists.normal, lists.uv].map((list) => new Float32Array(list)), new Uint16Array(lists.index)];
const binary = Buffer.concat(arrays.map((array) => Buffer.from(array.buffer)));
const vertices = lists.position.length / 3;
const bound = (/** @type {(...numbers: number[]) => number} */ pick) =>
  [0, 1, 2].map((axis) => pick(...arrays[0].filter((_, i) => i % 3 === axis)));
const model = {
  asset: { version: '2.0' },
  scene: 0,
  scenes: [{ nodes: [0] }],
  nodes: [{ mesh: 0 }],
  meshes: [{ primitives: [{ attributes: { POSITION: 0, NORMAL: 1, TEXCOORD_0: 2 }, indices: 3 }] }],
  accessors: [
    { bufferView: 0, componentType: FLOAT, count: vertices, type: 'VEC3', min: bound(Math.min), max: bound(Math.max) },
    { bufferView: 1, componentType: FLOAT, count: vertices, type: 'VEC3' },
    { bufferView: 2, componentType: FLOAT, count: vertices, type: 'VEC2' },
    { bufferView: 3, componentType: UNSIGNED_SHORT, count: lists.index.length, type: 'SCALAR' },
  ],
  bufferViews: arrays.map(({ byteLength }, i) => {
    const byteOffset = arrays.slice(0, i).reduce((sum, earlier) => sum + earlier.byteLength, 0);
    return { buffer: 0, byteOffset, byteLength };
  }),
  buffers: [{ byteLength: binary.length }],
};

const text = JSON.stringify(model);
const words = (/** @type {number[]} */ ...values) => Buffer.from(new Uint32Array(values).buffer);
const chunk = (/** @type {string} */ kind, /** @type {Buffer} */ data) => [words(data.length), Buffer.from(kind), data];
const body = Buffer.concat([...chunk('JSON', Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)))), ...chunk('BIN\0', binary)]);
writeFileSync(new URL('../fixtures/grass/tuft.glb', import.meta.url), Buffer.concat([Buffer.from('glTF'), words(2, 12 + body.length), body]));
