// Compiles each program of a JSON file in WebGL, links those with two stages, and prints why each was refused.

import { readFile } from 'node:fs/promises';
import { withPage } from './launch.mjs';

function judge(programs) {
  const context = (kind, extensions) => {
    const gl = new OffscreenCanvas(1, 1).getContext(kind);
    for (const name of ['WEBGL_multi_draw', ...extensions]) {
      if (!gl.getExtension(name)) throw new Error(`${kind} lacks ${name}`);
    }
    return gl;
  };
  const webgl1 = context('webgl', [
    'OES_standard_derivatives',
    'EXT_frag_depth',
    'EXT_shader_texture_lod',
    'WEBGL_draw_buffers',
  ]);
  const webgl2 = context('webgl2', ['WEBGL_clip_cull_distance', 'OVR_multiview2']);

  return programs.map(({ webgl, sources }) => {
    const isEs300 = Object.values(sources).some((source) => source.includes('#version 300'));
    const gl = isEs300 || webgl === '2' ? webgl2 : webgl1;
    const program = gl.createProgram();
    for (const [stage, source] of Object.entries(sources)) {
      const shader = gl.createShader(stage === 'vert' ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) return gl.getShaderInfoLog(shader);
      gl.attachShader(program, shader);
    }
    if (Object.keys(sources).length === 1) return null;
    gl.linkProgram(program);
    return gl.getProgramParameter(program, gl.LINK_STATUS) ? null : gl.getProgramInfoLog(program);
  });
}

const programs = JSON.parse(await readFile(process.argv[2], 'utf8'));
console.log(JSON.stringify(await withPage((page) => page.evaluate(judge, programs))));
