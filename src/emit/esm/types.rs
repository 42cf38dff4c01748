//! A module's `.d.ts`.

use super::values::{Held, classes_in};
use super::{Module, name_list};
use crate::emit::esm::code::quote;

const FUNCTIONS: &str = "\
/** Describes a uniform to a panel of sliders. `value` is its default, with lists for vectors and strings for colours. */
export interface Control<Value> {
  type: string;
  value: Value;
  min?: number;
  max?: number;
  step?: number;
}

export interface Options {
  /** Gives the meshes copies of their materials first, so that others which share them are left alone. */
  clone?: boolean;
  /** Chooses the materials to patch. */
  filter?: (mesh: Object3D, material: Material) => boolean;
}

/**
 * Patches a material in place. Applying again, from this module or a later build of it, replaces the
 * patch and keeps the uniforms.
 *
 * @throws On a material that the module is not for, and on a release of three.js that it has to be built for again.
 */
export function apply(material: FittingMaterial, values?: Values): { uniforms: Uniforms };

/**
 * Patches each matching material under an object once, with one set of uniforms for all.
 * `skipped` lists the materials that cannot be patched.
 */
export function applyTo(object: Object3D, values?: Values, options?: Options): { uniforms: Uniforms; skipped: Material[] };

/** Takes this module off a material, or off all those under an object, and off their shadows. */
export function remove(target: Material | Object3D): void;
";

pub fn declare(module: &Module, package: &str) -> String {
    let (mut uniforms, mut values, mut controls) = (String::new(), String::new(), String::new());
    let mut imports = vec!["Material", "Object3D"];
    imports.extend(module.classes.iter().map(String::as_str));
    for fed in &module.uniforms {
        let (name, Held { ty, shorthand, plain_ty, .. }) = (&fed.name, &fed.held);
        let comment = format!("  /** `{}` */\n", fed.type_name().replace("*/", "* /"));
        uniforms += &format!("{comment}  {name}: {{ value: {ty} }};\n");
        values += &format!("{comment}  {name}?: {ty}{shorthand} | {{ value: {ty} }};\n");
        controls += &format!("  {name}: Control<{plain_ty}>;\n");
        imports.extend(classes_in(ty));
    }
    if values.is_empty() {
        values += "  [name: string]: never;\n";
    }

    let functions = FUNCTIONS.replace("FittingMaterial", &module.classes.join(" | "));
    let mut text = format!(
        "import type {} from {};\n\n\
         /** Set a `value` at any time. */\nexport interface Uniforms {{\n{uniforms}}}\n\n\
         /** First values. A `{{ value }}` object is kept by reference, so that materials can share it. */\n\
         export interface Values {{\n{values}}}\n\n\
         export const controls: {{\n{controls}}};\n\n{functions}",
        name_list(imports),
        quote(package),
    );
    if let Some(class) = module.created {
        text += &format!(
            "\n/** Makes a material from the project's own sources. */\n\
             export function createMaterial(values?: Values): {class} & {{ uniforms: Uniforms }};\n"
        );
    }
    text
}
