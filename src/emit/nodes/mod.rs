//! The `nodes` target: an ES module that puts a material's effects into the node materials of `WebGPURenderer`.
//!
//! An effect is shipped as native code, WGSL and GLSL, and not as a TSL graph, so it means just what it means on WebGL.
//! `docs/internals/nodes.md` explains the whole, and `runtime/types.d.ts` describes the data.

mod lookups;
mod needs;
mod ports;
mod stage;
#[cfg(feature = "three")]
mod trial;
mod words;

use serde_json::{Value as Json, json};

use self::words::Layout;
use super::esm::code::Code;
use super::esm::{Module, Script, Written};
use crate::base::diagnostic::{self, Diagnostic, Result};
use crate::base::stage::Stage;
use crate::check::CheckedMaterial;
use crate::graft::Graft;
use crate::library::{BASES, Base, base_includes};
use crate::patch::effect::{Effect, Hook, Slot};
use crate::project::{Material, Target};

/// How every name in native code starts. The runtime puts the effect's position in place of the `N`.
const PREFIX: &str = "sgN_";

/// Before this, node materials lack much of what the runtime holds on to.
const OLDEST_REVISION: u32 = 183;

/// A class is defined before those that use it.
const SCRIPTS: [Script; 6] = [
    Script(include_str!("runtime/textures.js")),
    Script(include_str!("runtime/feed.js")),
    Script(include_str!("runtime/native.js")),
    Script(include_str!("runtime/inputs.js")),
    Script(include_str!("runtime/slots.js")),
    Script(include_str!("runtime/material.js")),
];

/// Writes the module of one material, which has been checked on each library that the module is for.
pub fn write(checked: &[&CheckedMaterial]) -> Result<Written> {
    let mut module = Native::of(checked)?.module(checked)?;
    let lack = needs::lack(&mut module)?;
    module.fields.extend(lack.map(|lack| ("lack", lack)));
    Ok(module.write("nodes", "three/webgpu"))
}

/// Runs the module on the library's `WebGPURenderer`, if `nodes` is a target.
#[cfg(feature = "three")]
pub fn try_out(checked: &CheckedMaterial) -> Result<()> {
    if !checked.targets().contains(&Target::Nodes) {
        return Ok(());
    }
    let native = Native::of(&[checked])?;
    // With its needs, the module would skip the plain meshes that it is tried on.
    let module = native.module(&[checked])?.write("nodes", "three/webgpu").module;
    let graft = &checked.grafts()[0];
    let effects: Vec<&Effect> = graft.material.patches.effects().map(|effect| &**effect).collect();
    let casts_shadow = graft.material.patches_shadows();
    trial::Trial { graft, module: &module, bases: &native.bases, effects: &effects, casts_shadow }.run()
}

/// A material's effects as native code.
struct Native {
    /// Those of the material's that have a node material.
    bases: Vec<&'static Base>,
    effects: Vec<Json>,
    layout: Layout,
}

impl Native {
    fn of(checked: &[&CheckedMaterial]) -> Result<Native> {
        for on_library in checked {
            require_node_materials(&on_library.grafts()[0])?;
        }
        let material = checked[0].material();
        require_effects(material)?;
        let mut native = Native { bases: bases_of(material)?, effects: Vec::new(), layout: Layout::default() };
        for effect in material.patches.effects() {
            native.refuse_point_size(effect)?;
            let slots = effect.hooks.iter().map(|hook| (hook.slot.function().to_owned(), describe(hook)));
            let mut data = json!({ "slots": Json::Object(slots.collect()) });
            for stage in Stage::ALL {
                if let Some(code) = stage::write(effect, stage, &mut native.layout)? {
                    data[stage.name()] = json!(code);
                }
            }
            native.effects.push(data);
        }
        Ok(native)
    }

    fn refuse_point_size(&self, effect: &Effect) -> Result<()> {
        let written = effect.hook(Slot::Vertex).into_iter().flat_map(|hook| &hook.written);
        let mut sizes = written.filter(|(field, _)| field.name == "pointSize");
        match sizes.next() {
            Some((_, span)) if self.bases.iter().any(|base| base.object == "Points") => {
                let fault = untranslatable("WebGPURenderer draws a point as one pixel, and has no `pointSize`");
                let help = "draw instanced quads there, or give the material a `base` other than `points`";
                Err(fault.at(span.clone()).help(help).into())
            }
            _ => Ok(()),
        }
    }

