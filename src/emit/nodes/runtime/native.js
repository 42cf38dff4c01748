// Runs an effect's native code inside a node material's program.
//
// The code talks through variables of its own, called ports: a step fills some, and calls a function that fills others.

import { CodeNode, Node, TSL } from 'three/webgpu';
import { lookupFunction } from './textures.js';

/** @typedef {import('./types.js').Slot} Slot */
/** @typedef {import('./types.js').Stage} Stage */
/** @typedef {Record<string, () => any>} Fields Makes the node for each field of a slot, if it is needed. */

/** How every name in an effect's code starts, until it gets a place among the effects of a material. */
const PLACEHOLDER = 'sgN_';

/** A statement. TSL cannot see what it reads or writes, so it leaves it where it stands on the stack. */
class Step extends Node {
  /**
   * @param {{ port: string, type: string, node: any }[]} inputs
   * @param {string} call
   * @param {(builder: any) => void} [declare] Adds the code that is called to the program.
   */
  constructor(inputs, call, declare) {
    super('void');
    this.values = inputs.map(({ node }) => node);
    this._step = { inputs, call, declare };
  }

  /** @param {any} builder */
  generate(builder) {
    const { inputs, call, declare } = this._step;
    declare?.(builder);
    // Working out one value may run other steps, so no port is filled until all are known.
    const lines = inputs.map(({ port, type, node }) => `${port} = ${node.build(builder, type)}`);
    for (const line of [...lines, `${call}()`]) builder.addLineFlowCode(line, this);
    return '';
  }
}

/** One effect in one program. */
export class Running {
  /**
   * @param {import('./types.js').Effect} effect
   * @param {number} position Among all the effects of the material.
   * @param {import('./types.js').NodesGraft} graft
   * @param {any} feed
   */
  constructor(effect, position, graft, feed) {
    this.effect = effect;
    this.prefix = `sg${position}_`;
    this.graft = graft;
    this.feed = feed;
    /** @type {Set<Stage>} */
    this.started = new Set();
  }

  /**
   * Gives the effect its uniforms and other inputs, once in a stage.
   *
   * @param {any} builder
   * @param {Stage} stage
   * @param {(input: import('./types.js').Input) => any} nodeFor
   */
  start(builder, stage, nodeFor) {
    const library = this.effect[stage];
    if (!library || this.started.has(stage)) return;
    this.started.add(stage);
    const inputs = library.inputs.map((input) => {
      const node = input.source === 'varying' ? this.varying(input) : nodeFor(input);
      return { port: this.prefix + input.port, type: input.type, node };
    });
    builder.stack.addToStack(this.feed);
    builder.stack.addToStack(new Step(inputs, `${this.prefix}start`, (builder) => this.declare(builder, library)));
  }

  /**
   * Runs a slot, if the effect has it, and returns the nodes of the fields that it wrote.
   *
   * @param {any} builder
   * @param {Slot} slot
   * @param {Fields} fields
   * @returns {Record<string, any>}
   */
  run(builder, slot, fields) {
    const hook = this.effect.slots[slot];
    if (!hook) return {};
    const port = (/** @type {string} */ field) => `${this.prefix}${slot}_${field}`;
    const inputs = Object.entries(hook.fields).map(([name, type]) => ({ port: port(name), type, node: fields[name]() }));
    builder.stack.addToStack(new Step(inputs, `${this.prefix}run_${slot}`));
    return Object.fromEntries(hook.writes.map((name) => [name, TSL.expression(port(name), hook.fields[name])]));
  }

  /**
   * The vertex stage leaves a varying in a port of the same name.
   *
   * @param {import('./types.js').Input} input
   */
  varying({ port, type, flat }) {
    const varying = TSL.varying(TSL.expression(this.prefix + port, type));
    return flat ? varying.setInterpolation('flat') : varying;
  }

  /**
   * @param {any} builder
   * @param {import('./types.js').Library} library
   */
  declare(builder, library) {
    const isWgsl = builder.renderer.backend.isWebGPUBackend;
    let text = '';
    if (library.readsWords) {
      const name = `${this.prefix}word`;
      const head = isWgsl ? `fn ${name}(index: i32) -> vec4u` : `uvec4 ${name}(int index)`;
      text += `${head} { return ${this.feed._buffer.build(builder, 'property')}[index]; }\n`;
    }
    for (const [index, lookup] of library.lookups) {
      const name = `${this.prefix}unit${index}_${lookup}`;
      text += lookupFunction(builder, name, lookup, this.graft.units[index], this.feed._bindings[index]);
    }
    text += (isWgsl ? library.wgsl : library.glsl).replaceAll(PLACEHOLDER, this.prefix);
    new CodeNode(text).build(builder);
  }
}
