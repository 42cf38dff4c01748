// Has to pass `tsc --strict`, with an error at each line that expects one.

import * as THREE from 'three';
import * as kinds from './dist/kinds.js';
import * as own from './dist/own.js';
import { apply, applyTo, type Uniforms } from './dist/paint.js';

const clock = { value: 0 };
const uniforms: Uniforms = apply(new THREE.MeshPhysicalMaterial(), { red: clock }).uniforms;
uniforms.red.value += 1;
applyTo(new THREE.Group(), uniforms).skipped.forEach((material) => material.dispose());
own.createMaterial({ mine: [1, 2] }).uniforms.mine.value.normalize();
const all = kinds.apply(new THREE.MeshBasicMaterial(), { maps: [null, new THREE.Texture()] }).uniforms;
all.cells.value[0].tint.setHex(all.basis.value.determinant());

// @ts-expect-error: there is no such uniform.
apply(new THREE.MeshBasicMaterial(), { rde: 1 });
// @ts-expect-error: a float is a number.
uniforms.red.value = new THREE.Color();
// @ts-expect-error: the material is of another kind.
apply(new THREE.PointsMaterial());
