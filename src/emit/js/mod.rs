//! The `js` target: an ES module that patches materials for `WebGLRenderer`, and its `.d.ts`.
//!
//! The module carries the edits themselves, and `runtime/` finds their places when three.js builds a program. So it
//! works on other releases, and in text that other libraries have changed. `runtime/types.d.ts` describes the data.

mod edits;
mod glsl;
mod needs;
mod own;
mod programs;
mod regex;
#[cfg(all(test, feature = "three"))]
mod tests;
mod uniforms;

use indexmap::IndexSet;

use super::esm::code::Code;
use super::esm::{Module, Script, Written};
use crate::base::diagnostic::Result;
use crate::base::variant::{Setting, Settings};
use crate::check::CheckedMaterial;
use crate::graft::Graft;
use crate::library::{Pass, SHADOWS_JS};

const HOOKS: Script = Script(include_str!("runtime/hooks.js"));
const CORE: [Script; 4] = [
    HOOKS,
    Script(include_str!("runtime/program.js")),
    Script(include_str!("runtime/edit.js")),
    Script(include_str!("runtime/marks.js")),
];
const SHADOWS: Script = Script(include_str!("runtime/shadows.js"));
const DRAWS: Script = Script(include_str!("runtime/draws.js"));

/// Writes the module of one material, which has been checked on each library that the module is for.
pub fn write(checked: &[&CheckedMaterial]) -> Result<Written> {
    complete(Module::new(checked)?)
}

fn complete(mut module: Module) -> Result<Written> {
    let grafts = module.grafts.clone();
    uniforms::require_feedable(&module.uniforms, &grafts)?;
    for script in CORE {
        module.include(script);
    }

    let revisions: IndexSet<_> = grafts.iter().filter_map(|graft| graft.catalog.library.revision()).collect();
    module.fields.push(("revisions", Code::array(revisions.into_iter().map(Code::raw))));
    let mut defines = grafts[0].subject.defines.clone();
    let mut feeds = uniforms::feeds(&mut module, &grafts);
    feeds.extend(own::extension_feeds(&grafts));
    if grafts.iter().any(|graft| graft.subject.pass != Pass::Color && !tells_materials_of_draws(graft)) {
        feeds.push(module.function(DRAWS, "watchDraws"));
    }
    let mut prepare = Code::raw("replaceEarlier");
    if grafts[0].material.sources.is_some() {
        prepare = own::add(&mut module, &grafts, &mut defines);
    }
    if !defines.is_empty() {
        module.fields.push(("defines", defines_of(&defines)));
    }
    if !feeds.is_empty() {
        module.fields.push(("feeds", Code::Array(feeds)));
    }
    module.fields.extend(programs::own_chunks(&grafts).map(|chunks| ("chunks", chunks)));
    module.fields.extend(programs::renamable(&grafts).map(|names| ("names", names)));
    let lack = needs::lack(&mut module, Pass::Color)?;
    module.fields.extend(lack.map(|lack| ("lack", lack)));

    let (colors, shadows): (Vec<_>, Vec<_>) = grafts.iter().partition(|graft| graft.subject.pass == Pass::Color);
    let programs = programs::by_class(&mut module, &colors);
    module.classes = programs.keys().map(ToString::to_string).collect();
    module.fields.push(("programs", Code::object(programs)));
    if !shadows.is_empty() {
        add_shadows(&mut module, &shadows)?;
    }
    module.fields.push(("prepare", prepare));
    for (field, function) in [("refresh", "refresh"), ("verify", "verify"), ("copy", "copyMaterial")] {
        module.fields.push((field, Code::raw(function)));
    }
    Ok(module.write("js", "three"))
}

/// Whether the release calls `material.onBeforeRender`, which three.js has added, removed and brought back.
fn tells_materials_of_draws(graft: &Graft) -> bool {
    matches!(graft.catalog.library.revision(), Some(133..=165 | 168..))
}

fn add_shadows(module: &mut Module, grafts: &[&Graft]) -> Result<()> {
    let mut fields = vec![("programs", Code::object(programs::by_class(module, grafts)))];
    fields.extend(needs::lack(module, Pass::Depth)?.map(|lack| ("lack", lack)));
    module.fields.push(("shadows", Code::object(fields)));
    for (field, function) in [("cast", "castShadows"), ("dress", "dress")] {
        let function = module.function(SHADOWS, function);
        module.fields.push((field, function));
    }
    module.include(Script(SHADOWS_JS));
    Ok(())
}

fn defines_of(defines: &Settings) -> Code {
    let value = |setting: &Setting| match setting {
        Setting::Bool(true) => Code::text(""),
        Setting::Bool(false) | Setting::Int(_) => Code::raw(setting),
        // As a number, `2.0` would become an int.
        setting => Code::text(&setting.to_string()),
    };
    Code::object(defines.iter().map(|(name, setting)| (name, value(setting))))
}
