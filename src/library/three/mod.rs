//! three.js as a library: the user's own package, asked and never imitated.
//!
//! The package runs in a [`sandbox`], and its `WebGLRenderer` draws into a stand-in for the WebGL context.
//! The scripts in `js/` set up what it draws. They test for features and never for a release.
//! `docs/internals/three.md` describes the whole.

pub mod ask;
mod authored;
mod engines;
pub mod package;
mod pool;
pub mod sandbox;
#[cfg(test)]
mod tests;
mod trim;
mod unreached;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::json;

use self::ask::{Asker, has_prefix, kind_json};
#[cfg(feature = "cli")]
pub use self::ask::{from_js, to_js};
use self::engines::Engines;
use self::package::Package;
pub use self::package::is_package;
use self::sandbox::Modules;
use self::trim::Trimmed;
use super::slots::{self, Slots};
use super::{Chunk, Chunks, Feature, Library, Setup, Subject};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::Files;
use crate::base::source::{Owner, Source, Span};
use crate::base::stage::Stages;
use crate::base::variant::Variant;

const OLDEST_REVISION: u32 = 100;

/// One release of three.js.
pub struct Three {
    name: String,
    revision: u32,
    chunks: Chunks,
    programs: IndexMap<String, Stages<Chunk>>,
    pub package: Arc<Package>,
    pub asker: Asker,
    /// The answers about whole subjects, by the question.
    answers: Mutex<FxHashMap<String, serde_json::Value>>,
    /// What [`unreached::settable`] gives.
    settable: OnceLock<Result<BTreeSet<String>>>,
}

/// Loads the three.js package in `folder`.
pub fn open(folder: &Path, files: &Files) -> Result<Three> {
    let package = Arc::new(Package::open(folder, files)?);
    Three::load(package.clone(), Arc::new(Trimmed(package)))
}

impl Three {
    /// `trimmed` serves the modules that questions are first put to.
    fn load(package: Arc<Package>, trimmed: Arc<dyn Modules>) -> Result<Three> {
        let name = format!("three {}", package.version);
        let engines = Engines::new(&package, trimmed);
        let (revision, texts): (u32, Vec<(String, String)>) = engines
            .ask(|_, exports| {
                let chunks: rquickjs::Object = exports.get("chunks")?;
                Ok((exports.get("revision")?, chunks.props().collect::<rquickjs::Result<_>>()?))
            })
            .map_err(|failure| failure.or(Code::Library, &format!("`{}` is not three.js", package.folder.display())))?;
        if revision < OLDEST_REVISION {
            let message = format!("{name} is too old: the oldest release that works is r{OLDEST_REVISION}");
            return Err(Diagnostic::new(Code::Library, message).into());
        }

        let chunk = |(chunk, text): (String, String)| {
            let code = Source::new(format!("{name} <{chunk}>"), &text, Owner::Library).whole();
            (chunk.clone(), Chunk { name: chunk.into(), code })
        };
        let chunks: Chunks = texts.into_iter().map(chunk).collect();
        let asker = Asker::new(engines)?;
        let bases: Vec<(String, Stages<String>)> = asker.call("bases", &())?;
        let program = |(base, tops): (String, Stages<String>)| {
            Some((base, Stages::try_from_fn(|stage| chunks.get(&tops[stage]).cloned().ok_or(())).ok()?))
        };
        let programs = bases.into_iter().filter_map(program).collect();
        Ok(Three {
            name,
            revision,
            chunks,
            programs,
            package,
            asker,
            answers: Mutex::default(),
            settable: OnceLock::new(),
        })
    }

    fn settable(&self) -> Result<&BTreeSet<String>> {
        self.settable.get_or_init(|| unreached::settable(self)).as_ref().map_err(Clone::clone)
    }

    /// Calls a function of `js/index.js`, unless the same has been asked before.
    fn ask_once<T: serde::de::DeserializeOwned>(&self, function: &str, request: serde_json::Value) -> Result<T> {
        let question = format!("{function} {request}");
        let known = self.answers.lock().unwrap().get(&question).cloned();
        let answer = match known {
            Some(answer) => answer,
            None => self.asker.call(function, &request)?,
        };
        let read = T::deserialize(&answer);
        self.answers.lock().unwrap().insert(question, answer);
        read.map_err(|error| {
            Diagnostic::new(Code::Library, format!("{} gave an odd answer: {error}", self.name)).into()
        })
    }
}

impl Library for Three {
    fn name(&self) -> &str {
        &self.name
    }

    fn revision(&self) -> Option<u32> {
        Some(self.revision)
    }

    fn chunks(&self) -> &Chunks {
        &self.chunks
    }

    fn chunk(&self, name: &str) -> Option<&Chunk> {
        self.chunks.get(name).or_else(|| self.chunks.get(&self.asker.call::<Option<String>>("included", &name).ok()??))
    }

    fn authored(&self, chunk: &Chunk) -> Option<Span> {
        authored::find(&self.package, chunk)
    }

    fn programs(&self) -> &IndexMap<String, Stages<Chunk>> {
        &self.programs
    }

    fn slots(&self) -> Option<&Slots> {
        (self.revision >= slots::OLDEST_FOR_EFFECTS).then(slots::of_three)
    }

    fn features(&self, subject: &Subject) -> Result<Vec<Feature>> {
        let reaching = subject.pass.reached_by(Variant::default()).features;
        self.ask_once(
            "features",
            json!({ "kind": kind_json(&subject.kind), "pass": subject.pass, "features": reaching }),
        )
    }

    fn can_set(&self, name: &str) -> bool {
        self.settable().is_ok_and(|settable| settable.contains(name))
    }

    fn unreached(&self, macros: &[&str]) -> Result<Vec<String>> {
        if macros.is_empty() {
            return Ok(Vec::new());
        }
        let settable = self.settable()?;
        unreached::unreached(self, settable.iter().filter(|name| macros.contains(&name.as_str())).cloned().collect())
    }

    fn setups(&self, subject: &Subject, variant: &Variant) -> Result<Vec<Setup>> {
        self.asker.setups(subject, variant)
    }

    fn reference(&self, subject: &Subject, variant: &Variant, body: Stages<&str>) -> Result<Option<Stages<String>>> {
        if !has_prefix(subject) {
            return Ok(None);
        }
        Ok(self.asker.programs(subject, variant, body)?.into_iter().next().map(|program| program.text))
    }

    fn supplies(&self, subject: &Subject, uniform: &str) -> Result<bool> {
        let request = json!({ "kind": kind_json(&subject.kind), "pass": subject.pass, "uniform": uniform });
        self.ask_once("supplies", request)
    }
}
