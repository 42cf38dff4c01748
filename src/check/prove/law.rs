//! Learns how one fact follows from the features, by asking the library.
//!
//! A law is a list of rules, each a box of points with a value. The first rule whose box holds a point gives the
//! fact's value there, and outside all boxes it has the ground's. A law agrees with every observation: one that it
//! gets wrong either brings a new box or narrows an old one.

use std::collections::BTreeSet;

use super::Unproved;
use super::logic::{Choice, Formula, Logic};
use super::shrink::{differences, shrink};
use super::space::{Point, Space, with};
use super::survey::{Survey, value_of};

/// How many points of the sample are tried outside the boxes, and inside them, before a law is relied on.
const PROBES: usize = 24;
/// For a fact that is only there or not, a table of more points than this is asked for two axes at a time.
const SMALL_TABLE: usize = 128;

/// What a law is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum About {
    /// One where a point has no program.
    Refusal,
    Fact(usize),
}

pub struct Law {
    about: About,
    rules: Vec<Rule>,
    /// How many observations it is known to agree with.
    fitted: usize,
    /// Whether it has stood up to [`Law::vet`] as it is.
    pub is_vetted: bool,
}

struct Rule {
    /// A point with few axes set, which is always in the box.
    seed: Point,
    /// For each axis that matters, which choices are in the box.
    allowed: Vec<(usize, Vec<bool>)>,
    value: Choice,
}

impl Rule {
    fn holds(&self, point: &Point) -> bool {
        self.allowed.iter().all(|(axis, allowed)| allowed[usize::from(point[*axis])])
    }

    fn axes(&self) -> BTreeSet<usize> {
        self.allowed.iter().map(|(axis, _)| *axis).collect()
    }

    fn choices(&self, axis: usize) -> Option<&[bool]> {
        self.allowed.iter().find(|(other, _)| *other == axis).map(|(_, allowed)| allowed.as_slice())
    }

    /// The seed, and for each side of the box a point just outside it.
    fn seed_and_near_misses(&self) -> impl Iterator<Item = Point> {
        let near_miss = |(axis, allowed): &(usize, Vec<bool>)| {
            Some(with(&self.seed, *axis, allowed.iter().position(|is_allowed| !is_allowed)? as Choice))
        };
        self.allowed.iter().filter_map(near_miss).chain([self.seed.clone()])
    }
}

impl Law {
    pub fn new(about: About) -> Law {
        Law { about, rules: Vec::new(), fitted: 0, is_vetted: false }
    }

    pub fn predict(&self, point: &Point) -> Choice {
        self.rules.iter().find(|rule| rule.holds(point)).map_or(0, |rule| rule.value)
    }

    /// The axes that it speaks of.
    pub fn axes(&self) -> BTreeSet<usize> {
        self.rules.iter().flat_map(Rule::axes).collect()
    }

    /// That the fact has the value that the law gives it, or that the point has a program.
    pub fn formula(&self, survey: &Survey, logic: &mut Logic) -> Formula {
        let (mut law, mut rest) = (Formula::TRUE, Formula::TRUE);
        for rule in self.rules.iter().map(Some).chain([None]) {
            let holds = rule.map_or(Formula::TRUE, |rule| box_formula(rule, survey.space, logic));
            let value = usize::from(rule.map_or(0, |rule| rule.value));
            let follows = match self.about {
                About::Fact(fact) => survey.facts.is(logic, fact, value),
                About::Refusal if value == 0 => Formula::TRUE,
                About::Refusal => Formula::FALSE,
            };
            let is_obeyed = logic.any([!rest, !holds, follows]);
            (law, rest) = (logic.and(law, is_obeyed), logic.and(rest, !holds));
        }
        law
    }

    /// Makes it agree with every observation, and says whether that changed it.
    pub fn fit(&mut self, survey: &mut Survey) -> Result<bool, Unproved> {
        let mut has_changed = false;
        // A change may get an earlier observation wrong, so it takes a whole round without one.
        while self.fit_from(self.fitted, survey)? {
            (self.fitted, self.is_vetted, has_changed) = (0, false, true);
        }
        self.fitted = survey.observations.len();
        Ok(has_changed)
    }

    /// Looks for points at which it is wrong, and mends it until a search finds none. Says whether it changed.
    pub fn vet(&mut self, survey: &mut Survey) -> Result<bool, Unproved> {
        let mut has_changed = self.fit(survey)?;
        while !self.is_vetted {
            self.ask_tables(survey)?;
            if !self.fit(survey)? {
                self.ask_around_rules(survey)?;
                for point in self.probes(survey) {
                    survey.ask(&point)?;
                }
                self.is_vetted = !self.fit(survey)?;
            }
            has_changed |= !self.is_vetted;
        }
        Ok(has_changed)
    }

