//! What has to be compiled: each case of each check that the patches add or change.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Unproved;
use super::logic::{Formula, Logic, Solver, Truths};
use super::survey::Survey;
use super::text::{Check, Count, Flattener, ITERATION_GUARD, Reading, Shader, read};
use crate::base::source::{Owner, Source, Span};
use crate::base::stage::{Stage, Stages};
use crate::base::traced::Traced;
use crate::graft::Graft;
use crate::library::Setup;

/// Some checks that are there in the same variants and rest on the same conditions.
pub struct Obligation {
    /// The variants that have it in a case that no compiled program has had.
    pub open: Formula,
    conditions: Rc<[Formula]>,
    must_fail: bool,
    /// The facts that it speaks of.
    pub facts: Vec<usize>,
    /// Whether no variant is left in `open`.
    pub is_met: bool,
}

/// The program and its stock, read with the facts that are known.
pub struct Obligations {
    pub logic: Logic,
    pub solver: Solver,
    pub list: Vec<Obligation>,
    /// How far counts have to go.
    pub bound: usize,
    /// When each attribute is there and how many locations it takes, if the patches add any.
    pub attributes: Vec<(Formula, usize)>,
    stock: Reading,
    stock_texts: Stages<Traced>,
    languages: Vec<Formula>,
    flattener: Flattener,
}

/// The stock program, and the ground's setups with and without the patches.
pub struct Baseline<'a> {
    /// Own sources have none: all of them counts as a patch.
    pub stock: Option<(&'a Graft, Setup)>,
    pub setup: Setup,
}

impl Obligations {
    pub fn new(survey: &Survey, baseline: &Baseline) -> Result<Obligations, Unproved> {
        let (mut logic, mut solver) = (Logic::default(), Solver::default());
        let counts = survey.facts.counts(&mut logic);
        let mut shaders =
            |is_stock| Stages::try_from_fn(|stage| shader(stage, is_stock, survey, baseline, &counts, &mut logic));
        let (stock_shaders, patched_shaders) = (shaders(true)?, shaders(false)?);
        let stock = read(&stock_shaders, &counts, &mut logic, &mut solver)?;
        let mut patched = read(&patched_shaders, &counts, &mut logic, &mut solver)?;

        // A check that the stock program has too fails only where that does.
        let known: FxHashSet<_> = stock.checks.iter().map(Check::identity).collect();
        if !removes_a_macro_elsewhere(survey, baseline) {
            patched.checks.retain(|check| check.is_users || !known.contains(&check.identity()));
        }
        let greatest = patched.checks.iter().map(|check| check.reach).fold(patched.reach, usize::max);
        let mut obligations = Obligations {
            languages: survey.facts.languages(&mut logic),
            logic,
            solver,
            list: Vec::new(),
            bound: greatest.saturating_add(1),
            attributes: if patched.attributes == stock.attributes { Vec::new() } else { patched.attributes },
            stock,
            stock_texts: stock_shaders.map(|shader| shader.text),
            flattener: Flattener::default(),
        };
        let mut seen = FxHashSet::default();
        for check in &patched.checks {
            let conditions = obligations.conditions(check)?;
            if seen.insert((check.presence, conditions.clone(), check.must_fail)) {
                let facts = obligations.logic.facts_in(conditions.iter().copied().chain([check.presence]));
                let (open, must_fail) = (check.presence, check.must_fail);
                obligations.list.push(Obligation { open, conditions, must_fail, facts, is_met: false });
            }
        }
        obligations.logic.check_size()?;
        Ok(obligations)
    }

    /// Strikes the cases of a program that has been compiled.
    pub fn discharge(&mut self, truths: &Truths, has_passed: bool) -> Result<(), Unproved> {
        for obligation in self.list.iter_mut().filter(|obligation| truths.has(obligation.open)) {
            if obligation.must_fail && has_passed {
                return Err(Unproved::Unread);
            }
            let case = self.logic.case(&obligation.conditions, truths);
            obligation.open = self.logic.and(obligation.open, !case);
        }
        self.logic.check_size()
    }

    /// The variants in which the stock program fails as it does at `place` in a program with these facts.
    pub fn like_stock_fault(
        &mut self,
        (stage, place): &(Stage, Span),
        evaluate: impl Fn(&Logic) -> Truths,
    ) -> Result<Formula, Unproved> {
        let offsets: Vec<_> = self.stock_texts[*stage].offsets_of(place).collect();
        let shows_it = |check: &&Check| {
            check.places.iter().any(|(at, bytes)| at == stage && offsets.iter().any(|offset| bytes.contains(offset)))
        };
        let suspects: Vec<_> = self.stock.checks.iter().filter(shows_it).cloned().collect();
        let conditions = suspects.iter().map(|check| self.conditions(check)).collect::<Result<Vec<_>, _>>()?;
        let truths = evaluate(&self.logic);
        let mut cases = Vec::new();
        for (check, conditions) in suspects.iter().zip(conditions).filter(|(check, _)| truths.has(check.presence)) {
            cases.extend([check.presence, self.logic.case(&conditions, &truths)]);
        }
        if cases.is_empty() { Err(Unproved::Unread) } else { Ok(self.logic.all(cases)) }
    }

