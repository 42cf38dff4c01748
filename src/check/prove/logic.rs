//! Formulas over variables that each have a few values, and the SAT solver that decides them.

use std::ops::Not;

use batsat::{Callbacks, Lit, SolverInterface, lbool};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Unproved;
use crate::base::limits;

/// A node of a [`Logic`], or its negation. Formulas that are built alike are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Formula(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Variable {
    /// An index into the facts.
    Fact(usize),
    /// An index into the axes of the space.
    Axis(usize),
}

/// The index of one of a variable's values.
pub type Choice = u16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    True,
    Is { variable: Variable, choice: Choice, choices: Choice },
    And(Formula, Formula),
}

/// Holds formulas. A node comes after those that it is made of.
pub struct Logic {
    nodes: Vec<Node>,
    known: FxHashMap<Node, Formula>,
}

/// Which formulas hold for one choice of each variable.
pub struct Truths(Vec<bool>);

impl Formula {
    pub const TRUE: Formula = Formula(0);
    pub const FALSE: Formula = Formula(1);

    pub fn is_constant(self) -> bool {
        self.node() == 0
    }

    fn node(self) -> usize {
        self.0 as usize / 2
    }

    fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }
}

impl Not for Formula {
    type Output = Formula;

    fn not(self) -> Formula {
        Formula(self.0 ^ 1)
    }
}

impl Default for Logic {
    fn default() -> Logic {
        Logic { nodes: vec![Node::True], known: FxHashMap::default() }
    }
}

impl Logic {
    /// That a variable with this many `choices` has this one.
    pub fn is(&mut self, variable: Variable, choice: usize, choices: usize) -> Formula {
        match (choice, choices) {
            (_, 1) => Formula::TRUE,
            (0, 2) => !self.is(variable, 1, 2),
            _ => self.add(Node::Is { variable, choice: choice as Choice, choices: choices as Choice }),
        }
    }

    pub fn and(&mut self, one: Formula, other: Formula) -> Formula {
        let (older, newer) = (one.min(other), one.max(other));
        if older == Formula::TRUE || older == newer {
            return newer;
        }
        if older == Formula::FALSE || older == !newer {
            return Formula::FALSE;
        }
        if let (Node::And(left, right), false) = (self.nodes[newer.node()], newer.is_negated()) {
            if older == left || older == right {
                return newer;
            }
            if older == !left || older == !right {
                return Formula::FALSE;
            }
        }
        self.add(Node::And(older, newer))
    }

    pub fn or(&mut self, one: Formula, other: Formula) -> Formula {
        !self.and(!one, !other)
    }

    pub fn all(&mut self, formulas: impl IntoIterator<Item = Formula>) -> Formula {
        formulas.into_iter().fold(Formula::TRUE, |all, formula| self.and(all, formula))
    }

    pub fn any(&mut self, formulas: impl IntoIterator<Item = Formula>) -> Formula {
        !self.all(formulas.into_iter().map(Not::not))
    }

    pub fn either(&mut self, condition: Formula, then: Formula, otherwise: Formula) -> Formula {
        if then == otherwise {
            return then;
        }
        let (then, otherwise) = (self.and(condition, then), self.and(!condition, otherwise));
        self.or(then, otherwise)
    }

    /// That each of `conditions` is as it is in `truths`.
    pub fn case(&mut self, conditions: &[Formula], truths: &Truths) -> Formula {
        self.all(conditions.iter().map(|&condition| if truths.has(condition) { condition } else { !condition }))
    }

    pub fn evaluate(&self, choice_of: impl Fn(Variable) -> Choice) -> Truths {
        let mut truths = Truths(Vec::with_capacity(self.nodes.len()));
        for node in &self.nodes {
            let holds = match *node {
                Node::True => true,
                Node::Is { variable, choice, .. } => choice_of(variable) == choice,
                Node::And(left, right) => truths.has(left) && truths.has(right),
            };
            truths.0.push(holds);
        }
        truths
    }

    /// The facts that some formulas speak of, in order.
    pub fn facts_in(&self, formulas: impl IntoIterator<Item = Formula>) -> Vec<usize> {
        let mut pending: Vec<_> = formulas.into_iter().map(Formula::node).collect();
        let (mut seen, mut facts) = (FxHashSet::default(), Vec::new());
        while let Some(node) = pending.pop() {
            match self.nodes[node] {
                Node::Is { variable: Variable::Fact(fact), .. } => facts.push(fact),
                Node::And(left, right) if seen.insert(node) => pending.extend([left.node(), right.node()]),
                _ => {}
            }
        }
        facts.sort_unstable();
        facts.dedup();
        facts
    }

