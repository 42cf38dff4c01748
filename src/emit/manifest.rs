//! `manifest.json`: what a build made, and how to use it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use serde::Serialize;
use serde_json::Value;

use super::{Output, Translation};
use crate::base::diagnostic::Result;
use crate::base::stage::{Stage, Stages};
use crate::base::variant::Variant;
use crate::library::Pass;
use crate::lower::interface::Interface;
use crate::project::Target;

pub const FILE_NAME: &str = "manifest.json";
const FORMAT: u32 = 1;

#[derive(Serialize)]
pub struct Manifest {
    format: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    library: Option<String>,
    pub programs: Vec<Entry>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modules: Vec<Module>,
}

/// One program.
#[derive(Default, Serialize)]
pub struct Entry {
    pub material: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// Only for a shadow pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pass: Option<Pass>,
    /// Only where two programs draw one variant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side: Option<&'static str>,
    pub variant: Variant,
    pub files: BTreeMap<Target, BTreeMap<Stage, String>>,
    #[serde(flatten)]
    pub interface: Option<Interface>,
}

/// The `js` target of one material.
#[derive(Serialize)]
pub struct Module {
    pub material: String,
    /// `js` and `types`.
    pub files: BTreeMap<&'static str, String>,
}

impl Manifest {
    pub fn new(library: Option<String>) -> Manifest {
        Manifest { format: FORMAT, library, programs: Vec::new(), modules: Vec::new() }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a manifest's keys are strings") + "\n"
    }

    /// The manifest in a folder, if there is one that shadergraft wrote.
    pub fn read(folder: &Path) -> Option<Value> {
        let manifest: Value = serde_json::from_slice(&std::fs::read(folder.join(FILE_NAME)).ok()?).ok()?;
        (manifest["format"].is_u64() && manifest["programs"].is_array()).then_some(manifest)
    }

    /// The files that the build in a folder made, itself included. None lies outside the folder.
    pub fn files_in(folder: &Path) -> BTreeSet<String> {
        let Some(manifest) = Manifest::read(folder) else { return BTreeSet::new() };
        let entries = ["programs", "modules"].into_iter().filter_map(|list| manifest[list].as_array()).flatten();
        let mut open: Vec<_> = entries.map(|entry| &entry["files"]).collect();
        let mut files = BTreeSet::from([FILE_NAME.to_owned()]);
        while let Some(value) = open.pop() {
            match value {
                Value::Object(table) => open.extend(table.values()),
                Value::String(path) if is_inside(path) => drop(files.insert(path.clone())),
                _ => {}
            }
        }
        files
    }
}

impl Entry {
    /// Writes the program's files as `stem` with each target's suffix, and lists them.
    pub fn write(
        mut self,
        stem: &str,
        glsl: Stages<Option<&str>>,
        translation: Option<&Translation>,
        targets: &[Target],
        output: &Output,
    ) -> Result<Entry> {
        let texts = glsl.iter().filter(|_| targets.contains(&Target::Glsl));
        let texts = texts.filter_map(|(stage, text)| Some((Target::Glsl, stage, (*text)?.as_bytes())));
        let translated = translation.iter().flat_map(|translation| &translation.files);
        for (target, stage, bytes) in texts.chain(translated.map(|(target, stage, bytes)| (*target, *stage, &**bytes)))
        {
            let extension = stage.extension();
            let path = match target {
                Target::Wgsl => format!("{stem}.{extension}.wgsl"),
                Target::Spirv => format!("{stem}.{extension}.spv"),
                Target::GlslDesktop => format!("{stem}.desktop.{extension}"),
                Target::Glsl | Target::Js => format!("{stem}.{extension}"),
            };
            output.write(&path, bytes)?;
            self.files.entry(target).or_default().insert(stage, path);
        }
        self.interface = translation.map(|translation| translation.interface.clone());
        Ok(self)
    }
}

pub fn is_inside(path: &str) -> bool {
    !path.is_empty() && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}
