// The plugin in Vite's dev server, and `<Graft>`.

import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import glsl from 'vite-plugin-glsl';
import { App } from './app.mjs';

test('saves reach the page', async (t) => {
  const app = new App('tests/apps/plugin');
  // This tells the test which process to end.
  const binary = process.env.SHADERGRAFT_BINARY;
  writeFileSync(app.path('binary'), `#!/bin/sh\necho $$ > '${app.path('pid')}'\nexec '${binary}' "$@"\n`, { mode: 0o755 });
  process.env.SHADERGRAFT_BINARY = app.path('binary');
  t.after(() => (process.env.SHADERGRAFT_BINARY = binary));
  const plugins = [await glsl(), (await app.plugin('vite'))()];

  await app.serve('', async (tab) => {
    await tab.shows('420', '030');
    const { loads } = tab;

    await t.test('vite-plugin-glsl keeps the other files', async () => {
      app.write('plain.glsl', 'float plain;');
      await tab.until(async () => (await import('/plain.glsl?import')).default, /^float plain/);
    });

    await t.test('an included file and a patch of the project are followed', async () => {
      await app.save('lib/blue.glsl', '0.0', '0.2');
      await tab.shows('421', '030');
      await app.save('grass.toml', 'lush, 0.0', 'lush, lush');
      await tab.shows('421', '033');
    });

    await t.test('a default changes unless the app has set the value', async () => {
      await app.save('paint.graft.glsl', '0.2;\nuniform float green = 0.4', '0.0;\nuniform float green = 0.6');
      await tab.shows('431', '033');
      await tab.page.evaluate(() => (window.uniforms.green.value = 1));
      await app.save('paint.graft.glsl', 'green = 0.6', 'green = 0.0');
      await app.save('lib/blue.glsl', '0.2', '0.4');
      await tab.shows('452', '033');
    });

    await t.test('the process is started again', async () => {
      const pid = app.read('pid');
      process.kill(Number(pid), 'SIGKILL');
      await app.save('lib/blue.glsl', '0.4', '0.6');
      await tab.shows('453', '033');
      assert.notEqual(app.read('pid'), pid);
    });

    await t.test('an error keeps the picture, and lets others update', async () => {
      await app.save('lib/blue.glsl', '0.6', 'missing');
      await tab.hasOverlay(/cannot find variable `missing`[^]*blue\.glsl:1:23/);
      await app.save('grass.toml', '0.6', '0.8');
      await tab.shows('453', '044');
      await tab.hasOverlay(/blue\.glsl:1/);
      await app.save('lib/blue.glsl', 'missing', '0.8');
      await tab.shows('454', '044');
      await tab.hasOverlay(null);
    });

    await t.test('a file that goes and comes back is followed', async () => {
      rmSync(app.path('lib/blue.glsl'));
      await tab.hasOverlay(/paint\.graft\.glsl:1/);
      app.write('lib/blue.glsl', 'float blue() { return 0.0; }');
      await tab.shows('450', '044');
      await tab.hasOverlay(null);
    });

    await t.test('the proof follows a save', async () => {
      await app.save('grass.toml', 'lush );"', 'lush );\\n#ifdef USE_FOG\\nfogColour;\\n#endif\\n"');
      await tab.hasOverlay(/fogColour[^]*grass\.toml:7/);
      assert.deepEqual([tab.loads, tab.errors], [loads, []]);
    });

    await t.test('a page that is opened meanwhile has the picture and the error', async () => {
      await tab.page.reload();
      await tab.shows('400', '044');
      await tab.hasOverlay(/grass\.toml:7/);
    });
  }, { plugins });
});

test('an effect that is broken from the start is shown once it is mended', async () => {
  const app = new App('tests/apps/plugin');
  await app.save('paint.graft.glsl', 'red, green', 'red, grene');
  await app.serve('', async (tab) => {
    await tab.hasOverlay(/paint\.graft\.glsl:7/);
    await app.save('paint.graft.glsl', 'grene', 'green');
    await tab.shows('420', '030');
  }, { plugins: [(await app.plugin('vite'))()] });
});

test('`?nodes` is for WebGPURenderer, and follows saves too', async () => {
  const app = new App('tests/apps/plugin');
  const config = { plugins: [(await app.plugin('vite'))()], optimizeDeps: { entries: ['nodes.html'] } };
  await app.serve('nodes.html', async (tab) => {
    await tab.shows('420', '555');
    const { loads } = tab;
    await app.save('paint.graft.glsl', 'green = 0.4', 'green = 0.6');
    await tab.shows('430', '555');
    await app.save('lib/blue.glsl', '0.0', '0.2');
    await tab.shows('431', '555');
    assert.equal(tab.loads, loads);
  }, config);
});

test('an effect that has never compiled shows its error, and the page starts once it is mended', async () => {
  const app = new App('tests/apps/plugin');
  await app.save('lib/blue.glsl', '0.0', 'missing');
  await app.serve('', async (tab) => {
    await tab.hasOverlay(/cannot find variable `missing`/);
    const { loads } = tab;
    await sleep(2000);
    assert.equal(tab.loads, loads);
    await app.save('lib/blue.glsl', 'missing', '0.0');
    await tab.shows('420', '030');
  }, { plugins: [await glsl(), (await app.plugin('vite'))()] });
});

test('<Graft> follows its props and children, under strict mode and Suspense', async () => {
  const app = new App('tests/apps/plugin');
  const config = { plugins: [(await app.plugin('vite'))()], optimizeDeps: { include: ['react/jsx-dev-runtime'] } };
  await app.serve('react.html', async (tab) => {
    const set = (props) => tab.page.evaluate((props) => window.set(props), props);
    await tab.shows('555', '222', '000');
    await tab.page.evaluate(() => window.arrive());
    await tab.shows('555', '222', '222');
    await set({ level: 0.6, color: 'red' });
    await tab.shows('555', '333', '300');
    await set({ level: undefined, isSwapped: true });
    await tab.shows('555', '011', '100');
    await app.save('dim.graft.glsl', '*= level', '*= 4.0 * level');
    await tab.shows('555', '044', '400');
    await set({ only: 0 });
    await tab.shows('555', '044', '500');
    await set({ only: 1 });
    await tab.shows('555', '055', '400');
    await set({ clone: false, isSwapped: false, only: undefined });
    await tab.shows('444', '444', '400');
    await set({ isTwice: true });
    await tab.shows('222', '222', '400');
    await set({ isTwice: false });
    await tab.shows('444', '444', '400');
    await set({ isNested: true, level: 0.15 });
    await tab.shows('333', '333', '111');
    await set({ isNested: false, level: undefined });
    await tab.shows('444', '444', '400');
    await set({ isGone: true });
    await tab.shows('555', '555', '500');
    assert.deepEqual([tab.loads, tab.errors], [1, []]);
  }, config);
});
