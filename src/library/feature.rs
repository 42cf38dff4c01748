//! The variant keys that can change a program, and how they bear on each other.

use serde::Deserialize;

use crate::base::variant::{Setting, Settings};

/// Keys of three.js and of the built-in library that turn on another, for those who have no library at hand.
pub const IMPLIED: [(&str, &str); 9] = [
    ("instanceColor", "instancing"),
    ("instanceMorph", "instancing"),
    ("instanceMorph", "morphTargets"),
    ("morphNormals", "morphTargets"),
    ("morphColors", "morphTargets"),
    ("morphTargetsCount", "morphTargets"),
    ("batchColor", "batching"),
    ("fogExp2", "fog"),
    ("vertexAlphas", "vertexColors"),
];

/// A variant key that can change a program. Any values of the features make a variant, but for `excludes`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Feature {
    pub name: String,
    /// What a variant has that does not list it.
    pub default: Setting,
    /// The other values, the simplest first. For a count, the next two.
    pub values: Vec<Setting>,
    /// Whether it takes any whole number from its default up.
    pub is_count: bool,
    /// Whether it is about lights or their shadows, which own sources ask for with `lights = true`.
    pub is_lighting: bool,
    /// Settings under which it has an effect. It may have one under others too.
    pub requires: Settings,
    /// For a count of some of the things that another counts: that one. To go past it is the same as to equal it.
    pub part_of: Option<String>,
    /// The flags that are on whenever this is away from its default, whatever the variant says of them.
    pub implies: Vec<String>,
    /// The features that are never away from their defaults together with this.
    pub excludes: Vec<String>,
    /// Whether it is one of the keys that users know best, and so the better witness of a fault.
    pub is_original: bool,
}

impl Feature {
    /// A feature that stands by itself.
    pub fn new(name: &str, default: Setting, values: Vec<Setting>) -> Feature {
        Feature {
            name: name.to_owned(),
            default,
            values,
            is_count: false,
            is_lighting: false,
            requires: Settings::new(),
            part_of: None,
            implies: Vec::new(),
            excludes: Vec::new(),
            is_original: true,
        }
    }
}
