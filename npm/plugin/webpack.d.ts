import type { WebpackPluginInstance } from 'webpack';
import type { Options } from './options.js';

export type { Options };
export default function shadergraft(options?: Options): WebpackPluginInstance;
