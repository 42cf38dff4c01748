export interface Options {
  /**
   * The project of `virtual:shadergraft/NAME`: its file or its folder, relative to the app's root.
   * The default is the nearest `shadergraft.toml` above the importing file.
   */
  project?: string;
  /** Whether to write each module's `.d.ts`. The default is to, if the root has a `tsconfig.json` or a `jsconfig.json`. */
  types?: boolean;
}