    fn module<'a>(&self, checked: &[&'a CheckedMaterial]) -> Result<Module<'a>> {
        let mut module = Module::new(checked)?;
        for script in SCRIPTS {
            module.include(script);
        }
        let mut types = Vec::new();
        for base in BASES.iter().filter(|other| self.bases.iter().any(|base| base_includes(base.name, other.name))) {
            types.extend([base.material.to_owned(), base.material.replace("Material", "NodeMaterial")]);
        }
        module.classes = types.clone();
        let layout = json!(self.layout);
        module.fields.extend([
            ("programs", Code::object(types.into_iter().map(|name| (name, Code::raw(true))))),
            ("castsShadow", Code::raw(module.material().patches_shadows())),
            ("effects", Code::array(self.effects.iter().map(code_of))),
            ("oldest", Code::raw(OLDEST_REVISION)),
            ("refresh", Code::raw("refresh")),
            ("verify", Code::raw("verify")),
        ]);
        module.fields.extend(["words", "numbers", "units"].map(|field| (field, code_of(&layout[field]))));
        Ok(module)
    }
}

fn require_node_materials(graft: &Graft) -> Result<()> {
    let library = &graft.catalog.library;
    if library.revision().is_some_and(|revision| revision >= OLDEST_REVISION) {
        return Ok(());
    }
    let message =
        format!("the `nodes` target needs three.js r{OLDEST_REVISION} or later, and this is {}", library.name());
    let fault = untranslatable(&message).at(graft.material.span.clone());
    Err(fault.help("upgrade three.js, or build the target `js` and draw with WebGLRenderer").into())
}

fn require_effects(material: &Material) -> Result<()> {
    let help = "write it as an effect (a `.graft.glsl` file), or build this material with `--target js` alone";
    if material.sources.is_some() {
        let fault = untranslatable("WebGPURenderer has no ShaderMaterial, so `nodes` cannot take own sources");
        return Err(fault.at(material.span.clone()).help(help).into());
    }
    if let Some(patch) = material.patches.list.iter().find(|patch| patch.effect.is_none()) {
        let fault =
            untranslatable("a TOML patch edits chunks, which WebGPURenderer does not have, so `nodes` cannot take it");
        return Err(fault.at(patch.named.clone()).help(help).into());
    }
    Ok(())
}

fn bases_of(material: &Material) -> Result<Vec<&'static Base>> {
    let named = material.kinds.iter().filter_map(|(kind, _)| crate::library::base(kind.base()?));
    // WebGPURenderer draws shadows with one material of its own.
    let bases: Vec<_> = named.filter(|base| !matches!(base.name, "depth" | "distance")).collect();
    if bases.is_empty() {
        let fault = untranslatable("WebGPURenderer has no depth or distance material");
        let help = "put the effect on the object's own material, whose shadow follows it";
        return Err(fault.at(material.kinds[0].1.clone()).help(help).into());
    }
    Ok(bases)
}

/// The `Hook` of `runtime/types.d.ts`.
fn describe(hook: &Hook) -> Json {
    let fields = hook.slot.fields();
    let read = fields.iter().filter(|field| hook.reads(field.name)).map(|field| (field.name.into(), field.ty.into()));
    let written: Vec<_> = fields.iter().map(|field| field.name).filter(|name| hook.writes(name)).collect();
    json!({ "fields": Json::Object(read.collect()), "writes": written, "discards": hook.discard.is_some() })
}

fn code_of(json: &Json) -> Code {
    match json {
        Json::String(text) => Code::text(text),
        Json::Array(items) => Code::array(items.iter().map(code_of)),
        Json::Object(fields) => Code::object(fields.iter().map(|(name, value)| (name, code_of(value)))),
        plain => Code::raw(plain),
    }
}

fn untranslatable(message: &str) -> Diagnostic {
    Diagnostic::new(diagnostic::Code::Untranslatable, message)
}
