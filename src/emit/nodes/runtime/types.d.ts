// The data of a module for WebGPURenderer.

import type { Graft } from '../../esm/runtime/types';

export interface NodesGraft extends Graft {
  /** Whether the effects apply to shadows. */
  castsShadow: boolean;
  /** The first revision of three.js on which it runs. */
  oldest: number;
  effects: Effect[];
  /** How many words of four numbers the buffer of uniforms has. */
  words: number;
  numbers: Numbers[];
  units: Unit[];
}

export type Stage = 'vertex' | 'fragment';
export type Slot = 'vertex' | 'world' | 'surface' | 'light' | 'finish';

export interface Effect extends Partial<Record<Stage, Library>> {
  slots: Partial<Record<Slot, Hook>>;
}

export interface Hook {
  /** The type of each field that it reads or writes. */
  fields: Record<string, string>;
  writes: string[];
  discards: boolean;
}

/** One stage of an effect as native code, with `start`, and `run_` and the name of each slot. */
export interface Library {
  wgsl: string;
  glsl: string;
  inputs: Input[];
  /** The functions that it calls and does not define: a kind of lookup in a unit, and `word`. */
  lookups: [number, Lookup][];
  readsWords: boolean;
}

export interface Input {
  source: 'attribute' | 'predefined' | 'varying';
  name: string;
  port: string;
  type: string;
  flat?: boolean;
}

export type Lookup = 'sample' | 'bias' | 'level' | 'gradient' | 'fetch' | 'size';

/** A uniform's name, and the fields and indices that lead to a part of it. */
export type Path = (string | number)[];

/** A scalar, a vector or a matrix, or an array of them. A column takes one word. */
export interface Numbers {
  path: Path;
  scalar: 'float' | 'int' | 'uint' | 'bool';
  start: number;
  columns: number;
  rows: number;
  /** Zero for what is no array. */
  length: number;
}

export interface Unit {
  path: Path;
  dimension: '2D' | '3D' | 'Cube' | '2DArray';
  scalar: 'float' | 'int' | 'uint';
}

/** Sets a property of a material until its set-up ends. */
export type Override = (key: string, value: any) => void;
