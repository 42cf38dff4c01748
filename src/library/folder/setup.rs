//! Turns a variant into the defines and counts that the manifest gives it.

use super::manifest::Feature;
use super::{Folder, describe};
use crate::base::config::At;
use crate::base::diagnostic::{Cause, Code, Diagnostic, Result};
use crate::base::stage::Stages;
use crate::base::suggest::listed;
use crate::base::variant::{Setting, Settings, Variant};
use crate::library::{self, Kind, Setup, Subject, Unrolling};

const UNROLLING: Unrolling = Unrolling { unmarked_end: false, marked_end: true, any_spacing: true, index_macro: true };

/// Scene features of three.js. A project that runs there too may list one as off where a folder lacks it.
const SCENE_FEATURES: &[&str] = &[
    "batching",
    "clippingPlanes",
    "environment",
    "instanceMorph",
    "logarithmicDepthBuffer",
    "morphTargets",
    "shadows",
    "skinning",
    "vertexTangents",
];

impl Folder {
    pub(super) fn swept_features(&self, subject: &Subject) -> Vec<library::Feature> {
        let has_prefix = !matches!(subject.kind, Kind::Own { raw: true, .. });
        let matters =
            |feature: &Feature| feature.count.as_ref().map_or(has_prefix, |word| subject.words.contains(word));
        let features = self.manifest.features(&subject.kind).filter(|(_, feature)| matters(feature));
        let describe = |(key, feature): (&str, &Feature)| {
            let mut values = self.values_of(key, feature);
            let implied = features.clone().filter(|(_, other)| includes(feature, other));
            library::Feature {
                is_count: feature.count.is_some(),
                is_lighting: key.ends_with("Lights"),
                implies: implied.map(|(other, _)| other.to_owned()).collect(),
                ..library::Feature::new(key, values.remove(0), values)
            }
        };
        features.clone().map(describe).filter(|feature| !feature.values.is_empty()).collect()
    }

    /// The default of a feature, and then the values to try.
    fn values_of(&self, key: &str, feature: &Feature) -> Vec<Setting> {
        if feature.count.is_some() {
            vec![Setting::Int(0), Setting::Int(1), Setting::Int(2)]
        } else if !feature.values.is_empty() {
            feature.values.keys().map(|name| setting(name)).collect()
        } else if self.manifest.is_number(key) {
            vec![Setting::Int(0), Setting::Float(0.5)]
        } else {
            vec![Setting::Bool(false), Setting::Bool(true)]
        }
    }

    /// Refuses a key that the material does not have, and a value that its feature does not take.
    pub fn check_variant(&self, kind: &Kind, variant: &Variant) -> Result<()> {
        for (key, value) in &variant.features {
            let fault = match self.manifest.feature(kind, key) {
                Some(feature) => refusal(key, feature, value),
                None if self.manifest.properties(kind).any(|(known, _)| known == key) => None,
                None if SCENE_FEATURES.contains(&key.as_str()) && !value.is_on() => None,
                None => {
                    let features = self.manifest.features(kind).map(|(known, _)| known);
                    let message = format!("`{key}` is not a feature of {} in {}", describe(kind), self.name);
                    Some(self.help_with(Diagnostic::new(Code::UnknownFeature, message), key, features))
                }
            };
            if let Some(fault) = fault {
                return Err(fault.caused_by(Cause::VariantKeys(vec![key.clone()])).into());
            }
        }
        Ok(())
    }

    /// Adds what to tell someone who wrote `key` where only the `known` ones will do.
    pub fn help_with<'a>(
        &self,
        fault: Diagnostic,
        key: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Diagnostic {
        if let Some(programs) = self.manifest.programs_with(key) {
            return fault.help(format!("it belongs to {}", listed(programs)));
        }
        fault.did_you_mean(key, known.clone()).or_help(match listed(known) {
            none if none.is_empty() => "it has none".into(),
            known => format!("it has {known}"),
        })
    }

