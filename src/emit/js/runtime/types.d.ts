// The data that `src/emit/js` writes for the runtime, and the state that the runtime keeps.

/** All that one emitted module knows. */
export interface Graft {
  /** The material's name in the project, by which a rebuilt module replaces the old one. */
  name: string;
  library: string;
  /** A hash of everything below. */
  key: string;
  defines: Defines;
  uniforms: Record<string, { type: string; initial: () => any }>;
  /** By the `type` of the materials that they fit. */
  programs: Record<string, Program>;
  /** By the property of a mesh that holds their material. */
  shadows?: Record<string, Program>;
}

export interface Program {
  Material: any;
  /** The name in `ShaderLib`. Own sources have none. */
  base?: string;
  /** What own sources need set on their material. */
  properties?: { lights: boolean; fog?: boolean; glslVersion?: string };
  vertexShader: Stage;
  fragmentShader: Stage;
}

export interface Stage {
  /** The project's own text, in place of the stock shader. */
  source?: string;
  declarations?: string[];
  splices?: Splice[];
  /** Splices by the chunk that they are in. One that is included twice has a number, as in `common/2`. */
  chunks?: Record<string, Splice[]>;
}

/** A run of tokens: the only one in its text, or the `nth` of `count`. */
export type Anchor = string | { text: string; nth: number; count: number };

export interface Splice {
  patch: string;
  at: Anchor;
  /** The place runs on to the end of this. */
  through?: Anchor;
  /** The place runs on to the end of the function that it starts. */
  isFunction?: boolean;
  before?: string;
  replace?: string;
  start?: string;
  end?: string;
  after?: string;
}

export type Defines = Record<string, unknown>;

/** A uniform, and the material or object that it was made for. One that the user brought has no owner. */
export interface Slot {
  type: string;
  uniform: { value: any };
  owner?: object;
}

export interface Layer {
  graft: Graft;
  program: Program;
  defines: Defines;
}

export interface State {
  layers: Map<string, Layer>;
  /** Never shrinks: three.js may return to a cached program, and use the newest table with it. */
  slots: Map<string, Slot>;
  /** The tables of uniforms that three.js has shown to the hook. */
  tables: Set<object>;
  /** The defines that are on the material because of a layer. */
  defines: Defines;
  /** The slots that a clone has from its original. */
  borrowed: Set<Slot>;
  shadows: Set<any>;
  /** For a shadow material that a module made, the material whose shadows it draws. */
  caster?: object;
  methods: Set<Function>;
}
