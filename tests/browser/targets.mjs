// Has Chromium judge a build, and prints the list of its complaints.
//
// The input is `{ out, cases }`. The WGSL of every program in the folder `out` must compile. A material that `cases`
// gives as `"pipeline"` must also make one, and one with other values is drawn, in WebGPU and WebGL, and must be white.

import { readFileSync } from 'node:fs';
import { withPage } from './launch.mjs';

async function judge(cases) {
  const [webgpu, webgl] = await Promise.all([import('/browser/webgpu.mjs'), import('/browser/webgl-values.mjs')]);
  const size = 4;
  const device = await webgpu.openDevice();
  const gl = new OffscreenCanvas(size, size).getContext('webgl2', { antialias: false });

  /** Adds a uniform of a scene under the names that the manifest uses. */
  const flatten = (name, value, values) => {
    if (Array.isArray(value) && ['object', 'string'].includes(typeof value[0])) {
      value.forEach((element, i) => flatten(`${name}[${i}]`, element, values));
    } else if (typeof value === 'object' && !Array.isArray(value)) {
      Object.entries(value).forEach(([key, field]) => flatten(name ? `${name}.${key}` : key, field, values));
    } else {
      values[name] = typeof value === 'string' ? parseInt(value) : [value].flat().map(Number);
    }
    return values;
  };

  const inputs = ({ uniforms, point }) => {
    const values = flatten('', uniforms, {});
    const texels = (name, sampleType, layers) => {
      if (sampleType === 'depth') return new Uint16Array(4 * layers).fill(0x8000);
      const scale = sampleType.endsWith('float') ? 51 : 1;
      const texel = (_, i) => [i & 1, (i >> 1) & 1, (i >> 2) + (values[name] ?? 0), 1].map((part) => part * scale);
      return (sampleType === 'sint' ? Int8Array : Uint8Array).from(Array.from({ length: 4 * layers }, texel).flat());
    };
    const corners = point ? [[0, 0]] : [[-1, -1], [1, -1], [-1, 1], [1, 1]];
    return { size, point, values, texels, positions: Float32Array.from(corners.flatMap((xy) => [...xy, 0, 1])) };
  };

  const complaints = [];
  for (const program of (await (await fetch('/out/manifest.json')).json()).programs) {
    const attempt = (api, work) => work.catch((error) => complaints.push(`${program.material} in ${api}: ${error.message}`));
    const white = (pixels) => {
      if (pixels.some((byte) => byte !== 255)) throw new Error(`drew ${pixels}`);
    };
    const given = cases[program.material];
    if (given === undefined) {
      await attempt('WebGPU', webgpu.createModules(device, program));
    } else if (given === 'pipeline') {
      await attempt('WebGPU', webgpu.createPipeline(device, program));
    } else {
      await attempt('WebGL', webgl.draw(gl, program, inputs(given)).then(white));
      await attempt('WebGPU', webgpu.draw(device, program, inputs(given)).then(white));
    }
  }
  return complaints;
}

const { out, cases } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const folders = { out, browser: import.meta.dirname };
console.log(JSON.stringify(await withPage((page) => page.evaluate(judge, cases), { folders })));
