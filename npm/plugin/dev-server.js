// Keeps the modules of Vite's dev server current: a quick answer to each save, the proof behind it, and the overlay.

import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorOf, warningsOf } from './compiler.js';
import { sourceOf } from './ids.js';

/** @import { Answer, Purpose } from './compiler.js' */
/** @import { Source } from './ids.js' */

/** @typedef {ReturnType<typeof errorOf>} Fault */
/**
 * @typedef {object} Served One module.
 * @property {string} id
 * @property {number} version Counts the changes of its files.
 * @property {Promise<boolean>} [update] The work on the newest change.
 * @property {Promise<Answer>} [proof] The newest that was asked for.
 * @property {Set<string>} dependencies
 * @property {string} [module] The last good one, which pages have.
 * @property {Fault} [error]
 * @property {string} [warned] What has been logged for it.
 */

/** How long the saves have to stop before the proof starts, in milliseconds. */
const PAUSE = 400;
/** How long a page gets to take one message before the next that depends on it. */
const SETTLING = 50;

export class DevServer {
  /** @type {Map<string, Served>} */
  #served = new Map();

  /**
   * @param {import('vite').ViteDevServer} server
   * @param {(source: Source, purpose: Purpose) => Promise<Answer>} compile
   */
  constructor(server, compile) {
    this.server = server;
    this.compile = compile;
    server.watcher.on('all', (event, path) => {
      if (!event.endsWith('Dir')) this.#noteChange(resolve(path));
    });
    server.ws.on('connection', () => this.#showStandingError());
  }

  /**
   * While there is an error, a page that is opened gets the last good module, and the overlay.
   *
   * @param {string} id
   */
  async load(id) {
    const served = this.#served.get(id) ?? this.#serve(id);
    for (let awaited; awaited !== served.update; ) await (awaited = served.update);
    if (served.error && !served.module) throw Object.assign(new Error(), payloadOf(served.error));
    return `${served.module}\nif (import.meta.hot) import.meta.hot.accept();\n`;
  }

  /** @param {string | null} id */
  serves(id) {
    return this.#served.has(`${id}`);
  }

  /** @param {string} id */
  #serve(id) {
    /** @type {Served} */
    const served = { id, version: 0, dependencies: new Set([sourceOf(id).file]) };
    this.#served.set(id, served);
    served.update = this.#compileQuickly(served);
    return served;
  }

  /** @param {string} path */
  #noteChange(path) {
    for (const served of this.#served.values()) {
      // A folder of chunks is a dependency too.
      if (served.dependencies.has(path) || served.dependencies.has(dirname(path))) this.#update(served, path);
    }
  }

  /**
   * @param {Served} served
   * @param {string} changed
   */
  async #update(served, changed) {
    const { module: earlier, error } = served;
    served.update = this.#compileQuickly(served, changed);
    if (!(await served.update)) return;
    if (served.error) return this.#report(served.error);

    const { moduleGraph, ws } = this.server;
    const node = moduleGraph.getModuleById(served.id);
    if (node) moduleGraph.invalidateModule(node);
    // A page that has failed to load the module has not started.
    if (!earlier || !node) return ws.send({ type: 'full-reload' });
    if (error || served.module !== earlier) await this.server.reloadModule(node);
    // Any update clears the overlay, which another module may still need.
    await sleep(SETTLING);
    this.#showStandingError();
  }

  /**
   * Brings `served` up to date, and starts the proof. Gives false if a later change has taken over.
   *
   * @param {Served} served
   * @param {string} [changed]
   */
  async #compileQuickly(served, changed) {
    const version = ++served.version;
    if (changed) await written(changed);
    const answer = await this.#ask(sourceOf(served.id), 'serve');
    if (served.version !== version) return false;

    // What has failed may not have come to read all its files.
    served.dependencies = new Set([...(answer.module ? [] : served.dependencies), ...answer.dependencies]);
    this.server.watcher.add(answer.dependencies.filter(isFile));
    served.error = answer.module ? undefined : errorOf(answer, this.server.config.root);
    served.module = answer.module ?? served.module;
    if (answer.module) this.#prove(served);
    return true;
  }

  /** @param {Served} served */
  async #prove(served) {
    const { version } = served;
    const isStale = () => served.version !== version || !this.#served.has(served.id);
    await sleep(PAUSE, undefined, { ref: false });
    // Proofs would otherwise queue up behind a slow one.
    await served.proof;
    if (isStale()) return;
    const answer = await (served.proof = this.#ask(sourceOf(served.id), 'prove'));
    if (isStale()) return;

    const warnings = warningsOf(answer).join('\n\n');
    if (warnings && warnings !== served.warned) this.server.config.logger.warn(`\n${warnings}\n`);
    served.warned = warnings;
    if (answer.module) return;
    served.error = errorOf(answer, this.server.config.root);
    this.#report(served.error);
  }

  /** @param {Fault} error */
  #report(error) {
    this.server.config.logger.error(`\n${error.message}\n`);
    this.#showStandingError(error);
  }

  /** @param {Fault} [newest] It is preferred to those of other modules. */
  async #showStandingError(newest) {
    /** @param {Served} served */
    const isImported = ({ id }) => this.server.moduleGraph.getModuleById(id)?.importers.size;
    const imported = () => [...this.#served.values()].filter(isImported);
    const standing = () => imported().flatMap(({ error }) => error ?? []);
    if (standing().length === 0) return;
    // A page reloads if its first update finds an overlay, and so would lose its state when the error is mended.
    // But one that could not load a module has Vite's own overlay already, and would reload for ever.
    const hasStarted = imported().every(({ error, module }) => module || !error);
    if (hasStarted) this.server.ws.send({ type: 'update', updates: [] });
    await sleep(SETTLING);
    const error = standing().find((one) => one === newest) ?? standing()[0];
    if (error) this.server.ws.send({ type: 'error', err: payloadOf(error) });
  }

  /**
   * Never fails, since nothing would catch that.
   *
   * @param {Source} source
   * @param {Purpose} purpose
   * @returns {Promise<Answer>}
   */
  async #ask(source, purpose) {
    try {
      return await this.compile(source, purpose);
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      const diagnostics = [{ severity: /** @type {const} */ ('error'), message, text: message }];
      return { module: null, types: null, dependencies: [], diagnostics };
    }
  }

  close() {
    this.#served.clear();
  }
}

/**
 * The overlay has a heading, the place as a link, and a frame in which lines stay aligned.
 *
 * @param {Fault} error
 */
function payloadOf({ message, id, loc, plugin }) {
  const [heading, ...frame] = message.split('\n');
  return { message: heading, frame: `\u200b${frame.join('\n')}`, stack: '', id, loc, plugin };
}

/**
 * An editor empties a file before it writes it, and the watcher may tell of the first step alone.
 *
 * @param {string} path
 */
async function written(path) {
  for (let tries = 0; tries < 10 && statSync(path, { throwIfNoEntry: false })?.size === 0; tries++) await sleep(10);
}

/** @param {string} path */
export function isFile(path) {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
