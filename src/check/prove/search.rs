//! Compiles variants until every obligation is met.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Unproved;
use super::law::About;
use super::logic::Formula;
use super::model::{Model, truths_at};
use super::obligations::{Baseline, Obligations};
use super::shrink::differences;
use super::space::{Point, with};
use super::survey::Survey;
use super::witness::{self, Sought};
use crate::base::diagnostic::Severity;
use crate::base::limits;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::base::variant::Variant;
use crate::check::fault::Fault;
use crate::check::trial::{Origin, Trials};
use crate::glsl::{Detail, WebGl};
use crate::library::Setup;

/// What came of compiling a program.
enum Lesson {
    /// Its cases are settled, by passing or by a fault that has been reported.
    Settled { has_passed: bool },
    /// The stock program fails at this place too, so variants like it are left out.
    StockFails((Stage, Span)),
    /// Own sources do not handle these axes together. Their fault might hide others, so they are left alone.
    Unhandled(Vec<usize>),
}

pub struct Search<'a> {
    pub survey: Survey<'a>,
    pub model: Model,
    trials: &'a Trials<'a>,
    baseline: &'a Baseline<'a>,
    lessons: Vec<(Point, Lesson)>,
    tried: FxHashSet<Point>,
    /// Each fault that has been reported, with the axes of its witness that own sources did not ask for.
    reported: FxHashMap<Sought, Vec<usize>>,
    /// The facts that the obligations speak of.
    pub bearing: FxHashSet<usize>,
    pub programs: usize,
}

