//! Proves that a graft compiles and links in every variant, or finds the variants in which it does not.
//!
//! The compiler is the only judge, and logic only chooses the variants that it sees. `docs/internals/proof.md` says
//! why that is enough, and what it assumes.
//!
//! 1. `survey` asks the library about a sample of the `space`, and takes the answers apart into `facts`.
//! 2. `text` reads the program and its stock in all variants at once. Each check that differs between the two is one
//!    of the `obligations`: it has to be compiled in each case of the conditions that it rests on.
//! 3. `model` learns the `law` of each fact that matters, and finds a variant for an open case, or that there is none.
//! 4. `search` compiles those variants, and `witness` shrinks one that fails.

mod coverage;
mod facts;
mod law;
mod logic;
mod model;
mod obligations;
mod sample;
mod search;
mod shrink;
mod space;
mod survey;
mod text;
mod witness;

use std::collections::BTreeSet;

pub use self::coverage::{ProofCoverage, Summary, Swept, Unproved};
use self::obligations::Baseline;
use self::search::Search;
use self::space::{Space, with};
use self::survey::Survey;
use crate::base::limits;
use crate::base::variant::{Setting, Variant};
use crate::check::trial::Trials;
use crate::graft::Graft;
use crate::library::Feature;

/// How far counts go when nothing in the patches asks for more.
const LEAST_BOUND: usize = 4;

/// How far the proof of one graft went. Its faults are in the trials.
#[derive(Debug, Default)]
pub struct Proof {
    /// How many features were varied.
    pub features: usize,
    /// How far counts went.
    pub bound: usize,
    pub programs: usize,
    /// The features that decide a condition that had to be tried both ways.
    pub bearing: Vec<String>,
    /// The macros and counts that bear on the patches, and that no variant of this graft was seen to set.
    pub unseen: BTreeSet<String>,
    /// Variants that between them have every value of every feature, both nearly alone and among many others.
    pub sample: Vec<Variant>,
    /// Why it stopped short, if it did.
    pub unproved: Option<Unproved>,
}

pub fn prove(trials: &Trials, listed: &[Variant]) -> Proof {
    let mut proof = Proof { bound: LEAST_BOUND, ..Proof::default() };
    proof.unproved = run(trials, listed, &mut proof).err();
    proof
}

fn run(trials: &Trials, listed: &[Variant], proof: &mut Proof) -> Result<(), Unproved> {
    let graft = trials.graft;
    let features = graft.catalog.library.features(&graft.subject)?;
    let Some(ground) = ground(graft, listed, &features) else { return Ok(()) };
    let first_setup = |graft: &Graft| graft.setups(&ground)?.into_iter().next().ok_or(Unproved::Refusals);
    let stock = trials.stock().map(|stock| first_setup(stock).map(|setup| (stock, setup))).transpose()?;
    let baseline = Baseline { stock, setup: first_setup(graft)? };

    proof.bound = first_bound(graft, &features);
    if proof.bound > limits::PROOF_COUNT {
        return Err(Unproved::Count(std::mem::replace(&mut proof.bound, 0)));
    }
    let mut may_grow = true;
    loop {
        let space = Space::new(graft, listed, &ground, &features, proof.bound);
        proof.features = space.varied();
        let mut search = Search::new(Survey::new(graft, &space)?, trials, &baseline);
        proof.sample = search.survey.sample.iter().map(|point| space.variant(point)).collect();
        let outcome = search.run(may_grow);
        if matches!(outcome, Err(Unproved::Questions | Unproved::Conditions | Unproved::Brackets | Unproved::Unread)) {
            search.try_sample()?;
        }
        proof.programs = search.programs;
        let obligations = outcome?;
        let needed = if space.axes.iter().any(|axis| axis.is_count) { obligations.bound } else { 0 };
        if may_grow && obligations.bound > proof.bound {
            may_grow = (proof.bound + 1..=limits::PROOF_COUNT).contains(&needed);
            proof.bound = if may_grow { needed } else { proof.bound };
            continue;
        }

        search.try_attributes(&obligations)?;
        // Nobody has vouched for the text of a chunk folder, so each feature is also tried alone.
        if graft.catalog.library.is_users() {
            for (axis, choice) in space.singles() {
                search.attempt(&with(&space.ground(), axis, choice))?;
            }
            proof.programs = search.programs;
        }
        let axes = search.model.axes().into_iter().filter_map(|axis| space.axes.get(axis));
        proof.bearing = axes.map(|axis| axis.key.clone()).collect();
        proof.unseen = search.survey.unseen(&search.bearing);
        if needed > proof.bound {
            try_counts_alone(trials, &space, needed);
            return Err(Unproved::Count(needed));
        }
        return Ok(());
    }
}

/// A listed variant that has a program, or if there is none, one that differs from a listed one in one feature.
fn ground(graft: &Graft, listed: &[Variant], features: &[Feature]) -> Option<Variant> {
    let reaching = |variant: &Variant| graft.subject.pass.reached_by(variant.clone());
    let has_program = |variant: &Variant| graft.has_program(variant);
    listed.iter().map(reaching).find(has_program).or_else(|| {
        let has_shadows = |variant: &&Variant| {
            ["shadows", "shadowMapEnabled"].iter().all(|key| variant.features.get(*key).is_none_or(Setting::is_on))
        };
        let first = reaching(listed.iter().find(has_shadows).unwrap_or(&listed[0]));
        let space = Space::new(graft, listed, &first, features, 1);
        space.singles().map(|(axis, choice)| space.variant(&with(&space.ground(), axis, choice))).find(has_program)
    })
}

/// Counts go past the least that the material needs of any.
fn first_bound(graft: &Graft, features: &[Feature]) -> usize {
    let counts = features.iter().filter(|feature| feature.is_count);
    let needed = counts.filter_map(|feature| match graft.material.needs.get(&feature.name)?.value {
        Setting::Int(least) => usize::try_from(least).ok(),
        _ => None,
    });
    needed.map(|least| least + 1).fold(LEAST_BOUND, usize::max)
}

/// Past the bound, each count alone at least gets to the number that the patches care about.
fn try_counts_alone(trials: &Trials, space: &Space, count: usize) {
    let counts = space.axes.iter().filter(|axis| axis.is_count && axis.values.len() > LEAST_BOUND);
    for axis in counts {
        let mut variant = space.variant(&space.ground());
        variant.set(&axis.key, Setting::Int(count.min(limits::LIGHTS) as i64));
        trials.try_beyond(&variant);
    }
}
