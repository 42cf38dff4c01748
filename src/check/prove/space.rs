//! The variants that a proof is about: an axis for each key, and a point for each choice of their values.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::logic::{Choice, Formula, Logic, Variable};
use crate::base::variant::{Setting, Variant};
use crate::graft::Graft;
use crate::library::{Feature, Kind, Pass};

/// A choice for each axis, and then which of the variant's programs is meant. All zeros are the ground.
pub type Point = Vec<Choice>;

pub struct Space {
    /// The variant that all others are spelt as changes to. It has a program.
    ground: Variant,
    /// The better witnesses of a fault come first.
    pub axes: Vec<Axis>,
    /// How far counts go.
    pub bound: usize,
    /// The axes that are never away from their defaults together.
    exclusions: Vec<(usize, usize)>,
    /// Choices of two axes that together only repeat another point: more lights without a shadow than lights.
    repeats: Vec<[(usize, Choice); 2]>,
}

pub struct Axis {
    pub key: String,
    /// The ground's comes first.
    pub values: Vec<Setting>,
    /// The choice that is the library's default, if any is.
    default: Option<Choice>,
    /// Whether a variant spells it even at the default.
    is_spelt: bool,
    pub is_count: bool,
    /// Whether own sources have to handle it, because the material asks for it.
    pub is_asked_for: bool,
    /// Choices of other axes under which it has an effect.
    pub requires: Vec<(usize, Choice)>,
    is_exclusive: bool,
}

impl Space {
    /// A key of the `variants` table has the `listed` values, and any other feature all that `needs` allows.
    pub fn new(graft: &Graft, listed: &[Variant], ground: &Variant, features: &[Feature], bound: usize) -> Space {
        let feature_of = |key: &str| features.iter().find(|feature| feature.name == key);
        let mut axes = Vec::new();
        for (key, value) in ground.entries() {
            if graft.material.variants.as_ref().is_some_and(|variants| variants.key(&key).is_some()) {
                let of_key = |variant: &Variant| match key.strip_prefix("defines.") {
                    Some(name) => variant.defines.get(name).cloned(),
                    None => variant.features.get(&key).cloned(),
                };
                let values = [value.clone()].into_iter().chain(listed.iter().filter_map(of_key));
                axes.push(Axis { is_asked_for: true, ..Axis::new(&key, values, feature_of(&key), true) });
            }
        }
        for feature in features {
            if axes.iter().all(|axis| axis.key != feature.name) {
                axes.push(Axis::of_feature(feature, graft, ground, bound));
            }
        }

        let mut exclusions = Vec::new();
        let index_of = |axes: &[Axis], key: &String| axes.iter().position(|axis| axis.key == *key);
        for index in 0..axes.len() {
            let Some(feature) = feature_of(&axes[index].key) else { continue };
            let is_never_on =
                |key| index_of(&axes, key).is_some_and(|other| !axes[other].values.iter().any(Setting::is_on));
            if !axes[index].is_spelt && feature.implies.iter().any(is_never_on) {
                axes[index].values.truncate(1);
            }
            exclusions.extend(feature.excludes.iter().filter_map(|key| Some((index, index_of(&axes, key)?))));
        }
        for index in 0..axes.len() {
            let requires = feature_of(&axes[index].key).into_iter().flat_map(|feature| &feature.requires);
            let choice_of = |(key, value): (&String, &Setting)| {
                let other = index_of(&axes, key)?;
                Some((other, axes[other].values.iter().position(|known| known == value)? as Choice))
            };
            axes[index].requires = requires.filter_map(choice_of).collect();
        }
        let parts = features
            .iter()
            .filter_map(|feature| Some((index_of(&axes, &feature.name)?, index_of(&axes, feature.part_of.as_ref()?)?)));
        let repeats = parts.flat_map(|(part, whole)| repeats(&axes, part, whole)).collect();
        Space { ground: ground.clone(), axes, bound, exclusions, repeats }
    }

    pub fn ground(&self) -> Point {
        vec![0; self.axes.len() + 1]
    }

    /// The index in a point of the choice between a variant's programs.
    pub fn side(&self) -> usize {
        self.axes.len()
    }

    pub fn choices(&self, axis: usize) -> Choice {
        self.axes.get(axis).map_or(2, |axis| axis.values.len() as Choice)
    }

    pub fn combinations(&self, axes: &BTreeSet<usize>) -> usize {
        axes.iter().map(|&axis| usize::from(self.choices(axis))).fold(1, usize::saturating_mul)
    }

    /// How many features have more than one value.
    pub fn varied(&self) -> usize {
        self.axes.iter().filter(|axis| axis.values.len() > 1).count()
    }

