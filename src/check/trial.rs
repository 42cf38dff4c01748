//! Tries variants of one graft, and keeps each fault once, with the smallest variant that has it.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::fault::{Fault, Key, Program};
use super::{ArrayLengths, Checker};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::variant::{Setting, Variant};
use crate::check::lint::Coverage;
use crate::graft::Graft;
use crate::library::Setup;

/// Whether the user asked for a variant, or the sweep made it up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Listed,
    Swept,
    /// A scene brought the setup, and the variant does not describe it.
    #[cfg(feature = "render")]
    Drawn,
}

/// The faults of a program, each with whether the stock program has it too.
type Faults = Arc<[(Fault, bool)]>;

pub struct Trials<'a> {
    pub graft: &'a Graft,
    pub checker: &'a Checker<'a>,
    pub coverage: &'a Coverage,
    pub programs: AtomicUsize,
    pub array_lengths: Mutex<ArrayLengths>,
    stock: OnceLock<Option<Graft>>,
    /// The faults of each setup met so far, by its hash.
    verdicts: Mutex<FxHashMap<u128, Faults>>,
    findings: Mutex<FxHashMap<(Key, bool), Finding>>,
    refusals: Mutex<FxHashMap<String, (Rank, Variant, Diagnostic)>>,
}

/// A fault, and the smallest program that has it.
pub struct Finding {
    pub fault: Fault,
    /// Whether the same variant has it with no patch.
    pub is_stock: bool,
    pub rank: Rank,
    pub variant: Variant,
    pub setup: Setup,
}

/// Orders variants from the smallest. No two tie, so the choice does not depend on the threads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub origin: Origin,
    settings: usize,
    counts: u64,
    /// Of two features that bring a fault, the one that brings less else is the better witness.
    prefix: usize,
    index: usize,
    spelling: String,
}

impl<'a> Trials<'a> {
    pub fn new(graft: &'a Graft, checker: &'a Checker, coverage: &'a Coverage) -> Self {
        Trials {
            graft,
            checker,
            coverage,
            programs: AtomicUsize::new(0),
            array_lengths: Mutex::default(),
            stock: OnceLock::new(),
            verdicts: Mutex::default(),
            findings: Mutex::default(),
            refusals: Mutex::default(),
        }
    }

    /// Checks variants on all cores, and gives what `observe` makes of the setups of each.
    pub fn run<T: Send>(&self, variants: &[Variant], origin: Origin, observe: impl Fn(&[Setup]) -> T + Sync) -> Vec<T> {
        self.checker.progress.expect(variants.len());
        let attempt = |(index, variant): (usize, &Variant)| {
            let setups = self.graft.setups(variant).and_then(|setups| {
                setups.iter().try_for_each(|setup| self.try_setup(index, variant, setup, origin))?;
                Ok(setups)
            });
            self.checker.progress.advance();
            observe(&setups.unwrap_or_else(|error| {
                self.refuse(error.diagnostics, variant, Rank::new(variant, None, origin, index));
                Vec::new()
            }))
        };
        variants.par_iter().enumerate().map(attempt).collect()
    }

    /// The smallest variant of each fault that only swept variants have.
    pub fn swept_failures(&self) -> Vec<Variant> {
        let findings = self.findings.lock().unwrap();
        let swept = findings.values().filter(|finding| finding.rank.origin == Origin::Swept);
        swept.map(|finding| finding.variant.clone()).collect()
    }

    /// Whether the library has refused a variant that the user listed.
    pub fn has_listed_errors(&self) -> bool {
        let is_error = |(rank, _, refusal): &(Rank, _, Diagnostic)| {
            rank.origin == Origin::Listed && refusal.code != Code::ImpossibleVariant
        };
        self.refusals.lock().unwrap().values().any(is_error)
    }

