// Uses a module of 0.1.0 and today's, alone and together, and prints what a program could see of each.
// It needs no browser: the hook is called as three.js calls it.

import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

const { folder } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const load = (path) => import(pathToFileURL(`${folder}/${path}`));
const THREE = await load('node_modules/three/build/three.module.js');
const [old, again, other] = await Promise.all(['built/sway.js', 'again/sway.js', 'other/other.js'].map(load));

function compile(material, base = 'phong') {
  const { vertexShader, fragmentShader, uniforms } = THREE.ShaderLib[base];
  const shader = { vertexShader, fragmentShader, uniforms: THREE.UniformsUtils.clone(uniforms), defines: material.defines };
  material.onBeforeCompile(shader, {});
  return shader;
}

const count = (text, part) => text.split(part).length - 1;

/** A program as the manual of 0.1.0 has it. */
function use({ apply, applyTo }) {
  const material = new THREE.MeshPhongMaterial();
  const applied = apply(material, { wind: [1, 2] });
  applied.uniforms.time.value = 1.5;
  const shader = compile(material.clone());

  const [mesh, line] = [new THREE.Mesh(undefined, new THREE.MeshPhongMaterial()), new THREE.Line()];
  const clock = { value: 0 };
  const { uniforms, skipped } = applyTo(new THREE.Group().add(mesh, line), { time: clock, tint: 0x0000ff });
  const refusal = (call) => {
    try {
      call();
    } catch (error) {
      return error.name;
    }
  };
  return {
    values: Object.keys(applied.uniforms).map((name) => [name, shader.uniforms[name].value]),
    defines: material.defines,
    edits: [count(shader.vertexShader, 'sin( time )'), count(shader.fragmentShader, '*= tint')],
    shadow: count(compile(mesh.customDepthMaterial, 'depth').vertexShader, 'sin( time )'),
    shared: [uniforms.time === clock, uniforms.tint.value.getHexString()],
    skipped: skipped.map(({ type }) => type),
    refusals: [refusal(() => apply(line.material)), refusal(() => apply(material, { none: 1 }))],
  };
}

/** How often the edit of each material is in the shader, after applying the modules in order. */
function together(...modules) {
  const material = new THREE.MeshPhongMaterial();
  for (const { apply } of modules) apply(material);
  const { vertexShader } = compile(material);
  return [count(vertexShader, 'sin( time )'), count(vertexShader, 'cos( phase )')];
}

console.log(
  JSON.stringify({
    old: use(old),
    again: use(again),
    replaced: [together(old, again), together(again, old)],
    stacked: [together(old, other), together(other, old)],
  }),
);
