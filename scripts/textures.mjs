// Draws the textures of the fixtures. Run `node scripts/textures.mjs` after changing one, and commit the files.
import { mkdirSync, writeFileSync } from 'node:fs';
import { crc32, deflateSync } from 'node:zlib';

/** @typedef {number[]} Color Red, green and blue, from 0 to 255. */
/** @typedef {(u: number, v: number) => Color} Painter Takes how far across and down, from 0 to 1. */

const { abs, cos, exp, floor, hypot, max, min, sin, PI } = Math;

/** @type {(from: number, to: number, x: number) => number} */
const ramp = (from, to, x) => min(max((x - from) / (to - from), 0), 1);
/** @type {(a: Color, b: Color, share: number) => Color} */
const mix = (a, b, share) => a.map((channel, i) => channel + (b[i] - channel) * share);
/** @type {(color: Color, factor: number) => Color} */
const shade = (color, factor) => color.map((channel) => channel * factor);
/** @type {(level: number) => Color} */
const grey = (level) => shade([255, 255, 255], level);
/** @type {(stops: [number, Color][], x: number) => Color} */
const gradient = (stops, x) =>
  stops.slice(1).reduce((color, [at, next], i) => mix(color, next, ramp(stops[i][0], at, x)), stops[0][1]);
/** @type {(colors: Color[]) => Painter} */
const stripes = (colors) => (u) => colors[floor(u * colors.length)];

/** A number from 0 to 1 for each point of the grid of whole numbers. @type {(x: number, y: number, z?: number) => number} */
function hash(x, y, z = 0) {
  /** @type {(bits: number, more: number) => number} */
  const stir = (bits, more) => Math.imul(bits ^ (bits >>> 15) ^ more, 0x2c1b3c6d);
  return (stir(stir(stir(stir(stir(0x9e3779b9, x), y), z), 1), 2) >>> 0) / 2 ** 32;
}

/** Smooth noise from 0 to 1, which repeats after `period`. @type {(point: number[], period: number) => number} */
function noise([x, y, z = 0], period) {
  /** @type {(at: number, value: (corner: number) => number) => number} */
  const along = (at, value) => {
    const within = at - floor(at);
    const low = value(floor(at) & (period - 1));
    return low + (value((floor(at) + 1) & (period - 1)) - low) * within * within * (3 - 2 * within);
  };
  return along(x, (i) => along(y, (j) => along(z, (k) => hash(i, j, k))));
}

/**
 * Layers of noise, each twice as fine and half as strong as the last.
 * @type {(point: number[], layers: number, period?: number) => number}
 */
function fractal(point, layers, period = 256) {
  let sum = 0;
  for (let fineness = 1; fineness < 2 ** layers; fineness *= 2) {
    sum += (noise(point.map((x) => x * fineness), period * fineness) - 0.5) / fineness;
  }
  return 0.5 + sum / 2;
}

/**
 * Writes an RGB PNG. Channels are rounded to a multiple of `step`, and a larger one makes a smaller file.
 * @type {(name: string, size: number[], paint: Painter, step?: number) => void}
 */
function save(name, [width, height], paint, step = 1) {
  const rows = Array.from({ length: height }, (_, y) => {
    const pixels = Array.from({ length: width }, (_, x) => paint((x + 0.5) / width, (y + 0.5) / height));
    return [0, ...pixels.flat().map((channel) => min(max(Math.round(channel / step) * step, 0), 255))];
  });
  const word = (/** @type {number} */ value) => [24, 16, 8, 0].map((shift) => (value >>> shift) & 255);
  const chunk = (/** @type {string} */ kind, /** @type {Iterable<number>} */ data) => {
    const body = Buffer.from([...Buffer.from(kind), ...data]);
    return [...word(body.length - 4), ...body, ...word(crc32(body))];
  };
  const file = new URL(`../fixtures/${name}.png`, import.meta.url);
  mkdirSync(new URL('.', file), { recursive: true });
  const png = [
    ...Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    ...chunk('IHDR', [...word(width), ...word(height), 8, 2, 0, 0, 0]),
    ...chunk('IDAT', deflateSync(Buffer.from(rows.flat()), { level: 9 })),
    ...chunk('IEND', []),
  ];
  writeFileSync(file, Buffer.from(png));
}

