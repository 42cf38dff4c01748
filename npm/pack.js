// Packs the npm packages: one for each binary, and `shadergraft`, which depends on them all as optional.
//
//   node npm/pack.js OUT linux-x64=target/release/shadergraft [darwin-arm64=...]

import { execSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

const [out, ...pairs] = process.argv.slice(2);
const binaries = pairs.map((pair) => /^(\w+)-(\w+)=(.+)$/.exec(pair) ?? usage());
if (binaries.length === 0) usage();

// Cargo.toml is the one place that has the version and the description.
const metadata = execSync('cargo metadata --no-deps --format-version 1', { cwd: ROOT, encoding: 'utf8' });
const { packages } = JSON.parse(metadata);
const crate = packages.find((/** @type {{ name: string }} */ { name }) => name === 'shadergraft');
const { version, description, license, keywords } = crate;
const shared = { version, license, repository: crate.repository ?? undefined };

/** @type {Record<string, string>} */
const optionalDependencies = {};
for (const [, os, cpu, binary] of binaries) {
  const name = `@shadergraft/${os}-${cpu}`;
  const manifest = {
    name,
    ...shared,
    description: `The shadergraft binary for ${os} on ${cpu}. Install the package shadergraft, which chooses one.`,
    os: [os],
    cpu: [cpu],
    libc: os === 'linux' ? ['glibc'] : undefined,
    // Yarn would otherwise keep it in a zip file, from which it cannot run.
    preferUnplugged: true,
  };
  pack(manifest, [], (folder) => {
    const path = join(folder, os === 'win32' ? 'shadergraft.exe' : 'shadergraft');
    cpSync(binary, path, { dereference: true });
    chmodSync(path, 0o755);
  });
  optionalDependencies[name] = version;
}
const launcher = JSON.parse(readFileSync(join(ROOT, 'npm/package.json'), 'utf8'));
pack({ ...launcher, ...shared, description, keywords, optionalDependencies }, ['README.md', 'schemas'], (folder) => {
  for (const path of ['launcher.js', 'binary.js', 'plugin', 'react']) {
    cpSync(join(ROOT, 'npm', path), join(folder, path), { recursive: true });
  }
});

/**
 * @param {object} manifest
 * @param {string[]} copied Paths in the repository that the package holds too.
 * @param {(folder: string) => void} fill Adds the rest.
 */
function pack(manifest, copied, fill) {
  const folder = mkdtempSync(join(tmpdir(), 'shadergraft-'));
  try {
    writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
    for (const path of ['LICENSE-APACHE', 'LICENSE-MIT', ...copied]) {
      cpSync(join(ROOT, path), join(folder, path), { recursive: true });
    }
    fill(folder);
    mkdirSync(out, { recursive: true });
    const env = { ...process.env, npm_config_pack_destination: resolve(out) };
    execSync('npm pack --loglevel=warn', { cwd: folder, env, stdio: 'inherit' });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** @returns {never} */
function usage() {
  console.error('usage: node npm/pack.js OUT PLATFORM-ARCH=BINARY...');
  process.exit(2);
}
