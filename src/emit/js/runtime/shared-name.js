/** @import { Stage } from './types' */

// An attribute, or a matrix of three.js's, is one and the same whoever declares it. `guard` turns the effect's own off.
/** @type {(stage: Stage, name: string, guard: string) => Function} */
export function sharing(stage, name, guard) {
  const declaration = RegExp(`^\\s*(attribute|in|uniform)\\s[\\w\\s,]*\\b${name}\\b[\\w\\s,]*;`, 'm');
  return (/** @type {any} */ shader) => {
    if (declaration.test(shader[stage].replaceAll(';', ';\n'))) shader.defines = { ...shader.defines, [guard]: '' };
  };
}