/** Four faces of a toy block, two by two, in greys that take any tint. @type {Painter} */
function blocks(u, v) {
  const [x, y] = [u, v].map((along) => ((along * 4) % 2) - 1);
  const petals = 0.4 + 0.13 * cos(5 * Math.atan2(x, -y));
  const outside = [
    abs(hypot(x, y) - 0.38) - 0.12,
    (abs(x) + abs(y) - 0.58) * 0.7,
    max(hypot(x, y) - petals, 0.13 - hypot(x, y)),
    max(hypot(x, y) - 0.5, 0.42 - hypot(x - 0.26, y + 0.14)),
  ][floor(u * 2) + 2 * floor(v * 2)];
  const edge = max(abs(x), abs(y));
  const raised = max(ramp(0.012, -0.012, outside), ramp(0.76, 0.78, edge));
  const sunken = 0.66 - 0.2 * max(ramp(0.1, 0, outside), ramp(0.66, 0.77, edge));
  const grain = 0.08 * noise([u * 6, v * 110], 256);
  return grey(sunken + (1 - sunken) * raised - grain - 0.3 * ramp(0.93, 1, edge));
}

/** A tile of brick wall. @type {(u: number, v: number) => { height: number, color: Color }} */
function bricks(u, v) {
  const row = floor(v * 8);
  const along = u * 4 + (row % 2) / 2;
  const rough = fractal([u * 32, v * 32], 2, 32);
  const inset = min(1 - 2 * abs(along - floor(along) - 0.5), 0.5 - abs(v * 8 - row - 0.5));
  const brick = ramp(0.03, 0.11, inset + 0.1 * (rough - 0.5));
  const clay = mix([116, 70, 60], [176, 112, 84], hash(floor(along) & 3, row & 7));
  return { height: brick + 0.6 * rough, color: shade(mix([84, 80, 78], clay, brick), 0.7 + 0.6 * rough) };
}

/** @type {Painter} */
function brickNormals(u, v) {
  const rise = (/** @type {number} */ du, /** @type {number} */ dv) => bricks(u + du, v + dv).height - bricks(u - du, v - dv).height;
  const normal = [-rise(1 / 256, 0), rise(0, 1 / 256), 1];
  return normal.map((part) => 127.5 + (127.5 * part) / hypot(...normal));
}

/** Mountain ranges at sunset. @type {Painter} */
function mural(u, v) {
  const fromSun = hypot((u - 0.38) * 1.6, v - 0.42);
  let color = gradient([[0.1, [52, 60, 150]], [0.3, [226, 92, 140]], [0.52, [255, 196, 104]]], v);
  color = mix(color, [255, 246, 208], max(ramp(0.083, 0.079, fromSun), 0.75 * exp(-9 * fromSun)));
  [[236, 124, 120], [168, 82, 140], [92, 62, 138], [36, 52, 104]].forEach((range, i) => {
    const ridge = 0.46 + 0.09 * i + 0.34 * abs(fractal([u * (6 - i) + 3, 7 * i], 5) - 0.56);
    color = mix(color, mix(range, [255, 176, 132], (0.5 - 0.14 * i) * ramp(0, 0.22, v - ridge)), ramp(-0.002, 0.002, v - ridge));
  });
  return color;
}

