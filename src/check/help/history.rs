//! What the release in hand cannot tell: which other releases of three.js have a name, and what replaced it.
//!
//! `scripts/name-history.mjs` generates `history.tsv` and `forms.tsv` from the releases on npm.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use crate::base::suggest::listed;

/// Chunks and GLSL can use the same name for different things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Namespace {
    Chunk,
    /// Functions, types, macros, globals, the variables of `main`, and fields as `Struct.field`.
    Glsl,
    /// The macros that the library's conditions test, or that its prefix defines.
    Switch,
}

/// A run of revisions that have a name.
struct Life {
    name: &'static str,
    namespace: Namespace,
    first: u32,
    /// `u32::MAX` if the newest release has it.
    last: u32,
    successors: Vec<&'static str>,
}

static LIVES: LazyLock<Vec<Life>> = LazyLock::new(|| {
    let life = |row: &'static str| {
        let mut cells = row.split('\t');
        Some(Life {
            name: cells.next()?,
            namespace: match cells.next()? {
                "chunk" => Namespace::Chunk,
                "switch" => Namespace::Switch,
                _ => Namespace::Glsl,
            },
            first: cells.next()?.parse().ok()?,
            last: cells.next().map_or(Some(u32::MAX), |last| last.parse().ok())?,
            successors: cells.flat_map(str::split_whitespace).collect(),
        })
    };
    rows(include_str!("history.tsv")).filter_map(life).collect()
});

/// A run of revisions in which a name has the same types, or the same lists of parameters.
pub struct Era {
    name: &'static str,
    /// Up to `u32::MAX` if the newest release is among them.
    pub revisions: RangeInclusive<u32>,
    /// Such as `vec3` or `(sampler2D, vec2)`. There are several where branches or overloads differ.
    pub forms: Vec<&'static str>,
}

static ERAS: LazyLock<Vec<Era>> = LazyLock::new(|| {
    let era = |row: &'static str| {
        let mut cells = row.split('\t');
        let (name, first) = (cells.next()?, cells.next()?.parse().ok()?);
        let last = cells.next()?.parse().unwrap_or(u32::MAX);
        Some(Era { name, revisions: first..=last, forms: cells.collect() })
    };
    rows(include_str!("forms.tsv")).filter_map(era).collect()
});

/// A name that a revision of three.js lacks, and that others have.
pub struct Absence {
    name: &'static str,
    /// The nearest revisions that have it, up to `u32::MAX` if the newest does.
    pub revisions: RangeInclusive<u32>,
    /// Whether those are earlier ones.
    pub is_past: bool,
    /// What the revision in hand has in its place.
    pub relatives: Vec<&'static str>,
}

/// `None` if the revision has the name, or none does. Other libraries, which have no revision, count as the newest.
pub fn absence(namespace: Namespace, name: &str, revision: Option<u32>) -> Option<Absence> {
    let revision = revision.unwrap_or(u32::MAX);
    let lives = || lives_in(namespace).filter(|life| life.name == name);
    if lives().any(|life| life.has(revision)) {
        return None;
    }
    let past = lives().filter(|life| life.last < revision).max_by_key(|life| life.last);
    let life = past.or_else(|| lives().min_by_key(|life| life.first))?;
    let relatives = relatives(life, revision);
    Some(Absence { name: life.name, revisions: life.first..=life.last, is_past: past.is_some(), relatives })
}

/// A line of help for an [`absence`].
pub fn explain(namespace: Namespace, name: &str, revision: Option<u32>) -> Option<String> {
    absence(namespace, name, revision).map(|absence| absence.describe())
}

/// The eras of a name apart from that of a revision, the nearest first.
pub fn other_eras(name: &str, revision: Option<u32>) -> Vec<&'static Era> {
    let Some(revision) = revision else { return Vec::new() };
    let mut eras: Vec<_> = ERAS.iter().filter(|era| era.name == name && !era.revisions.contains(&revision)).collect();
    eras.sort_by_key(|era| era.revisions.start().abs_diff(revision).min(era.revisions.end().abs_diff(revision)));
    eras
}

impl Absence {
    pub fn describe(&self) -> String {
        let (name, first, last) = (self.name, self.revisions.start(), self.revisions.end());
        match (self.is_past, &self.relatives[..]) {
            (true, []) => format!("three.js has `{name}` from r{first} to r{last}, and then removed it"),
            (true, heirs) => {
                format!("three.js has `{name}` from r{first} to r{last}; {} took its place", listed(heirs))
            }
            (false, []) => format!("three.js has `{name}` only from r{first} on"),
            (false, forebears) => {
                format!("three.js has `{name}` only from r{first} on, in place of {}", listed(forebears))
            }
        }
    }

    /// The first revision on the newer side of the change that took the name away, or brought it.
    pub fn boundary(&self) -> u32 {
        if self.is_past { self.revisions.end() + 1 } else { *self.revisions.start() }
    }
}