    /// The setups of a checked variant.
    pub fn setups_of(&self, subject: &Subject, variant: &Variant) -> Vec<Setup> {
        let transparent = variant.features.get("transparent").is_some_and(Setting::is_on);
        let double = variant.features.get("side").is_some_and(|side| side.to_string() == "DoubleSide");
        if !(transparent && double && matches!(subject.kind, Kind::Base(_))) {
            return vec![self.setup(subject, variant)];
        }
        // As in three.js, the far faces of a see-through mesh are drawn first, and each side by its own program.
        let one_side = |(side, value): (&'static str, &str)| {
            let mut variant = variant.clone();
            variant.set("side", Setting::Text(value.into()));
            Setup { side: Some(side), ..self.setup(subject, &variant) }
        };
        [("back", "BackSide"), ("front", "FrontSide")].map(one_side).into()
    }

    fn setup(&self, subject: &Subject, variant: &Variant) -> Setup {
        let mut defines: Settings = subject.defines.clone();
        defines.extend(variant.defines.clone());
        let mut counts = Vec::new();
        for (key, feature) in self.manifest.features(&subject.kind) {
            let value = variant.features.get(key);
            if let Some(word) = feature.count.as_ref().filter(|word| subject.words.contains(word)) {
                counts.push((word.to_string(), value.and_then(count).unwrap_or(0).to_string()));
            }
            defines.extend(defined(feature, value).iter().map(|name| (name.to_string(), Setting::Bool(true))));
        }
        let lines: String = defines.iter().map(|(name, value)| value.directive(name)).collect();
        let prefix = match subject.kind {
            Kind::Own { raw: true, .. } => Stages::default(),
            _ => self.prefix.as_ref().map(|file| with_defines(&file.text, &lines)),
        };
        Setup { prefix, counts, unrolling: UNROLLING, ..Setup::default() }
    }
}

/// Why a feature cannot have this value, if it cannot.
pub fn refusal(key: &str, feature: &Feature, value: &Setting) -> Option<Diagnostic> {
    let names = feature.values.keys().map(|name| name.as_str());
    let wanted = if feature.count.is_some() && count(value).is_none() {
        "a whole number".into()
    } else if !feature.values.is_empty() && !feature.values.contains_key(value.to_string().as_str()) {
        format!("one of {}", listed(names.clone()))
    } else if !feature.defines.is_empty() && matches!(value, Setting::Text(_)) {
        "`true`, `false` or a number".into()
    } else {
        return None;
    };
    let fault = Diagnostic::new(Code::UnknownFeature, format!("`{key}` must be {wanted}, not `{value}`"));
    Some(fault.did_you_mean(&value.to_string(), names))
}

/// Whether a feature defines all that another does and more, as `instanceColor` does for `instancing`.
fn includes(feature: &Feature, other: &Feature) -> bool {
    let is_defined = |name: &At<String>| feature.defines.iter().any(|own| **own == **name);
    (1..feature.defines.len()).contains(&other.defines.len()) && other.defines.iter().all(is_defined)
}

fn count(value: &Setting) -> Option<u32> {
    match *value {
        Setting::Bool(on) => Some(on.into()),
        Setting::Int(number) => number.try_into().ok(),
        _ => None,
    }
}

/// The macros that a feature defines at a value, or at its default.
fn defined<'a>(feature: &'a Feature, value: Option<&Setting>) -> &'a [At<String>] {
    let chosen = value.and_then(|value| feature.values.get(value.to_string().as_str()));
    match chosen.or(feature.values.values().next()) {
        Some(defines) => defines,
        None if value.is_some_and(Setting::is_on) => &feature.defines,
        None => &[],
    }
}

/// The setting that a key of `values` spells.
fn setting(name: &str) -> Setting {
    serde_json::from_str(name).unwrap_or_else(|_| Setting::Text(name.into()))
}

/// Puts defines at the top of a prefix, below the `#version` that has to come first.
fn with_defines(prefix: &str, defines: &str) -> String {
    let mut lines = prefix.lines().peekable();
    let version = lines.next_if(|line| line.trim_start().starts_with("#version"));
    version.into_iter().chain(defines.lines()).chain(lines).flat_map(|line| [line, "\n"]).collect()
}
