//! Asks the library about points, and keeps the answers.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::facts::Facts;
use super::logic::Choice;
use super::sample::Row;
use super::space::{Point, Space, with};
use super::{Unproved, sample};
use crate::base::diagnostic::Code;
use crate::base::limits;
use crate::glsl::outline::directives;
use crate::graft::Graft;
use crate::library::Setup;

/// How often each value of each axis is in the first sample.
const ROUNDS: u64 = 2;
/// Over how many points a round spreads them there, and around a point of a law.
const SPARSE_ROWS: usize = 16;
const PACKED_ROWS: usize = 5;
/// How many points with many axes set are in the first sample.
const DENSE: usize = 32;

pub struct Survey<'a> {
    pub graft: &'a Graft,
    pub space: &'a Space,
    pub facts: Facts,
    /// The value of each fact at each point, unless the point has no program.
    pub observations: IndexMap<Point, Option<Vec<Choice>>, FxBuildHasher>,
    /// The points of the first sample, the dense ones first. Each has a program.
    pub sample: Vec<Point>,
    questions: usize,
    /// Few rows that have each value of each axis, made when they are first needed.
    packed: Option<Rc<[Row]>>,
    /// The axes that have taken the program away by themselves, as a shadow's last light does.
    refusing: FxHashSet<usize>,
    /// The facts that were made of macros which no prefix in the first sample has.
    supposed: Vec<(usize, String)>,
}

