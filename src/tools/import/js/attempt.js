// Runs one candidate under one plan, on a stock shader.

import * as REAL from 'three';
import { BASES, createMaterial } from '../../../library/three/js/materials.js';
import { baseOf } from './candidates.js';
import { isInstalled } from './loader.js';
import { addedLines, describeNeeds } from './needs.js';
import { describeDefines, describeStage, describeUniforms } from './outcome.js';
import * as remarks from './remarks.js';
import { MARK, isStandIn, seen, sourceOf, standIn } from './stand-ins.js';
import { STOCK_HOOK, createRenderer } from './three.js';
import { misses, stockPrograms, stopWatching, trace } from './trace.js';
import { Trial } from './trial.js';

/** @typedef {import('./candidates.js').Hook} Hook */
/** @typedef {import('./remarks.js').Remark} Remark */

/**
 * @typedef {object} Attempt
 * @property {'edited' | 'missed' | 'idle' | 'failed' | 'unreached'} status `missed` has only replaces that miss.
 * @property {Trial} trial
 * @property {string} base
 * @property {string} [ownBase] That of its material, if the file makes one.
 * @property {number} [scope] The hook's own.
 * @property {boolean} [lacksChunk]
 * @property {any} [outcome]
 * @property {any} [pair]
 * @property {remarks.Fault} [fault]
 */

/** @type {any} */
const THREE = REAL;

/** The programs that three.js takes for a base, where they have other names. */
const PROGRAMS = new Map([
  ['standard', 'physical'],
  ['line', 'basic'],
  ['distance', 'distanceRGBA' in stockPrograms ? 'distanceRGBA' : 'distance'],
]);

/**
 * @param {import('./loader.js').Host} host
 * @param {import('./index.js').Request} request
 * @param {import('./trial.js').Plan} plan
 */
export async function loadFile(host, request, plan) {
  const trial = new Trial(host, request, plan);
  // What a snippet uses and does not make.
  const material = trial.createMaterial();
  const shader = createShader(trial.base, material);
  await trial.load({ material, shader });
  return { trial, material, shader };
}

/**
 * @param {import('./loader.js').Host} host
 * @param {import('./index.js').Request} request
 * @param {import('./candidates.js').Candidate} candidate
 * @param {import('./trial.js').Plan} plan
 * @returns {Promise<Attempt>}
 */
export async function attempt(host, request, candidate, plan) {
  const { trial, material, shader: snippet } = await loadFile(host, request, plan);
  /** @type {Attempt} */
  const result = { status: 'failed', trial, base: trial.base };
  try {
    for (const [index, { kind }] of trial.script.sites.entries()) {
      if (plan.editsChunks && kind === 'chunk') await trial.leadTo(index);
    }
    const hooks = await candidate.take(trial);
    const first = hooks.find(({ owner }) => baseOf(owner, trial) === request.base) ?? hooks[0];
    // A material keeps the last hook that it is given.
    const hook = hooks.findLast(({ owner }) => owner && owner === first.owner) ?? first;
    if (!hook) return { ...result, status: 'unreached', fault: unreached(trial, candidate) };
    if (hook.pair) return { ...result, status: 'edited', ...describePair(hook.pair, trial) };

    result.ownBase = baseOf(hook.owner, trial);
    result.base = plan.base ?? request.base ?? result.ownBase ?? trial.base;
    result.scope = trial.scopeOf.get(hook.run ?? {});
    const owner = hook.owner ?? material;
    if (owner instanceof THREE.ShaderMaterial) {
      throw new remarks.Fault({ message: 'this hook is on a ShaderMaterial, which has none of the stock shaders' });
    }
    const shader = candidate.kind === 'body' ? snippet : createShader(result.base, owner);
    const notes = await run(hook, owner, shader, trial);
    const others = hooks.filter((other) => other !== hook && !(hook.owner && other.owner === hook.owner));
    const twins = others.filter((other) => sourceOf(other.run) === sourceOf(hook.run));
    return { ...result, ...describe({ hook, owner, shader, notes, twins }, result.base, trial) };
  } catch (thrown) {
    trial.notice(thrown);
    if (trial.pastLimit) throw trial.pastLimit.fault;
    const fault = remarks.Fault.of(thrown);
    if (thrown instanceof Error && thrown.name === 'Error' && trace.lastMiss) {
      fault.hasLostPlace = true;
      Object.assign(fault.remark, { isBroken: true, note: `it did not find \`${trace.lastMiss.pattern.trim()}\`` });
    }
    return { ...result, fault };
  } finally {
    stopWatching();
  }
}

