// Three squares. `window.set` changes the props of the scene, and `window.arrive` ends the wait of the third.

/** @jsxRuntime automatic */

import { Canvas } from '@react-three/fiber';
import { StrictMode, Suspense, use, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Graft } from 'shadergraft/react';
import { MeshBasicMaterial } from 'three';
import * as dim from './dim.graft.glsl';

const shared = new MeshBasicMaterial();
const arrival = new Promise((resolve) => (window.arrive = resolve));

function Square({ x, children, ...props }) {
  return (
    <mesh position-x={32 * x} scale={32} {...props}>
      <planeGeometry />
      {children}
    </mesh>
  );
}

function Late({ color }) {
  use(arrival);
  return (
    <Square x={1}>
      <meshBasicMaterial color={color} />
    </Square>
  );
}

function Scene() {
  const [{ level, clone = true, color = 'white', isGone, isSwapped, only, isTwice, isNested }, setProps] = useState({ level: 0.4 });
  const [cyan] = useState(() => new MeshBasicMaterial({ color: 'cyan' }));
  window.set = (more) => setProps((props) => ({ ...props, ...more }));
  const filter = only === undefined ? undefined : (mesh) => mesh.position.x === 32 * only;
  const children = (
    <>
      <Square x={0} material={isSwapped ? cyan : shared} />
      <Suspense>
        {isNested ? <Graft effect={dim} level={0.05}><Late color="white" /></Graft> : <Late color={color} />}
      </Suspense>
    </>
  );
  return (
    <>
      <Square x={-1} material={shared} />
      {isGone ? children : <Graft effect={dim} level={level} clone={clone} filter={filter}>{children}</Graft>}
      {isTwice && <Graft effect={dim} level={0.1}><Square x={9} material={shared} /></Graft>}
    </>
  );
}

createRoot(document.querySelector('#app')).render(
  <StrictMode>
    <Canvas orthographic linear flat frameloop="demand" dpr={1} gl={{ preserveDrawingBuffer: true }}>
      <Scene />
    </Canvas>
  </StrictMode>,
);
