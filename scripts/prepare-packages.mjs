// Makes a checkout fit to pack. A package holds the README but not what it links to, so each link and picture is pointed
// at the repository as it is at a tag. Cargo.toml gets the repository's address, and the npm packages take it from there.
//
//   node scripts/prepare-packages.mjs CHECKOUT https://github.com/OWNER/NAME TAG

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const [checkout, repository, tag] = process.argv.slice(2);
if (!tag) {
  console.error('usage: node scripts/prepare-packages.mjs CHECKOUT REPOSITORY TAG');
  process.exit(2);
}

// Code comes first, so that what only looks like a link in it is passed over.
const CODE_OR_LINK = /^```[^]*?^```|`[^`\n]*`|(?<opening>\]\(|\b(?:src|href)="|^\[[^\]\n]+\]: )(?<target>[^\s)"]+)/gm;

rewrite('README.md', (text) =>
  text.replace(CODE_OR_LINK, (whole, opening, target) => (target ? opening + absolute(target) : whole)),
);
rewrite('Cargo.toml', (text) =>
  text.replace(/^\[package\]\n(repository = .*\n)?/m, () => `[package]\nrepository = ${JSON.stringify(repository)}\n`),
);

/** @param {string} target */
function absolute(target) {
  if (/^(#|\w+:)/.test(target)) return target;
  const isPicture = /\.(png|jpe?g|gif|svg|webp)$/.test(target);
  return `${repository}/${isPicture ? 'raw' : 'blob'}/${tag}/${target.replace(/^\.?\//, '')}`;
}

/**
 * @param {string} name
 * @param {(text: string) => string} change
 */
function rewrite(name, change) {
  const path = join(checkout, name);
  writeFileSync(path, change(readFileSync(path, 'utf8')));
}
