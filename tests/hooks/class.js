// A class that edits inside chunks, in both ways that there are.
import * as THREE from 'https://unpkg.com/three@0.160.1/build/three.module.js';

THREE.ShaderChunk.fog_vertex = THREE.ShaderChunk.fog_vertex.replace('- mvPosition.z', 'length( mvPosition )');

class SpotlessMaterial extends THREE.MeshPhongMaterial {
  constructor(parameters) {
    super(parameters);
    this.uniforms = { spots: { value: [{ gain: 0.5, shift: new THREE.Vector3(0, 1, 0) }] }, lit: { value: true } };
  }

  onBeforeCompile(shader) {
    shader.uniforms = { ...shader.uniforms, ...this.uniforms };
    shader.defines.GAIN = 1.5;
    const lights = THREE.ShaderChunk.lights_fragment_begin.replace(
      'spotLight = spotLights[ i ];',
      '$&\nspotLight.color *= lit ? GAIN * spots[ 0 ].gain : 0.0;',
    );
    shader.fragmentShader = shader.fragmentShader
      .replace('#include <lights_fragment_begin>', lights)
      .replace('#include <map_fragment>', `${THREE.ShaderChunk.map_fragment}\ndiffuseColor.rgb += spots[ 0 ].shift;`)
      .replace('#include <common>', '$&\nstruct Spot { float gain; vec3 shift; };\nuniform Spot spots[ 1 ];\nuniform bool lit;');
  }
}
