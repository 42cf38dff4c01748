//! The values that a number takes, as far as its making shows them.
//!
//! A warning needs values that a number *does* take, which plain interval arithmetic overstates. So an interval says
//! whether its ends are reached, and that survives arithmetic only between numbers that share no input.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::guard::{Comparison, Fact};
use super::{Flow, NodeId, Op};
use crate::glsl::builtin::Builtin;
use crate::glsl::tree::{BinaryOp, Global, UnaryOp};

/// How far rounding takes the dot product of two unit vectors past 1: a few of a `float`'s last bits.
const ROUNDING: f64 = 5e-7;
/// The nodes that are looked at for one question.
const MOST_NODES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub low: f64,
    pub high: f64,
    /// Whether the number comes to both ends, and does not just stay between them.
    pub is_reached: bool,
}

impl Interval {
    pub const ANY: Interval = Interval::within(f64::NEG_INFINITY, f64::INFINITY);

    pub const fn within(low: f64, high: f64) -> Self {
        Interval { low, high, is_reached: false }
    }

    pub const fn reaching(low: f64, high: f64) -> Self {
        Interval { low, high, is_reached: true }
    }

    fn point(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    fn width(self) -> f64 {
        self.high - self.low
    }

    /// The image under a function that only rises or only falls.
    fn map(self, function: impl Fn(f64) -> f64) -> Self {
        let (one, other) = (function(self.low), function(self.high));
        Interval { low: one.min(other), high: one.max(other), ..self }
    }

    fn abs(self) -> Self {
        let image = self.map(f64::abs);
        if self.low < 0.0 && self.high > 0.0 { Interval { low: 0.0, ..image } } else { image }
    }

    /// The image under a function whose extremes lie at the corners. One with no value, as 0 × ∞, is passed over.
    fn combine(self, other: Self, is_independent: bool, function: impl Fn(f64, f64) -> f64) -> Self {
        let corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| function(a, b)));
        let corners = corners.as_flattened().iter().copied();
        Interval {
            low: corners.clone().fold(f64::NAN, f64::min),
            high: corners.fold(f64::NAN, f64::max),
            is_reached: self.is_reached && other.is_reached && is_independent,
        }
    }

    /// The sine. An angle that can make a whole turn is taken to make it.
    fn sine(self) -> Self {
        if self.width() > TAU - 1e-3 {
            return Interval::reaching(-1.0, 1.0);
        }
        let passes = |angle: f64| angle + ((self.low - angle) / TAU).ceil() * TAU <= self.high;
        // Nobody writes all the digits of π, and a sine that ends a hair below zero is meant to end at zero.
        let mut image = self.map(|angle| if angle.sin().abs() < 2e-3 { 0.0 } else { angle.sin() });
        if passes(FRAC_PI_2) {
            image.high = 1.0;
        }
        if passes(-FRAC_PI_2) {
            image.low = -1.0;
        }
        image
    }
}

impl Flow<'_> {
    /// The range of `value` where the node `user` uses it. `usual` gives the range of an input. `None` where nothing
    /// is known, or a test may narrow it in a way that is not understood.
    pub fn range(&self, value: NodeId, user: NodeId, usual: &dyn Fn(&Global) -> Interval) -> Option<Interval> {
        let bears_on_value = |condition: NodeId| self[condition].inputs & self[value].inputs != 0;
        if self.discards.iter().any(|&guard| bears_on_value(guard)) {
            return None;
        }
        let mut facts = self.facts(self[user].guard);
        facts.retain(|fact| bears_on_value(fact.condition));
        let bounds = facts.into_iter().map(|fact| self.bound(fact)).collect::<Option<Vec<_>>>()?;
        let mut estimate = Estimate { flow: self, usual, used: vec![false; bounds.len()], bounds, nodes: 0 };
        let interval = estimate.of(value)?;
        estimate.used.iter().all(|&is_used| is_used).then_some(interval)
    }

    /// Whether later code tests the value, and so may throw away what was made of it.
    pub fn is_tested_after(&self, value: NodeId, user: NodeId) -> bool {
        let tests = self.nodes().skip(user.0 as usize).filter(|(_, node)| matches!(node.op, Op::Test(_)));
        let mut sides = tests.flat_map(|(test, _)| self.data(self.source(self.operands(test)[1])));
        self.constant(value).is_none() && sides.any(|&side| self.is_same(side, value))
    }

    /// A fact as a comparison that has a constant on the right.
    fn bound(&self, fact: Fact) -> Option<(Comparison, f64)> {
        let comparison = self.comparison(fact)?;
        let with_limit = |comparison: Comparison| Some((comparison, exact(self.constant(comparison.sides[1])?)));
        with_limit(comparison).or_else(|| with_limit(comparison.flipped()))
    }
}