impl<'a> Survey<'a> {
    /// Looks at the ground and a first sample.
    pub fn new(graft: &'a Graft, space: &'a Space) -> Result<Survey<'a>, Unproved> {
        let listed = space.axes.iter().filter_map(|axis| axis.key.strip_prefix("defines."));
        let defines = graft.subject.defines.keys().map(String::as_str).chain(listed).map(String::from).collect();
        let version = directives(&graft.body.vertex).next();
        let is_es300 = version.is_some_and(|line| line.name == "version" && line.rest.starts_with("300"));
        let facts = Facts::new(defines, is_es300, space.bound);
        let (observations, sample, refusing, supposed) = Default::default();
        let mut survey =
            Survey { graft, space, facts, observations, sample, questions: 0, packed: None, refusing, supposed };
        survey.ask(&space.ground())?;
        for number in 0.. {
            if survey.sample.len() == DENSE {
                break;
            }
            if number == 8 * DENSE as u64 {
                return Err(Unproved::Refusals);
            }
            let point = sample::dense(space, number);
            if survey.ask(&point)?.is_some() {
                survey.sample.push(point);
            }
        }
        for row in (0..ROUNDS).flat_map(|round| sample::rows(space, SPARSE_ROWS, round)) {
            let points = survey.ask_row(&space.ground(), &row, &BTreeSet::new())?;
            survey.sample.extend(points);
        }
        survey.suppose_unseen_macros();
        Ok(survey)
    }

    /// The macros and counts among some facts that no variant so far has set.
    pub fn unseen(&self, among: &FxHashSet<usize>) -> BTreeSet<String> {
        let supposed = self.supposed.iter().map(|(fact, name)| (*fact, name.as_str()));
        let is_unseen = |fact: usize| self.observations.values().flatten().all(|facts| value_of(fact, facts) == 0);
        let unseen =
            supposed.chain(self.facts.zero_counts()).filter(|(fact, _)| among.contains(fact) && is_unseen(*fact));
        unseen.map(|(_, name)| name.to_owned()).collect()
    }

    /// Asks about each value of each axis with only what it requires, so that no other feature can be hiding it.
    pub fn ask_singles(&mut self) -> Result<(), Unproved> {
        let space = self.space;
        for single in space.singles().filter(|&(axis, choice)| choice == 1 || !space.axes[axis].is_count) {
            self.ask_row(&space.ground(), &[single], &BTreeSet::new())?;
        }
        Ok(())
    }

    /// Asks about a point with each combination of some axes.
    pub fn ask_table(&mut self, point: &Point, axes: &BTreeSet<usize>) -> Result<(), Unproved> {
        // Most of a large table are repeats.
        if self.space.combinations(axes) > 4 * limits::PROOF_QUESTIONS {
            return Err(Unproved::Questions);
        }
        let mut points = vec![point.clone()];
        for &axis in axes {
            let choices = |point: Point| (0..self.space.choices(axis)).map(move |choice| with(&point, axis, choice));
            points = points.into_iter().flat_map(choices).collect();
        }
        points.retain(|point| !self.space.is_repeat(point, axes));
        points.iter().try_for_each(|point| self.ask(point).map(drop))
    }

    /// Asks about a point with each value of each axis that is not `kept`, many at a time.
    pub fn ask_around(&mut self, point: &Point, kept: &BTreeSet<usize>) -> Result<(), Unproved> {
        let space = self.space;
        let packed = || (ROUNDS..2 * ROUNDS).flat_map(|round| sample::rows(space, PACKED_ROWS, round)).collect();
        let rows = self.packed.get_or_insert_with(packed).clone();
        let has_program = self.ask(point)?.is_some();
        for row in rows.iter() {
            if has_program {
                self.ask_row(point, row, kept)?;
            } else {
                self.ask(&sample::with_row(space, point, row, kept))?;
            }
        }
        Ok(())
    }

    /// The value of each fact at a point, unless it has no program.
    pub fn ask(&mut self, point: &Point) -> Result<Option<&[Choice]>, Unproved> {
        if !self.observations.contains_key(point) {
            let setups = self.setups(point)?;
            let sides: Vec<_> = setups.iter().map(|setup| self.facts.observe(setup)).collect();
            for side in [0, 1] {
                if side == point[self.space.side()] || usize::from(side) < sides.len() {
                    let facts = sides.get(usize::from(side)).or(sides.first());
                    self.observations.insert(with(point, self.space.side(), side), facts.cloned());
                }
            }
        }
        Ok(self.observations[point].as_deref())
    }

    /// Starts the count towards the limit again.
    pub fn allow_more_questions(&mut self) {
        self.questions = 0;
    }

    /// The setups of a point's variant.
    pub fn setups(&mut self, point: &Point) -> Result<Vec<Setup>, Unproved> {
        if !self.space.is_possible(point) {
            return Ok(Vec::new());
        }
        self.questions += 1;
        if self.questions > limits::PROOF_QUESTIONS {
            return Err(Unproved::Questions);
        }
        match self.graft.setups(&self.space.variant(point)) {
            Err(error) if matches!(error.diagnostics[0].code, Code::ImpossibleVariant | Code::LibraryFault) => {
                Ok(Vec::new())
            }
            setups => Ok(setups?),
        }
    }

    /// Makes a fact of each macro that the text tests, and that neither it nor any prefix so far defines.
    fn suppose_unseen_macros(&mut self) {
        for (stage, body) in self.graft.body.iter() {
            let (mut tested, mut defined) = (BTreeSet::new(), BTreeSet::new());
            for line in directives(body) {
                defined.extend(line.defined());
                tested.extend(line.condition().iter().flat_map(|condition| condition.tested()));
            }
            for name in tested.difference(&defined).filter(|name| !name.starts_with("__")) {
                self.supposed.extend(self.facts.suppose(stage, name).map(|fact| (fact, name.to_string())));
            }
        }
    }

    /// Asks about a point with a row's choices, and gives those points that have a program. If the choices have none
    /// together, they are split in two, and each part gets another try.
    fn ask_row(
        &mut self,
        point: &Point,
        row: &[(usize, Choice)],
        kept: &BTreeSet<usize>,
    ) -> Result<Vec<Point>, Unproved> {
        let changed = sample::with_row(self.space, point, row, kept);
        if self.ask(&changed)?.is_some() {
            return Ok(vec![changed]);
        }
        if row.len() < 2 {
            self.refusing.extend(row.iter().map(|(axis, _)| axis));
            return Ok(Vec::new());
        }
        let (mut one, mut other): (Row, Row) = row.iter().partition(|(axis, _)| self.refusing.contains(axis));
        if one.is_empty() || other.is_empty() {
            (one, other) = (row[..row.len() / 2].to_vec(), row[row.len() / 2..].to_vec());
        }
        Ok([self.ask_row(point, &one, kept)?, self.ask_row(point, &other, kept)?].concat())
    }
}

/// A fact's value among those of a point.
pub fn value_of(fact: usize, facts: &[Choice]) -> Choice {
    facts.get(fact).copied().unwrap_or(0)
}
