// An ES module with neighbours, an addon, computed values and an earlier set of uniforms.
import { Color, MeshPhongMaterial, TextureLoader, Vector2 } from 'three';
import { ImprovedNoise } from 'three/addons/math/ImprovedNoise.js';
import hash from './glsl/hash.glsl';
import { toFloat } from './glsl/numbers';

const WAVES = 3;
export const uniforms = {
  time: { value: 0 },
  tint: { value: new Color(0xff8000) },
  wind: { value: [new Vector2(1, 0), new Vector2(0, 0.5)] },
  mask: { value: new TextureLoader().load('textures/mask.png') },
};

export const material = new MeshPhongMaterial({ color: 0x808080 });
material.defines = { WAVES, SWAY: '' };
material.onBeforeCompile = (shader) => {
  Object.assign(shader.uniforms, uniforms);
  shader.vertexShader = shader.vertexShader
    .replace('#include <common>', `#include <common>
      uniform float time;
      uniform vec2 wind[ 2 ];
      attribute float phase;
      varying vec2 vMaskUv;
      ${hash.replaceAll('\n', '\n      ')}`)
    .replace('#include <begin_vertex>', `
      #include <begin_vertex>
      // Each wave is half as high as the one before.
      for ( int i = 0; i < WAVES; i ++ ) {
        transformed.xy += wind[ 0 ] * sin( time + phase + hash( position.x ) ) * ${toFloat(new ImprovedNoise().noise(0, 0, 0) + 2)};
      }
      vMaskUv = uv + wind[ 1 ];
    `);
  shader.fragmentShader = `
    uniform vec3 tint;
    uniform sampler2D mask;
    varying vec2 vMaskUv;
    ${shader.fragmentShader}
  `.replace('#include <map_fragment>', (line) => `${line}\ndiffuseColor.rgb *= tint * texture2D( mask, vMaskUv ).r;`);
};