/** An invented planet, by longitude and latitude. @type {(u: number, v: number) => { day: Color, night: Color }} */
function planet(u, v) {
  const point = [cos(2 * PI * u) * sin(PI * v), cos(PI * v), sin(2 * PI * u) * sin(PI * v)];
  const field = (/** @type {number} */ scale, /** @type {number} */ seed, /** @type {number} */ layers) =>
    fractal(point.map((x) => x * scale + seed), layers);
  const height = field(2.1, 31.4, 6) - 0.57;
  const dryness = field(3, 60, 3) + 0.6 * height - 0.25 * abs(point[1]);
  const sea = gradient([[-0.08, [12, 44, 104]], [-0.02, [20, 84, 148]], [0, [52, 152, 176]]], height);
  const land = gradient([[0.35, [36, 92, 52]], [0.48, [100, 132, 64]], [0.62, [208, 176, 116]]], dryness);
  const ice = ramp(0.95, 0.96, abs(point[1]) + 0.4 * height);
  const cloud = ramp(0.55, 0.72, fractal(point.map((x, axis) => x * (axis === 1 ? 7 : 3) + 90 + 2 * field(2, axis * 9, 2)), 5));
  const ashore = ramp(0, 0.004, height);
  const settled = ashore * (1 - ice) * ramp(0.13, 0, height) * ramp(0.36, 0.6, field(9, 5, 2));
  const lamps = settled * (0.12 + ramp(0.5, 0.72, field(60, 0, 2)));
  return {
    day: mix(mix(sea, land, ashore), [244, 248, 252], max(ice, cloud)),
    night: mix(mix([4, 8, 24], [12, 16, 32], ashore), [255, 204, 112], min(lamps, 1)),
  };
}

/** @type {Painter} */
const stars = (u, v) => shade([220, 230, 255], ramp(0.996, 1, hash(floor(u * 9973), floor(v * 9973))) ** 3);

/** The heights of an island. @type {Painter} */
function island(u, v) {
  const inland = ramp(0.48, 0.02, hypot(u - 0.5, v - 0.5) + 0.3 * (fractal([u * 5 + 20, v * 5], 3) - 0.5));
  const ridges = 1 - 3.2 * abs(fractal([u * 5 + 3, v * 5 + 11], 4) - 0.5);
  return grey(0.3 * inland + 0.8 * inland ** 2.2 * ridges);
}

/** A tile of mottled ground. @type {(dark: Color, light: Color) => Painter} */
const ground = (dark, light) => (u, v) => mix(dark, light, ramp(0.25, 0.75, fractal([u * 8, v * 8], 3, 8)));

save('instance-color/textures/blocks', [256, 256], blocks, 4);
save('instance-color/textures/halves', [2, 1], stripes([grey(0.8), grey(0.2)]));

save('spot-reveal/textures/bricks', [256, 256], (u, v) => bricks(u, v).color, 8);
save('spot-reveal/textures/bricks-normal', [256, 256], brickNormals, 16);
save('spot-reveal/textures/mural', [640, 400], mural, 3);
save('spot-reveal/textures/green', [1, 1], () => [0, 204, 51]);

save('day-night/textures/day', [768, 384], (u, v) => planet(u, v).day, 8);
save('day-night/textures/night', [768, 384], (u, v) => planet(u, v).night, 8);
save('day-night/textures/stars', [640, 400], stars, 8);
save('day-night/textures/blue', [1, 1], () => [0, 51, 204]);
save('day-night/textures/amber', [1, 1], () => [204, 102, 0]);

save('terrain/textures/island', [128, 128], island);
save('terrain/textures/sand', [64, 64], ground([212, 188, 132], [236, 216, 164]), 4);
save('terrain/textures/grass', [64, 64], ground([52, 104, 48], [124, 160, 64]), 4);
save('terrain/textures/rock', [64, 64], ground([96, 88, 88], [148, 132, 120]), 4);
save('terrain/textures/snow', [64, 64], ground([228, 236, 248], [255, 255, 255]), 4);
save('terrain/textures/steps', [7, 1], stripes([0, 33, 77, 102, 140, 166, 255].map((level) => grey(level / 255))));
for (const [name, color] of Object.entries({ red: [255, 0, 0], green: [0, 255, 0], blue: [0, 0, 255], white: grey(1) })) {
  save(`terrain/textures/${name}`, [1, 1], () => color);
}
