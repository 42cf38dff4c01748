// Finds the hooks of the user's file, and runs each until one way of running it works.

import { BASES } from '../../../library/three/js/materials.js';
import { attempt, loadFile } from './attempt.js';
import { hookOf, lookUp, siteCandidates, valueCandidate, valueNames, wrapperCandidates } from './candidates.js';
import { unsteadiness } from './circumstances.js';
import { stopWatching } from './trace.js';

/** @typedef {import('./candidates.js').Candidate} Candidate */
/** @typedef {import('./attempt.js').Attempt} Attempt */
/** @typedef {Attempt & { candidate: Candidate, isPeer?: boolean }} Tried */

/**
 * @typedef {object} Request
 * @property {string} module The file.
 * @property {string | null} base
 * @property {string | null} name What `--function` says, unless it is a line.
 * @property {number | null} site The site on that line.
 * @property {boolean} wantsAll Whether to give every hook, and not only those that the user is likeliest to mean.
 * @property {Record<string, string>} elements
 * @property {number} loopTime In milliseconds.
 */

/** Where the material is not known, a hook is tried on these in turn. */
const LIKELY_BASES = [
  'standard',
  'basic',
  'phong',
  'lambert',
  'points',
  'depth',
  'sprite',
  'toon',
  'dashed',
  'matcap',
  'normal',
  'shadow',
  'distance',
];

// The probes and the stand-ins take some frames.
Object.assign(Error, { stackTraceLimit: 30 });

export class Session {
  /**
   * @param {import('./loader.js').Host} host
   * @param {Request} request
   */
  constructor(host, request) {
    this.host = { resolve: cached(host.resolve), script: cached(host.script) };
    this.request = request;
    this.steps = this.#search();
  }

  /** Runs the file once more, which has a time limit of its own. Gives the `Answer` of `run.rs` after the last time. */
  async step() {
    const { done, value } = await this.steps.next();
    return done ? value : null;
  }

  async *#search() {
    const { name, site, wantsAll } = this.request;
    const sites = siteCandidates(this.host.script(this.request.module));
    const isChosen = name !== null || site !== null;
    const { candidates, known } = await this.#list(sites);
    yield;
    let tried = yield* this.#tryAll(candidates);
    // A function that needs real arguments gets them from the hook that calls it.
    if (isChosen && tried.length === 1 && tried[0].status === 'failed') {
      const others = yield* this.#tryAll(sites.filter((other) => !candidates.includes(other)));
      const callers = others.filter((other) => other.status === 'edited' && absorbs(other, tried[0]));
      if (callers.length === 1) tried = callers;
    }
    // A file with no site may still import something that edits chunks. If it does not, it has no hook.
    const isNothing = (/** @type {Tried} */ { candidate, status }) =>
      candidate.kind === 'chunk' && candidate.site === undefined && status === 'idle';
    const hooks = distinct(tried.filter((one) => !isNothing(one)));
    const chosen = wantsAll ? hooks.filter(isWorthListing) : likeliest(hooks, this.request.base);
    for (const hook of wantsAll || chosen.length === 1 ? chosen : []) yield* this.#tryAgain(hook);
    return { known, hooks: chosen.map((hook) => this.#describe(hook, hooks, [...new Set([...sites, ...candidates])])) };
  }

  /** @param {Candidate[]} sites */
  async #list(sites) {
    const { name, site, wantsAll } = this.request;
    if (site !== null) return { candidates: [sites[site]], known: [] };
    if (name === null && (wantsAll || sites.some(({ kind }) => kind !== 'chunk')))
      return { candidates: sites, known: [] };
    const { trial } = await loadFile(this.host, this.request, {});
    stopWatching();
    if (name === null) {
      const wrapped = wrapperCandidates(trial);
      const isMaterial = (/** @type {Candidate} */ { kind, names }) =>
        kind === 'value' && (names.length === 0 || hookOf(lookUp(names[0], trial)));
      return { candidates: sites.length > 0 ? [...wrapped.filter(isMaterial), ...sites] : wrapped, known: [] };
    }
    const value = lookUp(name, trial);
    const named = sites.filter(
      ({ names, kind }) => names.includes(name) || (name === 'onBeforeCompile' && kind === 'assignment'),
    );
    const isValue = value !== undefined && (named.length === 0 || hookOf(value));
    const known = [
      ...new Set([...sites.flatMap(({ names }) => names), ...(sites.length > 0 ? [] : valueNames(trial))]),
    ];
    return { candidates: isValue ? [valueCandidate(name)] : named, known };
  }

