#!/usr/bin/env node
// Runs the binary from the optional dependency that the package manager chose for this platform.

import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const name = `@shadergraft/${process.platform}-${process.arch}`;

const child = spawn(findBinary(), process.argv.slice(2), { stdio: 'inherit' });
// A tool that stops `build --watch` signals only this process.
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
  process.on(signal, () => child.kill(signal));
}
child.on('error', (error) => fail(`cannot start the binary of ${name}: ${error.message}`));
child.on('exit', (status, signal) => {
  process.exitCode = status ?? 1;
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
});

function findBinary() {
  if (!require('./package.json').optionalDependencies[name]) {
    fail(`there is no binary for ${process.platform} on ${process.arch}`, 'build one with `cargo install shadergraft`');
  }
  try {
    return require.resolve(`${name}/shadergraft${process.platform === 'win32' ? '.exe' : ''}`);
  } catch {
    fail(
      `the package ${name}, which holds the binary, is not installed`,
      'install again here, without `--omit=optional`; on a Linux without glibc, run `cargo install shadergraft`',
    );
  }
}

/**
 * @param {string} message
 * @param {string} [help]
 * @returns {never}
 */
function fail(message, help) {
  console.error(`error: ${message}${help ? `\nhelp: ${help}` : ''}`);
  process.exit(2);
}