fn rows(table: &'static str) -> impl Iterator<Item = &'static str> {
    table.lines().filter(|row| !row.starts_with('#'))
}

/// The names in a revision that a life leads to, or that lead to it, through any number of renamings.
fn relatives(life: &Life, revision: u32) -> Vec<&'static str> {
    if life.has(revision) {
        return vec![life.name];
    }
    let others = || lives_in(life.namespace);
    let mut names = Vec::new();
    if life.last < revision {
        for name in &life.successors {
            // A name that has no row is in every release.
            let heir = others().find(|other| other.name == *name && other.has(life.last + 1));
            names.extend(heir.map_or(vec![*name], |heir| relatives(heir, revision)));
        }
    } else {
        let forebears = others().filter(|other| other.last == life.first - 1 && other.successors.contains(&life.name));
        names.extend(forebears.flat_map(|forebear| relatives(forebear, revision)));
    }
    names.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

fn lives_in(namespace: Namespace) -> impl Iterator<Item = &'static Life> {
    LIVES.iter().filter(move |life| life.namespace == namespace)
}

impl Life {
    fn has(&self, revision: u32) -> bool {
        (self.first..=self.last).contains(&revision)
    }
}

#[cfg(test)]
mod tests {
    use super::Namespace::{Chunk, Glsl, Switch};
    use super::*;

    #[test]
    fn every_row_is_read() {
        assert_eq!(LIVES.len(), rows(include_str!("history.tsv")).count());
        assert_eq!(ERAS.len(), rows(include_str!("forms.tsv")).count());
    }

    #[test]
    fn a_name_that_went_leads_to_its_successor() {
        let help = explain(Chunk, "output_fragment", Some(188)).unwrap();
        assert_eq!(help, "three.js has `output_fragment` from r132 to r153; `opaque_fragment` took its place");
        assert!(explain(Chunk, "encodings_fragment", None).unwrap().contains("`colorspace_fragment`"));
        assert!(explain(Glsl, "geometry", Some(160)).unwrap().contains("`geometryNormal`"));
        let help = explain(Glsl, "mapTexelToLinear", Some(140)).unwrap();
        assert_eq!(help, "three.js has `mapTexelToLinear` from r100 to r136, and then removed it");
    }

    #[test]
    fn renamings_are_followed_to_the_release_in_hand() {
        assert!(explain(Glsl, "sheen", Some(132)).unwrap().ends_with("`sheenTint` took its place"));
        assert!(explain(Glsl, "sheen", Some(188)).unwrap().ends_with("`sheenColor` took its place"));
        assert!(explain(Glsl, "sheenColor", Some(126)).unwrap().ends_with("from r134 on, in place of `sheen`"));
        let help = explain(Chunk, "opaque_fragment", Some(126)).unwrap();
        assert_eq!(help, "three.js has `opaque_fragment` only from r154 on");
    }

    #[test]
    fn a_switch_and_a_merged_chunk_have_successors_too() {
        let relatives = |namespace, name, revision| absence(namespace, name, Some(revision)).unwrap().relatives;
        assert_eq!(relatives(Switch, "USE_LOGDEPTHBUF", 180), ["USE_LOGARITHMIC_DEPTH_BUFFER"]);
        assert_eq!(relatives(Switch, "USE_LOGARITHMIC_DEPTH_BUFFER", 179), ["USE_LOGDEPTHBUF"]);
        assert_eq!(relatives(Switch, "ALPHATEST", 150), ["USE_ALPHATEST"]);
        assert_eq!(relatives(Glsl, "ALPHATEST", 150), ["alphaTest"]);
        assert_eq!(relatives(Chunk, "uv2_vertex", 151), ["uv_vertex"]);
        // Its neighbour in r150 means the opposite.
        assert!(relatives(Switch, "PHYSICALLY_CORRECT_LIGHTS", 150).is_empty());
    }

    #[test]
    fn the_nearest_release_with_another_type_comes_first() {
        let others: Vec<_> = other_eras("getShadow", Some(188)).iter().map(|era| era.revisions.clone()).collect();
        assert_eq!(others, [166..=181, 100..=165]);
        assert_eq!(other_eras("directionalShadowMap", Some(188))[0].forms, ["sampler2D"]);
        assert!(other_eras("diffuseColor", Some(188)).is_empty() && other_eras("getShadow", None).is_empty());
    }

    #[test]
    fn there_is_nothing_to_say_of_a_name_that_is_there_or_never_was() {
        assert_eq!(explain(Chunk, "output_fragment", Some(140)), None);
        assert_eq!(explain(Chunk, "map_fragment", Some(140)), None);
        assert_eq!(explain(Glsl, "output_fragment", Some(188)), None);
    }
}