struct Estimate<'a> {
    flow: &'a Flow<'a>,
    usual: &'a dyn Fn(&Global) -> Interval,
    bounds: Vec<(Comparison, f64)>,
    /// Which of the bounds have narrowed something.
    used: Vec<bool>,
    nodes: usize,
}

impl Estimate<'_> {
    fn of(&mut self, node: NodeId) -> Option<Interval> {
        self.nodes += 1;
        if self.nodes > MOST_NODES {
            return None;
        }
        let node = self.flow.source(node);
        let mut interval = self.untested(node)?;
        for (&(Comparison { sides, orders }, limit), is_used) in self.bounds.iter().zip(&mut self.used) {
            if self.flow.is_same(sides[0], node) {
                *is_used = true;
                let [may_be_less, _, may_be_greater] = orders;
                if !may_be_less {
                    interval.low = interval.low.max(limit);
                }
                if !may_be_greater {
                    interval.high = interval.high.min(limit);
                }
            }
        }
        // This also refuses an end that is not a number.
        (interval.low <= interval.high).then_some(interval)
    }

    fn untested(&mut self, node: NodeId) -> Option<Interval> {
        let data = self.flow.data(node);
        match (self.flow[node].op, data) {
            (Op::Constant(value), _) => Some(Interval::reaching(exact(value), exact(value))),
            (Op::Input(_), _) => Some((self.usual)(self.flow.input(node)?.0)),
            (Op::Product, _) => Some(Interval::ANY),
            (Op::Unary(UnaryOp::Plus), _) => self.of(data[0]),
            (Op::Unary(UnaryOp::Negate), _) => Some(self.of(data[0])?.map(|x| -x)),
            (Op::Binary(op), &[left, right]) => self.binary(op, left, right),
            (Op::Builtin(builtin, _), _) => self.builtin(builtin, data),
            _ => None,
        }
    }

    fn binary(&mut self, op: BinaryOp, left: NodeId, right: NodeId) -> Option<Interval> {
        match op {
            BinaryOp::Add => self.combine(left, right, |a, b| a + b),
            BinaryOp::Subtract => self.combine(left, right, |a, b| a - b),
            BinaryOp::Multiply if self.flow.is_same(left, right) => Some(self.of(left)?.abs().map(|x| x * x)),
            BinaryOp::Multiply => {
                let (a, b) = (self.of(left)?, self.of(right)?);
                let product = a.combine(b, self.are_independent(left, right), |a, b| a * b);
                // What is scaled by π or a part of it is most often a fraction, as in `sin( progress * PI )`.
                let scale = a.point().or(b.point()).filter(|&scale| is_part_of_pi(scale));
                match scale {
                    Some(scale) if product.width().is_infinite() => Some(Interval::within(0.0, scale)),
                    _ => Some(product),
                }
            }
            BinaryOp::Divide => {
                let divisor = self.of(right)?;
                if divisor.low <= 0.0 && divisor.high >= 0.0 {
                    // As above, in `sin( PI * age / life )`.
                    let is_fraction = |it: &Interval| !it.is_reached && it.low == 0.0 && is_part_of_pi(it.high);
                    return Some(self.of(left).filter(is_fraction).unwrap_or(Interval::ANY));
                }
                Some(self.of(left)?.combine(divisor, self.are_independent(left, right), |a, b| a / b))
            }
            _ => None,
        }
    }

    fn combine(&mut self, left: NodeId, right: NodeId, function: fn(f64, f64) -> f64) -> Option<Interval> {
        Some(self.of(left)?.combine(self.of(right)?, self.are_independent(left, right), function))
    }

    fn are_independent(&self, one: NodeId, other: NodeId) -> bool {
        self.flow[one].inputs & self.flow[other].inputs == 0
    }

    fn builtin(&mut self, builtin: Builtin, data: &[NodeId]) -> Option<Interval> {
        let interval = match builtin {
            Builtin::Sin => self.of(data[0])?.sine(),
            Builtin::Cos => self.of(data[0])?.map(|angle| angle + FRAC_PI_2).sine(),
            Builtin::Abs => self.of(data[0])?.abs(),
            Builtin::Exp => self.of(data[0])?.map(f64::exp),
            Builtin::Sqrt => self.power(data[0], 0.5)?,
            Builtin::Pow => self.power(data[0], self.flow.constant(data[1])?.into())?,
            Builtin::Min => self.combine(data[0], data[1], f64::min)?,
            Builtin::Max => self.combine(data[0], data[1], f64::max)?,
            Builtin::Clamp => {
                let raised = self.combine(data[0], data[1], f64::max)?;
                raised.combine(self.of(data[2])?, self.are_independent(data[0], data[2]), f64::min)
            }
            Builtin::Mix => {
                let (from, to) = (self.of(data[0])?.point()?, self.of(data[1])?.point()?);
                self.of(data[2])?.map(|weight| from + (to - from) * weight)
            }
            Builtin::Fract => self.wrapped(data[0], 1.0)?,
            Builtin::Mod => self.wrapped(data[0], exact(self.flow.constant(data[1])?))?,
            Builtin::Step | Builtin::SmoothStep | Builtin::Texture(_) => Interval::within(0.0, 1.0),
            Builtin::Normalize => Interval::within(-1.0, 1.0),
            Builtin::Atan2 => Interval::within(-PI, PI),
            Builtin::Length => self.length(data.iter().map(|&scalar| (scalar, None)))?,
            Builtin::Distance => {
                let (from, to) = data.split_at(data.len() / 2);
                self.length(from.iter().zip(to).map(|(&from, &to)| (from, Some(to))))?
            }
            Builtin::Dot => self.dot(data)?,
            _ => return None,
        };
        Some(interval)
    }

    fn power(&mut self, base: NodeId, exponent: f64) -> Option<Interval> {
        let base = self.of(base)?;
        (base.low >= 0.0 && exponent > 0.0).then(|| base.map(|x| x.powf(exponent)))
    }

    /// What is left of a value when whole periods are taken off.
    fn wrapped(&mut self, value: NodeId, period: f64) -> Option<Interval> {
        Some(Interval { low: 0.0, high: period, is_reached: self.of(value)?.width() >= period })
    }

    /// The length of a vector whose components are nodes, or differences of two.
    fn length(&mut self, components: impl Iterator<Item = (NodeId, Option<NodeId>)>) -> Option<Interval> {
        let mut longest = 0.0_f64;
        for (from, to) in components {
            let component = match to {
                Some(to) => self.combine(from, to, |a, b| a - b)?,
                None => self.of(from)?,
            };
            longest = longest.hypot(component.abs().high);
        }
        Some(Interval::within(0.0, longest))
    }

    fn dot(&mut self, data: &[NodeId]) -> Option<Interval> {
        let (left, right) = data.split_at(data.len() / 2);
        let is_square = left.iter().zip(right).all(|(&a, &b)| self.flow.is_same(a, b));
        if !is_square && self.is_unit(left) && self.is_unit(right) {
            return Some(Interval::reaching(-1.0 - ROUNDING, 1.0 + ROUNDING));
        }
        let mut sum = Interval::within(0.0, 0.0);
        for (&a, &b) in left.iter().zip(right) {
            sum = sum.combine(self.binary(BinaryOp::Multiply, a, b)?, false, |a, b| a + b);
        }
        Some(sum)
    }

    fn is_unit(&mut self, vector: &[NodeId]) -> bool {
        let flow = self.flow;
        self.nodes += vector.len();
        if self.nodes > MOST_NODES {
            return false;
        }
        if let Some(constants) = vector.iter().map(|&scalar| flow.constant(scalar)).collect::<Option<Vec<_>>>() {
            return (constants.iter().map(|x| x * x).sum::<f32>() - 1.0).abs() < 1e-6;
        }
        let vector: Vec<_> = vector.iter().map(|&scalar| flow.source(scalar)).collect();
        let (op, data) = (flow[vector[0]].op, flow.data(vector[0]));
        if let Op::Builtin(builtin @ (Builtin::Normalize | Builtin::Reflect), _) = op {
            let is_part = |(index, &scalar): (usize, &NodeId)| {
                flow[scalar].op == Op::Builtin(builtin, index as u8) && flow.data(scalar) == data
            };
            if !vector.iter().enumerate().all(is_part) {
                return false;
            }
            return match builtin {
                Builtin::Normalize => data.len() == vector.len(),
                _ => data.len() == 2 * vector.len() && data.chunks(vector.len()).all(|side| self.is_unit(side)),
            };
        }
        if vector.iter().any(|&scalar| flow[scalar].op != op || flow.data(scalar).len() != data.len()) {
            return false;
        }
        let operand = |index: usize| Vec::from_iter(vector.iter().map(|&scalar| flow.data(scalar)[index]));
        match op {
            Op::Unary(UnaryOp::Negate) | Op::Choice => (0..data.len()).all(|index| self.is_unit(&operand(index))),
            // A unit scalar is a sign, such as that of the side which faces the camera.
            Op::Binary(BinaryOp::Multiply) => [(0, 1), (1, 0)].into_iter().any(|(scaled, sign)| {
                operand(sign).iter().all(|&sign| self.is_unit(&[sign])) && self.is_unit(&operand(scaled))
            }),
            _ => false,
        }
    }
}

/// The number as it was written, so that 0.7 + 0.3 is 1.
fn exact(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

fn is_part_of_pi(scale: f64) -> bool {
    [1.0, 2.0, 3.0, 4.0].into_iter().any(|parts| (scale * parts - PI).abs() < 5e-3)
}
