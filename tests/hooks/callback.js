// The hook is in a callback that never runs, and three of its replaces match nothing.
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const glow = { value: 2 };

new GLTFLoader().load('model.glb', (gltf) => {
  gltf.scene.traverse((child) => {
    child.material.onBeforeCompile = (shader) => {
      shader.uniforms.glow = glow;
      shader.fragmentShader = 'uniform float glow;\n' + shader.fragmentShader
        .replace('#include <output_fragment>', '')
        .replace(
          'gl_FragColor = vec4( outgoingLight, diffuseColor.a );',
          'gl_FragColor = vec4( 1.0 );',
        )
        .replace(/#include <nothing>/g, '')
        .replace('#include <emissivemap_fragment>', '$& totalEmissiveRadiance *= glow;'.replace(' t', '\nt'));
    };
  });
});