impl<'a> Search<'a> {
    pub fn new(survey: Survey<'a>, trials: &'a Trials<'a>, baseline: &'a Baseline<'a>) -> Search<'a> {
        let (model, lessons, tried, reported, bearing) = Default::default();
        Search { survey, model, trials, baseline, lessons, tried, reported, bearing, programs: 0 }
    }

    /// Meets every obligation, and returns them. With `may_grow`, it stops at once if counts have to go further.
    pub fn run(&mut self, may_grow: bool) -> Result<Obligations, Unproved> {
        self.attempt(&self.survey.space.ground())?;
        loop {
            let generation = self.survey.facts.generation;
            let mut obligations = Obligations::new(&self.survey, self.baseline)?;
            if may_grow && obligations.bound > self.survey.space.bound {
                return Ok(obligations);
            }
            self.bearing.extend(obligations.list.iter().flat_map(|obligation| &obligation.facts));
            let library = &self.survey.graft.catalog.library;
            if self.survey.unseen(&self.bearing).iter().any(|name| library.can_set(name)) {
                self.survey.ask_singles()?;
            }
            self.model.forget_formulas();
            self.meet(&mut obligations, generation)?;
            if self.survey.facts.generation == generation {
                return Ok(obligations);
            }
        }
    }

    /// Goes on until all are met, or a new fact makes them out of date.
    fn meet(&mut self, obligations: &mut Obligations, generation: usize) -> Result<(), Unproved> {
        let (mut wanted, mut learnt) = (Formula::TRUE, 0);
        while self.survey.facts.generation == generation {
            for (point, lesson) in &self.lessons[learnt..] {
                let left_out = apply(point, lesson, &self.survey, obligations)?;
                wanted = obligations.logic.and(wanted, !left_out);
            }
            learnt = self.lessons.len();
            self.model.fit(&mut self.survey, obligations)?;
            if self.survey.facts.generation != generation || obligations.list.iter().all(|obligation| obligation.is_met)
            {
                return Ok(());
            }
            let observed = self.survey.observations.len();
            let Some(plan) = self.model.plan(wanted, &mut self.survey, obligations)? else { continue };
            let Some(facts) = self.survey.ask(&plan.point)? else {
                self.model.learn([About::Refusal], &mut self.survey)?;
                continue;
            };
            // If the laws were wrong about the point, they are mended in the next round.
            let truths = truths_at(&obligations.logic, &plan.point, facts);
            let is_useful = truths.has(wanted) && plan.goals.iter().any(|&goal| truths.has(goal));
            if !(is_useful && self.attempt(&plan.point)?) && self.survey.observations.len() == observed {
                return Err(Unproved::Unread);
            }
        }
        Ok(())
    }

    /// Compiles the programs of a point's variant, and reports their faults. Says whether it was new.
    pub fn attempt(&mut self, point: &Point) -> Result<bool, Unproved> {
        let side = self.survey.space.side();
        if !self.tried.insert(with(point, side, 0)) {
            return Ok(false);
        }
        let variant = self.survey.space.variant(point);
        for (index, setup) in self.survey.setups(point)?.iter().enumerate() {
            if self.programs == limits::PROOF_PROGRAMS {
                return Err(Unproved::Programs);
            }
            self.programs += 1;
            let point = with(point, side, index.min(1) as _);
            self.survey.ask(&point)?;
            let lesson = self.judge(&point, &variant, setup)?;
            self.lessons.push((point, lesson));
        }
        Ok(true)
    }

    /// What is left to do when the proof has stopped short: the sample at least has each value of each feature.
    pub fn try_sample(&mut self) -> Result<(), Unproved> {
        self.survey.allow_more_questions();
        self.survey.sample.clone().iter().rev().try_for_each(|point| self.attempt(point).map(drop))
    }

    fn judge(&mut self, point: &Point, variant: &Variant, setup: &Setup) -> Result<Lesson, Unproved> {
        let all = self.trials.examine(variant, setup)?;
        let faults = || all.iter().filter(|(fault, _)| !fault.is_exhaustion());
        let has_error = faults().any(|(fault, _)| is_error(fault));
        let stock_fault = if has_error { self.trials.stock_refusal(variant, setup) } else { None };
        // Past compiling and linking, a fault that the stock program has too is only a note.
        let has_passed = !faults().any(|(fault, is_stock)| is_error(fault) && !is_stock);
        let mut lesson = Lesson::Settled { has_passed };
        for (fault, is_stock) in faults().filter(|(_, is_stock)| *is_stock || stock_fault.is_none()) {
            let unhandled = self.report(fault, *is_stock, point)?;
            if !unhandled.is_empty() && unhandled.iter().all(|&axis| point[axis] != 0) {
                lesson = Lesson::Unhandled(unhandled);
            }
        }
        Ok(stock_fault.map_or(lesson, Lesson::StockFails))
    }

    /// Reports a fault once, with its smallest variant. Gives the axes of that which make it `unhandled-feature`.
    fn report(&mut self, fault: &Fault, is_stock: bool, point: &Point) -> Result<Vec<usize>, Unproved> {
        let sought = (fault.key.clone(), is_stock);
        if let Some(unhandled) = self.reported.get(&sought) {
            return Ok(unhandled.clone());
        }
        let space = self.survey.space;
        let smallest = witness::smallest(&sought, point, &mut self.survey, self.trials)?;
        let mut unhandled = differences(&space.ground(), &smallest);
        let is_in_a_chunk = self.baseline.stock.is_none() && !fault.span.is_users() && is_error(fault);
        unhandled.retain(|&axis| is_in_a_chunk && !space.axes[axis].is_asked_for);

        let mut needs = Variant::default();
        for axis in unhandled.iter().map(|&axis| &space.axes[axis]) {
            needs.set(&axis.key, axis.values[0].clone());
        }
        let variant = space.variant(&smallest);
        for setup in self.survey.setups(&smallest)? {
            let faults = self.trials.examine(&variant, &setup)?;
            for (fault, _) in faults.iter().filter(|(fault, stock)| fault.key == sought.0 && *stock == is_stock) {
                self.trials.keep(fault, is_stock, (&variant, &setup), Origin::Swept, needs.features.clone());
            }
        }
        Ok(self.reported.entry(sought).or_insert(unhandled).clone())
    }

    /// Running out of a GPU's room is left out of the proof, but for attributes under one feature alone.
    pub fn try_attributes(&mut self, obligations: &Obligations) -> Result<(), Unproved> {
        let overflows = |point: &Point, facts: &[_]| {
            let truths = truths_at(&obligations.logic, point, facts);
            let present = obligations.attributes.iter().filter(|(presence, _)| truths.has(*presence));
            present.map(|(_, locations)| locations).sum::<usize>() > WebGl::ATTRIBUTES
        };
        let in_sample =
            |point: &Point| self.survey.observations[point].as_ref().is_some_and(|facts| overflows(point, facts));
        if obligations.attributes.is_empty() || !self.survey.sample.iter().any(in_sample) {
            return Ok(());
        }
        let space = self.survey.space;
        for point in space.singles().map(|(axis, choice)| with(&space.ground(), axis, choice)) {
            if !self.survey.ask(&point)?.is_some_and(|facts| overflows(&point, facts)) {
                continue;
            }
            let variant = space.variant(&point);
            for setup in self.survey.setups(&point)? {
                let faults = self.trials.examine(&variant, &setup)?;
                let is_attributes = |fault: &Fault| {
                    matches!(fault.problem.detail, Detail::Exhausted { resource: "attribute locations", .. })
                };
                if let Some((fault, _)) = faults.iter().find(|(fault, is_stock)| is_attributes(fault) && !is_stock) {
                    // Any other feature that runs out of them has the same cause.
                    self.trials.keep(fault, false, (&variant, &setup), Origin::Swept, Default::default());
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

/// Takes a lesson into the obligations, and gives the variants that it leaves out.
fn apply(point: &Point, lesson: &Lesson, survey: &Survey, obligations: &mut Obligations) -> Result<Formula, Unproved> {
    let facts = survey.observations[point].as_deref().unwrap_or_default();
    match lesson {
        Lesson::Settled { has_passed } => {
            obligations.discharge(&truths_at(&obligations.logic, point, facts), *has_passed)?;
            Ok(Formula::FALSE)
        }
        Lesson::StockFails(place) => obligations.like_stock_fault(place, |logic| truths_at(logic, point, facts)),
        Lesson::Unhandled(axes) => {
            let logic = &mut obligations.logic;
            let are_set: Vec<_> = axes.iter().map(|&axis| !survey.space.is(logic, axis, 0)).collect();
            Ok(logic.all(are_set))
        }
    }
}

fn is_error(fault: &Fault) -> bool {
    fault.problem.code.severity() == Severity::Error
}
