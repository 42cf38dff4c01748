/** @import { Lack, Need } from './types' */

// Each need is tested on what there is to see: a material, its mesh, or the parameters of its program.
/** @type {(needs: Need[]) => Lack} */
export function needing(needs) {
  return (material, mesh, parameters, renderer) => {
    for (const need of needs) {
      const isUnmet =
        (need.material && !need.material(material)) ||
        (mesh && need.mesh && !need.mesh(mesh)) ||
        (parameters && need.program && !need.program(parameters, renderer));
      if (isUnmet) return `needs ${need.name}`;
    }
  };
}
