// Runs in the page. Each case is played on every renderer, and each `draw()` must change the picture alike on all.

import * as THREE from 'three/webgpu';
import * as TSL from 'three/tsl';

const PIXELS = Uint8Array.from({ length: 4 * 64 }, (_, index) => (index % 4 === 3 ? 255 : (index * index * 7 + 31 * index) % 256));

function dataTexture(settings, data = PIXELS.slice(0, 64)) {
  return Object.assign(new THREE.DataTexture(data, 4, 4), { needsUpdate: true }, settings);
}

const SMOOTH = { magFilter: THREE.LinearFilter, minFilter: THREE.LinearFilter };

function cubeTexture() {
  const face = (color) => {
    const canvas = Object.assign(document.createElement('canvas'), { width: 8, height: 8 });
    const context = canvas.getContext('2d');
    Object.assign(context, { fillStyle: color }).fillRect(0, 0, 8, 8);
    Object.assign(context, { fillStyle: 'white' }).fillRect(0, 0, 3, 5);
    return canvas;
  };
  const cube = new THREE.CubeTexture(['red', 'lime', 'blue', 'yellow', 'purple', 'teal'].map(face));
  return Object.assign(cube, { needsUpdate: true, generateMipmaps: false }, SMOOTH);
}

function add(scene, geometry, material, position = [0, 0, 0]) {
  const mesh = new THREE.Mesh(geometry, material);
  mesh.position.fromArray(position);
  scene.add(mesh);
  return mesh;
}

const panel = (scene) => add(scene, new THREE.PlaneGeometry(4.2, 4.2), new THREE.MeshBasicMaterial());
const ball = (scene, material, x = 0) => add(scene, new THREE.SphereGeometry(0.9, 24, 16), material, [x, 0, 0]);

/** Adds a wall, and gives the light from the side that throws shadows on it. */
function stage(scene) {
  add(scene, new THREE.PlaneGeometry(8, 8), new THREE.MeshLambertMaterial(), [0, 0, -1.5]).receiveShadow = true;
  const sun = new THREE.DirectionalLight('white', 2);
  sun.position.set(2, 1.5, 5);
  sun.castShadow = true;
  scene.add(sun, new THREE.AmbientLight('white', 0.5));
  return sun;
}

const post = () => new THREE.BoxGeometry(0.5, 1, 0.3, 1, 4, 1);

function caster(scene, material = new THREE.MeshLambertMaterial({ color: 'orange' })) {
  stage(scene);
  return Object.assign(add(scene, post().scale(2, 1.5, 1), material), { castShadow: true });
}

function movingObjects() {
  const material = () => new THREE.MeshLambertMaterial({ color: 'orange' });
  const placed = (x, y) => new THREE.Matrix4().makeRotationY(x).setPosition(x, y, 0);
  const instanced = new THREE.InstancedMesh(post(), material(), 2);
  [-1.3, -0.4].forEach((x, index) => instanced.setMatrixAt(index, placed(x, 1)));

  const batched = new THREE.BatchedMesh(2, 200, 400, material());
  const shape = batched.addGeometry(post());
  for (const x of [-1.2, -0.2]) batched.setMatrixAt(batched.addInstance(shape), placed(x, -1));

  const limb = post();
  const { count } = limb.attributes.position;
  limb.setAttribute('skinIndex', new THREE.Uint16BufferAttribute(new Uint16Array(4 * count), 4));
  limb.setAttribute('skinWeight', new THREE.Float32BufferAttribute(Array(count).fill([1, 0, 0, 0]).flat(), 4));
  const [skinned, bone] = [new THREE.SkinnedMesh(limb, material()), new THREE.Bone()];
  skinned.add(bone).bind(new THREE.Skeleton([bone]));
  bone.position.set(1.2, 1, 0);
  bone.rotation.z = 0.6;

  const swelling = post();
  swelling.morphTargetsRelative = true;
  swelling.morphAttributes.position = [swelling.clone().scale(1, 0, 0).attributes.position];
  const morphed = new THREE.Mesh(swelling, material());
  morphed.morphTargetInfluences[0] = 0.8;
  morphed.position.set(1.2, -1, 0);
  return [instanced, batched, skinned, morphed].map((object) => Object.assign(object, { castShadow: true, frustumCulled: false }));
}

/** The case for any effect on phong: two instances that cast shadows, and a texture in each sampler. */
export function showcase(name) {
  return async ({ scene, renderer, modules, draw }) => {
    // The renderers blend in different colour spaces, unless the output is linear.
    renderer.outputColorSpace = THREE.LinearSRGBColorSpace;
    stage(scene).position.x = 8;
    const spot = new THREE.SpotLight('white', 12, 0, 0.4, 0.5);
    scene.add(spot.translateZ(3));
    const material = new THREE.MeshPhongMaterial({ color: 'teal', transparent: true });
    const balls = new THREE.InstancedMesh(new THREE.SphereGeometry(0.9, 24, 16), material, 2);
    [-1, 1].forEach((x, index) => balls.setMatrixAt(index, new THREE.Matrix4().setPosition(x, 0.4 * x, 0)));
    scene.add(Object.assign(balls, { castShadow: true }));
    await draw();
    const { uniforms } = modules[name].applyTo(balls);
    const wraps = { wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping };
    Object.entries(modules[name].controls).forEach(([uniform, { type }], index) => {
      if (type === 'sampler2D') uniforms[uniform].value = dataTexture({ ...SMOOTH, ...wraps }, PIXELS.slice(16 * index).slice(0, 64));
    });
    await draw();
  };
}

/** Those of tests/nodes. */
export const MATERIALS = ['textures', 'language', 'sway', 'tint', 'lit'];

