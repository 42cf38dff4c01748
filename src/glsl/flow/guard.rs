//! What is known of values from the tests around the code that uses them.

use super::{Flow, NodeId, Op};
use crate::glsl::tree::{BinaryOp, UnaryOp};

/// The tests that are looked at, from the innermost. A long run of early returns would otherwise cost its square.
const MOST_TESTS: usize = 32;

/// A condition, and the value that it is known to have.
#[derive(Clone, Copy)]
pub(super) struct Fact {
    pub condition: NodeId,
    pub holds: bool,
}

/// The orders in which two scalars may stand.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub sides: [NodeId; 2],
    /// Whether the left may be less than, equal to, and greater than the right.
    pub orders: [bool; 3],
}

impl Comparison {
    pub fn flipped(self) -> Self {
        let ([left, right], [less, equal, greater]) = (self.sides, self.orders);
        Comparison { sides: [right, left], orders: [greater, equal, less] }
    }
}

impl Flow<'_> {
    /// A guard and those around it, from the innermost.
    pub fn enclosing(&self, guard: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(guard), |&guard| self.operands(guard).first().copied())
    }

    /// What holds under a guard, with `!`, `&&` and `||` taken apart where they can be.
    pub(super) fn facts(&self, guard: NodeId) -> Vec<Fact> {
        let mut pending = Vec::new();
        for guard in self.enclosing(guard).take(MOST_TESTS) {
            if let Op::Test(holds) = self[guard].op {
                pending.push(Fact { condition: self.operands(guard)[1], holds });
            }
        }
        let mut facts = Vec::new();
        while let Some(Fact { condition, holds }) = pending.pop() {
            let condition = self.source(condition);
            let parts = |holds| self.data(condition).iter().map(move |&condition| Fact { condition, holds });
            match (self[condition].op, holds) {
                _ if facts.len() > MOST_TESTS => facts.push(Fact { condition, holds }),
                (Op::Unary(UnaryOp::Not), _) => pending.extend(parts(!holds)),
                (Op::Binary(BinaryOp::And), true) | (Op::Binary(BinaryOp::Or), false) => pending.extend(parts(holds)),
                _ => facts.push(Fact { condition, holds }),
            }
        }
        facts
    }

    pub(super) fn comparison(&self, fact: Fact) -> Option<Comparison> {
        let (Op::Binary(op), &[left, right]) = (self[fact.condition].op, self.data(fact.condition)) else {
            return None;
        };
        let orders = match op {
            BinaryOp::Less => [true, false, false],
            BinaryOp::LessEqual => [true, true, false],
            BinaryOp::Equal => [false, true, false],
            BinaryOp::NotEqual => [true, false, true],
            BinaryOp::GreaterEqual => [false, true, true],
            BinaryOp::Greater => [false, false, true],
            _ => return None,
        };
        Some(Comparison { sides: [left, right], orders: orders.map(|order| order == fact.holds) })
    }

    /// The value that a condition must have under a guard, as `x >= y` has in the `else` of `x < y`.
    pub(super) fn implied(&self, guard: NodeId, condition: NodeId) -> Option<bool> {
        let condition = self.source(condition);
        if self[condition].op == Op::Unary(UnaryOp::Not) {
            return self.implied(guard, self.data(condition)[0]).map(|holds| !holds);
        }
        let facts = self.facts(guard);
        if let Some(fact) = facts.iter().find(|fact| self.is_same(fact.condition, condition)) {
            return Some(fact.holds);
        }
        let asked = self.comparison(Fact { condition, holds: true })?;
        let mut possible = [true; 3];
        for known in facts.into_iter().filter_map(|fact| self.comparison(fact)) {
            for known in [known, known.flipped()] {
                if self.is_same(known.sides[0], asked.sides[0]) && self.is_same(known.sides[1], asked.sides[1]) {
                    possible = [0, 1, 2].map(|order| possible[order] && known.orders[order]);
                }
            }
        }
        let can_be = |holds| (0..3).any(|order| possible[order] && asked.orders[order] == holds);
        (can_be(true) != can_be(false)).then(|| can_be(true))
    }

    pub(super) fn is_same(&self, one: NodeId, other: NodeId) -> bool {
        self[one].identity == self[other].identity
    }
}