/**
 * @param {Trial} trial
 * @param {import('./candidates.js').Candidate} candidate
 */
function unreached(trial, { site }) {
  const [given] = trial.reached.get(site ?? -1) ?? [];
  if (isStandIn(given?.value)) {
    try {
      remarks.refuseUnknownValues(String(given.value), 'the hook is');
    } catch (fault) {
      return remarks.Fault.of(fault);
    }
  }
  if (given && (given.value ?? STOCK_HOOK) === STOCK_HOOK) {
    return new remarks.Fault({ message: 'this puts back a hook, or passes on one that the file is given' }, 'argument');
  }
  const cause = trial.entry.fault ?? trial.skipped.at(-1)?.fault;
  if (cause) return remarks.Fault.of(cause);
  const help = 'add a function that makes the material, and name that with `--function`';
  return new remarks.Fault({ message: 'the file does not get as far as setting this hook', help });
}

/**
 * @param {string} base
 * @param {any} owner
 */
function createShader(base, owner) {
  const { vertexShader, fragmentShader, uniforms } = THREE.ShaderLib[PROGRAMS.get(base) ?? base];
  if (isStandIn(owner.defines)) owner.defines = { ...owner.defines };
  const shader = {
    vertexShader,
    fragmentShader,
    uniforms: THREE.UniformsUtils.clone(uniforms),
    defines: (owner.defines ??= {}),
  };
  // three.js tells a hook what the program is, and what it has.
  const names = { shaderID: PROGRAMS.get(base) ?? base, shaderType: BASES[base].material };
  const features = Object.fromEntries([...describeNeeds(owner), 'isWebGL2'].map((key) => [key, true]));
  for (const [key, value] of Object.entries({ ...names, ...features })) {
    Object.defineProperty(shader, key, { value, writable: true });
  }
  return shader;
}

/**
 * Calls a hook, and gives what there is to say about the functions that it hands the shader to.
 *
 * @param {Hook} hook
 * @param {any} owner
 * @param {any} shader
 * @param {Trial} trial
 */
async function run({ run, self, takesMore }, owner, shader, trial) {
  if (!run) return [];
  /** @type {import('./stand-ins.js').Use[]} */
  const callees = [];
  seen.onCall = (use, list) => {
    if (list.includes(shader)) callees.push({ ...use, stack: new Error().stack });
  };
  const rest = takesMore ? trial.argumentsFor(run).slice(1) : [createRenderer()];
  const userData = standIn('this.userData', undefined, owner.userData);
  const receiver = trial.plan.hasLenientThis ? standIn('this', undefined, { ...owner, userData }) : (self ?? owner);
  trial.guesses.shader = shader;
  Object.assign(trace, { isInHook: true, lastMiss: undefined });
  const pending = run.call(receiver, shader, ...rest);
  if (pending instanceof Promise) await refuseLateEdits(shader, pending);
  trace.isInHook = false;
  return callees.flatMap(remarks.handedOn);
}

/**
 * three.js compiles the shader as soon as an `async` hook gets to its first `await`.
 *
 * @param {any} shader
 * @param {Promise<unknown>} rest What the hook has yet to do.
 */
async function refuseLateEdits(shader, rest) {
  const { vertexShader, fragmentShader } = shader;
  // The hook may wait for a callback that never comes.
  const patience = async () => {
    for (let turn = 0; turn < 100; turn++) await null;
  };
  await Promise.race([rest, patience()]);
  if (shader.vertexShader !== vertexShader || shader.fragmentShader !== fragmentShader) {
    const message = 'the hook edits the shader after an `await`, and three.js does not wait for it';
    throw new remarks.Fault({ message, isBroken: true });
  }
}

/**
 * @param {{ hook: Hook, owner: any, shader: any, notes: Remark[], twins: Hook[] }} ran
 * @param {string} base
 * @param {Trial} trial
 * @returns {Partial<Attempt>}
 */