  /**
   * @param {Candidate[]} candidates
   * @returns {AsyncGenerator<void, Tried[]>}
   */
  async *#tryAll(candidates) {
    /** @type {Tried[]} */
    const tried = [];
    let isDelegated = false;
    // A function that a hook has called needs no trial of its own.
    const hooksFirst = [...candidates].sort((a, b) => Number(a.kind === 'function') - Number(b.kind === 'function'));
    for (const candidate of hooksFirst) {
      const { scope } = this.host.script(this.request.module).sites[candidate.site ?? -1] ?? {};
      const hasRun = tried.some(({ trial }) => trial.enteredByHook.has(scope ?? -1));
      if (candidate.kind === 'function' && hasRun) isDelegated = true;
      else tried.push({ ...(yield* this.#tryPlans(candidate)), candidate });
    }
    // Where a hook only runs such a function, the others are likely hooks in the same way.
    return tried.map((hook) => ({ ...hook, isPeer: isDelegated && hook.status === 'edited' }));
  }

  /**
   * The first attempt that gives GLSL, or else the first that got to the hook.
   *
   * @param {Candidate} candidate
   * @returns {AsyncGenerator<void, Attempt>}
   */
  async *#tryPlans(candidate) {
    const run = (/** @type {import('./trial.js').Plan} */ plan) => attempt(this.host, this.request, candidate, plan);
    let best = await run({});
    yield;
    /** @type {[import('./trial.js').Plan, (last: Attempt) => unknown][]} Each, and when it is worth trying. */
    const changes = [
      [{ steersTo: candidate.site }, ({ status }) => status === 'unreached'],
      [
        { loadsEveryPackage: true },
        ({ status, fault }) => fault?.lacks === 'package' || (status === 'idle' && candidate.kind === 'value'),
      ],
      [{ sharesPageScripts: true }, ({ fault, trial }) => fault?.lacks === 'global' && hasScriptTags(trial.script)],
      [{ editsChunks: true }, ({ lacksChunk }) => lacksChunk],
      [{ callers: 1 }, hasBadArguments],
      [{ callers: 0 }, hasBadArguments],
      [{ callers: 0, firstArgument: 'material' }, hasBadArguments],
      [{ callers: 0, firstArgument: 'mesh' }, hasBadArguments],
      [{ callers: 0, fillsOptional: true }, hasBadArguments],
      [{ hasLenientThis: true }, ({ status, fault, ownBase }) => status === 'failed' && !fault?.lacks && !ownBase],
    ];
    for (const [change, isWorthTrying] of changes) {
      if (!isWorthTrying(best)) continue;
      const next = await run({
        ...best.trial.plan,
        steersTo: best.status === 'unreached' ? candidate.site : best.trial.plan.steersTo,
        ...change,
      });
      yield;
      const isFurther =
        best.status === 'unreached' ? next.status !== 'unreached' : hasGlsl(next) || change.loadsEveryPackage;
      if (isFurther) best = next;
    }
    if (this.request.base !== null || best.ownBase) return best;
    for (const base of LIKELY_BASES.slice(1).filter((base) => base in BASES)) {
      if (misfit(best) === 0) break;
      const next = await run({ ...best.trial.plan, base });
      yield;
      if (next.status === 'edited' && misfit(next) < misfit(best)) best = next;
    }
    return best;
  }

  /**
   * Runs a hook in other circumstances, unless a remark says already that its patch is one of several.
   *
   * @param {Tried} hook
   */
  async *#tryAgain(hook) {
    if (hook.status !== 'edited') return;
    const { remarks } = hook.outcome ?? hook.pair;
    if (remarks.some((/** @type {import('./remarks.js').Remark} */ remark) => remark.isOneOfSeveral)) return;
    const plan = { ...hook.trial.plan, hasOtherCircumstances: true };
    // Past a limit, it says nothing of the hook.
    const other = await attempt(this.host, this.request, hook.candidate, plan).catch(() => undefined);
    yield;
    if (other && other.status !== 'unreached' && other.base === hook.base) remarks.push(...unsteadiness(hook, other));
  }

  /**
   * The `Found` of `run.rs`.
   *
   * @param {Tried} hook
   * @param {Tried[]} hooks
   * @param {Candidate[]} candidates
   */
  #describe(hook, hooks, candidates) {
    const { candidate, base, ownBase, outcome, pair, fault, trial } = hook;
    const rivals = hooks
      .filter((other) => other !== hook && isWorthListing(other) && tier(other) <= tier(hook))
      .map((other) => other.candidate);
    const isOwn = (/** @type {string} */ name) =>
      name !== 'onBeforeCompile' && !rivals.some(({ names }) => names.includes(name));
    const apart = hooks.filter(
      (other) => other.candidate.kind === 'chunk' && other.status === 'edited' && other !== hook,
    );
    if (outcome && !this.request.wantsAll) {
      for (const { candidate } of apart.filter((other) => !trial.reached.has(other.candidate.site ?? -1))) {
        const message = 'the file also edits a chunk here, in code that the hook does not run';
        outcome.remarks.push({ message, at: candidate.at, note: 'the patch leaves it out' });
      }
    }
    const at = candidate.at ?? candidates.find(({ site }) => trial.reached.has(site ?? -1))?.at;
    const result = fault ? { fault: fault.remark } : pair ? { pair } : { outcome };
    return { name: candidate.names.find(isOwn), at, base, isBaseKnown: Boolean(ownBase), result };
  }
}

