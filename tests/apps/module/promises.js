// What a module promises of its options, its needs and of what it cannot patch. A case gets the console's errors.

import * as THREE from 'three';
import { WebGPURenderer } from 'three/webgpu';
import * as foggy from './latest/foggy.js';
import * as instanced from './latest/instanced.js';
import * as line from './latest/line.js';
import * as mark from './latest/mark.js';
import * as raise from './latest/raise.js';
import * as sprinkled from './latest/sprinkled.js';
import { ball, expect, expectPicture, redAndRaised, Stage } from './stage.js';

const stage = new Stage();
const [stock, marked] = [stage.draw(ball()), stage.draw(redAndRaised(ball()))];

function takeOne(errors, pattern) {
  expect(errors.length === 1 && pattern.test(errors[0]), `not one error like ${pattern}: ${errors}`);
  errors.length = 0;
}

export default {
  'controls describe the uniforms'() {
    const wanted = '{"rise":{"type":"float","value":0.5,"min":0,"max":2},"tint":{"type":"color","value":"#ff0000"}}';
    for (const { controls } of [mark, raise]) expect(JSON.stringify(controls) === wanted, JSON.stringify(controls));
  },

  '`filter` chooses, and `clone` leaves the others alone'() {
    const material = new THREE.MeshStandardMaterial();
    const [chosen, other] = [ball(material), ball(material)];
    raise.applyTo(new THREE.Group().add(chosen, other), {}, { clone: true, filter: (mesh) => mesh === chosen });
    expectPicture(stage.draw(chosen), marked, stock);
    expectPicture(stage.draw(other), stock, marked);
  },

  'a copy that has come to be shared is copied again'() {
    const first = ball();
    foggy.applyTo(first, {}, { clone: true });
    foggy.remove(first);
    const second = first.clone();
    raise.applyTo(first, {}, { clone: true });
    expectPicture(stage.draw(second), stock, marked);
  },

  'a mesh that lacks a need is skipped'() {
    const [plain, { geometry, material }] = [ball(), ball()];
    const many = Object.assign(new THREE.InstancedMesh(geometry, material, 1), { castShadow: true });
    const { skipped } = instanced.applyTo(new THREE.Group().add(plain, many));
    expect(skipped.length === 1 && skipped[0] === plain.material, 'the plain mesh is not the one that is skipped');
    expectPicture(stage.draw(many), marked, stock);
    expectPicture(stage.draw(plain), stock, marked);
  },

  'in a scene that lacks a need, mesh and shadow are stock'(errors) {
    const mesh = ball();
    foggy.applyTo(mesh);
    expectPicture(stage.draw(mesh), stock, marked);
    takeOne(errors, /"foggy" needs `fog`/);
    stage.scene.fog = new THREE.Fog(0, 100, 200);
    const inFog = stage.draw(mesh);
    stage.scene.fog = null;
    expectPicture(inFog, marked, stock);
  },

  'lines are patched'() {
    const wire = () => new THREE.LineSegments(new THREE.WireframeGeometry(ball().geometry), new THREE.LineBasicMaterial());
    const patched = wire();
    line.applyTo(patched);
    expectPicture(stage.draw(patched), stage.draw(redAndRaised(wire())), stage.draw(wire()));
  },

  'a hook that replaces a stage costs the whole patch, and one error'(errors) {
    const mesh = ball();
    mark.applyTo(mesh);
    mesh.material.onBeforeCompile = (shader) => (shader.vertexShader = THREE.ShaderLib.standard.vertexShader);
    stage.draw(mesh);
    mesh.material.dithering = mesh.material.needsUpdate = true;
    expectPicture(stage.draw(mesh), stock, marked);
    takeOne(errors, /"mark" cannot edit a shader that another hook has replaced/);
  },

  'a hook may declare an attribute that an effect has too'() {
    const [mesh, red] = [ball(), ball()];
    red.material.color.set('red');
    mesh.material.onBeforeCompile = (shader) => (shader.vertexShader = `attribute float lift;\n${shader.vertexShader}`);
    sprinkled.applyTo(mesh);
    expectPicture(stage.draw(mesh), stage.draw(red), stock);
  },

  'an array may be short, or hold lists'() {
    for (const tints of [sprinkled.controls.tints.value, [new THREE.Vector3(1, 0, 0)]]) {
      const [mesh, red] = [ball(), ball()];
      red.material.color.set('red');
      sprinkled.applyTo(mesh, { tints });
      expectPicture(stage.draw(mesh), stage.draw(red), stock);
    }
  },

  'a method that is put back is not wrapped twice'() {
    const { material } = ball();
    mark.apply(material);
    const [key, method] = [material.customProgramCacheKey(), material.customProgramCacheKey];
    material.customProgramCacheKey = () => 'other';
    material.customProgramCacheKey = method;
    expect(material.customProgramCacheKey() === key, 'the key has changed');
  },

  'dispose frees the shadow programs'() {
    const [mesh, { programs }] = [ball(), stage.renderer.info];
    mesh.material.defines.UNSHARED = 1;
    const before = programs.length;
    mark.applyTo(mesh);
    stage.draw(mesh);
    expect(programs.length === before + 2, `${programs.length - before} new programs`);
    mesh.material.dispose();
    expect(programs.length === before, `${programs.length - before} programs are left`);
  },

  async 'WebGPURenderer ignores the module, which says so once'(errors) {
    const renderer = await new WebGPURenderer({ forceWebGL: true }).init();
    const scene = new THREE.Scene().add(ball(), ball());
    mark.applyTo(scene);
    for (let frame = 0; frame < 2; frame++) renderer.render(scene, stage.camera);
    takeOne(errors, /WebGPURenderer ignores "mark"/);
  },
};
