//! Reads both stages of a program, and adds the checks of linking.

use std::rc::Rc;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::blocks::{Topic, Walked, walk};
use super::id_of;
use super::part::{Check, Draft, Part};
use super::preprocess::{Count, Preprocessed, Shader, preprocess};
use super::statements::{Uncut, cut};
use crate::base::limits;
use crate::base::stage::{Stage, Stages};
use crate::check::prove::Unproved;
use crate::check::prove::logic::{Formula, Logic, Solver};

/// A program compiles and links in just those variants in which all its checks pass.
pub struct Reading {
    pub checks: Vec<Check>,
    /// The greatest number that a count has to get past, for the conditions and for the names that unrolling makes.
    pub reach: usize,
    /// When each attribute is there, and how many locations it takes.
    pub attributes: Vec<(Formula, usize)>,
}

pub fn read(
    shaders: &Stages<Shader>,
    counts: &[Count],
    logic: &mut Logic,
    solver: &mut Solver,
) -> Result<Reading, Unproved> {
    let mut reading = Reading { checks: Vec::new(), reach: 0, attributes: Vec::new() };
    let mut stages = Stages::<Walked>::default();
    let mut switches = Vec::new();
    for (stage, shader) in shaders.iter() {
        let text = preprocess(shader, counts, logic);
        logic.check_size()?;
        let mut reader =
            Reader { text: &text, stage, logic, solver, decisions: Vec::new(), cuts: 0, traps: Vec::new() };
        let walked = reader.walk()?.unwrap_or_default();
        reading.checks.append(&mut reader.traps);
        for check in walked.checks {
            let presence = logic.and(check.part.presence, check.presence);
            reading.checks.push(Check { presence, ..check });
        }
        reading.checks.extend(text.checks);
        reading.reach = reading.reach.max(text.reach);
        reading.attributes.extend(walked.attributes);
        switches.extend(text.switches);
        stages[stage].topics = walked.topics;
        if text.has_standard_pragma {
            stages[stage].topics.entry(Topic::Invariant).or_default();
        }
    }
    reading.checks.extend(link(&stages, &switches));
    reading.checks.retain(|check| check.presence != Formula::FALSE);
    Ok(reading)
}

struct Reader<'r> {
    text: &'r Preprocessed<'r>,
    stage: Stage,
    logic: &'r mut Logic,
    solver: &'r mut Solver,
    decisions: Vec<(usize, bool)>,
    cuts: usize,
    /// One for each set of decisions under which the brackets do not match.
    traps: Vec<Check>,
}

impl Reader<'_> {
    /// The checks of the variants that the decisions allow, each with what else decides that it is one as its
    /// presence. `None` if none of those variants can compile.
    fn walk(&mut self) -> Result<Option<Walked>, Unproved> {
        let Preprocessed { words, branches, switches, .. } = self.text;
        let decided = |&(branch, is_taken): &(usize, bool)| match is_taken {
            true => branches.presence(branch),
            false => !branches.presence(branch),
        };
        let allowed = self.logic.all(self.decisions.iter().map(decided));
        if !self.decisions.is_empty() && !self.solver.can_meet(self.logic, &[allowed])? {
            return Ok(None);
        }
        self.cuts += 1;
        if self.cuts > limits::PROOF_CUTS {
            return Err(Unproved::Brackets);
        }
        match cut(words, branches, &self.decisions) {
            Ok(cut) => {
                let mut walked = walk(&cut, self.stage, branches, switches, self.logic);
                walked.checks.iter_mut().for_each(|check| check.presence = Formula::TRUE);
                Ok(Some(walked))
            }
            Err(Uncut::Unbalanced) => {
                let check = Check::new(Draft::new("unbalanced", allowed).finish(), vec![(self.stage, 0..usize::MAX)]);
                self.traps.push(Check { must_fail: true, ..check });
                Ok(None)
            }
            Err(Uncut::Undecided(branch)) => Ok(match [self.walk_if(branch, true)?, self.walk_if(branch, false)?] {
                [Some(taken), Some(not_taken)] => Some(merge(branches.presence(branch), taken, not_taken, self.logic)),
                [one, other] => one.or(other),
            }),
        }
    }

    fn walk_if(&mut self, branch: usize, is_taken: bool) -> Result<Option<Walked>, Unproved> {
        self.decisions.push((branch, is_taken));
        let walked = self.walk();
        self.decisions.pop();
        walked
    }
}

