// Runs the cases of `module-cases.mjs` in Chromium, and prints what each gives for each three.js release.
//
// Its argument is a JSON file of { "folder": FOLDER, "releases": { "r188": FOLDER } }. The first folder has the
// builds of `tests/modules` as `r188`, and as `r188-changed` after a change to a patch.

import { readFileSync } from 'node:fs';
import { withPage } from './launch.mjs';

const { folder, releases } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const folders = { ...releases, built: folder, tests: import.meta.dirname };
const results = await withPage((page) => page.evaluate(async (names) => {
  const { runCases } = await import('/tests/module-cases.mjs');
  const results = {};
  for (const name of names) results[name] = await runCases(name);
  return results;
}, Object.keys(releases)), { folders });
console.log(JSON.stringify(results));
