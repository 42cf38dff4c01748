//! Finds the variant to report a fault with: one in which no feature can be turned off without losing the fault.

use super::Unproved;
use super::shrink::{differences, shrink};
use super::space::{Point, with};
use super::survey::{Survey, value_of};
use crate::check::fault::Key;
use crate::check::trial::Trials;

/// A fault, and whether the stock program has it too.
pub type Sought = (Key, bool);

/// The smallest point that has a fault of `point`'s.
pub fn smallest(sought: &Sought, point: &Point, survey: &mut Survey, trials: &Trials) -> Result<Point, Unproved> {
    let mut search = Search { sought, survey, trials };
    let ground = search.survey.space.ground();
    let mut point = with(point, search.survey.space.side(), 0);
    loop {
        point = shrink(&ground, &point, differences(&ground, &point), |point| search.has_it(point))?;
        match search.simpler(&point)? {
            Some(simpler) => point = simpler,
            None => return Ok(point),
        }
    }
}

struct Search<'s, 'a> {
    sought: &'s Sought,
    survey: &'s mut Survey<'a>,
    trials: &'s Trials<'s>,
}

impl Search<'_, '_> {
    fn has_it(&mut self, point: &Point) -> Result<bool, Unproved> {
        let variant = self.survey.space.variant(point);
        for setup in self.survey.setups(point)? {
            let faults = self.trials.examine(&variant, &setup)?;
            if faults.iter().any(|(fault, is_stock)| fault.key == self.sought.0 && *is_stock == self.sought.1) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The point with a lower value of one axis, or an earlier axis in its place.
    fn simpler(&mut self, point: &Point) -> Result<Option<Point>, Unproved> {
        let space = self.survey.space;
        for axis in differences(&space.ground(), point) {
            for lower in (1..point[axis]).map(|choice| with(point, axis, choice)) {
                if self.has_it(&lower)? {
                    return Ok(Some(lower));
                }
            }
            let without = with(point, axis, 0);
            for earlier in (0..axis).filter(|&earlier| point[earlier] == 0 && space.choices(earlier) > 1) {
                let instead = with(&without, earlier, 1);
                if self.does_alike(&without, point, &instead)? && self.has_it(&instead)? {
                    return Ok(Some(instead));
                }
            }
        }
        Ok(None)
    }

    /// Whether two points change some fact of `base` in the same way. Asking that is cheaper than compiling.
    fn does_alike(&mut self, base: &Point, one: &Point, other: &Point) -> Result<bool, Unproved> {
        let mut facts = |point| Ok::<_, Unproved>(self.survey.ask(point)?.map(<[_]>::to_vec));
        let (Some(base), Some(one), Some(other)) = (facts(base)?, facts(one)?, facts(other)?) else { return Ok(false) };
        let is_shared = |(fact, &value): (usize, _)| value != value_of(fact, &base) && value == value_of(fact, &other);
        Ok(one.iter().enumerate().any(is_shared))
    }
}
