//! Names for emitted files.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::base::variant::{Setting, Variant};
use crate::graft::Graft;

/// Bytes in a name, which leaves room for suffixes under the 255 of common file systems.
const LONGEST: usize = 120;

/// A user's name as one part of a path that is valid everywhere. Different names stay different.
pub fn file_name(name: &str) -> String {
    let device = name.split('.').next().unwrap_or(name).trim_end_matches(|c: char| c.is_ascii_digit());
    let is_reserved = ["con", "prn", "aux", "nul", "com", "lpt"].contains(&device.to_lowercase().as_str());
    let mut safe = String::new();
    for (at, character) in name.char_indices() {
        let is_at_edge = at == 0 || at + 1 == name.len();
        let is_unsafe = character.is_ascii_control() || r#"/\:*?"<>|%#"#.contains(character);
        if is_unsafe || (is_at_edge && matches!(character, '.' | ' ')) || (at == 0 && is_reserved) {
            let _ = write!(safe, "%{:02X}", character as u32);
        } else {
            safe.push(character);
        }
    }
    if safe.is_empty() || safe.len() > LONGEST { with_hash(&safe, name) } else { safe }
}

/// For each variant of a graft, the path of its files without their suffixes.
pub fn program_stems(graft: &Graft, variants: &[Variant]) -> Vec<String> {
    let start = [Some(graft.subject.kind.base().unwrap_or("own")), graft.subject.pass.shadow_program()];
    let start = start.into_iter().flatten().collect::<Vec<_>>().join(".");
    let folder = file_name(&graft.material.name);
    variant_stems(&start, variants).into_iter().map(|stem| format!("{folder}/{stem}")).collect()
}

/// For each variant, `start` and then the settings that are on: `phong-map-spotLights2`.
fn variant_stems(start: &str, variants: &[Variant]) -> Vec<String> {
    let stem = |variant: &Variant| {
        let settings = variant.features.iter().chain(&variant.defines).filter(|(_, value)| value.is_on());
        let parts = settings.map(|(key, value)| match value {
            Setting::Bool(_) => format!("-{key}"),
            Setting::Int(_) | Setting::Float(_) => format!("-{key}{value}"),
            Setting::Text(text) => format!("-{key}_{}", text.replace(|c: char| !c.is_alphanumeric(), "_")),
        });
        file_name(&parts.fold(start.to_owned(), |stem, part| stem + &part))
    };
    let stems: Vec<_> = variants.iter().map(stem).collect();
    let mut uses = FxHashMap::<_, usize>::default();
    stems.iter().for_each(|stem| *uses.entry(stem.to_lowercase()).or_default() += 1);
    let unique = |(stem, variant): (String, &Variant)| {
        if uses[&stem.to_lowercase()] == 1 { stem } else { with_hash(&stem, &format!("{variant:?}")) }
    };
    stems.into_iter().zip(variants).map(unique).collect()
}

fn with_hash(stem: &str, identity: &str) -> String {
    format!("{}-{:016x}", &stem[..stem.floor_char_boundary(LONGEST - 17)], xxh3_64(identity.as_bytes()))
}

#[cfg(test)]
mod tests {
    use std::path::{Component, Path};

    use super::*;

    #[test]
    fn any_name_is_one_plain_part_of_a_path() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut names = FxHashMap::default();
        for _ in 0..2000 {
            let length = [0, 1, 2, 3, 5, 300][random.usize(..6)];
            let name: String =
                (0..length).map(|_| random.choice("./\\: %a木\n2F".chars().collect::<Vec<_>>()).unwrap()).collect();
            let safe = file_name(&name);
            assert!(matches!(Path::new(&safe).components().collect::<Vec<_>>()[..], [Component::Normal(_)]), "{safe}");
            assert!(safe.len() <= LONGEST && !safe.starts_with('.'));
            assert_eq!(*names.entry(safe).or_insert(name.clone()), name);
        }
        assert_eq!(file_name("木箱 big"), "木箱 big");
    }

    #[test]
    fn variants_that_look_alike_get_different_stems() {
        let variants = ["map,spotLights=2", "defines.A=0", "defines.A=false"].map(|text| text.parse().unwrap());
        let stems = variant_stems("phong", &variants);
        assert_eq!(stems[0], "phong-map-spotLights2");
        assert_ne!(stems[1], stems[2]);
    }
}