    fn fit_from(&mut self, mut next: usize, survey: &mut Survey) -> Result<bool, Unproved> {
        let mut has_changed = false;
        while let Some((point, facts)) = survey.observations.get_index(next) {
            next += 1;
            let Some(value) = self.value_in(point, facts.as_deref(), survey.space) else { continue };
            if value == self.predict(point) {
                continue;
            }
            let point = point.clone();
            match self.rules.iter().position(|rule| rule.holds(&point)) {
                Some(rule) => self.narrow(rule, &point, survey)?,
                None => self.add_rule(&point, value, survey)?,
            }
            has_changed = true;
        }
        Ok(has_changed)
    }

    /// Asks about the combinations of the axes that it speaks of. Those of a count are all needed: a box for one of
    /// its values can be too small for any sample to hit.
    fn ask_tables(&self, survey: &mut Survey) -> Result<(), Unproved> {
        let space = survey.space;
        let is_count = matches!(self.about, About::Fact(fact) if survey.facts.is_count(fact));
        if is_count || space.combinations(&self.axes()) <= SMALL_TABLE {
            return survey.ask_table(&space.ground(), &self.axes());
        }
        for rule in self.unlike_rules() {
            let axes = rule.axes();
            if space.combinations(&axes) <= SMALL_TABLE {
                survey.ask_table(&rule.seed, &axes)?;
                continue;
            }
            for &one in &axes {
                axes.range(..one).try_for_each(|&other| survey.ask_table(&rule.seed, &[one, other].into()))?;
            }
        }
        Ok(())
    }

    /// Tries every value of the other axes in each box and just outside it. That shows a feature which spoils a rule,
    /// and one that can stand in for a part of it, as `anisotropy` does for the normal map that tangents need.
    fn ask_around_rules(&self, survey: &mut Survey) -> Result<(), Unproved> {
        let known = self.axes();
        let points = self.unlike_rules().into_iter().flat_map(Rule::seed_and_near_misses);
        points.chain([survey.space.ground()]).try_for_each(|point| survey.ask_around(&point, &known))
    }

    /// The first rule for each set of axes that is in no larger one.
    fn unlike_rules(&self) -> Vec<&Rule> {
        let mut sets: BTreeSet<_> = self.rules.iter().map(Rule::axes).collect();
        let all = sets.clone();
        sets.retain(|set| !all.iter().any(|other| other != set && other.is_superset(set)));
        self.rules.iter().filter(|rule| sets.remove(&rule.axes())).collect()
    }

    /// Points of the sample, moved as little as it takes to lie outside every box, or in just one. There no other
    /// rule can hide a feature that the law has missed.
    fn probes(&self, survey: &Survey) -> Vec<Point> {
        let sample = &survey.sample;
        let wanted = if self.rules.len() > 2 { sample.len() } else { PROBES };
        let mut probes = self.moved(None, sample, 0, wanted, survey.space);
        let wanted = (PROBES / self.rules.len().max(1)).max(2);
        for (index, rule) in self.rules.iter().enumerate() {
            let dense = &sample[..sample.len().min(PROBES + PROBES / 3)];
            probes.extend(self.moved(Some(rule), dense, index * wanted, wanted, survey.space));
        }
        probes
    }

    /// Those that need no moving are preferred, since the library has been asked about them already.
    fn moved(&self, into: Option<&Rule>, points: &[Point], skip: usize, wanted: usize, space: &Space) -> Vec<Point> {
        let (later, earlier) = points.split_at(skip % points.len());
        let mut moved = Vec::new();
        for (turn, original) in earlier.iter().chain(later).enumerate() {
            let mut point = original.clone();
            for &(axis, ref allowed) in into.iter().flat_map(|rule| &rule.allowed) {
                if !allowed[usize::from(point[axis])] {
                    point[axis] = into.map_or(0, |rule| rule.seed[axis]);
                    space.make_room(&mut point, axis);
                }
            }
            for other in self.rules.iter().filter(|other| into.is_none_or(|rule| !std::ptr::eq(rule, *other))) {
                if other.holds(&point) {
                    leave(other, into, turn, &mut point);
                }
            }
            if space.is_possible(&point) {
                moved.push((point != *original, point));
            }
        }
        moved.sort_by_key(|(is_moved, _)| *is_moved);
        moved.into_iter().take(wanted).map(|(_, point)| point).collect()
    }

