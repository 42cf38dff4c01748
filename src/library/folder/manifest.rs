//! `library.toml`: a chunk folder's programs, features and properties. `docs/reference/chunk-folders.md` describes it.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde::Deserialize;

use crate::base::config::{self, At, Table};
use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::base::source::Source;
use crate::base::stage::Stages;
use crate::base::suggest::did_you_mean;
use crate::library::Kind;
use crate::library::slots::Slots;

/// The only format so far.
const FORMAT: u32 = 1;

/// The manifest of a chunk folder.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Manifest {
    /// The format of this file, which is 1.
    #[serde(rename = "format")]
    _format: u32,
    /// Files, which are not chunks. Without them, the folder has the built-in library's prefix.
    pub prefix: Option<Stages<At<String>>>,
    /// Chunks with no code and no file: places for patches.
    #[serde(default)]
    pub empty_chunks: Vec<At<String>>,
    /// The top chunks of each program.
    #[serde(default)]
    pub programs: Table<Stages<At<String>>>,
    /// What a variant can change.
    #[serde(default)]
    features: Table<Feature>,
    /// The values of a material that become uniforms.
    #[serde(default)]
    properties: Table<Property>,
    /// Where the slots of effects are. Without it, the folder takes only TOML patches.
    pub slots: Option<Slots>,
}

/// A variant key that changes a program's text. It has one of `defines`, `values` and `count`.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Feature {
    /// What is defined while the feature is on.
    #[serde(default)]
    pub defines: Vec<At<String>>,
    /// What each value defines. The first is the default.
    #[serde(default)]
    pub values: Table<Vec<At<String>>>,
    /// The word that the feature's number replaces.
    pub count: Option<At<String>>,
    /// Whether a scene turns the feature on by giving the material a texture.
    #[serde(default)]
    pub texture: bool,
    /// The programs that have it. The default is all.
    programs: Option<Vec<At<String>>>,
}

/// A property of a material that sets a uniform.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Property {
    /// It also gives the property its type.
    pub default: At<DefaultValue>,
    /// The default is the property's name.
    uniform: Option<String>,
    /// A property that is a number, by which this one is multiplied.
    pub times: Option<At<String>>,
    /// The programs that have it. The default is all.
    programs: Option<Vec<At<String>>>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a number, a list of numbers, or a colour such as \"#ff8000\"")]
pub enum DefaultValue {
    Number(f64),
    Numbers(Vec<f64>),
    Color(String),
}

impl Property {
    pub fn uniform<'a>(&'a self, key: &'a str) -> &'a str {
        self.uniform.as_deref().unwrap_or(key)
    }
}

impl Manifest {
    pub fn parse(source: &Arc<Source>) -> Result<Manifest> {
        /// Read first and alone, because another format may have other keys.
        #[derive(Deserialize)]
        struct Header {
            format: At<u32>,
        }
        let Header { format } = config::parse(source)?;
        if *format != FORMAT {
            let message = format!("this version of shadergraft reads chunk folders of format {FORMAT}, not {format}");
            return Err(Diagnostic::new(Code::Config, message).at(format.span(source)).into());
        }
        let manifest: Manifest = config::parse(source)?;
        Error::unless_empty(manifest.faults(source))?;
        Ok(manifest)
    }

    /// The features that a material has.
    pub fn features<'a>(&'a self, kind: &'a Kind) -> impl Iterator<Item = (&'a str, &'a Feature)> + Clone {
        let features = self.features.iter().filter(|(_, feature)| includes(&feature.programs, kind));
        features.map(|(key, feature)| (key.as_str(), feature))
    }

    /// The properties that a material has.
    pub fn properties<'a>(&'a self, kind: &'a Kind) -> impl Iterator<Item = (&'a str, &'a Property)> + Clone {
        let properties = self.properties.iter().filter(|(_, property)| includes(&property.programs, kind));
        properties.map(|(key, property)| (key.as_str(), property))
    }

    pub fn feature(&self, kind: &Kind, key: &str) -> Option<&Feature> {
        self.features.get(key).filter(|feature| includes(&feature.programs, kind))
    }

    pub fn property(&self, key: &str) -> Option<&Property> {
        self.properties.get(key)
    }

    /// The programs to which a feature or property is limited.
    pub fn programs_with(&self, key: &str) -> Option<&[At<String>]> {
        let of_feature = self.features.get(key).and_then(|feature| feature.programs.as_deref());
        of_feature.or_else(|| self.properties.get(key)?.programs.as_deref())
    }

    fn faults(&self, source: &Arc<Source>) -> Vec<Diagnostic> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| pattern("^[A-Za-z_][A-Za-z0-9_]*$"));
        static COUNT: LazyLock<Regex> = LazyLock::new(|| pattern("^[A-Z0-9_]*[A-Z]_[A-Z][A-Z0-9_]*$"));
        static COLOR: LazyLock<Regex> = LazyLock::new(|| pattern("^#([[:xdigit:]]{3}){1,2}$"));

        let mut faults = Vec::new();
        let mut refuse = |range: &std::ops::Range<usize>, message: String, help: Option<String>| {
            faults.push(Diagnostic::new(Code::Config, message).at(source.span(range.clone())).maybe_help(help));
        };
        for (key, feature) in &self.features {
            let kinds = [!feature.defines.is_empty(), !feature.values.is_empty(), feature.count.is_some()];
            if kinds.iter().filter(|given| **given).count() != 1 {
                refuse(&key.range, format!("`{key}` needs exactly one of `defines`, `values` and `count`"), None);
            } else if feature.texture && feature.defines.is_empty() {
                refuse(&key.range, format!("`{key}` is a texture, so it needs `defines`"), None);
            }
            for define in feature.values.values().flatten().chain(&feature.defines) {
                if !NAME.is_match(define) {
                    refuse(&define.range, format!("`{define}` is not the name of a macro"), None);
                }
            }
            if let Some(count) = feature.count.as_ref().filter(|count| !COUNT.is_match(count)) {
                let help = "write it in capitals with an `_` between two of them, such as `NUM_LAYERS`";
                refuse(&count.range, format!("`{count}` cannot stand for a count"), Some(help.into()));
            }
        }
        for property in self.properties.values() {
            if matches!(&*property.default, DefaultValue::Color(color) if !COLOR.is_match(color)) {
                refuse(&property.default.range, "a colour is written as \"#ff8000\"".into(), None);
            }
            if let Some(times) = property.times.as_ref().filter(|times| !self.is_number(times)) {
                let help = did_you_mean(times, self.properties.keys().map(|key| key.as_str()));
                refuse(&times.range, format!("there is no property `{times}` that is a number"), help);
            }
        }
        let limits = self.features.values().map(|feature| &feature.programs);
        for program in limits.chain(self.properties.values().map(|property| &property.programs)).flatten().flatten() {
            if !self.programs.contains_key(program) {
                let help = did_you_mean(program, self.programs.keys().map(|key| key.as_str()));
                refuse(&program.range, format!("this folder has no program `{program}`"), help);
            }
        }
        faults.sort_by(|a, b| a.span.cmp(&b.span));
        faults
    }

    /// Whether `key` is a property that is one number.
    pub fn is_number(&self, key: &str) -> bool {
        self.property(key).is_some_and(|property| matches!(*property.default, DefaultValue::Number(_)))
    }
}

/// With no list, every program has the entry, and so do own sources.
fn includes(programs: &Option<Vec<At<String>>>, kind: &Kind) -> bool {
    programs.as_ref().is_none_or(|listed| matches!(kind, Kind::Base(base) if listed.iter().any(|name| **name == *base)))
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}
