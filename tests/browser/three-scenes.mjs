// Draws the scenes of a project with real three.js in Chromium, and writes each as `<scene>.png` in its folder.
//
// Its argument is a JSON file of { "three": FOLDER, "folder": FOLDER, "project": the project file's contents }.
// It shares no code with the library. A material with patches comes from its module, built in the folder's `dist`.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withPage } from './launch.mjs';

async function draw({ materials, scenes }) {
  const THREE = await import('three');
  const capital = (word) => word[0].toUpperCase() + word.slice(1);
  const classes = { points: ['Points', 'Points'], sprite: ['Sprite', 'Sprite'], dashed: ['LineDashed', 'Line'] };

  async function texture(description, mapping) {
    const { file, ...properties } = description.file ? description : { file: description };
    const image = Object.assign(new Image(), { src: `/project/${file}` });
    await image.decode();
    return Object.assign(await assign(new THREE.Texture(image, mapping), properties), { needsUpdate: true });
  }

  async function assign(target, properties) {
    for (const [key, value] of Object.entries(properties)) {
      if (key === 'envMap') target[key] = await texture(value, THREE.EquirectangularReflectionMapping);
      else if (value.file || /\.png$/.test(value)) target[key] = await texture(value);
      else if (key === 'clippingPlanes') target[key] = [new THREE.Plane().setComponents(...value)];
      else if (Array.isArray(value)) (target[key].position ?? target[key]).fromArray(value);
      else if (typeof value === 'object') await assign(target[key], value);
      else if (target[key]?.isColor) target[key].set(value);
      else target[key] = THREE[value] ?? value;
    }
    target.updateProjectionMatrix?.();
    return target;
  }

  async function patched({ uniforms = {}, ...mesh }) {
    const module = materials[mesh.material].patches && (await import(`/project/dist/${mesh.material}.js`));
    const made = await object(mesh, module?.createMaterial?.());
    const value = async (given) => (given.file || /\.png$/.test(given) ? texture(given) : given);
    const values = await Promise.all(Object.entries(uniforms).map(async ([name, given]) => [name, await value(given)]));
    module?.applyTo(made, Object.fromEntries(values));
    return made;
  }

  async function object({ material: name, geometry: solid, properties = {}, instances, ...rest }, own) {
    const { base = 'basic' } = materials[name];
    const [materialClass, objectClass] = classes[base] ?? [`Mesh${capital(base)}`, 'Mesh'];
    const material = await assign(own ?? new THREE[`${materialClass}Material`](), properties);
    if (base === 'sprite') return assign(new THREE.Sprite(material), rest);
    const type = capital(solid.type);
    const geometry = new (THREE[`${type}BufferGeometry`] ?? THREE[`${type}Geometry`])(...(solid.args ?? []));
    if (base === 'dashed') return assign(new THREE.Line(geometry.toNonIndexed(), material).computeLineDistances(), rest);
    if (!instances) return assign(new THREE[objectClass](geometry, material), rest);
    const mesh = new THREE.InstancedMesh(geometry, material, instances.length);
    instances.forEach(({ position, rotation = [0, 0, 0], color = 'white', ...attributes }, i) => {
      const matrix = new THREE.Matrix4().makeRotationFromEuler(new THREE.Euler(...rotation));
      mesh.setMatrixAt(i, matrix.setPosition(...position));
      if (instances.some((instance) => instance.color)) mesh.setColorAt(i, new THREE.Color(color));
      for (const [key, value] of Object.entries(attributes)) {
        const values = new Float32Array(instances.flatMap((instance) => instance[key]));
        geometry.setAttribute(key, new THREE.InstancedBufferAttribute(values, value.length ?? 1));
      }
    });
    return assign(mesh, rest);
  }

  async function lamp({ type, target, ...properties }) {
    const addOn = async (name) => (await import(`/three/examples/jsm/lights/${name}.js`))[name];
    if (type === 'rectArea') (await addOn('RectAreaLightUniformsLib')).init();
    const Light = type === 'sun' ? await addOn('SunLight') : THREE[type === 'probe' ? 'LightProbe' : `${capital(type)}Light`];
    const light = await assign(new Light(), properties);
    if (target && type === 'rectArea') light.lookAt(...target);
    else if (target) light.target.position.fromArray(target);
    return light;
  }

  const pictures = {};
  for (const [name, { size, background, environment, lights = [], meshes, ...rest }] of Object.entries(scenes)) {
    const { logarithmicDepthBuffer, stencil, ...settings } = rest.renderer ?? {};
    const renderer = new THREE.WebGLRenderer({ logarithmicDepthBuffer, stencil });
    renderer.setSize(...size);
    renderer.shadowMap.enabled = lights.some((light) => light.castShadow);
    renderer.localClippingEnabled = true;
    await assign(renderer, settings);
    const scene = new THREE.Scene();
    scene.background = new THREE.Color(background ?? 0);
    if (environment) scene.environment = await texture(environment, THREE.EquirectangularReflectionMapping);
    if (rest.fog) scene.fog = await assign(new THREE.Fog(), rest.fog);
    for (const light of await Promise.all(lights.map(lamp))) scene.add(light, light.target ?? new THREE.Group());
    for (const mesh of meshes) scene.add(await patched(mesh));
    const { position = [0, 0, 5], lookAt = [0, 0, 0], fov = 45 } = rest.camera ?? {};
    const camera = new THREE.PerspectiveCamera(fov, size[0] / size[1], 0.1, 100);
    camera.position.fromArray(position);
    camera.lookAt(...lookAt);
    renderer.render(scene, camera);
    pictures[name] = renderer.domElement.toDataURL().split(',')[1];
    renderer.forceContextLoss();
  }
  return pictures;
}

const { three, folder, project } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const site = { folders: { three, project: folder }, imports: { three: '/three/build/three.module.js' } };
const pictures = await withPage((page) => page.evaluate(draw, project), site);
for (const [name, png] of Object.entries(pictures)) writeFileSync(join(folder, `${name}.png`), png, 'base64');
console.log(JSON.stringify(Object.keys(pictures)));
