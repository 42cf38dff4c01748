//! Varies the features that a material does not list: each alone, all pairs, and every combination of
//! those that bear on the patch.

mod bearing;

use std::fmt;

use self::bearing::{Bearing, Macros};
use super::trial::{Origin, Trials};
use crate::diagnostic::Result;
use crate::library::Feature;
use crate::suggest::listed;
use crate::variant::{Setting, Variant};

/// Past this many combinations of the features that bear on a patch, pairs have to do.
const MOST_COMBINATIONS: usize = 256;
/// Past this many variants, pairs and combinations go on the first and last listed variants alone.
const MOST_VARIANTS: usize = 16_384;

/// One feature at one value.
type Choice<'a> = (&'a str, &'a Setting);

/// What a sweep covered.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Swept {
    pub features: usize,
    /// One of each kind of feature that bears on the patch.
    pub bearing: Vec<String>,
    pub combinations: usize,
    /// Whether all those combinations were tried, and not only their pairs.
    pub exhaustive: bool,
    /// Whether pairs were tried on every listed variant, and not only on the first and the last.
    pub on_every_variant: bool,
}

pub fn sweep(trials: &Trials, listed: &[Variant]) -> Result<Swept> {
    let graft = trials.graft;
    let mut features = graft.catalog.library.features(&graft.subject)?;
    features.retain(|feature| !listed[0].features.contains_key(&feature.name));

    let singles: Vec<_> = features.iter().flat_map(choices).map(|choice| vec![choice]).collect();
    let pairs: Vec<_> = (singles.iter().enumerate())
        .flat_map(|(index, first)| singles[index..].iter().map(move |second| vec![first[0], second[0]]))
        .filter(|pair| pair[0].0 != pair[1].0)
        .collect();
    let on_every_variant = listed.len() <= 2 || listed.len() * pairs.len() <= MOST_VARIANTS;
    let ends = [&listed[0], &listed[listed.len() - 1]];
    let grounds: Vec<_> = if on_every_variant { listed.iter().collect() } else { ends.into() };

    let mut bearing = Bearing::new(graft, &graft.setups(&listed[0])?);
    let run = |grounds: &[&Variant], changes: &[Vec<Choice>]| -> Vec<Option<Macros>> {
        let variants: Vec<_> =
            grounds.iter().flat_map(|ground| changes.iter().map(|change| with(ground, change))).collect();
        trials.run(&variants, Origin::Swept, None, |setups| bearing.macros(setups))
    };
    let alone = run(&listed.iter().collect::<Vec<_>>(), &singles);
    let paired = run(&grounds, &pairs);
    for (index, ground) in listed.iter().enumerate().filter(|(_, ground)| grounds.contains(ground)) {
        let Some(plain) = bearing.macros(&graft.setups(ground)?) else { continue };
        let position = grounds.iter().position(|other| *other == ground).unwrap_or(0);
        let alone = singles.iter().map(|single| single[0]).zip(&alone[index * singles.len()..]);
        let paired = pairs.iter().map(|pair| [pair[0], pair[1]]).zip(&paired[position * pairs.len()..]);
        bearing.learn(&plain, alone, paired);
    }

    let kinds = bearing.kinds(&features);
    let combinations = kinds.iter().map(|kind| kind.values.len() + 1).fold(1, usize::saturating_mul);
    let exhaustive = combinations <= MOST_COMBINATIONS;
    if exhaustive {
        let all = kinds.iter().fold(vec![Vec::new()], |changes: Vec<Vec<Choice>>, kind| {
            let extended =
                choices(kind).flat_map(|choice| changes.iter().map(move |change| [change, &[choice][..]].concat()));
            changes.iter().cloned().chain(extended).collect()
        });
        let larger = all.iter().filter(|change| change.len() > 2);
        let variants: Vec<_> = larger.flat_map(|change| grounds.iter().map(|ground| with(ground, change))).collect();
        // Every part of a combination is tried too, so the smallest one that fails is among them.
        trials.run(&variants, Origin::Swept, None, |_| ());
    }
    let bearing = kinds.into_iter().map(|kind| kind.name).collect();
    Ok(Swept { features: features.len(), bearing, combinations, exhaustive, on_every_variant })
}

fn choices(feature: &Feature) -> impl Iterator<Item = Choice<'_>> {
    feature.values.iter().map(|value| (feature.name.as_str(), value))
}

fn with(ground: &Variant, change: &[Choice]) -> Variant {
    let mut variant = ground.clone();
    change.iter().for_each(|(name, value)| variant.set(name, (*value).clone()));
    variant
}

impl fmt::Display for Swept {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} features alone and in pairs", self.features)?;
        if !self.on_every_variant {
            write!(f, " (pairs on the first and last listed variants only)")?;
        }
        match (self.bearing.len(), self.exhaustive) {
            (0, _) => write!(f, "; none bears on the patches"),
            (_, true) => write!(f, ", and all {} combinations of {}", self.combinations, listed(&self.bearing)),
            (count, false) => write!(
                f,
                "; the {count} that bear on the patches make more than {MOST_COMBINATIONS} combinations, so it fell back to pairs"
            ),
        }
    }
}