/// What is the same on both sides of a condition does not rest on it.
fn merge(condition: Formula, taken: Walked, not_taken: Walked, logic: &mut Logic) -> Walked {
    let mut checks = IndexMap::<u64, (Check, [Formula; 2])>::new();
    for (side, of_side) in [taken.checks, not_taken.checks].into_iter().enumerate() {
        for check in of_side {
            let presence = check.presence;
            let (_, sides) = match checks.entry(check.part.fingerprint) {
                Entry::Vacant(entry) => entry.insert((check, [Formula::FALSE; 2])),
                Entry::Occupied(entry) => {
                    let known = entry.into_mut();
                    known.0.is_users |= check.is_users;
                    known.0.places.extend(check.places);
                    known
                }
            };
            sides[side] = logic.or(sides[side], presence);
        }
    }
    let merged = |(check, [then, otherwise]): (Check, [Formula; 2])| Check {
        presence: logic.either(condition, then, otherwise),
        ..check
    };
    let checks = checks.into_values().map(merged).collect();

    let (mut topics, mut others) = (taken.topics, not_taken.topics);
    let all: Vec<_> = topics.keys().chain(others.keys()).copied().collect();
    let fingerprints = |checks: &[Check]| checks.iter().map(|check| check.part.fingerprint).collect::<Vec<_>>();
    for topic in std::collections::BTreeSet::from_iter(all) {
        let (one, other) = (topics.entry(topic).or_default(), others.remove(&topic).unwrap_or_default());
        if fingerprints(one) != fingerprints(&other) {
            one.extend(other);
            one.push(Check::new(Draft::new("side", condition).finish(), Vec::new()));
        }
    }
    Walked { checks, topics, attributes: taken.attributes }
}

fn link(stages: &Stages<Walked>, switches: &[Rc<Part>]) -> Vec<Check> {
    let has = |stage: Stage, topic: Topic| stages[stage].topics.contains_key(&topic);
    let check = |topics: &[Topic], with_switches: bool| {
        let (mut draft, mut places) = (Draft::new("link", Formula::TRUE), vec![(Stage::Fragment, 0..0)]);
        // A declaration that has only been moved is spelt as it was, but another precision may hold there.
        let mut is_users = false;
        for (stage, walked) in stages.iter() {
            draft.spell(stage);
            for topic in topics {
                for check in walked.topics.get(topic).into_iter().flatten() {
                    draft.need(&check.part);
                    places.extend(check.places.iter().cloned());
                    is_users |= check.is_users;
                }
            }
        }
        switches.iter().filter(|_| with_switches).for_each(|switch| draft.need(switch));
        Check { is_users, ..Check::new(draft.finish(), places) }
    };

    let has_invariant = Stage::ALL.into_iter().any(|stage| has(stage, Topic::Invariant));
    let mut builtins = vec!["gl_FragColor", "gl_FragData", "gl_ClipDistance", "gl_CullDistance"];
    if has_invariant {
        builtins.extend(["gl_FragCoord", "gl_PointCoord"]);
    }
    let mut shared: Vec<_> = builtins.into_iter().map(|name| Topic::Used(id_of(name))).collect();
    shared.extend([Topic::Placed, Topic::Invariant]);
    let mut checks = vec![check(&shared, true)];
    for topic in stages.fragment.topics.keys() {
        let Topic::Declared(name) = *topic else { continue };
        if has(Stage::Fragment, Topic::Input(name)) {
            checks.push(check(&[*topic, Topic::Used(name)], has_invariant));
        } else if has(Stage::Vertex, *topic) {
            checks.push(check(&[*topic, Topic::Used(name), Topic::Defaults], false));
        }
    }
    checks
}
