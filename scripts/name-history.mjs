// Writes src/check/help/history.tsv: which releases of three.js have each name, and what took the place of those that went.
//
//   node scripts/name-history.mjs [CACHE]
//
// It needs npm and tar, and keeps every release from r100 on in the folder CACHE.

import { writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readNames } from './name-history/names.mjs';
import { loadRelease, versions } from './name-history/releases.mjs';
import { successors } from './name-history/successors.mjs';

/** @typedef {{ kind: string, name: string, first: number, last: number | null, successors: string[] }} Life */

const cache = process.argv[2] ?? join(tmpdir(), 'three-releases');
const releases = versions();

/** @type {Life[]} */
const lives = [];
/** @type {Map<string, Life>} */
const living = new Map();
/** @type {import('./name-history/names.mjs').Names | undefined} */
let before;
for (const [revision, version] of releases) {
  const names = readNames(await loadRelease(version, cache));
  const gone = [...living.keys()].filter((key) => !names.kinds.has(key));
  const heirs = before ? successors(gone, before, names) : new Map();
  for (const key of gone) {
    Object.assign(living.get(key) ?? {}, { last: revision - 1, successors: heirs.get(key) ?? [] });
    living.delete(key);
  }
  for (const [key, kind] of names.kinds) {
    if (living.has(key)) continue;
    const life = { kind, name: key, first: revision, last: null, successors: [] };
    living.set(key, life);
    lives.push(life);
  }
  before = names;
}

const revisions = [...releases.keys()];
const bare = (/** @type {string} */ key) => key.replace(/[<>]/g, '');
const rows = lives
  .filter(({ first, last }) => first > revisions[0] || last !== null)
  .map(({ kind, name, first, last, successors }) =>
    [bare(name), kind, first, last ?? '', successors.map(bare).join(' ')].join('\t').trimEnd(),
  );
const header = `# Made by scripts/name-history.mjs from three.js r${revisions[0]} to r${revisions.at(-1)}. Do not edit.
# name, kind, first revision, last revision, successors. A name that every release has is left out.
`;
writeFileSync(new URL('../src/check/help/history.tsv', import.meta.url), `${header}${rows.sort().join('\n')}\n`);
