//! What the release in hand cannot tell: which other releases of three.js have a name, and what replaced it.
//!
//! `scripts/name-history.mjs` generates `history.tsv` from the releases on npm.

use std::sync::LazyLock;

use crate::base::suggest::listed;

/// Chunks and GLSL can use the same name for different things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Namespace {
    Chunk,
    /// Functions, types, macros, globals, and the variables of `main`.
    Glsl,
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
            namespace: if cells.next()? == "chunk" { Namespace::Chunk } else { Namespace::Glsl },
            first: cells.next()?.parse().ok()?,
            last: cells.next().map_or(Some(u32::MAX), |last| last.parse().ok())?,
            successors: cells.flat_map(str::split_whitespace).collect(),
        })
    };
    include_str!("history.tsv").lines().filter(|row| !row.starts_with('#')).filter_map(life).collect()
});

/// A line of help for a name that a revision of three.js lacks and others have. Other libraries, which have
/// no revision, count as the newest.
pub fn explain(namespace: Namespace, name: &str, revision: Option<u32>) -> Option<String> {
    let revision = revision.unwrap_or(u32::MAX);
    let lives = || lives_in(namespace).filter(|life| life.name == name);
    if lives().any(|life| life.has(revision)) {
        return None;
    }
    if let Some(past) = lives().filter(|life| life.last < revision).max_by_key(|life| life.last) {
        let span = format!("three.js has `{name}` from r{} to r{}", past.first, past.last);
        return Some(match &relatives(past, revision)[..] {
            [] => format!("{span}, and then removed it"),
            heirs => format!("{span}; {} took its place", listed(heirs)),
        });
    }
    let future = lives().min_by_key(|life| life.first)?;
    let span = format!("three.js has `{name}` only from r{} on", future.first);
    Some(match &relatives(future, revision)[..] {
        [] => span,
        forebears => format!("{span}, in place of {}", listed(forebears)),
    })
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
    use super::Namespace::{Chunk, Glsl};
    use super::*;

    #[test]
    fn every_row_is_read() {
        assert_eq!(LIVES.len(), include_str!("history.tsv").lines().filter(|row| !row.starts_with('#')).count());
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
    fn there_is_nothing_to_say_of_a_name_that_is_there_or_never_was() {
        assert_eq!(explain(Chunk, "output_fragment", Some(140)), None);
        assert_eq!(explain(Chunk, "map_fragment", Some(140)), None);
        assert_eq!(explain(Glsl, "output_fragment", Some(188)), None);
    }
}
