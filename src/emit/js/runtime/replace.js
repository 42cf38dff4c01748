import { enclose, enclosed, MARK } from './marks.js';

/** @import { Edit } from './types' */

// Gives the text that takes the place of `removed`.
/** @type {(edit: Edit, removed: string, prepare: (glsl: string) => string) => string} */
export function replacement({ patch, replace = '' }, removed, prepare) {
  const [, hooked] = /^\0<\d+ (\S+)!\0/.exec(removed) ?? [];
  if (!hooked) {
    // A mark whose partner is outside has to stay.
    return enclose('=', prepare(replace)) + (removed.replace(enclosed('[^\0]*', 'g'), '').match(MARK)?.join('') ?? '');
  }
  // Another hook has code in this chunk's stead. That stays, inside the replacement or around it.
  const chunk = enclosed(hooked, '');
  const glsl = prepare(replace);
  const [outer, inner] = chunk.test(glsl) ? [glsl, removed] : [removed, glsl];
  if (!chunk.test(outer)) throw new Error(`replaces \`${hooked}\` in ${patch}, as another hook has`);
  return outer.replace(chunk, () => inner);
}
