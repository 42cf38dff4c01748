// Fetches releases of three.js, and asks each for its chunks and prefixes with shadergraft's own scripts.

import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

/** @typedef {{ chunks: Record<string, string>, programs: string[], prefixes: string[], written: string[] }} Release */

const OLDEST = 100;

// What three.js expects of a browser, where Node lacks it.
const browser = { navigator: { userAgent: '' }, WebGLRenderingContext: class {}, WebGL2RenderingContext: class {} };
Object.assign(globalThis, Object.fromEntries(Object.entries(browser).filter(([name]) => !(name in globalThis))));

/**
 * The last version of each revision, oldest first.
 *
 * @returns {Map<number, string>}
 */
export function versions() {
  /** @type {string[]} */
  const all = JSON.parse(run('npm', ['view', 'three', 'versions', '--json']));
  const found = all.flatMap((version) => {
    const [, revision, patch] = /^0\.(\d+)\.(\d+)$/.exec(version)?.map(Number) ?? [];
    return revision >= OLDEST ? [{ revision, patch, version }] : [];
  });
  found.sort((a, b) => a.revision - b.revision || a.patch - b.patch);
  return new Map(found.map(({ revision, version }) => [revision, version]));
}

/**
 * @param {string} version
 * @param {string} cache
 * @returns {Promise<Release>}
 */
export async function loadRelease(version, cache) {
  const folder = join(cache, version);
  if (!existsSync(join(folder, 'build'))) {
    mkdirSync(folder, { recursive: true });
    const archive = run('npm', ['pack', '--silent', `three@${version}`], folder).trim();
    run('tar', ['xzf', archive, '--strip-components=1', 'package/build'], folder);
    rmSync(join(folder, archive));
  }
  // The scripts sit inside a package called `three`, so that is what they import.
  const workshop = join(folder, 'workshop');
  cpSync(new URL('../../src/library/three/js', import.meta.url), workshop, { recursive: true });
  cpSync(join(folder, 'build'), workshop, {
    recursive: true,
    filter: (path) => /(build|three\.(module|core)\.js)$/.test(path),
  });
  const manifest = { name: 'three', type: 'module', exports: './three.module.js' };
  writeFileSync(join(workshop, 'package.json'), JSON.stringify(manifest));
  const three = await import(pathToFileURL(join(workshop, 'index.js')).href);

  const loud = globalThis.console;
  globalThis.console = new Proxy(loud, { get: () => () => {} });
  try {
    /** @type {[string, Record<string, string>][]} */
    const bases = three.bases();
    const programs = bases.flatMap(([, tops]) => Object.values(tops));
    const written = writtenMacros(join(folder, 'build'));
    return { chunks: three.chunks, programs, prefixes: bases.flatMap(([base]) => prefixes(three, { base })), written };
  } finally {
    globalThis.console = loud;
    rmSync(workshop, { recursive: true });
  }
}

/**
 * The macros that the renderer can write into a prefix. Each line of one is a string of its own in the build.
 *
 * @param {string} build
 */
function writtenMacros(build) {
  const files = readdirSync(build).filter((name) => /^three\.(module|core)\.js$/.test(name));
  const code = files.map((name) => readFileSync(join(build, name), 'utf8')).join('\n');
  return [...code.matchAll(/'#define ([A-Z]\w*)/g)].map(([, name]) => name);
}

/**
 * The prefixes of a base with every map and tone mapping on, which bring all that a prefix can declare.
 *
 * @param {any} three The exports of src/library/three/js/index.js.
 * @param {{ base: string }} kind
 * @returns {string[]}
 */
function prefixes(three, kind) {
  /** @type {{ name: string, values: unknown[] }[]} */
  const all = three.features({ kind, pass: 'color', features: {} });
  const adding = all.filter(({ name, values }) => /^(map|matcap)$|Map$/.test(name) || values[0] === 0.5);
  const on = adding.map(({ name, values }) => [name, values[0]]);
  const features = { ...Object.fromEntries(on), toneMapping: 'LinearToneMapping' };
  const [{ vertex, fragment }] = three.programs(
    { kind, pass: 'color', features, defines: {} },
    { vertex: '', fragment: '' },
  );
  return [vertex, fragment];
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {string} [cwd]
 */
function run(program, args, cwd) {
  return execFileSync(program, args, { cwd, encoding: 'utf8' });
}
