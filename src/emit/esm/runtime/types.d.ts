// The data that every emitted module has, whatever its renderer, and the state that modules share.

/** All that one module knows. A target adds its own fields. */
export interface Graft {
  /** The material's name in the project. */
  name: string;
  /** The package and the material. A module replaces one that has the same. */
  id: string;
  /** A hash of what the module does to a program. */
  key: string;
  target: 'js' | 'nodes';
  /** By the names that JavaScript uses. */
  uniforms: Record<string, UniformData>;
  /** By the `type` of the materials that the module is for. What each holds is the target's. */
  programs: Record<string, any>;
  /** Why a material, or the mesh or program that draws it, is outside the needs. */
  lack?: Lack;

  /** Brings a material in line with its state, after a layer or a uniform has come or gone. */
  refresh(material: any): void;
  /** Throws unless these materials can be patched. Nothing has been changed yet. */
  verify?(graft: any, materials: any[]): void;
  /** Called for a material just before it gets the layer. */
  prepare?(graft: any, material: any): void;
  /** Called for each mesh that `applyTo` or `remove` has reached. Gives the materials of it that cannot be patched. */
  dress?(mesh: any): any[];
  /** A material's copy, for `clone: true`. The default is `material.clone()`. */
  copy?(material: any): any;

  /** Set for hot updates, which have to know each uniform that is made, and each material that has the layer. */
  watchUniform?(value: unknown): Uniform;
  watchMaterial?(material: any, uniforms?: Uniforms): void;
}

export interface UniformData {
  /** As it is written in GLSL. */
  type: string;
  /** Makes a new default value. */
  initial(): any;
  /** Its names in the shaders, if those are not the one in JavaScript. */
  names?: string[];
}

export type Lack = (material: any, mesh?: any, parameters?: any, renderer?: any) => string | undefined;

/** One key of `needs`, with a test for each thing that can show it. */
export interface Need {
  name: string;
  material?(material: any): unknown;
  mesh?(mesh: any): unknown;
  /** Takes what the renderer knows when it builds a program. */
  program?(parameters: any, renderer: any): unknown;
}

export interface Options {
  clone?: boolean;
  filter?(mesh: any, material: any): unknown;
}

export type Uniform = { value: any };
export type Uniforms = Record<string, Uniform>;

/** A uniform, and the material or object that it was made for. One that the user brought has no owner. */
export interface Slot {
  type: string;
  uniform: Uniform;
  owner?: object;
}

/** What modules keep on a material. A target adds its own fields. */
export interface State {
  /** The modules on it by their ids, in the order applied. */
  layers: Map<string, any>;
  /** By their names in the shaders. */
  slots: Map<string, Slot>;
  /** The slots that a clone has from its original. */
  borrowed: Set<Slot>;
  /** The defines that are on the material because of a layer. */
  defines?: Record<string, unknown>;
  /** The object for whose meshes `clone: true` made this material. */
  copiedFor?: object;
}

export interface Registry {
  /** The messages that have been logged. */
  said: Set<string>;
  /** One for each property that is intercepted. Objects that share accessors keep a shape that engines optimise. */
  accessors: Record<string, PropertyDescriptor>;
  /** Under hot updates, the first module of each id, which later ones update. */
  hot?: Map<string, any>;
}
