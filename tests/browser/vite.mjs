// Serves a copy of `examples/vite` as its README says, edits a patch, and prints what the page shows at each step.
//
// Its argument is a JSON file of { "folder": FOLDER, "shadergraft": the binary }.

import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createServer } from 'vite';
import { launch } from './launch.mjs';

const { folder, shadergraft } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const watcher = spawn(shadergraft, ['build', '--watch'], { cwd: folder, stdio: ['ignore', 'ignore', 'pipe'] });
process.on('exit', () => watcher.kill());

/** Waits until the watcher prints something like `pattern`. */
function said(pattern) {
  let text = '';
  return new Promise((resolve, reject) => {
    watcher.stderr.on('data', (more) => pattern.test((text += more)) && resolve());
    setTimeout(() => reject(new Error(`the watcher never said ${pattern}: ${text}`)), 120_000).unref();
  });
}

function edit(from, to) {
  const patch = join(folder, 'aurora.toml');
  writeFileSync(patch, readFileSync(patch, 'utf8').replace(from, to));
}

/** Runs in the page: whether the picture has a pixel in which one channel far outweighs the others. */
async function hasColor(channel) {
  // The drawing buffer is whole only until the end of a frame.
  await new Promise(requestAnimationFrame);
  const context = new OffscreenCanvas(innerWidth, innerHeight).getContext('2d');
  document.querySelectorAll('canvas').forEach((canvas) => context.drawImage(canvas, 0, 0));
  const { data } = context.getImageData(0, 0, innerWidth, innerHeight);
  const others = (at) => [0, 1, 2].filter((other) => other !== channel).map((other) => data[at + other]);
  return data.some((_, at) => at % 4 === 0 && data[at + channel] > 50 + Math.max(...others(at)));
}

await said(/built/);
const options = { root: folder, cacheDir: join(folder, '.vite'), logLevel: 'silent' };
const server = await (await createServer({ ...options, server: { host: '127.0.0.1', port: 0 } })).listen();
const browser = await launch();
try {
  const page = await browser.newPage({ viewport: { width: 96, height: 96 } });
  const [RED, GREEN] = [0, 1];
  const seen = { loads: 0, errors: [] };
  page.on('load', () => seen.loads++);
  page.on('pageerror', (error) => seen.errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && seen.errors.push(message.text()));
  const until = async (channel) => {
    for (const deadline = Date.now() + 60_000; Date.now() < deadline; ) {
      if (await page.evaluate(hasColor, channel)) return true;
    }
    return false;
  };
  await page.goto(server.resolvedUrls.local[0], { timeout: 120_000 });
  seen.atFirst = { green: await until(GREEN), red: await page.evaluate(hasColor, RED) };

  edit('[0.1, 1.0, 0.2]', '[1.0, 0.0]');
  await said(/error/);
  seen.afterMistake = { green: await page.evaluate(hasColor, GREEN) };

  edit('[1.0, 0.0]', '[2.0, 0.0, 0.0]');
  seen.afterEdit = { red: await until(RED), green: await page.evaluate(hasColor, GREEN) };
  console.log(JSON.stringify(seen));
} finally {
  watcher.kill();
  await Promise.all([browser.close(), server.close()]);
}
