// One long-lived shadergraft process. `src/tools/bundler.rs` is the other end.

import { spawn } from 'node:child_process';
import { relative, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { findBinary } from '../binary.js';

/** @import { Source } from './ids.js' */

/**
 * @typedef {object} Diagnostic As `--format json` has it, with the `text` that the command line prints.
 * @property {'error' | 'warning' | 'note'} severity
 * @property {string} message
 * @property {string} text
 * @property {string} [file]
 * @property {number} [line]
 * @property {number} [column]
 */

/**
 * @typedef {object} Answer
 * @property {string | null} module There is none if there is an error.
 * @property {string | null} types
 * @property {string[]} dependencies Absolute paths. Some are folders, and some do not exist.
 * @property {Diagnostic[]} diagnostics
 */

/** @typedef {'serve' | 'prove' | 'bundle'} Purpose */
/** @typedef {{ line: string, attempts: number, resolve: (answer: Answer) => void, reject: (error: Error) => void }} Pending */

/** A request that ends the process this often is given up. */
const ATTEMPTS = 2;

export class Compiler {
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #child;
  /** @type {Map<number, Pending>} */
  #pending = new Map();
  #lastId = 0;

  /** @param {string} root Messages give paths relative to this folder. */
  constructor(root) {
    this.root = root;
  }

  /**
   * @param {Source} source
   * @param {Purpose} purpose
   * @returns {Promise<Answer>}
   */
  compile({ file, material, target }, purpose) {
    const id = ++this.#lastId;
    const line = `${JSON.stringify({ id, path: relative(this.root, file), material, target, purpose })}\n`;
    return new Promise((resolve, reject) => {
      const child = this.#start();
      this.#pending.set(id, { line, attempts: 1, resolve, reject });
      child.stdin?.write(line);
      this.#holdNodeIfBusy();
    });
  }

  /** Ends the process, unless it has work. A later request starts another. */
  stopIfIdle() {
    if (this.#pending.size > 0) return;
    this.#child?.stdin?.end();
    this.#child = undefined;
  }

  #start() {
    if (this.#child) return this.#child;
    const binary = findBinary();
    const child = spawn(binary, ['bundler'], { cwd: this.root, stdio: ['pipe', 'pipe', 'inherit'], windowsHide: true });
    createInterface({ input: child.stdout }).on('line', (line) => this.#receive(line));
    // Writing to a process that has ended fails, and `close` tells of that.
    child.stdin.on('error', () => {});
    child.on('error', (error) => this.#recover(child, `cannot start ${binary}: ${error.message}`));
    child.on('close', (status, signal) => this.#recover(child, `${binary} has ended with ${signal ?? `status ${status}`}`));
    return (this.#child = child);
  }

  /** @param {string} line */
  #receive(line) {
    /** @type {Answer & { id: number }} */
    let answer;
    try {
      answer = JSON.parse(line);
    } catch {
      // A process that is killed may leave half a line, and is asked again.
      return;
    }
    answer.dependencies = answer.dependencies.map((path) => resolve(this.root, path));
    this.#pending.get(answer.id)?.resolve(answer);
    this.#pending.delete(answer.id);
    this.#holdNodeIfBusy();
  }

  /**
   * Asks a new process for what the last one has left unanswered.
   *
   * @param {import('node:child_process').ChildProcess} child
   * @param {string} reason
   */
  #recover(child, reason) {
    if (child !== this.#child) return;
    this.#child = undefined;
    for (const [id, request] of this.#pending) {
      if (request.attempts++ < ATTEMPTS) {
        this.#start().stdin?.write(request.line);
      } else {
        this.#pending.delete(id);
        request.reject(new Error(reason));
      }
    }
  }

  /** An idle process must not keep a finished build from exiting. It ends by itself when its input closes. */
  #holdNodeIfBusy() {
    /** @type {any[]} */
    const handles = [this.#child, this.#child?.stdin, this.#child?.stdout];
    for (const handle of handles) handle?.[this.#pending.size > 0 ? 'ref' : 'unref']?.();
  }
}

/**
 * The errors of an answer, as bundlers and Vite's overlay take them.
 *
 * @param {Answer} answer
 * @param {string} root
 */
export function errorOf({ diagnostics }, root) {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const text = errors.map((error) => error.text.trimEnd()).join('\n\n');
  const { file, line = 1, column = 1 } = errors[0] ?? {};
  const loc = file ? { file: resolve(root, file), line, column } : undefined;
  // The plugin's own stack would say nothing about the shader.
  return Object.assign(new Error(text), { stack: '', id: loc?.file, loc, plugin: 'shadergraft' });
}

/** @param {Answer} answer */
export function warningsOf({ diagnostics }) {
  return diagnostics.filter(({ severity }) => severity === 'warning').map(({ text }) => text.trimEnd());
}
