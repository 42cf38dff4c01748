// Builds WebGPU pipelines from a build's manifest and WGSL alone, as docs/reference/targets.md describes. Runs in the page.

const STAGES = ['vertex', 'fragment'];
const FORMATS = { float: 'rgba8unorm', 'unfilterable-float': 'rgba8unorm', sint: 'rgba8sint', uint: 'rgba8uint' };

export async function openDevice() {
  const adapter = await navigator.gpu.requestAdapter();
  return adapter.requestDevice();
}

/** The stages of one of the manifest's programs. Throws what Chromium has against them. */
export async function createModules(device, program) {
  const modules = {};
  for (const stage of STAGES) {
    const code = await (await fetch(`/out/${program.files.wgsl[stage]}`)).text();
    modules[stage] = device.createShaderModule({ code });
    const { messages } = await modules[stage].getCompilationInfo();
    const error = messages.find((message) => message.type === 'error');
    if (error) throw new Error(`${program.files.wgsl[stage]}:${error.lineNum}: ${error.message}`);
  }
  return modules;
}

export async function createPipeline(device, program, { point = false } = {}) {
  const modules = await createModules(device, program);
  const flags = ({ vertex, fragment }) => (vertex && GPUShaderStage.VERTEX) | (fragment && GPUShaderStage.FRAGMENT);
  const groups = [[], []];
  for (const { group, binding, size, visibility } of [program.uniformBuffer, ...program.uniformBlocks]) {
    groups[group].push({ binding, visibility: flags(visibility), buffer: { minBindingSize: size } });
  }
  for (const { group, binding, viewDimension, sampleType, sampler, visibility } of program.textures) {
    groups[group].push({ binding, visibility: flags(visibility), texture: { viewDimension, sampleType } });
    if (sampler) groups[group].push({ binding: sampler.binding, visibility: flags(visibility), sampler });
  }
  // One buffer holds every attribute, with 16 bytes for each location.
  const attributes = program.attributes.flatMap(({ location, locations, format }) =>
    Array.from({ length: locations }, (_, i) => ({ shaderLocation: location + i, offset: 16 * (location + i), format })),
  );
  const arrayStride = Math.max(16, ...attributes.map(({ offset }) => offset + 16));
  const targets = [];
  for (const { location } of program.outputs) targets[location] = { format: 'rgba8unorm' };
  return device.createRenderPipelineAsync({
    layout: device.createPipelineLayout({
      bindGroupLayouts: groups.map((entries) => device.createBindGroupLayout({ entries })),
    }),
    vertex: { module: modules.vertex, buffers: [{ arrayStride, attributes, stepMode: point ? 'instance' : 'vertex' }] },
    fragment: { module: modules.fragment, targets },
    primitive: { topology: 'triangle-strip' },
    depthStencil: { format: 'depth24plus', depthWriteEnabled: true, depthCompare: 'always' },
  });
}

/** Draws a case of values.toml, and returns its RGBA bytes. */
export async function draw(device, program, { size, positions, point, values, texels }) {
  const pipeline = await createPipeline(device, program, { point });
  const upload = (data, usage) => {
    const buffer = device.createBuffer({ size: data.byteLength, usage: usage | GPUBufferUsage.COPY_DST });
    device.queue.writeBuffer(buffer, 0, data);
    return buffer;
  };
  const groups = [[], []];
  for (const block of [{ ...program.uniformBuffer, uniforms: program.uniforms }, ...program.uniformBlocks]) {
    const bytes = new ArrayBuffer(block.size);
    if (block.binding === 0) new Float32Array(bytes).set([point ? size : 0, point ? size : 0, size, 0]);
    for (const uniform of block.uniforms) writeUniform(bytes, uniform, values[uniform.name] ?? []);
    groups[block.group].push({ binding: block.binding, resource: { buffer: upload(bytes, GPUBufferUsage.UNIFORM) } });
  }
  for (const texture of program.textures) {
    groups[texture.group].push({ binding: texture.binding, resource: createView(device, texture, texels) });
    if (texture.sampler) {
      const compare = texture.sampler.type === 'comparison' ? 'less-equal' : undefined;
      const resource = device.createSampler({ compare, addressModeU: 'repeat', addressModeV: 'repeat' });
      groups[texture.group].push({ binding: texture.sampler.binding, resource });
    }
  }

  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const [color, depth] = ['rgba8unorm', 'depth24plus'].map((format) =>
    device.createTexture({ size: [size, size], format, usage }),
  );
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: color.createView(), loadOp: 'clear', storeOp: 'store' }],
    depthStencilAttachment: { view: depth.createView(), depthClearValue: 1, depthLoadOp: 'clear', depthStoreOp: 'store' },
  });
  pass.setPipeline(pipeline);
  groups.forEach((entries, i) => {
    pass.setBindGroup(i, device.createBindGroup({ layout: pipeline.getBindGroupLayout(i), entries }));
  });
  pass.setVertexBuffer(0, upload(positions, GPUBufferUsage.VERTEX));
  pass.draw(4);
  pass.end();
  const buffer = device.createBuffer({ size: 256 * size, usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ });
  encoder.copyTextureToBuffer({ texture: color }, { buffer, bytesPerRow: 256 }, [size, size]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  return new Uint8Array(buffer.getMappedRange()).filter((_, i) => i % 256 < size * 4);
}

/** Stores flat values where an entry of the manifest's `uniforms` says. */
export function writeUniform(bytes, { type, offset, arrayStride = 0, matrixStride = 0, rowMajor }, values) {
  const [first = 1, second] = (type.match(/\d/g) ?? []).map(Number);
  const [columns, rows] = type.startsWith('mat') ? [first, second ?? first] : [1, first];
  const words = /^[fvm]/.test(type) ? new Float32Array(bytes) : new Uint32Array(bytes);
  values.forEach((value, i) => {
    const [element, column, row] = [Math.floor(i / (columns * rows)), Math.floor(i / rows) % columns, i % rows];
    const within = rowMajor ? row * matrixStride + column * 4 : column * matrixStride + row * 4;
    words[(offset + element * arrayStride + within) / 4] = value;
  });
}

function createView(device, { name, viewDimension, sampleType }, texels) {
  const layers = { '2d': 1, cube: 6 }[viewDimension] ?? 2;
  const size = [2, 2, layers];
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const [format, dimension] = [FORMATS[sampleType] ?? 'depth16unorm', viewDimension === '3d' ? '3d' : '2d'];
  const texture = device.createTexture({ size, format, dimension, usage });
  const data = texels(name, sampleType, layers);
  device.queue.writeTexture({ texture }, data, { bytesPerRow: data.byteLength / layers / 2, rowsPerImage: 2 }, size);
  return texture.createView({ dimension: viewDimension });
}
