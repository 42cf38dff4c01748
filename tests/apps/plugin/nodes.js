import * as THREE from 'three/webgpu';
import * as paint from './paint.graft.glsl?nodes';
import { squares } from './squares.js';

const canvas = document.createElement('canvas');
const context = canvas.getContext('webgl2', { preserveDrawingBuffer: true });
const [left] = squares(THREE, new THREE.WebGPURenderer({ forceWebGL: true, canvas, context }));
paint.applyTo(left, { red: 0.8 });