    pub fn check_size(&self) -> Result<(), Unproved> {
        if self.nodes.len() > limits::PROOF_FORMULAS { Err(Unproved::Conditions) } else { Ok(()) }
    }

    fn add(&mut self, node: Node) -> Formula {
        *self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Formula(2 * (self.nodes.len() as u32 - 1))
        })
    }
}

impl Truths {
    /// The formula has to be older than these truths.
    pub fn has(&self, formula: Formula) -> bool {
        self.0[formula.node()] != formula.is_negated()
    }
}

/// Decides formulas of one [`Logic`], and keeps what it learns from one question to the next.
#[derive(Default)]
pub struct Solver {
    sat: batsat::Solver<Patience>,
    /// By node, for those that a question has reached.
    literals: Vec<Option<Lit>>,
    /// A literal for each choice of a variable.
    choices: FxHashMap<Variable, Vec<Lit>>,
}

/// Stops the solver after a fixed amount of work, which unlike a time gives the same result on every machine.
#[derive(Default)]
struct Patience {
    restarts: usize,
}

impl Callbacks for Patience {
    fn on_restart(&mut self) {
        self.restarts += 1;
    }

    fn stop(&self) -> bool {
        self.restarts > limits::PROOF_RESTARTS
    }
}

impl Solver {
    /// Whether all the formulas can hold at once.
    pub fn can_meet(&mut self, logic: &Logic, formulas: &[Formula]) -> Result<bool, Unproved> {
        let assumptions: Vec<_> = formulas.iter().map(|&formula| self.encode(logic, formula)).collect();
        let answer = self.sat.solve_limited(&assumptions);
        if answer == lbool::UNDEF { Err(Unproved::Conditions) } else { Ok(answer == lbool::TRUE) }
    }

    /// After a yes: a variable's choice, which is the first for one that no question has named.
    pub fn choice(&self, variable: Variable) -> Choice {
        let mut literals = self.choices.get(&variable).into_iter().flatten();
        literals.position(|&literal| self.sat.value_lit(literal) == lbool::TRUE).unwrap_or(0) as Choice
    }

    /// After a no: whether that rests on this one of the formulas.
    pub fn rests_on(&self, formula: Formula) -> bool {
        self.literal(formula).is_some_and(|literal| self.sat.unsat_core_contains_var(literal.var()))
    }

    fn literal(&self, formula: Formula) -> Option<Lit> {
        let literal = (*self.literals.get(formula.node())?)?;
        Some(if formula.is_negated() { !literal } else { literal })
    }

    fn encode(&mut self, logic: &Logic, formula: Formula) -> Lit {
        self.literals.resize(logic.nodes.len(), None);
        let mut pending = vec![formula.node()];
        while let Some(&node) = pending.last() {
            if self.literals[node].is_some() {
                pending.pop();
                continue;
            }
            self.literals[node] = match logic.nodes[node] {
                Node::True => Some(self.one_of(1)[0]),
                Node::Is { variable, choice, choices } => {
                    if !self.choices.contains_key(&variable) {
                        let literals = self.one_of(choices);
                        self.choices.insert(variable, literals);
                    }
                    Some(self.choices[&variable][usize::from(choice)])
                }
                Node::And(left, right) => match (self.literal(left), self.literal(right)) {
                    (Some(left), Some(right)) => Some(self.both(left, right)),
                    _ => {
                        pending.extend([left.node(), right.node()]);
                        None
                    }
                },
            };
        }
        self.literal(formula).expect("it has just been encoded")
    }

    /// New literals, of which exactly one holds.
    fn one_of(&mut self, count: Choice) -> Vec<Lit> {
        let literals: Vec<_> = (0..count).map(|_| Lit::new(self.sat.new_var_default(), true)).collect();
        self.sat.add_clause_reuse(&mut literals.clone());
        for (index, &one) in literals.iter().enumerate() {
            for &other in &literals[..index] {
                self.sat.add_clause_reuse(&mut vec![!one, !other]);
            }
        }
        literals
    }

    fn both(&mut self, left: Lit, right: Lit) -> Lit {
        // Its operands decide it, so the solver need never choose it, which would take most of its time.
        let both = Lit::new(self.sat.new_var(lbool::UNDEF, false), true);
        for mut clause in [vec![!both, left], vec![!both, right], vec![both, !left, !right]] {
            self.sat.add_clause_reuse(&mut clause);
        }
        both
    }
}
