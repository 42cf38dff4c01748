//! Turns what has passed its check into artifacts: the files of a build, in memory. Nothing here touches a disk.

pub mod esm;
pub mod js;
pub mod manifest;
mod names;
pub mod nodes;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use manifest::{Manifest, ModuleEntry, ProgramEntry};
pub use names::{file_name, program_stems};
use rayon::prelude::*;

use crate::base::diagnostic::Result;
use crate::base::variant::Variant;
use crate::check::{CheckedMaterial, CheckedProgram, CheckedShaders};
use crate::graft::Graft;
use crate::library::Pass;
use crate::project::Target;

/// One file of a build.
#[derive(Clone, Debug)]
pub struct Artifact {
    /// Relative to the output folder, with `/`.
    pub path: String,
    pub bytes: Arc<[u8]>,
}

/// Some artifacts, and what the manifest says of them.
pub struct Emitted<E> {
    pub entry: E,
    pub artifacts: Vec<Artifact>,
}

/// Every listed program of a material, in the manifest's order. Each is made as it is taken, so that a large build
/// need not be in memory at once.
pub fn programs(checked: &CheckedMaterial) -> impl ParallelIterator<Item = Result<Emitted<ProgramEntry>>> {
    let variants = checked.listed_variants();
    checked.grafts().par_iter().flat_map(move |graft| {
        let named = variants.par_iter().zip(program_stems(graft, variants));
        named.flat_map_iter(move |(variant, stem)| programs_of_variant(checked, graft, variant, &stem))
    })
}

fn programs_of_variant(
    checked: &CheckedMaterial,
    graft: &Graft,
    variant: &Variant,
    stem: &str,
) -> Vec<Result<Emitted<ProgramEntry>>> {
    let mut emitted = Vec::new();
    // The check has told of a variant that does not exist.
    for setup in graft.setups(variant).unwrap_or_default() {
        let entry = ProgramEntry {
            material: graft.material.name.clone(),
            base: graft.subject.kind.base().map(String::from),
            pass: (graft.subject.pass != Pass::Color).then_some(graft.subject.pass),
            side: setup.side,
            variant: variant.clone(),
            ..ProgramEntry::default()
        };
        let stem = match setup.side {
            Some(side) => format!("{stem}.{side}"),
            None => stem.to_owned(),
        };
        let program = checked.program(graft, variant, &setup);
        emitted.push(program.map(|program| files_of(program, entry, &stem, checked.targets())));
    }
    emitted
}

/// Complete shaders, as `stem` with each target's suffix.
pub fn shaders(checked: &CheckedShaders, stem: &str) -> Emitted<ProgramEntry> {
    let entry = ProgramEntry { material: checked.name().to_owned(), ..ProgramEntry::default() };
    files_of(checked.program(), entry, stem, checked.targets())
}

/// The modules of one material and their types, if any is a target. `checked` has the material on each library that
/// they are for.
pub fn module(checked: &[&CheckedMaterial]) -> Result<Option<Emitted<ModuleEntry>>> {
    let first = checked[0];
    let mut files = Vec::new();
    if first.targets().contains(&Target::Js) {
        let written = js::write(checked)?;
        files.extend([("js", "js", written.module), ("types", "d.ts", written.types)]);
    }
    if first.targets().contains(&Target::Nodes) {
        let written = nodes::write(checked)?;
        files.extend([("nodes", "nodes.js", written.module), ("nodesTypes", "nodes.d.ts", written.types)]);
    }
    if files.is_empty() {
        return Ok(None);
    }

    let material = first.material().name.clone();
    let stem = file_name(&material);
    let mut emitted = Emitted { entry: ModuleEntry { material, files: BTreeMap::new() }, artifacts: Vec::new() };
    for (key, suffix, text) in files {
        let path = format!("{stem}.{suffix}");
        emitted.entry.files.insert(key, path.clone());
        emitted.artifacts.push(Artifact { path, bytes: text.into_bytes().into() });
    }
    Ok(Some(emitted))
}

fn files_of(program: CheckedProgram, mut entry: ProgramEntry, stem: &str, targets: &[Target]) -> Emitted<ProgramEntry> {
    let mut files = Vec::new();
    if targets.contains(&Target::Glsl) {
        for (stage, text) in program.glsl.iter() {
            files.extend(text.as_ref().map(|text| (Target::Glsl, stage, Arc::from(text.as_bytes()))));
        }
    }
    if let Some(translation) = program.translation {
        files.extend(translation.files);
        entry.interface = Some(translation.interface);
    }
    let mut artifacts = Vec::new();
    for (target, stage, bytes) in files {
        let extension = stage.extension();
        let path = match target {
            Target::Wgsl => format!("{stem}.{extension}.wgsl"),
            Target::Spirv => format!("{stem}.{extension}.spv"),
            Target::GlslDesktop => format!("{stem}.desktop.{extension}"),
            _ => format!("{stem}.{extension}"),
        };
        entry.files.entry(target).or_default().insert(stage, path.clone());
        artifacts.push(Artifact { path, bytes });
    }
    Emitted { entry, artifacts }
}