/**
 * How strongly an attempt suggests that the hook is for another base.
 *
 * @param {Attempt} attempt
 * @returns {number}
 */
function misfit({ status, outcome, fault }) {
  if (fault?.hasLostPlace || (status === 'idle' && outcome.remarks.length > 0)) return Infinity;
  return outcome?.misses.length ?? 0;
}

/** @param {import('./loader.js').Script} script */
function hasScriptTags({ imports }) {
  return imports.some(({ isScriptTag }) => isScriptTag);
}

/** @param {Attempt} attempt */
function hasGlsl({ status, lacksChunk }) {
  return status === 'missed' || (status === 'edited' && !lacksChunk);
}

/**
 * Whether other guesses may do better. Where a real value is missing, they would only hide that.
 *
 * @param {Attempt} attempt
 */
function hasBadArguments({ status, fault, trial }) {
  const isCallers = fault?.lacks === undefined || fault.lacks === 'argument';
  return (
    ['failed', 'idle', 'unreached'].includes(status) &&
    trial.hasGuessedArguments &&
    isCallers &&
    !fault?.remark.isBroken
  );
}

/**
 * Whether one hook is a part of another: a function that it calls, or a hook that it is chained to.
 *
 * @param {Tried} whole
 * @param {Tried} part
 */
function absorbs(whole, part) {
  if (part.candidate.kind === 'chunk')
    return tier(whole) < tier(part) && whole.trial.reached.has(part.candidate.site ?? -1);
  return whole.scope !== part.scope && whole.trial.enteredByHook.has(part.scope ?? -1);
}

/**
 * Without those that are a part of another, or give what an earlier one gives.
 *
 * @param {Tried[]} tried
 */
function distinct(tried) {
  /** @type {(hook: Tried) => string} */
  const gist = ({ base, outcome, pair, fault, candidate }) =>
    JSON.stringify([
      base,
      outcome?.stages.vertex.expanded,
      outcome?.stages.fragment.expanded,
      outcome?.defines,
      pair,
      fault?.remark.message,
      outcome && outcome.misses.map((/** @type {any} */ miss) => miss.pattern),
      fault && candidate.kind !== 'chunk' && candidate.at,
    ]);
  const wholes = tried.filter((part) => !tried.some((whole) => whole !== part && absorbs(whole, part)));
  return wholes.filter((hook, index) => wholes.findIndex((first) => gist(first) === gist(hook)) === index);
}

/**
 * A hook that is set on a material comes before a function that could be one, and that before an edit of chunks.
 *
 * @param {Tried} hook
 */
function tier({ candidate, isPeer }) {
  if (isPeer && candidate.kind === 'function') return 0;
  return Math.max(0, ['', 'function', 'chunk'].indexOf(candidate.kind));
}

/**
 * Code that undoes an edit, or only hands a hook on, is no hook.
 *
 * @param {Tried} hook
 */
function isWorthListing({ status, candidate, fault }) {
  if (candidate.kind === 'chunk') return status !== 'idle' && status !== 'unreached';
  return status !== 'idle' && !(status === 'unreached' && fault?.lacks === 'argument');
}

/**
 * Narrows the hooks down by one sign after another, as long as any has it.
 *
 * @param {Tried[]} hooks
 * @param {string | null} base
 */
function likeliest(hooks, base) {
  const kin = (/** @type {unknown} */ name) => (name === 'physical' ? 'standard' : name);
  /** @type {((hook: Tried) => unknown)[]} */
  const signs = [
    (hook) => hook.status !== 'idle' && hook.status !== 'unreached',
    // An export that cannot even be called is not what a wrapper is for.
    (hook) => hook.candidate.kind !== 'value' || hook.status !== 'failed',
    (hook) => hook.status !== 'idle',
    (hook) => tier(hook) === 0,
    (hook) => tier(hook) === 1,
    (hook) => !hook.ownBase || kin(hook.ownBase) === kin(base),
    (hook) => base !== null && hook.ownBase === base,
    (hook) => hook.candidate.kind === 'function' && hook.candidate.names.includes('default'),
  ];
  let left = hooks;
  for (const sign of signs) {
    if (left.some(sign)) left = left.filter(sign);
  }
  return left.every(({ status }) => status === 'idle') ? left.slice(0, 1) : left;
}

/**
 * @template {(...list: string[]) => unknown} T
 * @param {T} ask
 */
function cached(ask) {
  const answers = new Map();
  return /** @type {T} */ (
    (...list) => {
      const key = list.join('\n');
      if (!answers.has(key)) answers.set(key, ask(...list));
      return answers.get(key);
    }
  );
}
