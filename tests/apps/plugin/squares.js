/** Draws two white squares side by side in every frame, with no conversion of colours. */
export function squares(THREE, renderer) {
  const square = (x) => new THREE.Mesh(new THREE.PlaneGeometry(), new THREE.MeshBasicMaterial()).translateX(x);
  const scene = new THREE.Scene().add(square(-0.5), square(0.5));
  const camera = new THREE.OrthographicCamera(-1, 1, 0.5, -0.5, -1, 1);
  renderer.outputColorSpace = THREE.LinearSRGBColorSpace;
  renderer.setSize(32, 16);
  renderer.setAnimationLoop(() => renderer.render(scene, camera));
  document.body.append(renderer.domElement);
  return scene.children;
}
