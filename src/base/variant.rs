//! A variant: the features and defines that make one program out of a material.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// Settings by name, in the order written.
pub type Settings = IndexMap<String, Setting>;

/// What is not listed stays at the library's default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variant {
    /// Scene features and properties of the material.
    #[serde(flatten)]
    pub features: Settings,
    /// `true` is defined and empty; `false` is not defined.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub defines: Settings,
}

impl Variant {
    pub fn is_plain(&self) -> bool {
        self.features.is_empty() && self.defines.is_empty()
    }

    /// Sets a feature, or a define if `key` starts with `defines.`.
    pub fn set(&mut self, key: &str, value: Setting) {
        match key.strip_prefix("defines.") {
            Some(define) => self.defines.insert(define.to_owned(), value),
            None => self.features.insert(key.to_owned(), value),
        };
    }

    /// Every setting, under the key that [`Variant::set`] takes.
    pub fn entries(&self) -> impl Iterator<Item = (String, &Setting)> {
        let features = self.features.iter().map(|(key, value)| (key.clone(), value));
        features.chain(self.defines.iter().map(|(key, value)| (format!("defines.{key}"), value)))
    }
}

/// The spelling of `--variant`: `map,spotLights=2,defines.WIND`.
impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let spell = |(key, value): (String, &Setting)| match value {
            Setting::Bool(true) => key,
            value => format!("{key}={value}"),
        };
        f.write_str(&self.entries().map(spell).collect::<Vec<_>>().join(","))
    }
}

impl FromStr for Variant {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut variant = Variant::default();
        for entry in text.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
            let (key, value) = entry.split_once('=').unwrap_or((entry, "true"));
            let (key, value) = (key.trim(), value.trim());
            if key.is_empty() || value.is_empty() {
                return Err(format!("`{entry}` should be `feature` or `feature=value`"));
            }
            variant.set(key, serde_json::from_str(value).unwrap_or_else(|_| Setting::Text(value.to_owned())));
        }
        Ok(variant)
    }
}

/// The value of a feature, a define or a parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a boolean, a number or a string")]
pub enum Setting {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
}

impl Setting {
    /// The line that defines `name` as this. `false` defines nothing.
    pub fn directive(&self, name: &str) -> String {
        match self {
            Setting::Bool(false) => String::new(),
            Setting::Bool(true) => format!("#define {name}\n"),
            value => format!("#define {name} {value}\n"),
        }
    }

    /// Whether this is anything but `false` or zero.
    pub fn is_on(&self) -> bool {
        match self {
            Setting::Bool(on) => *on,
            Setting::Int(number) => *number != 0,
            Setting::Float(number) => *number != 0.0,
            Setting::Text(_) => true,
        }
    }
}

/// The value as GLSL: a float always has a point or an exponent.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Setting::Bool(value) => value.fmt(f),
            Setting::Int(value) => value.fmt(f),
            Setting::Float(value) => write!(f, "{value:?}"),
            Setting::Text(value) => f.write_str(value),
        }
    }
}

impl Eq for Setting {}

impl Hash for Setting {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Setting::Bool(value) => value.hash(state),
            Setting::Int(value) => value.hash(state),
            // Adding zero makes the two zeros, which are equal, one.
            Setting::Float(value) => (value + 0.0).to_bits().hash(state),
            Setting::Text(value) => value.hash(state),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_line_spelling_round_trips() {
        let text = "map,spotLights=2,clearcoat=1.0,side=DoubleSide,fog=false,defines.WIND";
        let variant: Variant = text.parse().unwrap();
        assert_eq!(variant.features["clearcoat"], Setting::Float(1.0));
        assert_eq!(variant.defines["WIND"], Setting::Bool(true));
        assert_eq!(variant.to_string(), text);
    }
}
