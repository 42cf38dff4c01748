//! Asks the library about points, and keeps the answers.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::facts::Facts;
use super::logic::Choice;
use super::space::{Point, Space, with};
use super::{Unproved, sample};
use crate::base::diagnostic::Code;
use crate::base::limits;
use crate::glsl::outline::directives;
use crate::graft::Graft;
use crate::library::Setup;

/// How often each value of each axis is in the first sample.
const ROUNDS: u64 = 2;
/// How many points with many axes set are in it.
const DENSE: usize = 32;

pub struct Survey<'a> {
    pub graft: &'a Graft,
    pub space: &'a Space,
    pub facts: Facts,
    /// The value of each fact at each point, unless the point has no program.
    pub observations: IndexMap<Point, Option<Vec<Choice>>, FxBuildHasher>,
    /// The points of the first sample, the dense ones first. Each has a program.
    pub sample: Vec<Point>,
    pub questions: usize,
}

impl<'a> Survey<'a> {
    /// Looks at the ground and a first sample.
    pub fn new(graft: &'a Graft, space: &'a Space) -> Result<Survey<'a>, Unproved> {
        let listed = space.axes.iter().filter_map(|axis| axis.key.strip_prefix("defines."));
        let defines = graft.subject.defines.keys().map(String::as_str).chain(listed).map(String::from).collect();
        let version = directives(&graft.body.vertex).next();
        let is_es300 = version.is_some_and(|line| line.name == "version" && line.rest.starts_with("300"));
        let facts = Facts::new(defines, is_es300, space.bound);
        let mut survey =
            Survey { graft, space, facts, observations: IndexMap::default(), sample: Vec::new(), questions: 0 };
        survey.ask(&space.ground())?;
        for number in 0.. {
            if survey.sample.len() == DENSE {
                break;
            }
            if number == 8 * DENSE as u64 {
                return Err(Unproved::Refusals);
            }
            survey.add_to_sample(sample::dense(space, number))?;
        }
        for settings in (0..ROUNDS).flat_map(|round| sample::sparse(space, round)) {
            survey.add_settings(&settings)?;
        }
        Ok(survey)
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

    /// If they have no program together, each half gets another try.
    fn add_settings(&mut self, settings: &[(usize, Choice)]) -> Result<(), Unproved> {
        if !self.add_to_sample(sample::point_of(self.space, settings))? && settings.len() > 1 {
            let (one, other) = settings.split_at(settings.len() / 2);
            self.add_settings(one)?;
            self.add_settings(other)?;
        }
        Ok(())
    }

    fn add_to_sample(&mut self, point: Point) -> Result<bool, Unproved> {
        let has_program = self.ask(&point)?.is_some();
        if has_program {
            self.sample.push(point);
        }
        Ok(has_program)
    }
}

/// A fact's value among those of a point.
pub fn value_of(fact: usize, facts: &[Choice]) -> Choice {
    facts.get(fact).copied().unwrap_or(0)
}
