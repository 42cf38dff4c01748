// A whole page's script, with a global THREE, a renderer, and names from other scripts.
var renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(window.innerWidth, window.innerHeight);
document.body.appendChild(renderer.domElement);

function createTwisted(amount) {
  var material = new THREE.MeshPhongMaterial();
  material.onBeforeCompile = function (shader) {
    shader.uniforms.time = { value: 0.5 };
    shader.vertexShader = 'uniform float time;\nfloat angle( float y ) { return time * y; }\n' + shader.vertexShader;
    shader.vertexShader = shader.vertexShader.replace('#include <begin_vertex>', [
      'float c = cos( angle( position.y ) / ' + amount.toFixed(1) + ' );',
      'vec3 transformed = vec3( position.x * c, position.yz );',
    ].join('\n'));
    shader.fragmentShader = shader.fragmentShader.replace('void main() {', 'float half_( float x ) { return 0.5 * x; }\nvoid main() {\nfloat gain = half_( 1.5 );');
    var end = shader.fragmentShader.lastIndexOf('}');
    shader.fragmentShader = shader.fragmentShader.slice(0, end) + 'if ( gain > 0.0 ) {\n\tgl_FragColor.rgb *= gain;\n}\n}';
    material.userData.shader = shader;
  };
  return material;
}

scene.add(new THREE.Mesh(new THREE.BoxGeometry(1, 1, 1), createTwisted(2)));
gui.add(settings, 'speed').onChange(render);
requestAnimationFrame(render);
