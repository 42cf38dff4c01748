import * as THREE from 'three';
import * as air from 'virtual:shadergraft/air';
import * as globe from 'virtual:shadergraft/globe';
import dayUrl from '../../fixtures/day-night/textures/day.png';
import nightUrl from '../../fixtures/day-night/textures/night.png';
import * as aurora from './aurora.graft.glsl';
import { addSliders } from './sliders.js';

function load(url: string) {
  const texture = new THREE.TextureLoader().load(url);
  texture.colorSpace = THREE.SRGBColorSpace;
  return texture;
}

const ground = new THREE.MeshPhongMaterial({ map: load(dayUrl) });
addSliders(globe.controls, globe.apply(ground, { nightMap: load(nightUrl) }).uniforms);

const sky = new THREE.MeshPhongMaterial({
  color: '#70b0ff',
  emissive: '#102050',
  transparent: true,
  blending: THREE.AdditiveBlending,
});
air.apply(sky);
const { uniforms } = aurora.apply(sky);
addSliders(aurora.controls, uniforms);

const planet = new THREE.Mesh(new THREE.SphereGeometry(1, 64, 32), ground);
planet.add(new THREE.Mesh(new THREE.SphereGeometry(1 / 0.95, 64, 32), sky));
planet.rotation.x = 0.4;
const sun = new THREE.DirectionalLight('#fff6e8', 4.5);
sun.position.set(-5, 1.6, 0.9);
const scene = new THREE.Scene().add(planet, sun, new THREE.AmbientLight('#a0b8ff', 0.3));
const camera = new THREE.PerspectiveCamera(24);
camera.position.z = 6;

const renderer = new THREE.WebGLRenderer({ antialias: true });
document.body.append(renderer.domElement);

function resize() {
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
resize();
addEventListener('resize', resize);

renderer.setAnimationLoop((milliseconds) => {
  uniforms.time.value = milliseconds / 1000;
  planet.rotation.y = milliseconds / 10000;
  renderer.render(scene, camera);
});
