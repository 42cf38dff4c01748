//! `needs`: the features without which, or with which, a material is not meant to be drawn.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::base::config::{At, Table};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::{Source, Span};
use crate::base::variant::{Setting, Variant};
use crate::library::IMPLIED;

/// What a material and its patches ask of a variant, by the variant's keys.
#[derive(Clone, Debug, Default)]
pub struct Needs(IndexMap<String, Need>);

#[derive(Clone, Debug)]
pub struct Need {
    /// `true` asks for a feature and `false` excludes it. A number is a minimum, and a string the one value.
    pub value: Setting,
    /// The key, where it was written.
    pub span: Span,
}

impl Needs {
    /// Adds one need. Of two on one key the stricter holds, and two that no variant meets are an error.
    pub fn add(&mut self, key: &str, value: Setting, span: Span) -> Result<()> {
        if minimum(&value).is_some_and(|least| least <= 0.0 || least.is_nan()) {
            let fault = Diagnostic::new(Code::Config, format!("`{key}` needs at least {value}, which says nothing"));
            return Err(fault.at(span).help("a number is a minimum; `false` excludes a feature").into());
        }
        let need = Need { value, span };
        if let Some(earlier) = self.0.get(key) {
            if need.is_met_by(Some(&earlier.value)) && need.value != Setting::Bool(true) {
                return Ok(());
            }
            if !earlier.is_met_by(Some(&need.value)) {
                if need.is_met_by(Some(&earlier.value)) {
                    return Ok(());
                }
                return Err(conflict(&need, earlier));
            }
        }
        self.0.insert(key.to_owned(), need);

        for (feature, implied) in IMPLIED {
            if let (Some(feature), Some(implied)) = (self.0.get(feature), self.0.get(implied))
                && feature.value.is_on()
                && !implied.value.is_on()
            {
                return Err(conflict(feature, implied));
            }
        }
        Ok(())
    }

    /// Adds the `needs` table of a TOML file.
    pub fn add_table(&mut self, table: &Table<At<Setting>>, source: &Arc<Source>) -> Result<()> {
        for (key, value) in table {
            self.add(key, value.value.clone(), key.span(source))?;
        }
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Need)> {
        self.0.iter().map(|(key, need)| (key.as_str(), need))
    }

    pub fn get(&self, key: &str) -> Option<&Need> {
        self.0.get(key)
    }

    /// Whether the material is for a variant.
    pub fn admits(&self, variant: &Variant) -> bool {
        self.first_unmet(variant).is_none()
    }

    /// The first need that a variant does not meet. A key that it does not list counts as off.
    pub fn first_unmet(&self, variant: &Variant) -> Option<&Need> {
        let is_on = |key: &str| variant.features.get(key).is_some_and(Setting::is_on);
        for (key, need) in self.iter() {
            let is_implied = IMPLIED.iter().any(|&(feature, implied)| implied == key && is_on(feature));
            let value = if is_implied { Some(&Setting::Bool(true)) } else { variant.features.get(key) };
            if !need.is_met_by(value) {
                return Some(need);
            }
        }
        None
    }

    /// The variant, with the least that is needed of each key that it does not list.
    pub fn complete(&self, mut variant: Variant) -> Variant {
        for (key, need) in self.iter() {
            variant.features.entry(key.to_owned()).or_insert(need.value.clone());
        }
        variant
    }
}

impl Need {
    /// Whether a key at this value, or left at off, meets the need.
    pub fn is_met_by(&self, value: Option<&Setting>) -> bool {
        let value = value.unwrap_or(&Setting::Bool(false));
        match (&self.value, minimum(&self.value)) {
            (Setting::Bool(wanted), _) => value.is_on() == *wanted,
            (_, Some(least)) => minimum(value).unwrap_or(f64::from(value.is_on())) >= least,
            (wanted, None) => wanted == value,
        }
    }
}

fn minimum(value: &Setting) -> Option<f64> {
    match value {
        Setting::Int(count) => Some(*count as f64),
        Setting::Float(amount) => Some(*amount),
        Setting::Bool(_) | Setting::Text(_) => None,
    }
}

fn conflict(need: &Need, other: &Need) -> crate::Error {
    let fault = Diagnostic::new(Code::PatchConflict, "no variant meets both of these needs").at(need.span.clone());
    fault.label(other.span.clone(), "the other need").into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::Owner;

    fn needs(spelling: &[&str]) -> Result<Needs> {
        let (mut needs, span) = (Needs::default(), Source::new("needs", "", Owner::User).span(0..0));
        for one in spelling {
            for (key, value) in one.parse::<Variant>().unwrap().features {
                needs.add(&key, value, span.clone())?;
            }
        }
        Ok(needs)
    }

    #[test]
    fn the_stricter_of_two_needs_holds_in_either_order() {
        for pair in [["dirLights", "dirLights=2"], ["dirLights=2", "dirLights"], ["dirLights=1", "dirLights=2"]] {
            assert_eq!(needs(&pair).unwrap().complete(Variant::default()).to_string(), "dirLights=2");
        }
        for pair in [["map", "map=false"], ["side=BackSide", "side=DoubleSide"], ["instancing=false", "instanceColor"]]
        {
            assert!(needs(&pair).is_err(), "{pair:?}");
        }
    }

    #[test]
    fn a_count_is_a_minimum_and_an_implied_feature_counts() {
        let needs = needs(&["spotLights=2,instancing=false"]).unwrap();
        let admits = |variant: &str| needs.admits(&variant.parse().unwrap());
        assert!(admits("spotLights=3") && admits("spotLights=2,instanceColor=false"));
        assert!(!admits("spotLights=1") && !admits("") && !admits("spotLights=2,instanceColor"));
    }
}