export const cases = {
  async 'textures of each kind'({ scene, renderer, camera, modules, draw }) {
    const target = new THREE.RenderTarget(8, 8, { depthBuffer: false });
    const corner = new THREE.Scene();
    corner.background = new THREE.Color('navy');
    add(corner, new THREE.PlaneGeometry(4, 4), new THREE.MeshBasicMaterial({ color: 'red' }), [2, 2, 0]);
    renderer.setRenderTarget(target);
    renderer.render(corner, camera);
    renderer.setRenderTarget(null);

    const mesh = panel(scene);
    await draw();
    const mipmapped = { minFilter: THREE.LinearMipmapLinearFilter, generateMipmaps: true };
    const repeated = dataTexture({ ...SMOOTH, ...mipmapped, wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping });
    const nearest = dataTexture({ wrapS: THREE.MirroredRepeatWrapping, wrapT: THREE.RepeatWrapping });
    const integers = { format: THREE.RGBAIntegerFormat, type: THREE.IntType, internalFormat: renderer.isWebGLRenderer ? 'RGBA32I' : null };
    modules.textures.applyTo(mesh, {
      repeated,
      nearest,
      floats: dataTexture({ type: THREE.FloatType }, Float32Array.from(PIXELS.slice(0, 64), (value) => value / 255)),
      drawn: target.texture,
      cube: cubeTexture(),
      solid: Object.assign(new THREE.Data3DTexture(PIXELS, 4, 4, 4), { needsUpdate: true }, SMOOTH),
      stack: Object.assign(new THREE.DataArrayTexture(PIXELS, 4, 4, 4), { needsUpdate: true }),
      whole: dataTexture(integers, Int32Array.from(PIXELS.slice(0, 64))),
      layers: [{ map: nearest, gain: 0.7 }, { map: target.texture, gain: 0.3 }],
    });
    await draw();
  },

  async 'the language, and uniforms of each kind'({ scene, modules, draw }) {
    const mesh = panel(scene);
    await draw();
    const { uniforms } = modules.language.applyTo(mesh);
    await draw();
    uniforms.beads.value[1].tint.set(0, 1, 0);
    uniforms.weights.value = new Float32Array([0.6, 0.1, 0]);
    uniforms.mixer.value.identity();
    uniforms.isOn.value = false;
    await draw();
  },

  async 'instances, batches, skins and morphs, with their shadows'({ scene, modules, draw }) {
    stage(scene);
    const group = new THREE.Group().add(...movingObjects());
    scene.add(group);
    await draw();
    const { uniforms } = modules.sway.applyTo(group);
    await draw();
    uniforms.lean.value = -0.6;
    await draw();
    modules.sway.remove(group);
    await draw();
  },

  async 'every slot, under each kind of light'({ scene, modules, draw }) {
    const [point, spot] = [new THREE.PointLight('white', 6, 9), new THREE.SpotLight('white', 20, 0, 0.3, 0.5)];
    point.position.set(-2, 1, 2);
    spot.position.set(1, -1, 3);
    scene.add(point, spot, new THREE.DirectionalLight());
    const map = dataTexture({ ...SMOOTH, wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping });
    const mesh = add(scene, new THREE.SphereGeometry(1.5, 48, 32), new THREE.MeshStandardMaterial({ map }));
    await draw();
    modules.lit.applyTo(mesh);
    await draw();
  },

  async 'each base that both renderers draw alike'({ scene, modules, draw }) {
    scene.add(new THREE.AmbientLight(), new THREE.DirectionalLight());
    ['Basic', 'Lambert', 'Phong', 'Physical', 'Toon'].forEach((name, index) => {
      ball(scene, new THREE[`Mesh${name}Material`]({ color: 'gray' }), 1.3 * (index % 3) - 1.3).translateY(index < 3 ? 0.9 : -0.9).scale.setScalar(0.6);
    });
    scene.add(new THREE.Sprite(new THREE.SpriteMaterial({ color: 'gray', transparent: false })).translateX(1.3).translateY(-0.9));
    await draw();
    modules.tint.applyTo(scene);
    await draw();
  },

  async 'clones, shared values and stacked modules'({ scene, modules, draw }) {
    const first = caster(scene).translateX(-0.8);
    await draw();
    const lean = { value: 0.6 };
    modules.sway.applyTo(first, { lean });
    const second = first.clone().translateX(1.8);
    second.material = first.material.clone();
    scene.add(second);
    await draw();
    lean.value = -0.5;
    await draw();
    modules.tint.applyTo(first);
    modules.tint.applyTo(second, { tint: 'blue' });
    await draw();
    modules.sway.remove(first);
    await draw();
  },

  async 'a texture that comes late, or is of another kind'({ scene, modules, draw }) {
    const mesh = ball(scene, new THREE.MeshBasicMaterial({ color: 'black' }));
    const { uniforms } = modules.tint.applyTo(mesh);
    await draw();
    uniforms.stain.value = dataTexture(SMOOTH);
    await draw();
    uniforms.stain.value = dataTexture({}, PIXELS.slice(64, 128));
    await draw();
  },

  async "the user's own nodes"({ scene, renderer, modules, draw }) {
    const mesh = caster(scene, renderer.isWebGLRenderer ? undefined : new THREE.MeshLambertNodeMaterial({ color: 'orange' }));
    await draw();
    modules.sway.applyTo(mesh);
    if (renderer.isWebGLRenderer) {
      mesh.material.color.setRGB(0, 1, 0);
      mesh.position.y = 0.5;
    } else {
      mesh.material.colorNode = TSL.vec3(0, 1, 0);
      mesh.material.positionNode = TSL.positionLocal.add(TSL.vec3(0, 0.5, 0));
    }
    await draw();
    mesh.material = mesh.material.clone();
    modules.sway.remove(mesh);
    await draw();
  },
};
