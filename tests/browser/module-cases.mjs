// What the modules of `tests/modules` must do in a browser. `modules.mjs` loads this into the page.

/** Gives `ok` or a fault for each case. */
export async function runCases(release) {
  const threeUrl = new URL(`/${release}/build/three.module.js`, location).href;
  const THREE = await import(threeUrl);
  const read = async (path) => (await fetch(`/built/${path}`)).text();
  // An import map could give the page only one release.
  const load = async (name, build = release) => {
    const code = (await read(`${build}/${name}.js`)).replace("from 'three'", `from '${threeUrl}'`);
    return import(URL.createObjectURL(new Blob([code], { type: 'text/javascript' })));
  };
  const [paint, blue, shift, kinds, own, raw] = await Promise.all(
    ['paint', 'blue', 'shift', 'kinds', 'own', 'raw'].map((name) => load(name)),
  );
  const changedPaint = await load('paint', `${release}-changed`);
  const stockChunks = JSON.stringify(THREE.ShaderChunk);

  const renderer = new THREE.WebGLRenderer();
  renderer.setSize(8, 8);
  const gl = renderer.getContext();
  const sources = [];
  gl.shaderSource = (shader, source) => {
    sources.push(source);
    Object.getPrototypeOf(gl).shaderSource.call(gl, shader, source);
  };
  const camera = new THREE.PerspectiveCamera();
  camera.position.z = 2;
  const square = (material) => new THREE.Mesh(new (THREE.PlaneBufferGeometry ?? THREE.PlaneGeometry)(), material);
  const basic = () => new THREE.MeshBasicMaterial({ color: 0 });
  const draw = (scene) => {
    const pixel = new Uint8Array(4);
    renderer.render(scene, camera);
    gl.readPixels(4, 4, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    return [...pixel.slice(0, 3)];
  };
  const shows = (material, color) => equal(draw(new THREE.Scene().add(square(material))), color);
  const setBlue = (level) => (shader) => {
    shader.fragmentShader = shader.fragmentShader.replace('#include <fog_fragment>', `$&\ngl_FragColor.b = ${level};`);
  };

  /** A box that casts its shadow on the middle of a white wall, and is itself behind the camera. */
  function shadowScene() {
    const caster = new THREE.Mesh(new (THREE.BoxBufferGeometry ?? THREE.BoxGeometry)(), new THREE.MeshPhongMaterial());
    Object.assign(caster, { castShadow: true, receiveShadow: true, frustumCulled: false });
    caster.material.defines = { MINE: 2 };
    caster.position.z = 3;
    const wall = Object.assign(square(new THREE.MeshPhongMaterial()), { receiveShadow: true });
    const lights = [new THREE.DirectionalLight(0xff0000, 99), new THREE.PointLight(0x00ff00, 999)];
    lights.forEach((light) => Object.assign(light, { castShadow: true }).position.set(0, 0, 5));
    renderer.shadowMap.enabled = true;
    return { caster, scene: new THREE.Scene().add(caster, wall, ...lights) };
  }

  const cases = {
    'uniforms are live, and can be shared'() {
      const [material, other, clock] = [basic(), new THREE.MeshStandardMaterial(), { value: 0.6 }];
      const { uniforms } = paint.apply(material);
      shows(material, [51, 0, 0]);
      uniforms.red.value = 0.4;
      shows(material, [102, 0, 0]);
      equal([material, other].map((one) => paint.apply(one, { red: clock }).uniforms.red === clock), [true, true]);
      shows(material, [153, 0, 0]);
      shows(other, [153, 0, 0]);
    },
    'uniforms outlive a return to a cached program'() {
      const material = basic();
      const { uniforms } = paint.apply(material);
      for (const [level, dithering] of [[1, false], [0, true], [0.4, false]]) {
        Object.assign(material, { dithering, needsUpdate: true });
        uniforms.red.value = level;
        if (dithering) draw(new THREE.Scene().add(square(material)));
        else shows(material, [255 * level, 0, 0]);
      }
    },
    'modules have programs of their own, and stack'() {
      const [one, other] = [basic(), basic()];
      const { uniforms } = paint.apply(one);
      blue.apply(other);
      shows(one, [51, 0, 0]);
      shows(other, [0, 0, 255]);
      equal(blue.apply(one).uniforms.red === uniforms.red, true);
      shows(one, [51, 0, 204]);
    },
    'applying again replaces the patch and keeps the uniforms'() {
      const material = basic();
      const { uniforms } = paint.apply(material, { red: 0.4 });
      for (const [module, red] of [[paint, 102], [changedPaint, 204], [paint, 102]]) {
        equal(module.apply(material).uniforms.red === uniforms.red, true);
        shows(material, [red, 0, 0]);
      }
    },
    'an earlier hook runs, and tells programs apart'() {
      const [one, other, calls] = [basic(), basic(), []];
      one.onBeforeCompile = function (shader, given) {
        calls.push(this === one && given === renderer);
        setBlue('0.2')(shader);
      };
      other.onBeforeCompile = (shader) => setBlue('0.4')(shader);
      [one, other].forEach((material) => paint.apply(material));
      shows(one, [51, 0, 51]);
      shows(other, [51, 0, 102]);
      equal(calls, [true]);
      for (const level of one.constructor.prototype.customProgramCacheKey ? [0.6, 0.8] : []) {
        const keyed = Object.assign(basic(), { onBeforeCompile: setBlue(level), customProgramCacheKey: () => level });
        paint.apply(keyed);
        shows(keyed, [51, 0, 255 * level]);
      }
    },
    'a later hook may wrap the patch, and is kept when it is replaced'() {
      const material = basic();
      paint.apply(material);
      const earlier = material.onBeforeCompile;
      material.onBeforeCompile = (shader) => [earlier(shader), setBlue('1.0')(shader)];
      shows(material, [51, 0, 255]);
      changedPaint.apply(material);
      shows(material, [102, 0, 255]);
    },
    'a clone is patched, and can have its own values'() {
      const material = Object.assign(new THREE.MeshStandardMaterial(), { defines: { STANDARD: '', GREEN: '0.4' } });
      const { uniforms } = paint.apply(material);
      const clone = material.clone().clone();
      uniforms.red.value = 0.6;
      shows(clone, [153, 102, 0]);
      paint.apply(clone, { red: 1 });
      shows(clone, [255, 102, 0]);
      shows(material, [153, 102, 0]);
      equal(material.userData, {});
    },
    'a clone with values shares no uniform with its original'() {
      const material = basic();
      const original = kinds.apply(material).uniforms;
      const { uniforms } = kinds.apply(material.clone(), { basis: [0, 0, 0.3, 0, 0, 0, 0, 0, 0] });
      equal(uniforms.cell, original.cell);
      equal(Object.keys(uniforms).filter((name) => uniforms[name] === original[name]), []);
      equal(uniforms.cell.value.tint === original.cell.value.tint, false);
    },
    'the clone of a class that patches itself is driven by its own uniforms'() {
      class Painted extends THREE.MeshBasicMaterial {
        levels = paint.apply(this).uniforms;
      }
      const material = new Painted({ color: 0 });
      material.levels.red.value = 0.4;
      const clone = material.clone();
      shows(clone, [102, 0, 0]);
      clone.levels.red.value = 1;
      shows(clone, [255, 0, 0]);
      shows(material, [102, 0, 0]);
    },
    'a patched material may copy another'() {
      const material = new THREE.MeshStandardMaterial();
      paint.apply(material);
      shows(material.copy(new THREE.MeshStandardMaterial()), [51, 0, 0]);
    },
    'every type of uniform reaches the shader'() {
      const material = basic();
      const { uniforms } = kinds.apply(material);
      shows(material, [102, 153, 255]);
      const cell = { value: 0.4, tint: new THREE.Color() };
      kinds.apply(material, { cell, basis: [0, 0, 0.3, 0, 0, 0, 0, 0, 0] });
      equal([uniforms.cell.value === cell, uniforms.basis.value instanceof THREE.Matrix3], [true, true]);
      shows(material, [204, 204, 255]);
    },
    'own sources become a material'() {
      const material = own.createMaterial({ mine: [0.2, 0.4] });
      material.uniforms.red.value = 0.4;
      shows(material, [51, 102, 153]);
      shows(material.clone(), [51, 102, 153]);
      const fogged = Object.assign(new THREE.Scene().add(square(material)), { fog: new THREE.Fog(0x00ff00, 0, 1) });
      equal(draw(fogged), [0, 255, 153]);
      const group = new THREE.Group().add(square(material), square(new THREE.ShaderMaterial()));
      equal(own.applyTo(group).skipped.length, 1);
      const complete = raw.createMaterial();
      shows(complete, [51, 102, 0]);
      Object.assign(complete, { defines: { GREEN: '0.8' }, needsUpdate: true });
      shows(complete, [51, 204, 0]);
    },
    'applyTo patches what matches, once'() {
      const [shared, lambert, physical] = [basic(), new THREE.MeshLambertMaterial(), new THREE.MeshPhysicalMaterial()];
      const group = new THREE.Group().add(square(shared), square([lambert, shared]), square(physical), square(lambert));
      const { uniforms, skipped } = paint.applyTo(group, { red: 1 });
      equal([skipped.length, skipped[0] === lambert], [1, true]);
      uniforms.red.value = 0.8;
      shows(shared, [204, 0, 0]);
      shows(physical, [204, 0, 0]);
    },
    'shadows follow the patch'() {
      const { caster, scene } = shadowScene();
      const { uniforms } = shift.applyTo(caster);
      equal(draw(scene), [0, 0, 0]);
      uniforms.shift.value.x = 1.2;
      equal(draw(scene), [255, 255, 0]);
      renderer.shadowMap.enabled = false;
    },
    'a mesh with a cloned material gets its own shadow'() {
      const { caster, scene } = shadowScene();
      const other = caster.clone();
      shift.applyTo(new THREE.Group().add(caster, other));
      other.material = other.material.clone();
      shift.applyTo(other, { shift: [1.2, 0, 0] });
      equal(draw(scene.add(caster)), [0, 0, 0]);
      equal(draw(scene.remove(caster).add(other)), [255, 255, 0]);
      renderer.shadowMap.enabled = false;
    },
    'mistakes are clear errors, and change nothing'() {
      throws(() => paint.apply(new THREE.PointsMaterial()), /"paint" is for a MeshBasicMaterial .* a PointsMaterial/);
      throws(() => paint.apply(square(basic())), /applyTo/);
      throws(() => paint.apply(basic(), { rde: 1 }), /no uniform "rde". It has red/);
      equal(JSON.stringify(THREE.ShaderChunk) === stockChunks, true);
    },
    // The cases above have drawn each of these programs.
    async 'the text that reaches WebGL is the text that was checked'() {
      const ignored = /\/\/.*|#define SHADER_(NAME|TYPE).*|#version 100/g;
      // A material's own defines may come before the patch's.
      const inOrder = (defines) => defines.trim().split(/\n\s*/).sort().join('\n') + '\n';
      const tokens = (text) => text.replace(ignored, '').replace(/(#define .*\s+)+/g, inOrder).match(/\w+|\S/g).join(' ');
      const drawn = sources.map(tokens);
      for (const { files } of JSON.parse(await read(`${release}/manifest.json`)).programs) {
        for (const path of Object.values(files.glsl)) {
          if (!drawn.includes(tokens(await read(`${release}/${path}`)))) throw new Error(`${path} was not drawn`);
        }
      }
    },
  };

  const results = {};
  for (const [name, run] of Object.entries(cases)) {
    results[name] = await Promise.resolve().then(run).then(() => 'ok', (error) => error.stack);
  }
  renderer.forceContextLoss();
  return results;
}

function equal(actual, expected) {
  const [is, wanted] = [JSON.stringify(actual), JSON.stringify(expected)];
  if (is !== wanted) throw new Error(`${is} is not ${wanted}`);
}

function throws(run, pattern) {
  try {
    run();
  } catch (error) {
    if (pattern.test(error.message)) return;
    throw error;
  }
  throw new Error(`nothing like ${pattern} was thrown`);
}
