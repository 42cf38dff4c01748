// Draws variants with real three.js in Chromium, and prints the shaders that reach WebGL.
//
// Its argument is a JSON file such as { "three": FOLDER, "cases": [{ "base": "phong", "variant": { "map": true } }] }.
// It shares no code with the library, and makes each variant as an application would.

import { readFileSync } from 'node:fs';
import { withPage } from './launch.mjs';

async function draw(cases) {
  const THREE = { ...(await import('three')) };
  if (cases.some(({ variant }) => variant.sunLights)) {
    Object.assign(THREE, await import('/three/examples/jsm/lights/SunLight.js'));
    Object.assign(THREE, await import('/three/examples/jsm/lighting/LightProbeGridWebGL.js'));
  }
  const materials = { points: 'Points', sprite: 'Sprite', line: 'LineBasic', dashed: 'LineDashed', shadow: 'Shadow' };
  const lights = { dirLights: 'Directional', pointLights: 'Point', spotLights: 'Spot', hemiLights: 'Hemisphere' };
  lights.sunLights = 'Sun';
  const image = (width, height) => Object.assign(document.createElement('canvas'), { width, height });
  const texture = (made) => Object.assign(made, { needsUpdate: true });
  const renderers = {};
  let sources = [];

  // Compiling is slow, and only the text is wanted.
  for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
    const { getProgramParameter } = prototype;
    prototype.shaderSource = (_, source) => sources.push(source);
    prototype.compileShader = prototype.linkProgram = () => {};
    prototype.getProgramParameter = function (program, name) {
      return name === this.LINK_STATUS || getProgramParameter.call(this, program, name);
    };
  }

  return cases.map(({ base, variant }) => {
    const { logarithmicDepthBuffer = false, toneMapping, fog, environment, shadows = false, ...rest } = variant;
    const { instancing, instanceColor, skinning, morphTargets, clippingPlanes, defines, ...properties } = rest;
    const renderer = (renderers[logarithmicDepthBuffer] ??= new THREE.WebGLRenderer({ logarithmicDepthBuffer }));
    renderer.usual ??= renderer.toneMapping;
    renderer.toneMapping = THREE[toneMapping] ?? renderer.usual;
    renderer.shadowMap.enabled = shadows;
    renderer.localClippingEnabled = true;
    const scene = new THREE.Scene();
    renderer.clippingPlanes = Array.from({ length: variant.globalClippingPlanes ?? 0 }, () => new THREE.Plane());
    renderer.setRenderTarget(variant.renderTarget ? new THREE.WebGLRenderTarget(4, 4) : null);
    if (variant.lightProbeGrids) scene.add(Object.assign(new THREE.LightProbeGridWebGL(), { texture: new THREE.Data3DTexture() }));
    if (fog) scene.fog = new THREE.Fog(0);
    if (environment) {
      scene.environment = texture(new THREE.Texture(image(1024, 512), THREE.EquirectangularReflectionMapping));
    }

    const material = new THREE[`${materials[base] ?? `Mesh${base[0].toUpperCase()}${base.slice(1)}`}Material`]();
    material.defines = { ...material.defines, ...defines };
    if (clippingPlanes) material.clippingPlanes = Array.from({ length: clippingPlanes }, () => new THREE.Plane());
    for (const flag of ['skinning', 'morphTargets']) if (flag in material) material[flag] = variant[flag] ?? false;
    for (const [key, value] of Object.entries(properties)) {
      if (key in lights) {
        for (let i = 0; i < value; i++) {
          const light = new THREE[`${lights[key]}Light`]();
          light.castShadow = shadows && key !== 'hemiLights' && i < value - (variant[`${key}WithoutShadow`] ?? 0);
          if (i < variant.spotLightMaps) light.map = texture(new THREE.Texture(image(4, 4)));
          light.shadow?.mapSize.set(4, 4);
          scene.add(light);
        }
      } else if (key === 'envMap') material[key] = texture(new THREE.CubeTexture(Array(6).fill(image(256, 256))));
      else if (/^map$|^matcap$|Map$/.test(key)) material[key] = texture(new THREE.Texture(image(4, 4)));
      else if (key in material) material[key] = THREE[value] ?? value;
    }
    if (variant.mapVideo) material.map = new THREE.VideoTexture(document.createElement('video'));
    if (variant.mapVideo) material.map.colorSpace = THREE.SRGBColorSpace;
    if (variant.envMapRefraction) material.envMap.mapping = THREE.CubeRefractionMapping;
    if (variant.aoMapChannel) material.aoMap.channel = variant.aoMapChannel;
    // Some releases go on using the last precision that a material named.
    material.precision ??= 'highp';

    const geometry = new (THREE.PlaneBufferGeometry ?? THREE.PlaneGeometry)();
    const { attributes } = geometry;
    const zeros = (size) => new THREE.BufferAttribute(new Float32Array(4 * size), size);
    if (variant.vertexColors) attributes.color = zeros(3);
    if (skinning) Object.assign(attributes, { skinIndex: zeros(4), skinWeight: zeros(4) });
    const targets = () => Array.from({ length: variant.morphTargetsCount ?? 1 }, () => zeros(3));
    if (morphTargets) geometry.morphAttributes.position = targets();
    if (variant.morphNormals) geometry.morphAttributes.normal = targets();
    if (variant.vertexNormals === false) delete attributes.normal;
    let object;
    if (base === 'sprite') object = new THREE.Sprite(material);
    else if (['points', 'line', 'dashed'].includes(base)) {
      delete attributes.normal;
      if (!variant.pointsUvs) delete attributes.uv;
      object = new THREE[base === 'points' ? 'Points' : 'Line'](geometry, material);
    } else if (instancing || instanceColor) object = new THREE.InstancedMesh(geometry, material, 1);
    else object = new THREE[skinning ? 'SkinnedMesh' : 'Mesh'](geometry, material);
    if (instanceColor) object.setColorAt(0, new THREE.Color());
    if (skinning) object.bind(new THREE.Skeleton([new THREE.Bone()]));
    scene.add(Object.assign(object, { frustumCulled: false, receiveShadow: true }));

    // The first frame prepares the environment, and the second makes the material's program last.
    const camera = new THREE.PerspectiveCamera();
    for (let frame = 0; frame < 2; frame++) {
      sources = [];
      material.dispose();
      material.needsUpdate = true;
      // The distance material reads its light from here, where only a shadow pass puts one.
      renderer.properties.get(material).light = new THREE.PointLight();
      renderer.render(scene, camera);
    }
    material.dispose();
    const [vertex, fragment] = sources.slice(-2);
    return { vertex, fragment };
  });
}

const { three, cases } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const site = { folders: { three }, imports: { three: '/three/build/three.module.js' } };
console.log(JSON.stringify(await withPage((page) => page.evaluate(draw, cases), site)));