    /// Each value of each axis but the ground's.
    pub fn singles(&self) -> impl Iterator<Item = (usize, Choice)> + use<'_> {
        (0..self.axes.len()).flat_map(|axis| (1..self.choices(axis)).map(move |choice| (axis, choice)))
    }

    pub fn variant(&self, point: &Point) -> Variant {
        let mut variant = self.ground.clone();
        for (axis, &choice) in self.axes.iter().zip(point).filter(|(_, choice)| **choice != 0) {
            if axis.default == Some(choice) && !axis.is_spelt {
                variant.features.shift_remove(&axis.key);
            } else {
                variant.set(&axis.key, axis.values[usize::from(choice)].clone());
            }
        }
        variant
    }

    /// Whether no two of a point's features exclude each other.
    pub fn is_possible(&self, point: &Point) -> bool {
        let is_set = |axis: usize| self.axes[axis].default != Some(point[axis]);
        !self.exclusions.iter().any(|&(one, other)| is_set(one) && is_set(other))
    }

    /// Whether none of a point's features excludes this one.
    pub fn allows(&self, point: &Point, axis: usize) -> bool {
        !self.axes[axis].is_exclusive || self.is_possible(point)
    }

    /// Whether a point with a lower count on one of these axes has the same programs.
    pub fn is_repeat(&self, point: &Point, axes: &BTreeSet<usize>) -> bool {
        let has = |&(axis, choice): &(usize, Choice)| point[axis] == choice;
        self.repeats.iter().any(|[part, whole]| has(part) && has(whole) && axes.contains(&part.0))
    }

    /// That a point is possible, and no repeat.
    pub fn possible(&self, logic: &mut Logic) -> Formula {
        let mut possible = Formula::TRUE;
        for &(one, other) in &self.exclusions {
            let is_unset = [one, other].map(|axis| match self.axes[axis].default {
                Some(default) => self.is(logic, axis, default),
                None => Formula::FALSE,
            });
            let is_apart = logic.any(is_unset);
            possible = logic.and(possible, is_apart);
        }
        for repeat in &self.repeats {
            let both = repeat.map(|(axis, choice)| self.is(logic, axis, choice));
            let both = logic.all(both);
            possible = logic.and(possible, !both);
        }
        possible
    }

    /// Unsets the features that one axis of a point excludes.
    pub fn make_room(&self, point: &mut Point, axis: usize) {
        if self.axes.get(axis).is_none_or(|set| set.default == Some(point[axis])) {
            return;
        }
        for &(_, other) in self.exclusions.iter().filter(|(one, _)| *one == axis) {
            point[other] = self.axes[other].default.unwrap_or(0);
        }
    }

    pub fn is(&self, logic: &mut Logic, axis: usize, choice: Choice) -> Formula {
        logic.is(Variable::Axis(axis), choice.into(), self.choices(axis).into())
    }
}

/// A point with one axis changed.
pub fn with(point: &Point, axis: usize, choice: Choice) -> Point {
    let mut changed = point.clone();
    changed[axis] = choice;
    changed
}

/// The choices with which a count is past the one that it is a part of, where a lower choice would be enough.
fn repeats(axes: &[Axis], part: usize, whole: usize) -> Vec<[(usize, Choice); 2]> {
    let counts = |axis: usize| {
        (0..).zip(&axes[axis].values).filter_map(|(choice, value)| match value {
            Setting::Int(count) => Some((choice, *count)),
            _ => None,
        })
    };
    let mut repeats = Vec::new();
    for (few, all) in counts(whole) {
        let enough = counts(part).map(|(_, count)| count).filter(|&count| count >= all).min();
        let past = counts(part).filter(|&(_, count)| enough.is_some_and(|enough| count > enough));
        repeats.extend(past.map(|(many, _)| [(part, many), (whole, few)]));
    }
    repeats
}

impl Axis {
    fn new(key: &str, values: impl Iterator<Item = Setting>, feature: Option<&Feature>, is_spelt: bool) -> Axis {
        let values: Vec<_> = values.collect::<IndexSet<_>>().into_iter().collect();
        let is_default = |value: &Setting| {
            feature.is_some_and(|feature| *value == feature.default || (!value.is_on() && !feature.default.is_on()))
        };
        Axis {
            key: key.to_owned(),
            default: values.iter().position(is_default).map(|choice| choice as Choice),
            values,
            is_spelt,
            is_count: feature.is_some_and(|feature| feature.is_count),
            is_asked_for: false,
            requires: Vec::new(),
            is_exclusive: feature.is_some_and(|feature| !feature.excludes.is_empty()),
        }
    }

    fn of_feature(feature: &Feature, graft: &Graft, ground: &Variant, bound: usize) -> Axis {
        let mut values = vec![feature.default.clone()];
        match feature.default {
            Setting::Int(least) if feature.is_count => values.extend((least..=bound as i64).map(Setting::Int)),
            _ => values.extend(feature.values.iter().cloned()),
        }
        let need = graft.material.needs.get(&feature.name);
        values.retain(|value| need.is_none_or(|need| need.is_met_by(Some(value))));
        let first = ground.features.get(&feature.name).unwrap_or(&feature.default);
        // A shadow pass cannot do without the flags that it takes to reach it.
        let reaching = graft.subject.pass.reached_by(Variant::default());
        if graft.subject.pass != Pass::Color && reaching.features.get(&feature.name) == Some(&Setting::Bool(true)) {
            values.clear();
        }
        let is_fog = feature.name == "fog" || feature.implies.iter().any(|key| key == "fog");
        let is_asked_for = match graft.subject.kind {
            Kind::Own { lights, fog, .. } => (lights && feature.is_lighting) || (fog && is_fog) || need.is_some(),
            Kind::Base(_) => true,
        };
        let values = [first.clone()].into_iter().chain(values);
        Axis { is_asked_for, ..Axis::new(&feature.name, values, Some(feature), need.is_some()) }
    }
}
