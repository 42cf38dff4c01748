// Asks three.js for the shaders of a variant, by letting it draw and stopping it when it links them.
//
// A program that is never linked is never cached, so no answer depends on the questions before it.

import * as THREE from 'three';
import { addShadowMaterials } from './materials.js';
import { Refusal } from './refusal.js';
import { Studio } from './studio.js';

/** @typedef {import('./materials.js').Stages} Stages */
/** @typedef {'color' | 'depth' | 'distance'} Pass */

/**
 * @typedef {object} Request
 * @property {import('./materials.js').Kind} kind
 * @property {Pass} pass
 * @property {import('./objects.js').Features} features
 * @property {import('./materials.js').Defines} defines
 */

/** @typedef {Stages & { isBack: boolean, points: boolean }} Program */

/** Thrown through three.js to end a draw. */
const STOP = Symbol('stop');

/** @type {Map<string, Interviewer>} */
const interviewers = new Map();

/**
 * The programs with which three.js draws a variant whose shaders are `body`.
 *
 * @param {Request} request
 * @param {Stages | null} body With none, the answer is the stock shaders, before any assembly.
 * @returns {Program[]}
 */
export function programs(request, body) {
  const key = `${request.features.logarithmicDepthBuffer === true} ${request.features.shadowMapType}`;
  const interviewer = interviewers.get(key) ?? new Interviewer(request.features);
  interviewers.set(key, interviewer);
  try {
    return interviewer.ask(request, body);
  } catch (error) {
    // A renderer that has thrown is left in the middle of a frame.
    if (interviewer.frames > 0) interviewers.delete(key);
    throw error;
  }
}

class Interviewer {
  /** @type {Program[]} */
  found = [];
  /** @type {string[]} */
  sources = [];
  /** How many frames this question has begun, those that three.js begins itself included. */
  frames = 0;
  /** @type {{ request: Request, body: Stages | null, object: any } | undefined} */
  question;

  /** @param {import('./objects.js').Features} features */
  constructor(features) {
    const { sources } = this;
    this.studio = new Studio(
      {
        shaderSource: (_, source) => sources.push(source),
        compileShader() {
          if (sources.length === 2) throw STOP;
        },
      },
      features,
    );

    const { renderer } = this.studio;
    const { render, renderBufferDirect } = renderer;
    renderer.compile = () => {};
    renderer.render = (/** @type {any[]} */ ...args) => {
      this.frames++;
      render.apply(renderer, args);
    };
    renderer.renderBufferDirect = (/** @type {any[]} */ ...args) => {
      const [camera, , , material, object] = args;
      if (object === this.question?.object) this.draw(camera, material, () => renderBufferDirect.apply(renderer, args));
    };
  }

  /**
   * @param {Request} request
   * @param {Stages | null} body
   */
  ask(request, body) {
    this.frames = 0;
    const isShadow = request.pass !== 'color';
    const object = this.studio.arrange(request.kind, request.features, isShadow);
    if (isShadow) {
      addShadowMaterials(object);
      // Shadows are drawn with the light counts of the frame before, and their programs are made in the first.
      this.studio.renderEmpty();
    }
    this.question = { request, body, object };
    this.found = [];
    this.frames = 0;
    this.studio.render();
    // Preparing an environment map takes frames of its own, which disturb the one that they interrupt.
    if (this.frames > 1) {
      this.found = [];
      object.material.needsUpdate = true;
      this.studio.render();
    }
    return this.found;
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
    const { request, body, object } = this.question;
    const { sources, studio } = this;
    if (camera === studio.camera) {
      if (request.pass !== 'color' || studio.renderer.getRenderTarget()) return;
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
      withoutUniforms(run);
    } catch (error) {
      if (error !== STOP) throw error;
    }
    const [vertex, fragment] = sources;
    if (sources.length !== 2) throw new Refusal('library', 'three.js drew a material without compiling two shaders');
    this.found.push({ vertex, fragment, isBack: material.side === THREE.BackSide, points: object.isPoints === true });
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
