import type { Plugin } from 'esbuild';
import type { Options } from './options.js';

export type { Options };
export default function shadergraft(options?: Options): Plugin;
