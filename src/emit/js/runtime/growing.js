/** @import { State } from './types' */

// three.js throws on an array that is shorter than the shader's, whose length may follow the lights or a define.
/** @type {(name: string, length: (count: (macro: string) => number) => number, item: () => unknown) => Function} */
export function growing(name, length, item) {
  /** @type {(shader: any, renderer: unknown, state: State) => void} */
  return (shader, _renderer, state) => {
    /** @type {(macro: string) => number} */
    const count = (macro) => {
      const parameter = macro.toLowerCase().replace(/_(.)/g, (_, first) => first.toUpperCase());
      return Number(shader.defines?.[macro] ?? shader[parameter]);
    };
    const items = state.slots.get(name)?.uniform.value;
    while (Array.isArray(items) && items.length < length(count)) items.push(item());
  };
}
