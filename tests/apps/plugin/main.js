import * as THREE from 'three';
import * as grass from 'virtual:shadergraft/grass';
import * as paint from './paint.graft.glsl';
import { squares } from './squares.js';

const [left, right] = squares(THREE, new THREE.WebGLRenderer({ preserveDrawingBuffer: true }));
window.uniforms = paint.applyTo(left, { red: 0.8 }).uniforms;
grass.applyTo(right);
