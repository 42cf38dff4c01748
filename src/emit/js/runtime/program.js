import { sayOnce, STATE } from '../../esm/runtime/state.js';
import { editStage } from './edit.js';
import { enclose, INCLUDE, MARK } from './marks.js';

/** @import { Graft, Stage, State } from './types' */

/** @type {Stage[]} */
export const STAGES = ['vertexShader', 'fragmentShader'];
// What is added to a name that another hook declares too.
export const RENAMED = '_sg';
// A stage that has lost this line was replaced.
const SEAL = '#define SHADERGRAFT\n';

// Other hooks run before the edits are made, and so find every line that they look for. They may put their own code in
// the stead of an `#include`, so comments keep its place. Gives the text as it was.
/** @type {(shader: any, grafts: Graft[], material: any) => string} */
export function markPlaces(shader, grafts, material) {
  const stock = shader.vertexShader + shader.fragmentShader;
  for (const stage of material.isShaderMaterial ? [] : STAGES) {
    const edits = grafts.flatMap((graft) => graft.programs[material.type]?.[stage]?.edits ?? []);
    /** @type {(line: string, name: string) => string} */
    const mark = (line, name) =>
      edits.some(({ place }) => place?.[0].includes(name)) ? `//<${name}\n${line}\n//>${name}\n` : line;
    shader[stage] = SEAL + shader[stage].replace(INCLUDE, mark);
  }
  return stock;
}

// Makes all the edits of each module, or none. Gives the names that were left to another hook.
/** @type {(shader: any, renderer: any, grafts: Graft[], material: any, stock: string) => string[]} */
export function patchProgram(shader, renderer, grafts, material, stock) {
  /** @type {State} */
  const state = material[STATE];
  // Own sources have their edits already.
  const stages = material.isShaderMaterial ? [] : STAGES;
  const isReplaced = stages.some((stage) => !shader[stage].includes(SEAL));
  const hooked = shader.vertexShader + shader.fragmentShader;
  const isTaken = (/** @type {string} */ name) => declares(hooked, name) && !declares(stock, name);
  const taken = grafts.flatMap((graft) => graft.names ?? []).filter(isTaken);
  /** @type {(glsl: string) => string} */
  const rename = (glsl) => glsl.replace(/\.?\w+/g, (word) => (taken.includes(word) ? word + RENAMED : word));

  let texts = stages.map((stage) => readMarks(shader[stage]));
  const declarations = stages.map(() => new Set());
  state.dropped = new Set();
  for (const graft of grafts) {
    const program = graft.programs[material.type];
    // Before r116 or so, three.js does not show a program's parameters.
    const lack = graft.lack?.(material, undefined, shader.precision && shader, renderer);
    try {
      if (lack) throw new Error(lack);
      if (isReplaced) throw new Error('cannot edit a shader that another hook has replaced');
      texts = stages.map((stage, index) => editStage(texts[index], program[stage], graft.chunks, rename));
      stages.forEach((stage, index) => program[stage]?.declarations?.forEach((one) => declarations[index].add(one)));
      graft.feeds?.forEach((feed) => feed(shader, renderer, state));
    } catch (error) {
      // A shadow sees for itself what its mesh lacks, and the material may be on other meshes too.
      if (!lack || !graft.shadows?.lack?.(material, undefined, shader)) state.dropped.add(graft);
      if (lack && graft.isCast) continue;
      const name = material.name ? ` "${material.name}"` : '';
      sayOnce(`"${graft.name}" ${/** @type {Error} */ (error).message}, so ${material.type}${name} is drawn without it.`);
    }
  }
  stages.forEach((stage, index) => {
    // An attribute, or a uniform of three.js's, is one and the same whoever declares it.
    const missing = [...declarations[index]].map(rename).filter((one) => stock.includes(one) || !shader[stage].includes(one));
    shader[stage] = [...missing, texts[index].replace(MARK, '')].join('\n');
  });
  return taken;
}

// What a hook has put in the stead of an `#include` counts as that chunk.
/** @type {(text: string) => string} */
function readMarks(text) {
  /** @type {(all: string, name: string, inside: string) => string} */
  const read = (_, name, inside) => (inside.trim() === `#include <${name}>` ? inside : enclose(`${name}!`, `\n${inside}\n`));
  return text.replace(SEAL, '').replace(/\/\/<(\S+)\n([^]*?)\n\/\/>\1\n/g, read);
}

/** @type {(text: string, name: string) => boolean} */
function declares(text, name) {
  return RegExp(`\\b(float|u?int|bool|void|\\w*(vec|mat|sampler)\\w+) +${name}\\b`).test(text);
}
