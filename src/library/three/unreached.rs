//! Finds the macros that a release's prefix can set, but that no variant does.
//!
//! What it can set is read from its source, and what variants set is asked. So a later release's new input shows
//! up here, and is never silently claimed.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::Regex;

use super::Three;
use crate::base::diagnostic::Result;
use crate::base::stage::Stage;
use crate::base::variant::{Setting, Settings, Variant};
use crate::library::{Feature, Kind, Library, Pass, Subject};

/// Between them these have every property of a material, the most first.
const BASES: [&str; 6] = ["standard", "phong", "points", "toon", "matcap", "depth"];
/// How many variants with about half of the features on are tried for a base. They find most macros at once.
const DENSE_VARIANTS: usize = 8;
/// Variants of the keys that no proof varies.
const LISTED_ONLY: [&str; 3] = ["webgl=1,envMap", "webgl=2", "webgl=2,multiview"];

/// Every macro and count that the release's code can write in front of a shader, or into it.
pub fn settable(three: &Three) -> Result<BTreeSet<String>> {
    // Chunks are in double quotes or start on a new line, so these are strings of the code that makes a prefix.
    static WRITTEN: LazyLock<Regex> = LazyLock::new(|| {
        let name = "([A-Z][A-Z0-9]*_[A-Z0-9_]+)";
        Regex::new(&format!(r#"(?-u)['`](?:\\n)?#define (\w+)|"\\n#define (\w+)"|'{name}'|/{name}/g"#))
            .expect("the pattern is valid")
    });
    let source = three.package.build()?;
    // The module that writes prefixes lies between these. If a release renames one, too much is found, and not too little.
    let start = memmem::find(&source, b"function getEncodingComponents(").unwrap_or(0);
    let length = memmem::find(&source[start..], b"function WebGLPrograms(").unwrap_or(source.len() - start);
    let names = WRITTEN
        .captures_iter(&source[start..][..length])
        .map(|found| String::from_utf8_lossy(found.extract::<1>().1[0]).into());
    Ok(names.filter(|name: &String| name != "UNROLLED_LOOP_INDEX").collect())
}

/// Those of `macros` that no variant sets. It stops asking once it has seen them all.
pub fn unreached(three: &Three, mut macros: BTreeSet<String>) -> Result<Vec<String>> {
    for survey in [dense_variants, single_variants] {
        for base in BASES {
            if macros.is_empty() {
                return Ok(Vec::new());
            }
            let words = macros.iter().cloned().collect();
            let subject = Subject { kind: Kind::Base(base.into()), pass: Pass::Color, defines: Settings::new(), words };
            for variant in survey(&three.features(&subject)?) {
                strike_reached(three, &subject, &variant, &mut macros);
                if macros.is_empty() {
                    break;
                }
            }
        }
    }
    Ok(macros.into_iter().collect())
}

fn strike_reached(three: &Three, subject: &Subject, variant: &Variant, macros: &mut BTreeSet<String>) {
    // A variant that the release does not have sets nothing.
    for setup in three.setups(subject, variant).unwrap_or_default() {
        for (name, _) in Stage::ALL.into_iter().flat_map(|stage| setup.macros(stage)) {
            macros.remove(name);
        }
        for (name, _) in setup.counts.iter().filter(|(_, count)| count != "0") {
            macros.remove(name);
        }
    }
}

fn dense_variants(features: &[Feature]) -> Vec<Variant> {
    let variant = |seed: usize| {
        let mut variant = Variant::default();
        for feature in features {
            let luck = xxhash_rust::xxh3::xxh3_64_with_seed(feature.name.as_bytes(), seed as u64) as usize;
            let is_excluded = feature.excludes.iter().any(|other| variant.features.contains_key(other));
            if luck.is_multiple_of(2) && !is_excluded {
                set(&mut variant, feature, &feature.values[luck / 2 % feature.values.len()]);
            }
        }
        variant
    };
    (0..DENSE_VARIANTS).map(variant).collect()
}

fn single_variants(features: &[Feature]) -> Vec<Variant> {
    let mut variants: Vec<Variant> = LISTED_ONLY.iter().filter_map(|text| text.parse().ok()).collect();
    for feature in features {
        for value in &feature.values {
            let mut variant = Variant::default();
            set(&mut variant, feature, value);
            variants.push(variant);
        }
    }
    variants
}

fn set(variant: &mut Variant, feature: &Feature, value: &Setting) {
    variant.features.extend(feature.requires.clone());
    variant.set(&feature.name, value.clone());
}
