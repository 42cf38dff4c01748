// Writes two tables in src/check/help. history.tsv says which releases of three.js have each name, and what took the
// place of those that went; forms.tsv, which names changed their type or their parameters.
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
/** @type {Map<string, { first: number, last: number, forms: string }[]>} The runs of releases that agree on a name. */
const eras = new Map();
/** @type {Set<string>} */
const tested = new Set();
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
  for (const [name, set] of names.forms) {
    const [known, forms] = [eras.get(name) ?? [], [...set].sort().join('\t')];
    const latest = known.at(-1);
    if (latest?.forms === forms && before?.forms.has(name)) latest.last = revision;
    else eras.set(name, [...known, { first: revision, last: revision, forms }]);
  }
  for (const name of names.tested) tested.add(name);
  before = names;
}

const revisions = [...releases.keys()];
const bare = (/** @type {string} */ key) => key.replace(/[<>#]/g, '');
const rows = lives
  .filter(({ first, last }) => first > revisions[0] || last !== null)
  .filter(({ kind, name }) => kind !== 'switch' || tested.has(name))
  .map(({ kind, name, first, last, successors }) =>
    [bare(name), kind, first, last ?? '', successors.map(bare).join(' ')].join('\t').trimEnd(),
  );
write('history', 'name, kind, first revision, last revision, successors. A name that every release has is left out.', rows);

const changed = [...eras].filter(([, known]) => new Set(known.map(({ forms }) => forms)).size > 1);
const formRows = changed.flatMap(([name, known]) =>
  known.map(({ first, last, forms }) => [name, first, last === revisions.at(-1) ? '' : last, forms].join('\t')),
);
write('forms', 'name, first revision, last revision, then each type or list of parameters that it has there.', formRows);

/**
 * @param {string} table
 * @param {string} columns
 * @param {string[]} lines
 */
function write(table, columns, lines) {
  const made = `Made by scripts/name-history.mjs from three.js r${revisions[0]} to r${revisions.at(-1)}. Do not edit.`;
  const text = [`# ${made}`, `# ${columns}`, ...lines.sort(), ''].join('\n');
  writeFileSync(new URL(`../src/check/help/${table}.tsv`, import.meta.url), text);
}
