onBeforeCompile: (shader) => {
  shader.uniforms.level = sharedUniforms.level;
  shader.uniforms.edge = this.userData.edge;
  shader.fragmentShader = shader.fragmentShader
    .split('uniform float opacity;').join('uniform float opacity;\nuniform float level, edge;')
    .replace(/vec4 diffuseColor = vec4\( (\w+), (\w+) \);/, (_, rgb, alpha) => `vec4 diffuseColor = vec4( ${rgb}, ${alpha} * level );`)
    .replaceAll('#include <fog_fragment>', 'if ( edge > 0.0 ) {\n#include <fog_fragment>\n}')
    .replace('#include <dithering_fragment>', '');
},
