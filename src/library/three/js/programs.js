// Asks three.js for the shaders of a variant, by letting it draw and stopping it when it links them.
//
// A program that is never linked is never cached, so no answer depends on the questions before it.

import * as THREE from 'three';
import { keysOf } from './keys.js';
import { addShadowMaterials } from './materials.js';
import { Refusal } from './refusal.js';
import { rendererId, Studio } from './studio.js';

/** @typedef {import('./keys.js').Plan} Plan */
/** @typedef {import('./materials.js').Stages} Stages */
/** @typedef {'color' | 'depth' | 'distance'} Pass */

/**
 * @typedef {object} Request
 * @property {import('./materials.js').Kind} kind
 * @property {Pass} pass
 * @property {import('./scene-keys.js').Features} features
 * @property {import('./materials.js').Defines} defines
 */

/** @typedef {Stages & { isBack: boolean, points: boolean, webgl: number }} Program */

/** Thrown through three.js to end a draw. */
const STOP = Symbol('stop');

/** @type {Map<string, Interviewer>} */
const interviewers = new Map();
/** @type {Studio | undefined} */
let first;

/** A studio whose renderer was made with no settings, and so shows the release's defaults. */
export function usualStudio() {
  if (!first) {
    const interviewer = new Interviewer({});
    first = interviewer.studio;
    interviewers.set(rendererId({}, first.usual), interviewer);
  }
  return first;
}

/**
 * The programs with which three.js draws a variant whose shaders are `body`.
 *
 * @param {Request} request
 * @param {Stages | null} body With none, the answer is the stock shaders, before any assembly.
 * @param {ProxyHandler<any>} [watcher] Sees what three.js does with the material.
 * @returns {Program[]}
 */
export function programs(request, body, watcher) {
  const studio = usualStudio();
  const plan = keysOf(request.kind, studio).plan(request.features);
  const id = rendererId(plan.on, studio.usual);
  const interviewer = interviewers.get(id) ?? new Interviewer(plan.on);
  // A renderer that throws is left in the middle of a frame, and is not used again.
  interviewers.delete(id);
  const found = interviewer.ask(request, plan, body, watcher);
  interviewers.set(id, interviewer);
  return found;
}

class Interviewer {
  /** @type {Program[]} */
  found = [];
  /** @type {Program[]} Those that draw the object into what transmissive objects show. */
  seenThrough = [];
  /** @type {string[]} */
  sources = [];
  /** @type {{ request: Request, plan: Plan, body: Stages | null, object: any } | undefined} */
  question;

  /** @param {Plan['on']} on */
  constructor(on) {
    const { sources } = this;
    this.studio = new Studio(
      {
        shaderSource: (_, source) => sources.push(source),
        compileShader() {
          if (sources.length === 2) throw STOP;
        },
      },
      on,
    );

    const { renderer } = this.studio;
    const { render, renderBufferDirect } = renderer;
    // A program depends on which target is set, and on nothing that setting or clearing it does.
    /** @type {unknown} */
    let target = null;
    renderer.getRenderTarget = () => target;
    renderer.setRenderTarget = (/** @type {unknown} */ next) => (target = next ?? null);
    renderer.clear = () => {};
    // Preparing an environment map takes frames of its own. They change no program, and would disturb the studio's.
    renderer.compile = () => {};
    renderer.render = (/** @type {any[]} */ ...args) => {
      if (args[0] === this.studio.scene) render.apply(renderer, args);
    };
    renderer.renderBufferDirect = (/** @type {any[]} */ ...args) => {
      if (args[4] === this.question?.object) this.draw(args[0], args[3], () => renderBufferDirect.apply(renderer, args));
    };
  }

