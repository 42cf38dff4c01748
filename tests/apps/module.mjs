// Builds the modules of `module/`, and runs the cases there in Chromium.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { build, transform } from 'esbuild';
import { withPage } from '../browser/launch.mjs';
import { App } from './app.mjs';

const app = new App('tests/apps/module');
await app.shadergraft('build');
await app.shadergraft('build', 'latest.toml');

const RUNS = [
  ['neighbours.jsx', 'three'],
  ['promises.js', 'three'],
  ['model.js', 'three'],
  ['model.js', 'three-r107'],
];

for (const [file, three] of RUNS) {
  test(`${file} on ${three}`, async (t) => {
    const options = { absWorkingDir: app.root, bundle: true, format: 'esm', jsx: 'automatic', logLevel: 'error' };
    const outfile = `${three}-${file}.js`;
    await build({ ...options, entryPoints: [file], outfile, alias: three === 'three' ? {} : { three }, loader: { '.ttf': 'dataurl' } });

    const folders = { app: app.root };
    await withPage(async (page) => {
      const names = await page.evaluate(async (url) => Object.keys((window.cases = (await import(url)).default)), `/app/${outfile}`);
      assert.notEqual(names.length, 0);
      for (const name of names) await t.test(name, async () => assert.deepEqual(await page.evaluate(runCase, name), []));
    }, { folders });
  });
}

/** Runs in the page, and gives the console errors that the case has not taken. */
async function runCase(name) {
  const errors = [];
  console.error = (...words) => errors.push(words.join(' '));
  await window.cases[name](errors);
  return errors;
}

test('the module of a short patch is small, minified and gzipped', async (t) => {
  for (const [name, most] of Object.entries({ unshadowed: 5000, mark: 5800, raise: 6400 })) {
    const { code } = await transform(app.read(`latest/${name}.js`), { minify: true, format: 'esm' });
    const size = gzipSync(code, { level: 9 }).length;
    t.diagnostic(`${name}: ${size} bytes`);
    assert.ok(size < most, `${name} has ${size} bytes`);
  }
});

test('a module has an included file once, without its comments', () => {
  const module = app.read('latest/noisy.js');
  for (const head of ['taylorInvSqrt(in vec4 r)', 'snoise(in vec3 v)']) assert.equal(module.split(head).length, 2, head);
  assert.doesNotMatch(module, /contributors:/);
});

test('a build for several libraries makes only modules', async () => {
  await assert.rejects(app.shadergraft('build', '--target', 'js,glsl'), /only the targets `js` and `nodes`\n --> shadergraft.toml:2/);
  await assert.rejects(app.shadergraft('build', '--library', 'builtin', '--library', 'three'), /needs three.js/);
  assert.match(app.read('dist/lift.js'), /revisions: \[107, 188\]/);
});
