//! Chooses points that meet obligations, or shows that there are none, by the laws of the facts that matter.

use std::collections::{BTreeMap, BTreeSet};

use super::Unproved;
use super::law::{About, Law};
use super::logic::{Choice, Formula, Logic, Truths, Variable};
use super::obligations::Obligations;
use super::space::{Point, with};
use super::survey::{Survey, value_of};

/// How many obligations a point is bent to meet. More would make programs that run out of a GPU's room.
const PACKED: usize = 12;

#[derive(Default)]
pub struct Model {
    laws: BTreeMap<About, Law>,
    /// The laws as formulas of the present logic.
    formulas: BTreeMap<About, Formula>,
}

/// A point, and the formulas that it is expected to meet.
pub struct Plan {
    pub point: Point,
    pub goals: Vec<Formula>,
}

impl Model {
    /// The axes that the laws speak of.
    pub fn axes(&self) -> BTreeSet<usize> {
        self.laws.values().flat_map(Law::axes).collect()
    }

    /// For when the obligations have been made anew.
    pub fn forget_formulas(&mut self) {
        self.formulas.clear();
    }

    /// Learns any of these laws that it lacks.
    pub fn learn(&mut self, wanted: impl IntoIterator<Item = About>, survey: &mut Survey) -> Result<(), Unproved> {
        for about in wanted {
            if !self.laws.contains_key(&about) {
                self.laws.entry(about).or_insert(Law::new(about)).fit(survey)?;
            }
        }
        Ok(())
    }

    /// Makes every law agree with every observation. What rested on a law that changes is open again.
    pub fn fit(&mut self, survey: &mut Survey, obligations: &mut Obligations) -> Result<(), Unproved> {
        loop {
            let observed = survey.observations.len();
            for (about, law) in &mut self.laws {
                let was_vetted = law.is_vetted;
                if law.fit(survey)? {
                    self.formulas.remove(about);
                    obligations.list.iter_mut().for_each(|obligation| obligation.is_met &= !was_vetted);
                }
            }
            if survey.observations.len() == observed {
                return Ok(());
            }
        }
    }

    /// A point that is `wanted` and in an open case. Obligations that have none are marked as met on the way. `None`
    /// too if a new fact turns up, which makes the obligations out of date.
    pub fn plan(
        &mut self,
        wanted: Formula,
        survey: &mut Survey,
        obligations: &mut Obligations,
    ) -> Result<Option<Plan>, Unproved> {
        let generation = survey.facts.generation;
        let possible = survey.space.possible(&mut obligations.logic);
        let (mut goals, mut point) = (Vec::new(), None);
        for index in 0..obligations.list.len() {
            let obligation = &obligations.list[index];
            let (open, facts) = (obligation.open, obligation.facts.clone());
            if obligation.is_met || goals.len() == PACKED {
                continue;
            }
            // Most cases that cannot arise are ruled out by logic alone, with no question to the library.
            if open == Formula::FALSE || !obligations.solver.can_meet(&obligations.logic, &[open, wanted])? {
                obligations.list[index].is_met = true;
                continue;
            }
            let facts = facts.into_iter().chain(obligations.logic.facts_in([wanted]));
            self.learn(facts.map(About::Fact), survey)?;
            let formulas = [&goals[..], &[open, wanted, possible]].concat();
            let found = loop {
                if survey.facts.generation != generation {
                    return Ok(None);
                }
                let found = self.solve(&formulas, survey, obligations)?;
                if found.is_some() || !goals.is_empty() || !self.vet_core(survey, obligations)? {
                    break found;
                }
            };
            match found {
                Some(found) => {
                    point = Some(found);
                    goals.push(open);
                }
                None => obligations.list[index].is_met = goals.is_empty(),
            }
        }
        let Some(point) = point else { return Ok(None) };
        let formulas = [&goals[..], &[wanted]].concat();
        Ok(Some(Plan { point: self.simplest(point, &formulas, survey, &obligations.logic), goals }))
    }

    fn solve(
        &mut self,
        formulas: &[Formula],
        survey: &Survey,
        obligations: &mut Obligations,
    ) -> Result<Option<Point>, Unproved> {
        let Obligations { logic, solver, .. } = obligations;
        let mut all = formulas.to_vec();
        for (about, law) in &self.laws {
            all.push(*self.formulas.entry(*about).or_insert_with(|| law.formula(survey, logic)));
        }
        let point = |solver: &super::logic::Solver| {
            (0..=survey.space.side()).map(|axis| solver.choice(Variable::Axis(axis))).collect()
        };
        Ok(solver.can_meet(logic, &all)?.then(|| point(solver)))
    }

    /// Vets the laws on which the solver's last no rests, and says whether any changed.
    fn vet_core(&mut self, survey: &mut Survey, obligations: &Obligations) -> Result<bool, Unproved> {
        let mut has_changed = false;
        for (about, law) in &mut self.laws {
            if !law.is_vetted && obligations.solver.rests_on(self.formulas[about]) && law.vet(survey)? {
                self.formulas.remove(about);
                has_changed = true;
            }
        }
        Ok(has_changed)
    }

    /// Puts back each axis that the formulas do not need, so that the program is one that a user might draw.
    fn simplest(&self, mut point: Point, formulas: &[Formula], survey: &Survey, logic: &Logic) -> Point {
        let predict = |point: &Point| self.laws.iter().map(|(about, law)| (*about, law.predict(point))).collect();
        let mut expected: BTreeMap<About, Choice> = predict(&point);
        for axis in (0..point.len()).rev() {
            for choice in 0..point[axis] {
                let simpler = with(&point, axis, choice);
                let facts = predict(&simpler);
                let still_meets = || {
                    let truths = logic.evaluate(|variable| match variable {
                        Variable::Fact(fact) => facts.get(&About::Fact(fact)).copied().unwrap_or(0),
                        Variable::Axis(axis) => simpler[axis],
                    });
                    facts.get(&About::Refusal) != Some(&1) && formulas.iter().all(|&formula| truths.has(formula))
                };
                // A lower choice of an axis that is left out on purpose may be no better.
                let is_same = facts == expected && choice == 0;
                if survey.space.is_possible(&simpler) && (is_same || still_meets()) {
                    (point, expected) = (simpler, facts);
                    break;
                }
            }
        }
        point
    }
}

/// Which formulas hold at a point with these facts.
pub fn truths_at(logic: &Logic, point: &Point, facts: &[Choice]) -> Truths {
    logic.evaluate(|variable| match variable {
        Variable::Fact(fact) => value_of(fact, facts),
        Variable::Axis(axis) => point[axis],
    })
}
