import { BoxGeometry, Mesh, MeshPhongMaterial } from 'three';
import { Flow } from 'three/addons/modifiers/CurveModifier.js';

export function bend() {
  return new Flow(new Mesh(new BoxGeometry(), new MeshPhongMaterial())).object3D.material;
}