    fn conditions(&mut self, check: &Check) -> Result<Rc<[Formula]>, Unproved> {
        let conditions = self.flattener.conditions(&check.part, &mut self.logic)?;
        Ok(conditions.iter().chain(&self.languages).copied().collect())
    }
}

/// One stage as it is in all variants.
fn shader(
    stage: Stage,
    is_stock: bool,
    survey: &Survey,
    baseline: &Baseline,
    counts: &[Count],
    logic: &mut Logic,
) -> Result<Shader, Unproved> {
    let most = |word: &str| {
        let count = counts.iter().find(|count| count.word == word)?;
        count.values.iter().filter_map(|(_, value)| value.parse().ok()).max()
    };
    let graft = if is_stock { baseline.stock.as_ref().map(|(stock, _)| *stock) } else { Some(survey.graft) };
    let body = graft.map(|graft| graft.open_body(stage, baseline.setup.unrolling, &most, ITERATION_GUARD));
    let open = body.transpose()?.unwrap_or_default();
    let (body, at) = (&open.text, open.prefix_at);

    let mut guards = Vec::new();
    let predefined = survey.facts.predefined(logic, &mut guards);
    let (without, instead) = if is_stock { undo_defines(stage, survey, baseline) } else { Default::default() };
    let prefix = instead + &survey.facts.prefix(stage, &without, logic, &mut guards);
    let generated = |text: &str| Source::new("<prefix>", text, Owner::Generated).whole();
    let mut text = Traced::from(&generated(&predefined));
    text.push_part(body, 0..at);
    text.push_span(&generated(&prefix));
    text.push_part(body, at..body.len());
    let reach = open.pasted_reach(&prefix);
    Ok(Shader { stage, text: join_lines(text), guards, is_stock, reach })
}

/// The macros that the patches' `[defines]` add to a prefix, and the lines of the library's that they replace.
fn undo_defines<'s>(stage: Stage, survey: &'s Survey, baseline: &Baseline) -> (Vec<&'s str>, String) {
    let (mut added, mut replaced) = (Vec::new(), String::new());
    let is_listed = |name: &str| survey.space.axes.iter().any(|axis| axis.key.strip_prefix("defines.") == Some(name));
    for (name, value) in survey.graft.subject.defines.iter().filter(|(name, _)| !is_listed(name)) {
        let is_added = !value.directive(name).is_empty();
        added.extend(is_added.then_some(name.as_str()));
        let kept =
            baseline.setup.macros(stage).filter(|(other, _)| other == name).count().saturating_sub(is_added.into());
        let stock = baseline.stock.iter().flat_map(|(_, setup)| setup.macros(stage));
        // If a patch defines what the ground has anyway, the stock may lack it in other variants.
        let differs = |(_, body): &(&str, &str)| !baseline.setup.macros(stage).any(|own| own == (name.as_str(), *body));
        if let Some((_, body)) = stock.filter(|(other, _)| other == name).nth(kept).filter(differs) {
            replaced += &format!("#define {name} {body}\n");
        }
    }
    (added, replaced)
}

/// Whether `[defines]` turns off a macro that the stock program has in other variants than the ground. The stock is
/// read with the patched program's facts, so it would seem to lack that macro too.
fn removes_a_macro_elsewhere(survey: &Survey, baseline: &Baseline) -> bool {
    let Some((stock, ground)) = &baseline.stock else { return false };
    let has = |setup: &Setup, name: &str| {
        Stage::ALL.into_iter().any(|stage| setup.macros(stage).any(|(other, _)| other == name))
    };
    let is_removed = |name: &str| {
        survey.sample.iter().map(|point| survey.space.variant(point)).any(|variant| {
            let is_in = |graft: &Graft| graft.setups(&variant).is_ok_and(|all| all.iter().any(|one| has(one, name)));
            is_in(stock) && !is_in(survey.graft)
        })
    };
    let mut off = survey.graft.subject.defines.iter().filter(|(name, value)| value.directive(name).is_empty());
    off.any(|(name, _)| {
        let is_tested = stock.body.iter().any(|(_, body)| body.contains(name.as_str()));
        is_tested && !has(ground, name) && is_removed(name)
    })
}

fn join_lines(text: Traced) -> Traced {
    if !text.contains("\\\n") {
        return text;
    }
    let (mut joined, mut copied) = (Traced::default(), 0);
    for (at, cut) in text.match_indices("\\\n") {
        joined.push_part(&text, copied..at);
        copied = at + cut.len();
    }
    joined.push_part(&text, copied..text.len());
    joined
}
