// Modules beside the libraries that hook into materials too.

import { MeshDistortMaterial } from '@react-three/drei/core/MeshDistortMaterial.js';
import { MeshWobbleMaterial } from '@react-three/drei/core/MeshWobbleMaterial.js';
import { createRoot, extend } from '@react-three/fiber';
import * as THREE from 'three';
import CustomShaderMaterial from 'three-custom-shader-material/vanilla';
import font from 'three-r160/examples/fonts/ttf/kenpixel.ttf';
import { SSAOPass } from 'three-r183/examples/jsm/postprocessing/SSAOPass.js';
import { CSM } from 'three/addons/csm/CSM.js';
import { OutlinePass } from 'three/addons/postprocessing/OutlinePass.js';
import { Text } from 'troika-three-text';
import * as everywhere from './latest/everywhere.js';
import * as mark from './latest/mark.js';
import * as raise from './latest/raise.js';
import * as sunlit from './latest/sunlit.js';
import { ball, expect, expectPicture, redAndRaised, Stage } from './stage.js';

extend(THREE);

/** drei exports only components. */
async function materialOf(Component, props) {
  const root = createRoot(document.createElement('canvas'));
  await root.configure({ frameloop: 'never', size: { width: 1, height: 1, top: 0, left: 0 } });
  return new Promise((found) => root.render(<mesh><Component {...props} ref={(material) => void found(material)} /></mesh>));
}

async function label(more) {
  const text = Object.assign(new Text(), { text: 'H', font, fontSize: 2, anchorX: 'center', anchorY: 'middle' });
  Object.assign(text, { material: new THREE.MeshStandardMaterial(), castShadow: true, gpuAccelerateSDF: false }, more);
  await new Promise((done) => text.sync(done));
  return text;
}

function custom(baseMaterial = THREE.MeshStandardMaterial) {
  const vertexShader = 'void main() { csm_Position.x *= 1.5; }';
  const fragmentShader = 'uniform float tint; void main() { csm_DiffuseColor.rgb *= tint; }';
  return new CustomShaderMaterial({ baseMaterial, vertexShader, fragmentShader, uniforms: { tint: { value: 0.5 } } });
}

const NEIGHBOURS = {
  'troika': () => label(),
  "drei's MeshDistortMaterial": async () => ball(await materialOf(MeshDistortMaterial, { distort: 0.5 })),
  "drei's MeshWobbleMaterial": async () => ball(await materialOf(MeshWobbleMaterial, { factor: 2 })),
  'CustomShaderMaterial, with a uniform of the same name': () => ball(custom()),
};

const cases = {
  async "a copy of drei's material keeps its settings"() {
    const make = NEIGHBOURS["drei's MeshDistortMaterial"];
    const [stage, mesh] = [new Stage(), await make()];
    mark.applyTo(mesh, {}, { clone: true });
    expectPicture(stage.draw(mesh), stage.draw(redAndRaised(await make())), stage.draw(await make()));
  },
};
for (const [kind, module] of Object.entries({ 'a patch': mark, 'an effect': raise })) {
  for (const [neighbour, make] of Object.entries(NEIGHBOURS)) {
    cases[`${kind} goes on and off ${neighbour}`] = async () => {
      const [stage, mesh] = [new Stage(), await make()];
      const [stock, wanted] = [stage.draw(mesh), stage.draw(redAndRaised(await make()))];
      expect(module.applyTo(mesh).skipped.length === 0, 'it is skipped');
      expectPicture(stage.draw(mesh), wanted, stock);
      module.remove(mesh);
      expectPicture(stage.draw(mesh), stock, wanted);
    };
  }

  cases[`${kind} is on the base of a later CustomShaderMaterial`] = () => {
    const [stage, base] = [new Stage(), new THREE.MeshStandardMaterial()];
    module.apply(base);
    expectPicture(stage.draw(ball(custom(base))), stage.draw(redAndRaised(ball(custom()))), stage.draw(ball(custom())));
  };

  cases[`${kind} is on the base of a later troika text`] = async () => {
    const [stage, material] = [new Stage(), new THREE.MeshStandardMaterial()];
    module.apply(material);
    const [got, wanted, stock] = [await label({ material }), redAndRaised(await label()), await label()];
    expectPicture(stage.draw(got), stage.draw(wanted), stage.draw(stock));
  };

  cases[`${kind} reaches the outline of a troika text`] = async () => {
    const [stage, outlined] = [new Stage(), () => label({ outlineWidth: 0.1, outlineColor: 'black' })];
    const [got, wanted] = [await outlined(), Object.assign(await outlined(), { color: 'red' }).translateZ(0.5)];
    const stock = stage.draw(got);
    module.applyTo(got);
    expectPicture(stage.draw(got), stage.draw(wanted), stock);
  };
}

cases['the override materials of passes take an effect too'] = () => {
  const [stage, mesh] = [new Stage(), ball()];
  stage.scene.remove(stage.wall);
  const { uniforms } = everywhere.applyTo(mesh, { tint: 'white' });
  const { normalMaterial } = new SSAOPass(stage.scene, stage.camera, 8, 8);
  const { depthMaterial } = new OutlinePass(new THREE.Vector2(8, 8), stage.scene, stage.camera);
  // Packed into colours, the least difference in depth would be a large one.
  depthMaterial.depthPacking = THREE.BasicDepthPacking;
  for (const material of [normalMaterial, depthMaterial]) {
    stage.scene.overrideMaterial = material;
    const [stock, wanted] = [stage.draw(mesh), stage.draw(ball().translateZ(0.5))];
    everywhere.apply(material, uniforms);
    expectPicture(stage.draw(mesh), wanted, stock);
  }
};

// These come last, since the addon changes `ShaderChunk` for good.
for (const isFirst of [false, true]) {
  cases[`cascaded shadows come ${isFirst ? 'before' : 'after'} an edit inside the chunk that they replace`] = () => {
    const [stage, mesh, plain] = [new Stage(), ball(), ball()];
    stage.scene.remove(stage.light, stage.wall);
    stage.camera.updateMatrixWorld();
    if (!isFirst) sunlit.applyTo(mesh);
    const lightDirection = new THREE.Vector3(-0.3, -0.3, -1).normalize();
    const csm = new CSM({ camera: stage.camera, parent: stage.scene, cascades: 2, shadowMapSize: 64, lightDirection });
    csm.update();
    for (const { material } of [mesh, plain]) csm.setupMaterial(material);
    if (isFirst) sunlit.applyTo(mesh);

    const [got, stock] = [stage.draw(mesh), stage.draw(plain)];
    const inRedLight = () => {
      for (const light of csm.lights) light.color.set('red');
      const picture = stage.draw(plain);
      for (const light of csm.lights) light.color.set('white');
      return picture;
    };
    expectPicture(got, inRedLight(), stock);
    // This deletes the material's hook.
    csm.dispose();
    expectPicture(stage.draw(mesh), inRedLight(), stage.draw(plain));
  };
}

export default cases;
