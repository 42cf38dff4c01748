// The examples draw, answer to their sliders and to a save, and pass TypeScript.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { App } from './app.mjs';

/** Runs in the page: the channels that far outweigh the others in some pixel. */
async function strongChannels() {
  // The drawing buffer is whole only until the end of a frame.
  await new Promise(requestAnimationFrame);
  const context = new OffscreenCanvas(innerWidth, innerHeight).getContext('2d');
  context.drawImage(document.querySelector('canvas'), 0, 0);
  const { data } = context.getImageData(0, 0, innerWidth, innerHeight);
  const isStrong = (at, channel) => [0, 1, 2].every((other) => other === channel || data[at + channel] > 60 + data[at + other]);
  return [...'rgb'].filter((_, channel) => data.some((_, at) => at % 4 === 0 && isStrong(at, channel))).join('');
}

test('examples/vite', async () => {
  const app = new App('examples/vite', 'fixtures/day-night');
  await app.serve('', async (tab) => {
    await tab.until(strongChannels, /^gb?$/);
    const { loads } = tab;
    await app.save('aurora.graft.glsl', '0.02, 1.0, 0.04', '1.0, 0.0, 0.0');
    await tab.until(strongChannels, /^rb?$/);
    await tab.page.getByLabel('color').fill('#00ff00');
    await tab.until(strongChannels, /^gb?$/);
    await tab.page.getByLabel('width').fill('0');
    await tab.until(strongChannels, /^b?$/);
    assert.deepEqual([tab.loads, tab.errors], [loads, []]);
  });
  await app.typeCheck();
});

test('examples/react', async () => {
  const app = new App('examples/react', 'fixtures/dissolve');
  await app.serve('', async (tab) => {
    await tab.until(strongChannels, 'r');
    await tab.page.getByLabel('progress').fill('1');
    await tab.until(strongChannels, '');
    assert.deepEqual(tab.errors, []);
  });
  await app.typeCheck();
});

test('examples/webgpu', async () => {
  const app = new App('examples/webgpu');
  await app.serve('', async (tab) => {
    const choose = async (kind, backEnd) => {
      await tab.page.getByLabel('renderer').selectOption(kind);
      await tab.until(() => document.querySelector('output').value, backEnd);
    };
    await tab.until(strongChannels, 'r');
    await choose('webgpu', 'on WebGPU');
    await tab.until(strongChannels, 'r');
    await app.save('flag.graft.glsl', 's.color.rgb = stripe', 's.color.rgb = stripe.bgr');
    await tab.until(strongChannels, 'b');
    await choose('fallback', 'on WebGL 2');
    await tab.until(strongChannels, 'b');
    assert.deepEqual(tab.errors, []);
  });
  await app.typeCheck();
});
