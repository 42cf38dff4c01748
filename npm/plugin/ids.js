// What an app imports, and the ids under which bundlers know those modules.
//
// An id is a real file with a query, so that the module's own imports are resolved from there. The query also keeps
// it from plugins that take every `.glsl` file.

import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/**
 * @typedef {object} Source
 * @property {string} file A lone effect, or a project file.
 * @property {string} [material] One of a project's.
 * @property {'js' | 'nodes'} target
 */

export const EFFECT = /\.graft\.glsl(\?nodes)?$/;
export const VIRTUAL = /^virtual:shadergraft\/([^?]+)(\?nodes)?$/;
/** What the plugin loads. `?raw`, `?url` and the like are the bundler's. */
export const LOADED = /\.graft\.glsl(\?nodes)?$|[?&]shadergraft(=|&|$)/;
/** The files of those ids, for a bundler whose filters do not see a query. */
export const LOADED_FILE = /\.graft\.glsl$|\.toml$/;

const PROJECT_FILE = 'shadergraft.toml';

/** @param {Source} source */
export function idOf({ file, material, target }) {
  // Dev servers decode a URL on its way, and so would not keep a name that is escaped.
  const name = material === undefined ? '' : `=${Buffer.from(material).toString('hex')}`;
  return `${file}?shadergraft${name}${target === 'nodes' ? '&nodes' : ''}`;
}

/**
 * @param {string} id One that `LOADED` matches.
 * @returns {Source}
 */
export function sourceOf(id) {
  const [file, query] = id.split('?');
  const parameters = new URLSearchParams(query);
  const name = parameters.get('shadergraft');
  const material = name ? Buffer.from(name, 'hex').toString() : undefined;
  return { file: resolve(file), material, target: parameters.has('nodes') ? 'nodes' : 'js' };
}

/**
 * The id of `virtual:shadergraft/NAME`.
 *
 * @param {string} request
 * @param {string | undefined} importer
 * @param {string} root
 * @param {string} [project] The plugin's option.
 */
export function resolveVirtual(request, importer, root, project) {
  const [, material, nodes] = VIRTUAL.exec(request) ?? [];
  const file = project ? namedProject(resolve(root, project)) : nearestProject(resolve(root, dirname(importer ?? '')));
  if (!file) {
    const looked = project ? `"${project}" is not a project` : `there is no ${PROJECT_FILE} above the importing file`;
    throw new Error(`cannot import ${request}: ${looked}. Say where it is, as in shadergraft({ project: 'shaders' }).`);
  }
  return idOf({ file, material, target: nodes ? 'nodes' : 'js' });
}

/** @param {string} path */
function namedProject(path) {
  const file = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, PROJECT_FILE) : path;
  return existsSync(file) ? file : undefined;
}

/**
 * @param {string} folder
 * @returns {string | undefined}
 */
function nearestProject(folder) {
  const file = resolve(folder, PROJECT_FILE);
  if (existsSync(file)) return file;
  return dirname(folder) === folder ? undefined : nearestProject(dirname(folder));
}
