// Draws a case of values.toml from its own GLSL in WebGL, which is the judge of what it should compute. Runs in the page.

import { writeUniform } from './webgpu.mjs';

/** Returns the RGBA bytes. Of the manifest's `program`, only the names and types are used. */
export async function draw(gl, program, { size, positions, point, values, texels }) {
  const linked = gl.createProgram();
  for (const [stage, kind] of Object.entries({ vertex: gl.VERTEX_SHADER, fragment: gl.FRAGMENT_SHADER })) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, await (await fetch(`/out/${program.files.glsl[stage]}`)).text());
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
    gl.attachShader(linked, shader);
  }
  gl.bindAttribLocation(linked, 0, 'position');
  gl.linkProgram(linked);
  if (!gl.getProgramParameter(linked, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(linked));
  gl.useProgram(linked);

  for (const { name, type } of program.uniforms.filter(({ name }) => name in values)) {
    const location = gl.getUniformLocation(linked, name);
    const kind = { f: 'f', v: 'f', u: 'ui' }[type[0]] ?? 'i';
    if (type.startsWith('mat')) gl[`uniformMatrix${type.slice(3)}fv`](location, false, values[name]);
    else gl[`uniform${type.match(/\d/) ?? 1}${kind}v`](location, values[name]);
  }
  program.uniformBlocks.forEach((block, binding) => bindBlock(gl, linked, block, binding, values));
  program.textures.forEach((texture, unit) => {
    gl.activeTexture(gl.TEXTURE0 + unit);
    bindTexture(gl, texture, texels);
    gl.uniform1i(gl.getUniformLocation(linked, texture.name), unit);
  });

  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, positions, gl.STATIC_DRAW);
  gl.enableVertexAttribArray(0);
  gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 16, 0);
  gl.clear(gl.COLOR_BUFFER_BIT);
  gl.drawArrays(point ? gl.POINTS : gl.TRIANGLE_STRIP, 0, point ? 1 : 4);
  const pixels = new Uint8Array(size * size * 4);
  gl.readPixels(0, 0, size, size, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return pixels;
}

/** Fills a block by the manifest's offsets, so that WebGL reads the right values only if those are std140's. */
function bindBlock(gl, linked, block, binding, values) {
  const bytes = new ArrayBuffer(block.size);
  for (const uniform of block.uniforms) writeUniform(bytes, uniform, values[uniform.name] ?? []);
  gl.uniformBlockBinding(linked, gl.getUniformBlockIndex(linked, block.name), binding);
  gl.bindBufferBase(gl.UNIFORM_BUFFER, binding, gl.createBuffer());
  gl.bufferData(gl.UNIFORM_BUFFER, bytes, gl.STATIC_DRAW);
}

function bindTexture(gl, { name, viewDimension, sampleType }, texels) {
  const [target, layers] = {
    '2d': [gl.TEXTURE_2D, 1],
    '2d-array': [gl.TEXTURE_2D_ARRAY, 2],
    '3d': [gl.TEXTURE_3D, 2],
    cube: [gl.TEXTURE_CUBE_MAP, 6],
  }[viewDimension];
  const [internal, ...format] = {
    depth: [gl.DEPTH_COMPONENT16, gl.DEPTH_COMPONENT, gl.UNSIGNED_SHORT],
    sint: [gl.RGBA8I, gl.RGBA_INTEGER, gl.BYTE],
    uint: [gl.RGBA8UI, gl.RGBA_INTEGER, gl.UNSIGNED_BYTE],
  }[sampleType] ?? [gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE];
  const data = texels(name, sampleType, layers);
  gl.bindTexture(target, gl.createTexture());
  if (layers === 2) gl.texImage3D(target, 0, internal, 2, 2, 2, 0, ...format, data);
  for (let face = 0; layers !== 2 && face < layers; face++) {
    const side = layers === 6 ? gl.TEXTURE_CUBE_MAP_POSITIVE_X + face : target;
    gl.texImage2D(side, 0, internal, 2, 2, 0, ...format, data, (face * data.length) / layers);
  }
  gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(target, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  if (sampleType === 'depth') gl.texParameteri(target, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
}
