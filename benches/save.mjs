// Times the way from a save to the new picture in Vite's dev server.
//
//   SHADERGRAFT_BINARY=$PWD/target/release/shadergraft node benches/save.mjs

/* global window, document, requestAnimationFrame */

import { setTimeout as sleep } from 'node:timers/promises';
import { App } from '../tests/apps/app.mjs';

const app = new App('tests/apps/plugin');

/** Runs in the page. `window.changed` becomes the time of the first frame in which the picture is another. */
function watchPicture() {
  const gl = document.querySelector('canvas').getContext('webgl2');
  const read = () => {
    const pixels = new Uint8Array(4 * gl.drawingBufferWidth);
    gl.readPixels(0, 0, gl.drawingBufferWidth, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return pixels.join();
  };
  const before = read();
  window.changed = new Promise((resolve) => {
    const look = () => (read() === before ? requestAnimationFrame(look) : resolve(Date.now()));
    look();
  });
}

await app.serve('', async (tab) => {
  await tab.shows('420', '030');
  const saves = {
    'an effect for every base': (level) => app.save('lib/blue.glsl', app.read('lib/blue.glsl'), `float blue() { return ${level}; }`),
    'a TOML patch': (level) => app.save('grass.toml', /lush, [\d.]+/.exec(app.read('grass.toml'))[0], `lush, ${level}`),
  };
  for (const [name, save] of Object.entries(saves)) {
    const times = [];
    for (let step = 1; step <= 9; step++) {
      // The proof of the last save is over by then, as it is for a person.
      await sleep(3000);
      await tab.page.evaluate(watchPicture);
      const saved = await save(`0.${step}`);
      times.push((await tab.page.evaluate(() => window.changed)) - saved);
    }
    times.sort((one, other) => one - other);
    console.log(`${name}: median ${times[4]} ms, least ${times[0]} ms`);
  }
}, { plugins: [(await app.plugin('vite'))()] });