    /// Explains a point outside every box.
    fn add_rule(&mut self, point: &Point, value: Choice, survey: &mut Survey) -> Result<(), Unproved> {
        let ground = survey.space.ground();
        let axes = self.likeliest_first(differences(&ground, point), survey);
        let is_unexplained = |point: &Point| {
            Ok(!self.rules.iter().any(|rule| rule.holds(point)) && self.ask(point, survey)? == Some(value))
        };
        let seed = shrink(&ground, point, axes, is_unexplained)?;
        let mut rule = Rule { seed, allowed: Vec::new(), value };
        for axis in differences(&ground, &rule.seed) {
            rule.allowed.push((axis, self.choices_that_keep(&rule, axis, survey)?));
        }
        self.rules.push(rule);
        Ok(())
    }

    /// Takes a point that has another value out of a box.
    fn narrow(&mut self, index: usize, point: &Point, survey: &mut Survey) -> Result<(), Unproved> {
        let rule = &self.rules[index];
        let axes = self.likeliest_first(differences(&rule.seed, point), survey);
        let differs = |point: &Point| Ok(self.ask(point, survey)?.is_some_and(|value| value != rule.value));
        let nearest = shrink(&rule.seed, point, axes, differs)?;
        let culprits = differences(&rule.seed, &nearest);
        let axis = *culprits.last().expect("the seed has the rule's value, and the nearest point another");
        let mut allowed = match rule.choices(axis) {
            Some(allowed) => allowed.to_vec(),
            None => self.choices_that_keep(rule, axis, survey)?,
        };
        allowed[usize::from(point[axis])] = false;
        self.rules[index].allowed.retain(|(other, _)| *other != axis);
        self.rules[index].allowed.push((axis, allowed));
        Ok(())
    }

    /// The choices of an axis with which a rule's seed keeps its value.
    fn choices_that_keep(&self, rule: &Rule, axis: usize, survey: &mut Survey) -> Result<Vec<bool>, Unproved> {
        let choices = survey.space.choices(axis);
        let keeps =
            |choice| Ok(self.ask(&with(&rule.seed, axis, choice), survey)?.is_none_or(|value| value == rule.value));
        (0..choices).map(keeps).collect()
    }

    /// Orders axes by how much they are seen to go with the fact, which spares questions.
    fn likeliest_first(&self, mut axes: Vec<usize>, survey: &Survey) -> Vec<usize> {
        let known = self.axes();
        if axes.iter().all(|axis| known.contains(axis)) {
            return axes;
        }
        let observed = survey.observations.iter().take(2 * survey.sample.len());
        let observed: Vec<_> = observed
            .filter_map(|(point, facts)| Some((point, self.value_in(point, facts.as_deref(), survey.space)? != 0)))
            .collect();
        axes.sort_by_cached_key(|&axis| {
            let mut table = [[0_i64; 2]; 2];
            for (point, is_set) in &observed {
                table[usize::from(point[axis] != 0)][usize::from(*is_set)] += 1;
            }
            let agreement = table[0][0] * table[1][1] - table[0][1] * table[1][0];
            (!known.contains(&axis), -agreement.abs())
        });
        axes
    }

    fn ask(&self, point: &Point, survey: &mut Survey) -> Result<Option<Choice>, Unproved> {
        let space = survey.space;
        Ok(self.value_in(point, survey.ask(point)?, space))
    }

    /// `None` where any value will do.
    fn value_in(&self, point: &Point, facts: Option<&[Choice]>, space: &Space) -> Option<Choice> {
        match self.about {
            About::Fact(fact) => Some(value_of(fact, facts?)),
            About::Refusal => space.is_possible(point).then_some(facts.is_none().into()),
        }
    }
}

/// Moves a point out of a box, if it can stay in another. Turn by turn it leaves by another side.
fn leave(rule: &Rule, staying_in: Option<&Rule>, turn: usize, point: &mut Point) {
    let mut exits = Vec::new();
    for &(axis, ref allowed) in &rule.allowed {
        let kept = staying_in.and_then(|rule| rule.choices(axis));
        let is_exit = |&choice: &usize| !allowed[choice] && kept.is_none_or(|kept| kept[choice]);
        exits.extend((0..allowed.len()).find(is_exit).map(|choice| (axis, choice as Choice)));
    }
    if let Some(&(axis, choice)) = exits.get(turn % exits.len().max(1)) {
        point[axis] = choice;
    }
}

fn box_formula(rule: &Rule, space: &Space, logic: &mut Logic) -> Formula {
    let mut inside = Formula::TRUE;
    for &(axis, ref allowed) in &rule.allowed {
        for choice in (0..space.choices(axis)).filter(|&choice| !allowed[usize::from(choice)]) {
            let is_outside = space.is(logic, axis, choice);
            inside = logic.and(inside, !is_outside);
        }
    }
    inside
}
