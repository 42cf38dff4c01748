// Tokenises a TOML text with the VS Code extension's grammars, in VS Code's own engine, and prints each token's scopes.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';

const { text } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const read = (path) => JSON.parse(readFileSync(new URL(`../../editors/vscode/${path}`, import.meta.url), 'utf8'));
const contributed = read('package.json').contributes.grammars;

// TOML's grammar comes from another extension. This is as much of it as bears on ours.
const toml = {
  scopeName: 'source.toml',
  patterns: [{ name: 'comment.toml', match: '#.*' }, { name: 'string.toml', begin: `('''|"""|'|")`, end: '\\1' }],
};
const grammars = [toml, ...contributed.map(({ path }) => read(path))];

await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve('vscode-oniguruma/release/onig.wasm')));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => grammars.find(({ scopeName }) => scopeName === scope),
  getInjections: (scope) => contributed.filter(({ injectTo }) => injectTo?.includes(scope)).map(({ scopeName }) => scopeName),
});
const grammar = await registry.loadGrammar('source.toml');

const scopes = {};
let state = textmate.INITIAL;
for (const line of text.split('\n')) {
  const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
  for (const token of tokens) scopes[line.slice(token.startIndex, token.endIndex).trim()] = token.scopes.at(-1);
  state = ruleStack;
}
console.log(JSON.stringify(scopes));
