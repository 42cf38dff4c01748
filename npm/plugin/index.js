// The bundler plugin: `NAME.graft.glsl` and `virtual:shadergraft/NAME` become modules.

import { createUnplugin } from 'unplugin';
import { Compiler, errorOf, warningsOf } from './compiler.js';
import { usesTypeScript, writeDeclarations } from './declarations.js';
import { DevServer, isFile } from './dev-server.js';
import { EFFECT, idOf, LOADED, LOADED_FILE, resolveVirtual, sourceOf, VIRTUAL } from './ids.js';

/** @import { Purpose } from './compiler.js' */
/** @import { Source } from './ids.js' */
/** @import { Options } from './options.js' */

/**
 * One process for each app, since a framework may make several bundlers for it.
 *
 * @type {Map<string, Compiler>}
 */
const compilers = new Map();

export const plugin = createUnplugin((/** @type {Options | undefined} */ options = {}, meta) => {
  const isWebpack = meta.framework === 'webpack';
  let root = isWebpack ? meta.webpack.compiler.context : process.cwd();
  /** @type {DevServer | undefined} */
  let devServer;
  /**
   * Under webpack's hot updates, each id's last module that passed.
   *
   * @type {Map<string, string>}
   */
  const lastGood = new Map();

  /** @type {(source: Source, purpose: Purpose) => ReturnType<Compiler['compile']>} */
  async function compile(source, purpose) {
    const compiler = compilers.get(root) ?? new Compiler(root);
    compilers.set(root, compiler);
    const answer = await compiler.compile(source, purpose);
    if (answer.types && (options.types ?? usesTypeScript(root))) {
      const text = writeDeclarations(source, answer.types, root);
      if (text) answer.diagnostics.push({ severity: 'warning', message: text, text });
    }
    return answer;
  }

  /**
   * Vite's and Rollup's, which can ask the other plugins where a file is.
   *
   * @this {import('rollup').PluginContext}
   * @param {string} request
   * @param {string | undefined} importer
   */
  async function resolveId(request, importer) {
    if (VIRTUAL.test(request)) return withSlashes(resolveVirtual(request, importer, root, options.project));
    if (!EFFECT.test(request)) return null;
    const [path, query] = request.split('?');
    const found = await this.resolve(path, importer, { skipSelf: true });
    return found && idOf({ file: found.id.split('?')[0], target: query ? 'nodes' : 'js' });
  }

  return {
    name: 'shadergraft',
    enforce: 'pre',
    load: {
      filter: { id: isWebpack ? LOADED_FILE : LOADED },
      async handler(id) {
        if (!LOADED.test(id)) return null;
        if (devServer) return devServer.load(id);
        const isHot = isWebpack && meta.webpack.compiler.options.mode === 'development';
        const answer = await compile(sourceOf(id), isHot ? 'serve' : 'bundle');
        for (const path of answer.dependencies.filter(isFile)) this.addWatchFile(path);
        for (const warning of warningsOf(answer)) this.warn(warning);
        if (!answer.module) {
          // Rollup would take `loc` for a place in the module. esbuild's and webpack's `error` return.
          this.error(errorOf(answer, root).message);
          return lastGood.get(id) ?? '';
        }
        if (!isHot) return answer.module;
        lastGood.set(id, `${answer.module}\nif (import.meta.webpackHot) import.meta.webpackHot.accept();\n`);
        return lastGood.get(id);
      },
    },

    rollup: { resolveId },
    vite: {
      resolveId: /** @type {any} */ (resolveId),
      configResolved(config) {
        root = config.root;
      },
      configureServer(server) {
        devServer = new DevServer(server, compile);
      },
      // The dev server updates these modules itself, once it knows that they pass.
      handleHotUpdate({ modules }) {
        const others = modules.filter(({ id }) => !devServer?.serves(id));
        if (others.length < modules.length) return others;
      },
      closeBundle() {
        if (!devServer) return;
        devServer.close();
        // After a restart, the new server is running by now and may be waiting for the process.
        compilers.get(root)?.stopIfIdle();
      },
    },
    esbuild: {
      loader: 'js',
      onLoadFilter: LOADED_FILE,
      setup(build) {
        root = build.initialOptions.absWorkingDir ?? root;
        build.onResolve({ filter: /^virtual:shadergraft\// }, ({ path: request, importer }) => {
          try {
            const [path, query] = resolveVirtual(request, importer, root, options.project).split('?');
            return { path, suffix: `?${query}` };
          } catch (error) {
            // What is thrown would be shown at a line of esbuild's, and not at the import.
            return { errors: [{ text: /** @type {Error} */ (error).message }] };
          }
        });
      },
    },
    webpack(compiler) {
      compiler.hooks.normalModuleFactory.tap('shadergraft', (factory) => {
        // webpack takes `virtual:` for the scheme of a URL, and asks no resolver about it.
        factory.hooks.beforeResolve.tap('shadergraft', (data) => {
          if (!VIRTUAL.test(data.request)) return;
          data.request = resolveVirtual(data.request, data.contextInfo.issuer, root, options.project);
        });
        // An app's rules for all its `.glsl` or `.toml` files are not for these modules.
        factory.hooks.afterResolve.tap('shadergraft', ({ createData: module }) => {
          if (!LOADED.test(module.resource ?? '')) return;
          module.loaders = module.loaders?.filter(({ options }) => Object(options).plugin?.name === 'shadergraft');
        });
      });
      // The last rule that gives a type wins.
      const type = 'javascript/auto';
      compiler.options.module.rules.push({ test: LOADED_FILE, resourceQuery: /^\?shadergraft=/, type });
      compiler.options.module.rules.push({ test: EFFECT, resourceQuery: /^(\?nodes)?$/, type });
    },
  };
});

/** @param {string} id */
function withSlashes(id) {
  return process.platform === 'win32' ? id.replaceAll('\\', '/') : id;
}
