//! `manifest.json`: what a build made, and how to use it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use serde::Serialize;
use serde_json::Value;

use super::Artifact;
use crate::base::stage::Stage;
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
    pub programs: Vec<ProgramEntry>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modules: Vec<ModuleEntry>,
}

/// One program.
#[derive(Default, Serialize)]
pub struct ProgramEntry {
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

/// The `js` and `nodes` targets of one material.
#[derive(Serialize)]
pub struct ModuleEntry {
    pub material: String,
    /// `js` and `types`, and `nodes` and `nodesTypes`.
    pub files: BTreeMap<&'static str, String>,
}

impl Manifest {
    pub fn new(library: Option<String>) -> Manifest {
        Manifest { format: FORMAT, library, programs: Vec::new(), modules: Vec::new() }
    }

    pub fn artifact(&self) -> Artifact {
        let text = serde_json::to_string_pretty(self).expect("a manifest's keys are strings") + "\n";
        Artifact { path: FILE_NAME.to_owned(), bytes: text.into_bytes().into() }
    }
}

/// The manifest that a file holds, if it is one that shadergraft wrote.
pub fn parse(bytes: &[u8]) -> Option<Value> {
    let manifest: Value = serde_json::from_slice(bytes).ok()?;
    (manifest["format"].is_u64() && manifest["programs"].is_array()).then_some(manifest)
}

/// The files of a manifest's build, itself included. None lies outside its folder.
pub fn files(manifest: &Value) -> BTreeSet<String> {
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

fn is_inside(path: &str) -> bool {
    !path.is_empty() && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}
