// A scratch app with the npm package installed, and a page that shows it. `SHADERGRAFT_BINARY` names the binary.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual, promisify } from 'node:util';
import { createServer } from 'vite';
import { launch } from '../browser/launch.mjs';

const REPOSITORY = join(import.meta.dirname, '../..');
const PACKAGES = join(REPOSITORY, 'tests/node_modules');
const PATIENCE = 120_000;

export class App {
  /** Copies folders of the repository, of which the first is the app. */
  constructor(...folders) {
    // The space is there to be tested.
    this.top = realpathSync(mkdtempSync(join(tmpdir(), 'shadergraft app ')));
    process.on('exit', () => rmSync(this.top, { recursive: true, force: true }));
    const filter = (path) => !/\/(node_modules|dist)$/.test(path);
    for (const folder of folders) cpSync(join(REPOSITORY, folder), join(this.top, folder), { recursive: true, filter });
    this.root = join(this.top, folders[0]);

    const installed = join(this.top, 'node_modules');
    mkdirSync(installed);
    for (const name of readdirSync(PACKAGES)) {
      if (!name.startsWith('.')) symlinkSync(join(PACKAGES, name), join(installed, name));
    }
    cpSync(join(REPOSITORY, 'npm'), join(installed, 'shadergraft'), { recursive: true });
  }

  path(file) {
    return join(this.root, file);
  }

  read(file) {
    return readFileSync(this.path(file), 'utf8');
  }

  write(file, text) {
    writeFileSync(this.path(file), text);
  }

  /** Replaces some text of a file, and gives the time at which it did. */
  async save(file, from, to) {
    const text = this.read(file);
    if (!text.includes(from)) throw new Error(`${file} has no \`${from}\``);
    // File watchers take two changes in quick succession for one.
    await sleep(200);
    const now = Date.now();
    this.write(file, text.replace(from, to));
    return now;
  }

  /** The default export of one of the package's entries, as the app would import it. */
  async plugin(bundler) {
    this.write(`${bundler}.entry.mjs`, `export { default } from 'shadergraft/${bundler}';`);
    return (await import(pathToFileURL(this.path(`${bundler}.entry.mjs`)))).default;
  }

  /** Runs a program in the app's folder. A failure has all that it printed. */
  async run(program, ...args) {
    try {
      return await promisify(execFile)(program, args, { cwd: this.root });
    } catch (error) {
      throw new Error(`${error.message}\n${error.stdout}`);
    }
  }

  shadergraft(...args) {
    return this.run(process.env.SHADERGRAFT_BINARY, ...args);
  }

  typeCheck() {
    return this.run(join(PACKAGES, '.bin/tsc'));
  }

  /** Calls `use` with a `Tab` on a page of Vite's dev server. */
  async serve(path, use, config = {}) {
    const options = { root: this.root, cacheDir: join(this.top, 'node_modules/.vite'), logLevel: 'silent', ...config };
    const server = await createServer({ ...options, server: { host: '127.0.0.1', port: 0 } });
    try {
      await server.listen();
      const scanned = await dependenciesOf(server);
      await withTab(server.resolvedUrls.local[0] + path, use);
      // For one that its scan has missed, Vite may reload the page at any moment, and the test would fail by chance.
      const missed = (await dependenciesOf(server)).filter((name) => !scanned.includes(name));
      assert.deepEqual(missed, [], `list these in \`optimizeDeps.include\`: ${missed}`);
    } finally {
      await server.close();
    }
  }
}

/** The packages that Vite bundles for the page, as far as it knows them. */
async function dependenciesOf(server) {
  const optimizer = server.environments.client.depsOptimizer;
  await optimizer.scanProcessing;
  return Object.keys({ ...optimizer.metadata.optimized, ...optimizer.metadata.discovered });
}

async function withTab(url, use) {
  const browser = await launch();
  try {
    const tab = new Tab(await browser.newPage({ viewport: { width: 128, height: 96 } }));
    await tab.page.goto(url, { timeout: PATIENCE });
    await use(tab);
  } finally {
    await browser.close();
  }
}

export class Tab {
  loads = 0;
  /** Uncaught exceptions and console errors. */
  errors = [];

  constructor(page) {
    this.page = page;
    page.on('load', () => this.loads++);
    page.on('pageerror', (error) => this.errors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && this.errors.push(message.text()));
  }

  /** Waits until `read(argument)`, which runs in the page, gives what is wanted. */
  async until(read, wanted, argument) {
    let got;
    for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await sleep(20)) {
      got = await this.page.evaluate(read, argument).catch((error) => error.message);
      if (wanted instanceof RegExp ? wanted.test(got) : isDeepStrictEqual(got, wanted)) return;
    }
    throw new Error(`the page has ${JSON.stringify(got)}, and not ${wanted}\n${this.errors.join('\n')}`);
  }

  /** Waits for the canvas to have these colours side by side. Each is three digits, in fifths of full brightness. */
  shows(...colors) {
    return this.until(readColors, colors, colors.length);
  }

  /** Waits for Vite's overlay to match a pattern, or with `null` to go. */
  hasOverlay(pattern) {
    const read = () => document.querySelector('vite-error-overlay')?.shadowRoot.querySelector('.window').textContent ?? null;
    return this.until(read, pattern);
  }
}

function readColors(count) {
  const canvas = document.querySelector('canvas');
  const context = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d', { willReadFrequently: true });
  context.drawImage(canvas, 0, 0);
  return Array.from({ length: count }, (_, index) => {
    const { data } = context.getImageData(((index + 0.5) / count) * canvas.width, canvas.height / 2, 1, 1);
    return [...data.slice(0, 3)].map((level) => Math.round(level / 51)).join('');
  });
}