  /**
   * @param {Request} request
   * @param {Plan} plan
   * @param {Stages | null} body
   * @param {ProxyHandler<any>} [watcher]
   */
  ask(request, plan, body, watcher) {
    const object = this.studio.arrange(plan, request.pass);
    // A renderer works out how many casting spot lights have a map only when some other count of lights has changed.
    if (plan.on.shadows && (plan.on.spotLightMaps || plan.on.spotLightMapsWithoutShadow)) this.studio.renderEmpty(false);
    if (request.pass !== 'color') {
      addShadowMaterials(object);
      object.customDepthMaterial.precision = object.customDistanceMaterial.precision = object.material.precision;
      // Shadows are drawn with the light counts of the frame before.
      this.studio.renderEmpty(!plan.on.firstFrame);
    }
    if (watcher) object.material = new Proxy(object.material, watcher);
    this.question = { request, plan, body, object };
    this.found = [];
    this.seenThrough = [];
    this.studio.render();
    return this.seenThrough.length > 0 ? this.seenThrough : this.found;
  }

  /**
   * Runs one of the renderer's draws of the object, if it is in the pass that was asked for.
   *
   * @param {any} camera
   * @param {any} material
   * @param {() => void} run
   */
  draw(camera, material, run) {
    if (!this.question) return;
    const { request, plan, body, object } = this.question;
    const { sources, studio } = this;
    let list = this.found;
    if (camera === studio.camera) {
      if (request.pass !== 'color' || this.seenThrough.length > 0) return;
      if (studio.renderer.getRenderTarget() !== studio.target) {
        if (!plan.on.transmissionPass) return;
        list = this.seenThrough;
      }
    } else if (request.pass !== (material.isMeshDistanceMaterial ? 'distance' : 'depth') || this.found.length > 0) {
      return;
    }

    material.defines = { ...material.defines, ...request.defines };
    material.onBeforeCompile = (/** @type {any} */ shader) => {
      if (!body) {
        sources.push(shader.vertexShader, shader.fragmentShader);
        throw STOP;
      }
      shader.vertexShader = body.vertex;
      shader.fragmentShader = body.fragment;
    };
    sources.length = 0;
    try {
      withoutUniforms(() => withWordSearch(run));
    } catch (error) {
      if (error !== STOP) throw error;
    }
    const [vertex, fragment] = sources;
    if (sources.length !== 2) throw new Refusal('library', 'three.js drew a material without compiling two shaders');
    const isBack = material.side === THREE.BackSide;
    list.push({ vertex, fragment, isBack, points: object.isPoints === true, webgl: studio.usual.webgl });
  }
}

const SHADERS = Object.values(THREE.ShaderLib);
const UNIFORMS = SHADERS.map((shader) => shader.uniforms);
const NONE = {};

/**
 * Spares three.js the copying of a material's uniforms, which costs more than all the rest.
 *
 * @param {() => void} run
 */
function withoutUniforms(run) {
  for (let i = 0; i < SHADERS.length; i++) SHADERS[i].uniforms = NONE;
  try {
    run();
  } finally {
    for (let i = 0; i < SHADERS.length; i++) SHADERS[i].uniforms = UNIFORMS[i];
  }
}

const { replace } = String.prototype;
/** @type {Record<string, boolean>} Whether the source of a pattern is a plain word. */
const IS_WORD = Object.create(null);

/** @type {(this: string, pattern: any, by: any) => string} */
function replaceWord(pattern, by) {
  const source = pattern?.global && !pattern.ignoreCase && pattern.source;
  const isWord = source && (IS_WORD[source] ??= /^\w+$/.test(source));
  return isWord ? this.replaceAll(source, by) : replace.call(this, pattern, by);
}

/**
 * Has `replace` look for a pattern such as `/NUM_DIR_LIGHTS/g` as the word that it is. The result is the same, and the
 * engine is spared starting the pattern anew at each character.
 *
 * @param {() => void} run
 */
function withWordSearch(run) {
  String.prototype.replace = replaceWord;
  try {
    run();
  } finally {
    String.prototype.replace = replace;
  }
}
