// The plugin in the production builds of each bundler, and the types that it writes.

import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { promisify } from 'node:util';
import * as esbuild from 'esbuild';
import { rollup } from 'rollup';
import * as vite from 'vite';
import glsl from 'vite-plugin-glsl';
import webpack from 'webpack';
import { withPage } from '../browser/launch.mjs';
import { App, Tab } from './app.mjs';

const app = new App('tests/apps/plugin');
const input = app.path('main.js');
const WEBPACK = {
  context: app.root,
  entry: input,
  output: { path: app.path('webpack'), filename: 'main.js', module: true },
  experiments: { outputModule: true },
  externals: ['three'],
  // These are for the app's other files.
  module: { rules: [{ test: /\.glsl$/, type: 'asset/source', loader: './string-loader.cjs' }] },
};

/** Each writes `NAME/main.js`, and leaves three.js out of it, which would take most of the time. */
const BUNDLERS = {
  async vite(plugin) {
    const rollupOptions = { input, external: ['three'], output: { entryFileNames: 'main.js' } };
    const build = { outDir: 'vite', rollupOptions };
    await vite.build({ root: app.root, logLevel: 'silent', plugins: [plugin, await glsl()], build });
  },

  async rollup(plugin) {
    const bundle = await rollup({ input, external: ['three'], plugins: [plugin] });
    await bundle.write({ file: app.path('rollup/main.js') });
  },

  async esbuild(plugin) {
    const options = { absWorkingDir: app.root, bundle: true, format: 'esm', logLevel: 'silent', loader: { '.glsl': 'text' } };
    await esbuild.build({ ...options, entryPoints: [input], external: ['three'], outdir: 'esbuild', plugins: [plugin] });
  },

  async webpack(plugin) {
    const stats = await promisify(webpack)({ ...WEBPACK, mode: 'production', plugins: [plugin] });
    if (stats.hasErrors()) throw new Error(stats.toString('errors-only'));
  },
};

/** Calls `use` with a `Tab` that has run what a bundler has written. */
function withBundle(name, use) {
  const folders = { app: app.root, three: `${app.top}/node_modules/three` };
  return withPage(async (page) => {
    await page.evaluate((url) => import(url), `/app/${name}/main.js`);
    await use(new Tab(page));
  }, { folders, imports: { three: '/three/build/three.module.js' } });
}

for (const [name, bundle] of Object.entries(BUNDLERS)) {
  test(`${name} makes a page that draws, and fails on an error that only the proof finds`, async () => {
    const plugin = await app.plugin(name);
    await bundle(plugin());
    await withBundle(name, (tab) => tab.shows('420', '030'));

    const patch = app.read('grass.toml');
    await app.save('grass.toml', '0.0 );"', '0.0 );\\n#ifdef USE_FOG\\nfogColour;\\n#endif\\n"');
    await assert.rejects(bundle(plugin()), /fogColour[^]*grass\.toml:7/).finally(() => app.write('grass.toml', patch));
  });
}

test("webpack's hot updates change the picture, also after an error", async (t) => {
  app.write('hot.js', "import './main.js';\nwindow.update = () => import.meta.webpackHot.check(true);");
  const plugins = [(await app.plugin('webpack'))(), new webpack.HotModuleReplacementPlugin()];
  // Outside watch mode, only this file tells one run what the last has made.
  const recordsPath = app.path('records.json');
  const compiler = webpack({ ...WEBPACK, entry: './hot.js', mode: 'development', devtool: false, plugins, recordsPath });
  const hasErrors = async () => (await promisify(compiler.run).call(compiler)).hasErrors();
  const original = app.read('lib/blue.glsl');
  t.after(() => app.write('lib/blue.glsl', original));

  assert.equal(await hasErrors(), false);
  await withBundle('webpack', async (tab) => {
    await tab.shows('420', '030');
    for (const [from, to, isWrong, color] of [['0.0', 'missing', true, '420'], ['missing', '0.4', false, '422']]) {
      await app.save('lib/blue.glsl', from, to);
      compiler.purgeInputFileSystem();
      assert.equal(await hasErrors(), isWrong);
      await tab.page.evaluate(() => window.update());
      await tab.shows(color, '030');
    }
  });
});

test('a configuration in CommonJS gets the webpack plugin', () => {
  assert.equal(typeof createRequire(input)('shadergraft/webpack')().apply, 'function');
});

test('an unknown material is an error that names the right one', async () => {
  const options = { absWorkingDir: app.root, bundle: true, write: false, logLevel: 'silent' };
  const stdin = { contents: "import 'virtual:shadergraft/gras';", resolveDir: app.root };
  await assert.rejects(esbuild.build({ ...options, stdin, plugins: [(await app.plugin('esbuild'))()] }), /no material `gras`[^]*`grass`/);
});

test('TypeScript knows the uniforms of each import, and the props of <Graft>', async () => {
  const options = { absWorkingDir: app.root, bundle: true, write: false, packages: 'external', logLevel: 'silent' };
  await esbuild.build({ ...options, entryPoints: ['uses.tsx'], plugins: [(await app.plugin('esbuild'))()] });
  await app.typeCheck();
});

test("a file of the user's is not overwritten by types", async () => {
  app.write('paint.graft.glsl.d.ts', 'mine');
  await BUNDLERS.esbuild((await app.plugin('esbuild'))());
  assert.equal(app.read('paint.graft.glsl.d.ts'), 'mine');
});
