// Finds the binary: the one that `SHADERGRAFT_BINARY` names, or that of the optional dependency for this platform.

import { createRequire } from 'node:module';
import { resolve } from 'node:path';

const require = createRequire(import.meta.url);

/** Throws an error that says what to do, if there is none. */
export function findBinary() {
  const named = process.env.SHADERGRAFT_BINARY;
  // A bare name is looked for in `PATH`.
  if (named) return /[\\/]/.test(named) ? resolve(named) : named;

  const name = `@shadergraft/${process.platform}-${process.arch}`;
  if (!require('./package.json').optionalDependencies?.[name]) {
    throw new Error(
      `there is no binary for ${process.platform} on ${process.arch}\n` +
        'help: build one with `cargo install shadergraft`, and name it in SHADERGRAFT_BINARY',
    );
  }
  try {
    return require.resolve(`${name}/shadergraft${process.platform === 'win32' ? '.exe' : ''}`);
  } catch {
    throw new Error(
      `the package ${name}, which holds the binary, is not installed\n` +
        'help: install again here, without `--omit=optional`; on a Linux without glibc, run ' +
        '`cargo install shadergraft`, and name that binary in SHADERGRAFT_BINARY',
    );
  }
}
