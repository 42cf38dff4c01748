//! Varies the features that a material does not list: each alone, all pairs, and every combination of
//! those that bear on the patch.

mod bearing;

use std::fmt;

use self::bearing::{Bearing, Macros};
use super::trial::{Origin, Trials};
use crate::base::diagnostic::Result;
use crate::base::suggest::listed;
use crate::base::variant::{Setting, Variant};
use crate::library::Feature;

/// Past this many combinations of the features that bear on a patch, pairs have to do.
const MOST_COMBINATIONS: usize = 256;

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
}

pub fn sweep(trials: &Trials, listed: &[Variant]) -> Result<Swept> {
    let graft = trials.graft;
    let mut features = graft.catalog.library.features(&graft.subject)?;
    let material = &graft.material;
    for Feature { name, values, .. } in &mut features {
        let is_listed = material.variants.as_ref().is_some_and(|variants| variants.key(name).is_some());
        let is_new = |value: &Setting| !is_listed && listed[0].features.get(name) != Some(value);
        values.retain(|value| is_new(value) && material.needs.admits(&with(&listed[0], &[(name, value)])));
    }
    // Pairs of all the keys would be too many.
    features
        .retain(|feature| feature.is_original && feature.implies.iter().all(|key| crate::library::base(key).is_none()));
    features.retain(|feature| !feature.values.is_empty());

    let singles: Vec<_> = features.iter().flat_map(choices).map(|choice| vec![choice]).collect();
    let pairs: Vec<_> = (singles.iter().enumerate())
        .flat_map(|(index, first)| singles[index..].iter().map(move |second| vec![first[0], second[0]]))
        .filter(|pair| pair[0].0 != pair[1].0)
        .collect();
    let run = |grounds: &[Variant], changes: &[Vec<Choice>], bearing: &Bearing| -> Vec<Option<Macros>> {
        let variants: Vec<_> =
            grounds.iter().flat_map(|ground| changes.iter().map(|change| with(ground, change))).collect();
        trials.run(&variants, Origin::Swept, |setups| bearing.macros(setups))
    };
    // Single features on every listed variant pair each with every listed value. The other pairs need one
    // ground, and the fullest lets the most of them take effect.
    let is_drawn = |ground: &&Variant| graft.setups(ground).is_ok_and(|setups| !setups.is_empty());
    let fullness = |ground: &&Variant| ground.entries().filter(|(_, value)| value.is_on()).count();
    let fullest = listed.iter().filter(is_drawn).max_by_key(fullness).unwrap_or(&listed[0]);
    let mut bearing = Bearing::new(graft, &graft.setups(fullest)?);
    let alone = run(listed, &singles, &bearing);
    let paired = run(std::slice::from_ref(fullest), &pairs, &bearing);
    for (ground, alone) in listed.iter().zip(alone.chunks(singles.len().max(1))) {
        let Some(plain) = bearing.macros(&graft.setups(ground).unwrap_or_default()) else { continue };
        let paired = pairs.iter().map(|pair| [pair[0], pair[1]]).zip(&paired).filter(|_| ground == fullest);
        bearing.learn(&plain, singles.iter().map(|single| single[0]).zip(alone), paired);
    }

    // A pair that fails there may fail on a smaller ground too.
    let failures = trials.swept_failures();
    let mut further: Vec<_> = pairs.into_iter().filter(|pair| failures.contains(&with(fullest, pair))).collect();
    let kinds = bearing.kinds(&features);
    let combinations = kinds.iter().map(|kind| kind.values.len() + 1).fold(1, usize::saturating_mul);
    let exhaustive = combinations <= MOST_COMBINATIONS;
    if exhaustive {
        let all = kinds.iter().fold(vec![Vec::new()], |changes: Vec<Vec<Choice>>, kind| {
            let extended =
                choices(kind).flat_map(|choice| changes.iter().map(move |change| [change, &[choice][..]].concat()));
            changes.iter().cloned().chain(extended).collect()
        });
        // Every part of a combination is tried too, so the smallest one that fails is among them.
        further.extend(all.into_iter().filter(|change| change.len() > 1));
    }
    run(listed, &further, &bearing);
    let bearing = kinds.iter().map(|kind| kind.name.clone()).collect();
    Ok(Swept { features: features.len(), bearing, combinations, exhaustive })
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
