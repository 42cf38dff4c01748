// Has to pass `tsc`, with an error at each line that expects one.

import shadergraft from 'shadergraft/vite';
import { Graft } from 'shadergraft/react';
import { Group } from 'three';
import * as grass from 'virtual:shadergraft/grass';
import * as paint from './paint.graft.glsl';
import * as nodes from './paint.graft.glsl?nodes';

shadergraft({ project: 'shaders', types: true });
paint.applyTo(new Group(), { red: 1 }, { clone: true }).uniforms.green.value += paint.controls.red.value;
grass.applyTo(new Group(), { lush: { value: 1 } });
nodes.applyTo(new Group(), { red: 1 });
<Graft effect={paint} red={0.5} green={{ value: 1 }} clone filter={(mesh) => mesh.visible}>text</Graft>;

// @ts-expect-error: there is no such uniform.
paint.applyTo(new Group(), { lush: 1 });
// @ts-expect-error: nor here.
grass.applyTo(new Group(), { red: 1 });
// @ts-expect-error: nor here.
nodes.applyTo(new Group(), { lush: 1 });
// @ts-expect-error: nor here.
<Graft effect={paint} lush={1} />;
// @ts-expect-error: a float is a number.
<Graft effect={paint} red="1" />;
