// Does random things to a few meshes, and after each holds the picture to a model of what should have come of it.
//
// The picture has a column for each mesh, and then one for each shadow. `lift` chooses the row of a mesh and of its
// shadow, `green` sets that channel, and a foreign hook the blue one.

import * as THREE from 'three';
import * as green from './dist/green.js';
import * as lift from './dist/lift.js';

const [MESHES, ROWS, STEPS] = [3, 3, 100];
const SEEDS = [1, 2, 3, 4];

const renderer = new THREE.WebGLRenderer();
renderer.setSize(2 * MESHES, ROWS);
renderer.shadowMap.enabled = true;
const camera = new THREE.OrthographicCamera(-0.5, 2 * MESHES - 0.5, ROWS - 0.5, -0.5, -10, 10);
const square = new THREE.PlaneGeometry(0.8, 0.8);

/** What the model knows of a material: `lift` is its uniform, if it has that module. */
const STOCK = { lift: undefined, isGreen: false, isBlue: false };

class World {
  scene = new THREE.Scene();
  models = new Map();
  uniforms = [0, 1, 2].map((value) => ({ value }));

  constructor(seed) {
    this.seed = seed;
    this.meshes = Array.from({ length: MESHES }, (_, column) => {
      const material = new THREE.MeshBasicMaterial({ color: 0xff0000, side: THREE.DoubleSide });
      const mesh = Object.assign(new THREE.Mesh(square, material), { castShadow: true });
      this.models.set(material, { ...STOCK });
      mesh.position.set(column, 0, MESHES);
      return mesh;
    });
    const wall = Object.assign(new THREE.Mesh(new THREE.PlaneGeometry(20, 20), new THREE.MeshPhongMaterial()), { receiveShadow: true });
    const light = Object.assign(new THREE.DirectionalLight(0xffffff, 9), { castShadow: true });
    light.position.set(-9, 0, 9);
    light.shadow.mapSize.set(128, 128);
    this.group = new THREE.Group().add(...this.meshes);
    this.scene.add(this.group, wall, light);
  }

  pick(items) {
    this.seed = (this.seed * 48271) % 0x7fffffff;
    return items[(this.seed >> 4) % items.length];
  }

  /** The picture's cells that are not the white wall. */
  expected() {
    const cells = {};
    this.meshes.forEach(({ material }, column) => {
      const { lift, isGreen, isBlue } = this.models.get(material);
      const row = lift?.value ?? 0;
      if (!(isGreen && isBlue)) cells[`${column},${row}`] = `1${+isGreen}${+isBlue}`;
      cells[`${column + MESHES},${row}`] = '000';
    });
    return Object.entries(cells).sort().join(' ');
  }

  drawn() {
    for (let frame = 0; frame < 2; frame++) renderer.render(this.scene, camera);
    const [gl, pixels] = [renderer.getContext(), new Uint8Array(8 * MESHES * ROWS)];
    gl.readPixels(0, 0, 2 * MESHES, ROWS, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    const cells = {};
    for (let at = 0; at < pixels.length / 4; at++) {
      const color = [...pixels.slice(4 * at, 4 * at + 3)].map((level) => +(level > 160)).join('');
      if (color !== '111') cells[`${at % (2 * MESHES)},${Math.floor(at / (2 * MESHES))}`] = color;
    }
    return Object.entries(cells).sort().join(' ');
  }
}

function paintBlue(shader) {
  shader.fragmentShader = shader.fragmentShader.replace('#include <color_fragment>', '$&\ndiffuseColor.b = 1.0;');
}

/** Each takes the world, a mesh, and the model of its material. */
const OPERATIONS = {
  apply(world, mesh, model) {
    model.lift = world.pick(world.uniforms);
    lift.apply(mesh.material, { lift: model.lift });
  },
  applyToAll(world) {
    const uniform = world.pick(world.uniforms);
    for (const { material } of world.meshes) world.models.get(material).lift = uniform;
    lift.applyTo(world.group, { lift: uniform });
  },
  applyToCopy(world, mesh, model) {
    const uniform = world.pick(world.uniforms);
    lift.applyTo(mesh, { lift: uniform }, { clone: true });
    // A copy that was made for this mesh is not copied again.
    world.models.set(mesh.material, { ...model, lift: uniform });
  },
  applyAnother(_, mesh, model) {
    model.isGreen = true;
    green.applyTo(mesh);
  },
  setUniform(world) {
    world.pick(world.uniforms).value = world.pick([0, 1, 2]);
  },
  remove(world, mesh, model) {
    model.lift = undefined;
    lift.remove(world.pick([mesh, mesh.material]));
  },
  removeAnother(_, mesh, model) {
    model.isGreen = false;
    green.remove(mesh);
  },
  cloneMaterial(world, mesh, model) {
    mesh.material = mesh.material.clone();
    // three.js's `clone` drops an assigned hook.
    world.models.set(mesh.material, { ...model, isBlue: false });
  },
  cloneMesh(world, mesh) {
    const clone = mesh.clone();
    world.meshes[world.meshes.indexOf(mesh)] = clone;
    world.group.remove(mesh).add(clone);
  },
  swap(world, mesh) {
    mesh.material = world.pick([...world.models.keys()]);
  },
  assignHook(_, { material }, model) {
    model.isBlue = true;
    Object.assign(material, { onBeforeCompile: paintBlue, needsUpdate: true });
  },
  wrapHook(_, { material }, model) {
    if (model.isBlue) return;
    model.isBlue = true;
    const earlier = material.onBeforeCompile;
    material.onBeforeCompile = function (...args) {
      earlier.apply(this, args);
      paintBlue(...args);
    };
    material.needsUpdate = true;
  },
  dispose(_, mesh) {
    mesh.material.dispose();
    mesh.material.needsUpdate = true;
  },
};

function play(seed) {
  const [world, done] = [new World(seed), []];
  for (let step = 0; step < STEPS; step++) {
    const [name, mesh] = [world.pick(Object.keys(OPERATIONS)), world.pick(world.meshes)];
    done.push(`${name} ${world.meshes.indexOf(mesh)}`);
    OPERATIONS[name](world, mesh, world.models.get(mesh.material));
    // Several steps may fall between two frames.
    if (world.pick([true, false])) continue;
    done.push('draw');
    const [drawn, expected] = [world.drawn(), world.expected()];
    if (drawn !== expected) throw new Error(`drawn:    ${drawn}\nexpected: ${expected}\nafter ${done.join(', ')}`);
  }
}

export default Object.fromEntries(SEEDS.map((seed) => [`seed ${seed}`, () => play(seed)]));
