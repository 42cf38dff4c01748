// What the `js` target adds to a module's data and to a material's state.

import type { Graft as AnyGraft, Lack, State as AnyState } from '../../esm/runtime/types';

export type Stage = 'vertexShader' | 'fragmentShader';
export type Defines = Record<string, unknown>;

export interface Graft extends AnyGraft {
  /** The releases of three.js on which it was checked. */
  revisions: number[];
  programs: Record<string, Program>;
  defines?: Defines;
  /** The project's own chunks. One with the name of a library's chunk overrides it. */
  chunks?: Record<string, string>;
  /** The uniforms, varyings and functions that may be renamed, where another hook declares one of them too. */
  names?: string[];
  /** Each is called when a program that has the patch is built. */
  feeds?: ((shader: any, renderer: any, state: State) => void)[];

  /** What takes the place of these fields in the materials that draw shadows. */
  shadows?: { programs: Record<string, Program>; lack?: Lack };
  /** Sets a material up to hand its layers on to its shadows. */
  cast?(material: any): void;
  /** Set on a layer that a shadow material has from the material whose shadows it draws. */
  isCast?: boolean;

  own?: Own;
}

export interface Program {
  /** The name in `ShaderLib`. Own sources have none. */
  base?: string;
  vertexShader?: Changes;
  fragmentShader?: Changes;
}

/** What is done to one stage. */
export interface Changes {
  /** They go in front of everything. */
  declarations?: string[];
  edits?: Edit[];
  /** The name of the chunk that the whole stage is, if an edit or an override has use for it. */
  top?: string;
}

/** As in a patch file. The GLSL has the line ends or spaces that keep it apart from the text around it. */
export interface Edit {
  patch: string;
  /** The first and last revision that it is for. */
  versions?: [number, number];
  /** Steps, each searched for inside the one before. An edit that no release was checked with has none. */
  place?: [Finder, ...any[]][];
  /** 0 is one or more. The default is 1. */
  count?: number;
  nth?: number;
  /** What a later edit's `order` knows it by. */
  number?: number;
  /** Says where `after` goes, if a replacement may have brought the place back. */
  order?(text: string, places: Found[]): void;
  before?: string;
  replace?: string;
  /** Comes with `replace`. */
  replacement?(edit: Edit, removed: string, prepare: (glsl: string) => string): string;
  start?: string;
  end?: string;
  after?: string;
}

/** Finds each occurrence of one alternative of a step. */
export type Finder = (text: string, needle: any) => Found[];

export interface Found {
  start: number;
  end: number;
  /** Where `after` goes, if not at `end`. */
  behind?: number;
  /** For a function, where the text between its braces starts and ends. */
  bodyStart?: number;
  bodyEnd?: number;
  /** Puts a regex's groups into GLSL. */
  fill?(glsl: string): string;
}

/** A material's own sources, and what they were checked with. */
export interface Own {
  vertexShader: string;
  fragmentShader: string;
  properties: Record<string, unknown>;
  /** Whether a raw source said `#version 300 es`. */
  isEs3?: boolean;
  /** Keys of `material.extensions`. */
  extensions?: string[];
}

export interface State extends AnyState {
  layers: Map<string, Graft>;
  /** The tables of uniforms that three.js has shown to the hook, each with the names that another hook has taken. */
  tables?: Map<any, string[]>;
  /** The layers that the newest program was built without. */
  dropped?: Set<Graft>;
  /** Set by a module that has shadows, and called after each change. */
  updateShadows?(): void;
  /** Whether a layer has shadow programs. */
  casts?: boolean;
  /** The shadow materials that were made for it, by the property of a mesh that holds them. */
  shadows?: Record<string, any>;
  /** The shadow materials that follow it, those of the user too. */
  followers?: Set<any>;
  /** For a shadow material, the material that it follows, and whether a module made it. */
  caster?: any;
  isMade?: boolean;
}
