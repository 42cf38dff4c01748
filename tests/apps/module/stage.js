// A small scene with shadows, and the comparison of its pictures. The camera has no perspective and the light no
// position, so a mesh that a patch has moved looks just like one that was put there.

import * as THREE from 'three';

const SIZE = 48;
const renderer = new THREE.WebGLRenderer();
renderer.setSize(SIZE, SIZE);
renderer.shadowMap.enabled = true;

export class Stage {
  renderer = renderer;
  scene = new THREE.Scene();
  camera = new THREE.OrthographicCamera(-2, 2, 2, -2, 0.1, 20);
  light = Object.assign(new THREE.DirectionalLight(0xffffff, 2), { castShadow: true });
  wall = new THREE.Mesh(new THREE.PlaneGeometry(9, 9), new THREE.MeshLambertMaterial());

  constructor() {
    this.camera.position.set(0, 4, 6);
    this.camera.lookAt(0, 0, 0);
    this.light.position.set(3, 0, 5);
    this.wall.position.z = -1.2;
    this.wall.receiveShadow = true;
    this.scene.add(this.light, this.wall);
  }

  /** The second frame with an object, by which its shadows have to be right. */
  draw(object) {
    this.scene.add(object);
    for (let frame = 0; frame < 2; frame++) renderer.render(this.scene, this.camera);
    this.scene.remove(object);
    const [gl, pixels] = [renderer.getContext(), new Uint8Array(4 * SIZE * SIZE)];
    gl.readPixels(0, 0, SIZE, SIZE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return pixels;
  }
}

export function ball(material = new THREE.MeshStandardMaterial()) {
  return Object.assign(new THREE.Mesh(new THREE.SphereGeometry(0.7, 12, 8), material), { castShadow: true });
}

/** Does to a stock mesh what `mark` and `raise` do by default. */
export function redAndRaised(mesh) {
  mesh.position.z += 0.5;
  mesh.material.color.set('red');
  return mesh;
}

function countDifferences(one, other) {
  return one.filter((level, at) => Math.abs(level - other[at]) > 4).length;
}

/** `wrong` is the picture of the likely fault, and shows that the comparison can fail. */
export function expectPicture(got, wanted, wrong) {
  expect(countDifferences(wanted, wrong) > 60, 'the right picture is like the wrong one');
  expect(countDifferences(got, wanted) <= 12, `${countDifferences(got, wanted)} values differ from the right picture`);
}

export function expect(holds, otherwise) {
  if (!holds) throw new Error(otherwise);
}
