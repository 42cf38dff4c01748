import { Canvas, useFrame } from '@react-three/fiber';
import { StrictMode, useRef, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Graft } from 'shadergraft/react';
import { type Mesh, MeshStandardMaterial } from 'three';
import * as burn from './burn.graft.glsl';

const paint = new MeshStandardMaterial({ color: '#b8c0cc', roughness: 0.35 });

function Knot({ x }: { x: number }) {
  const mesh = useRef<Mesh>(null);
  useFrame((_, seconds) => mesh.current?.rotateY(0.4 * seconds));
  return (
    <mesh ref={mesh} position={[x, 1.2, 0]} material={paint} castShadow>
      <torusKnotGeometry args={[0.6, 0.22, 96, 16]} />
    </mesh>
  );
}

function App() {
  const { value, min, max, step } = burn.controls.progress;
  const [progress, setProgress] = useState(value);
  return (
    <>
      <Canvas shadows="percentage" camera={{ position: [0, 4, 8], fov: 35 }}>
        <color attach="background" args={['#20242c']} />
        <ambientLight intensity={0.5} />
        <directionalLight position={[1, 6, -1]} intensity={2.5} castShadow />
        <Knot x={-2.4} />
        <Graft effect={burn} progress={progress} clone>
          <Knot x={0} />
        </Graft>
        <Knot x={2.4} />
        <mesh rotation-x={-Math.PI / 2} receiveShadow>
          <circleGeometry args={[4.5, 64]} />
          <meshStandardMaterial color="#505860" />
        </mesh>
      </Canvas>
      <form>
        <label>
          progress
          <input type="range" {...{ min, max, step }} value={progress} onChange={(event) => setProgress(event.target.valueAsNumber)} />
        </label>
      </form>
    </>
  );
}

createRoot(document.querySelector('main')!).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
