// Lints all the JavaScript of the repository. Patterns are relative to its root, where tests/run starts eslint.

import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['**/target/', '**/dist/', 'tests/first-release/', 'tests/hooks/'] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-var': 'error',
      'prefer-const': ['error', { destructuring: 'all' }],
      'no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  // What is under src/ runs in QuickJS or in a user's page, so it gets only the language's own globals.
  { files: ['benches/**', 'scripts/**', 'npm/**', 'tests/**', '**/*.config.*'], languageOptions: { globals: globals.node } },
  { files: ['editors/**'], languageOptions: { sourceType: 'commonjs', globals: globals.node } },
  { files: ['examples/**', 'tests/**'], languageOptions: { globals: globals.browser } },
];
