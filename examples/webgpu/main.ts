import * as THREE from 'three';
import { WebGPURenderer } from 'three/webgpu';
import * as flagForWebGl from './flag.graft.glsl';
import * as flagForWebGpu from './flag.graft.glsl?nodes';

// Both modules read this one object.
const time = { value: 0 };

function createScene(effect: typeof flagForWebGl | typeof flagForWebGpu) {
  const cloth = new THREE.MeshStandardMaterial({ side: THREE.DoubleSide });
  const flag = new THREE.Mesh(new THREE.PlaneGeometry(3, 2, 60, 40), cloth);
  flag.castShadow = true;
  effect.applyTo(flag, { time });

  const wall = new THREE.Mesh(new THREE.PlaneGeometry(40, 40), new THREE.MeshStandardMaterial({ color: '#b8c0c8' }));
  wall.position.z = -1;
  wall.receiveShadow = true;

  const sun = new THREE.DirectionalLight('white', 2.5);
  sun.position.set(-2, 2, 4);
  sun.castShadow = true;
  sun.shadow.mapSize.set(1024, 1024);
  return new THREE.Scene().add(flag, wall, sun, new THREE.AmbientLight('white', 0.7));
}

async function createRenderer(kind: string) {
  if (kind === 'webgl') return new THREE.WebGLRenderer({ antialias: true });
  return new WebGPURenderer({ antialias: true, forceWebGL: kind === 'fallback' }).init();
}

const choice = document.querySelector('select')!;
const camera = new THREE.PerspectiveCamera(40).translateZ(6);
let renderer: THREE.WebGLRenderer | WebGPURenderer | undefined;

function resize() {
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
  renderer?.setSize(innerWidth, innerHeight);
}

async function start() {
  choice.disabled = true;
  renderer?.setAnimationLoop(null);
  renderer?.dispose();
  const current = (renderer = await createRenderer(choice.value));
  const scene = createScene(current instanceof WebGPURenderer ? flagForWebGpu : flagForWebGl);
  current.shadowMap.enabled = true;
  resize();
  current.setAnimationLoop((now) => {
    time.value = now / 1000;
    current.render(scene, camera);
  });
  document.querySelector('main')!.replaceChildren(current.domElement);
  // WebGPURenderer falls back to WebGL 2 by itself in a browser that has no WebGPU.
  const isWebGpu = current.coordinateSystem === THREE.WebGPUCoordinateSystem;
  document.querySelector('output')!.value = isWebGpu ? 'on WebGPU' : 'on WebGL 2';
  choice.disabled = false;
}

addEventListener('resize', resize);
choice.addEventListener('change', start);
await start();