    /// The faults in programs, and the variants that never became one. Both come smallest first.
    pub fn finish(self) -> (Vec<Finding>, Vec<(Origin, Variant, Diagnostic)>) {
        let mut findings: Vec<_> = self.findings.into_inner().unwrap().into_values().collect();
        findings.sort_by(|a, b| (&a.rank, &a.fault.key).cmp(&(&b.rank, &b.fault.key)));
        let mut refusals: Vec<_> = self.refusals.into_inner().unwrap().into_iter().collect();
        refusals.sort_by(|a, b| (&a.1.0, &a.0).cmp(&(&b.1.0, &b.0)));
        (findings, refusals.into_iter().map(|(_, (rank, variant, fault))| (rank.origin, variant, fault)).collect())
    }

    fn try_setup(&self, index: usize, variant: &Variant, setup: &Setup, origin: Origin) -> Result<()> {
        self.programs.fetch_add(1, Ordering::Relaxed);
        let hash = hash_of(setup);
        let known = self.verdicts.lock().unwrap().get(&hash).cloned();
        let faults = match known {
            Some(faults) => faults,
            None => {
                let program = Program::assemble(self.graft, variant, setup)?;
                let verdict = self.checker.judge(program.texts(), false);
                self.coverage.mark(&program, &verdict);
                self.array_lengths.lock().unwrap().merge(ArrayLengths::of(&verdict));
                let faults: Arc<[_]> = self.compare_with_stock(program.faults(&verdict), variant, setup).into();
                self.verdicts.lock().unwrap().insert(hash, faults.clone());
                faults
            }
        };
        for (fault, is_stock) in faults.iter() {
            let (key, rank) = ((fault.key.clone(), *is_stock), Rank::new(variant, Some(setup), origin, index));
            let mut findings = self.findings.lock().unwrap();
            if findings.get(&key).is_none_or(|smallest| rank < smallest.rank) {
                let (fault, variant, setup) = (fault.clone(), variant.clone(), setup.clone());
                findings.insert(key, Finding { fault, is_stock: *is_stock, rank, variant, setup });
            }
        }
        Ok(())
    }

    fn compare_with_stock(&self, faults: Vec<Fault>, variant: &Variant, setup: &Setup) -> Vec<(Fault, bool)> {
        let stock = faults
            .iter()
            .any(|fault| !fault.span.is_users())
            .then(|| self.stock.get_or_init(|| self.graft.stock().ok()));
        let keys = stock
            .and_then(Option::as_ref)
            .map(|stock| self.checker.fault_keys(stock, variant, setup))
            .unwrap_or_default();
        let judged = faults.into_iter().map(|fault| (!fault.span.is_users() && keys.contains(&fault.key), fault));
        judged.map(|(is_stock, fault)| (fault, is_stock)).collect()
    }

    fn refuse(&self, diagnostics: Vec<Diagnostic>, variant: &Variant, rank: Rank) {
        let mut refusals = self.refusals.lock().unwrap();
        for diagnostic in diagnostics {
            let key = diagnostic.message.clone();
            if refusals.get(&key).is_none_or(|(smallest, ..)| rank < *smallest) {
                refusals.insert(key, (rank.clone(), variant.clone(), diagnostic));
            }
        }
    }
}

impl Rank {
    pub fn new(variant: &Variant, setup: Option<&Setup>, origin: Origin, index: usize) -> Rank {
        let settings = variant.features.values().chain(variant.defines.values());
        let count = |setting: &Setting| if let Setting::Int(count) = setting { count.unsigned_abs() } else { 1 };
        Rank {
            origin,
            // A swept variant lists only what it changes, and that may be to turn something off.
            settings: settings.clone().filter(|setting| origin == Origin::Swept || setting.is_on()).count(),
            counts: settings.filter(|setting| setting.is_on()).map(count).fold(0, u64::saturating_add),
            prefix: setup.map_or(0, |setup| setup.prefix.iter().map(|(_, prefix)| prefix.lines().count()).sum()),
            index,
            spelling: variant.to_string(),
        }
    }
}

fn hash_of(setup: &Setup) -> u128 {
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    setup.hash(&mut hasher);
    hasher.write_u8(0);
    hasher.digest128()
}
