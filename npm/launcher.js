#!/usr/bin/env node
// The `shadergraft` command of the npm package.

import { spawn } from 'node:child_process';
import { findBinary } from './binary.js';

try {
  launch(findBinary());
} catch (error) {
  fail(/** @type {Error} */ (error).message);
}

/** @param {string} binary */
function launch(binary) {
  const child = spawn(binary, process.argv.slice(2), { stdio: 'inherit' });
  // A tool that stops `build --watch` signals only this process. On Windows the console tells the binary too, and
  // `kill` would end it at once, in the middle of its writing. There this process only has to outlive it.
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    process.on(signal, () => {
      if (process.platform !== 'win32') child.kill(signal);
    });
  }
  child.on('error', (error) => fail(`cannot start ${binary}: ${error.message}`));
  child.on('exit', (status, signal) => {
    process.exitCode = status ?? 1;
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  });
}

/** @param {string} message */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}