function describe({ hook, owner, shader, notes, twins }, base, trial) {
  stopWatching();
  const stock = stockPrograms[PROGRAMS.get(base) ?? base];
  const texts = [shader.vertexShader, shader.fragmentShader];
  texts.forEach(remarks.requireText);
  remarks.refuseLostChunks(texts);
  remarks.refuseUnknownPlaces();
  const stages = {
    vertex: describeStage(texts[0], stock.vertexShader),
    fragment: describeStage(texts[1], stock.fragmentShader),
  };
  const usual = [base, baseOf(owner, trial) ?? base].map((base) => createMaterial({ base }));
  const defines = describeDefines({ ...owner.defines, ...shader.defines }, usual);
  for (const stage of Object.values(stages)) {
    remarks.refuseUnknownValues(stage.text);
    // What is left of the marks is in comments.
    Object.assign(stage, { text: stage.text.replaceAll(MARK, ''), expanded: stage.expanded.replaceAll(MARK, '') });
  }
  for (const [name, value] of Object.entries(defines)) remarks.refuseUnknownValues(`#define ${name} ${value}`);

  const isEdited = stages.vertex.text !== stock.vertexShader || stages.fragment.text !== stock.fragmentShader;
  const elsewhere = remarks.editedElsewhere(texts);
  const inPrefix = elsewhere.find(({ isInPrefix }) => isInPrefix);
  if (inPrefix && !isEdited) throw new remarks.Fault(inPrefix);

  const parameters = Object.keys(shader).filter(
    (key) => !/^(_.*|vertexShader|fragmentShader|uniforms|defines)$/.test(key),
  );
  const added = addedLines([stages.vertex.expanded, stages.fragment.expanded], stock);
  const needsOf = (/** @type {any} */ material) => describeNeeds(material, added);
  const editedChunks = [...trace.written.keys()].map((name) => `#include <${name}>`);
  const outcome = {
    stages,
    defines,
    uniforms: describeUniforms(shader.uniforms, stock.uniforms),
    needs: needsOf(owner).filter((key) => twins.every((twin) => needsOf(twin.owner).includes(key))),
    changes: trace.searches.flatMap(({ change }) => (change ? [change] : [])),
    anchors: [...new Set([...trace.searches.flatMap(({ found }) => found ?? []), ...editedChunks])],
    misses: misses(isInstalled),
    remarks: [...notes, ...elsewhere, ...parameters.map(setsParameter), ...remarks.guesses(trial, sourceOf(hook.run))],
  };
  if (twins.some((twin) => givesOtherGlsl(twin, texts, base))) {
    const [message, note] = ['this hook gives other materials other GLSL', 'the patch is that of the first material'];
    outcome.remarks.push({ message, note, help: 'turn the values that differ into `[params]` of the patch' });
  }
  if (isEdited) return { status: 'edited', outcome, lacksChunk: remarks.lacksChunk(texts) };
  if (outcome.misses.length > 0) return { status: 'missed', outcome };
  return { status: hook.run && Object.keys(defines).length > 0 ? 'edited' : 'idle', outcome };
}

/** @param {string} key */
function setsParameter(key) {
  const help = 'use `[defines]` or a property of the material to the same end';
  return { message: `the hook sets \`shader.${key}\`, which a patch cannot do`, word: key, help };
}

/**
 * A hook that closes over values, or reads its material, may give each material its own GLSL.
 *
 * @param {Hook} twin
 * @param {string[]} texts What it gave the first.
 * @param {string} base
 */
function givesOtherGlsl({ run, owner = {} }, texts, base) {
  const shader = createShader(base, owner);
  try {
    run?.call(owner, shader, createRenderer());
  } catch {
    return false;
  }
  return shader.vertexShader !== texts[0] || shader.fragmentShader !== texts[1];
}

/**
 * @param {any} options Of a CustomShaderMaterial.
 * @param {Trial} trial
 */
function describePair({ baseMaterial, vertexShader = '', fragmentShader = '', uniforms, patchMap, defines }, trial) {
  stopWatching();
  for (const shader of [vertexShader, fragmentShader]) {
    remarks.requireText(shader);
    remarks.refuseUnknownValues(shader);
  }
  const Type = typeof baseMaterial === 'function' ? baseMaterial : baseMaterial?.constructor;
  const ownBase = Object.keys(BASES).find((name) => THREE[BASES[name].material] === Type);
  const pair = {
    stages: { vertex: vertexShader, fragment: fragmentShader },
    uniforms: describeUniforms({ ...uniforms }, {}),
    defines: describeDefines({ ...defines }, []),
    remarks: patchMap
      ? [{ message: 'the material has a `patchMap`, which an effect cannot say', word: 'patchMap' }]
      : [],
  };
  return { pair, ownBase, base: ownBase ?? trial.base };
}
