import type { ReactElement, ReactNode } from 'react';
import type { Material, Object3D } from 'three';

/** A module that shadergraft has made, imported whole: `import * as dissolve from './dissolve.graft.glsl'`. */
export interface Effect {
  applyTo(object: any, values?: any, options?: any): unknown;
  remove(target: any): void;
}

/** A module with no uniforms has an index signature that allows nothing, which would not allow `children` either. */
type Named<Values> = { [Name in keyof Values as string extends Name ? never : Name]: Values[Name] };

export type GraftProps<Module extends Effect> = {
  effect: Module;
  /** Gives the meshes copies of their materials, so that others which share them are left alone. */
  clone?: boolean;
  /** Chooses the materials to patch. It is asked when the meshes or their materials change. */
  filter?: (mesh: Object3D, material: Material) => boolean;
  children?: ReactNode;
} & Named<NonNullable<Parameters<Module['applyTo']>[1]>>;

/**
 * Patches the materials of its children, also those that come later, and takes the patch off when it unmounts.
 * Its other props are the effect's uniforms. A `{ value }` object is kept by reference, for values that change in
 * every frame.
 */
export function Graft<Module extends Effect>(props: GraftProps<Module>): ReactElement;
