//! Tries variants of one graft, and keeps each fault once, with the smallest variant that has it.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::fault::{Fault, Key, Program};
use super::{ArrayLengths, Checker};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::base::variant::{Setting, Settings, Variant};
use crate::check::lint::{Coverage, Seen, Sighting};
use crate::glsl::Detail;
use crate::graft::Graft;
use crate::library::Setup;

/// Whether the user asked for a variant, or the proof made it up.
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

/// What compiling one setup has shown.
#[derive(Clone)]
struct Examined {
    faults: Faults,
    /// Present if the program is valid.
    sighting: Option<Arc<Sighting>>,
}

pub struct Trials<'a> {
    pub graft: &'a Graft,
    pub checker: &'a Checker<'a>,
    pub coverage: &'a Coverage,
    pub programs: AtomicUsize,
    pub array_lengths: Mutex<ArrayLengths>,
    stock: OnceLock<Option<Graft>>,
    /// Each setup met so far, by its hash.
    verdicts: Mutex<FxHashMap<u128, Examined>>,
    seen: Mutex<Vec<(Rank, Seen)>>,
    findings: Mutex<FxHashMap<(Key, bool), Finding>>,
    refusals: Mutex<FxHashMap<String, (Rank, Variant, Diagnostic)>>,
}

/// A fault, and the smallest program that has it.
pub struct Finding {
    pub fault: Fault,
    /// Whether the same variant has it with no patch.
    pub is_stock: bool,
    /// If it is in a chunk that own sources include, under features that they did not ask for: the `needs` that would
    /// rule those out.
    pub unhandled: Settings,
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
            seen: Mutex::default(),
            findings: Mutex::default(),
            refusals: Mutex::default(),
        }
    }

    /// Checks variants on all cores. One thread asks the library for the setups of a batch while the others compile
    /// them, so that none queues for a JavaScript engine, and the engine stays in one core's cache.
    pub fn run(&self, variants: &[Variant], origin: Origin) {
        const BATCH: usize = 256;
        self.checker.progress.expect(variants.len());
        let try_one = |index, variant, setups: Result<Vec<Setup>>| {
            if let Err(error) = setups.and_then(|setups| self.try_variant(index, variant, setups, origin)) {
                self.refuse(error.diagnostics, variant, Rank::new(variant, None, origin, index));
            }
            self.checker.progress.advance();
        };
        variants.par_chunks(BATCH).enumerate().for_each(|(number, batch)| {
            rayon::scope(|scope| {
                for (index, variant) in (number * BATCH..).zip(batch) {
                    let setups = self.graft.setups(variant);
                    scope.spawn(move |_| try_one(index, variant, setups));
                }
            });
        });
    }

    /// Checks a variant past the proof's bound, in which running out of a GPU's room is no fault.
    pub fn try_beyond(&self, variant: &Variant) {
        for setup in self.graft.setups(variant).unwrap_or_default() {
            for (fault, is_stock) in self.examine(variant, &setup).unwrap_or_default().iter() {
                if !fault.is_exhaustion() {
                    self.keep(fault, *is_stock, (variant, &setup), Origin::Swept, Settings::new());
                }
            }
        }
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

    /// The valid programs so far, the listed and the smallest first.
    pub fn take_seen(&self) -> Vec<Seen> {
        let mut seen = std::mem::take(&mut *self.seen.lock().unwrap());
        seen.sort_by(|(one, _), (other, _)| one.cmp(other));
        seen.into_iter().map(|(_, seen)| seen).collect()
    }

    /// The faults of one program. They are not kept.
    pub fn examine(&self, variant: &Variant, setup: &Setup) -> Result<Faults> {
        self.examine_ranked(variant, setup, Rank::new(variant, Some(setup), Origin::Swept, 0))
    }

    /// Keeps a fault, unless a smaller variant has it. For `unhandled`, see [`Finding`].
    pub fn keep(
        &self,
        fault: &Fault,
        is_stock: bool,
        program: (&Variant, &Setup),
        origin: Origin,
        unhandled: Settings,
    ) {
        self.keep_ranked(fault, is_stock, program, Rank::new(program.0, Some(program.1), origin, 0), unhandled);
    }

    /// The same program with no patches. Own sources count as patches, so they have none.
    pub fn stock(&self) -> Option<&Graft> {
        self.graft.base()?;
        self.stock.get_or_init(|| self.graft.stock().ok()).as_ref()
    }

    /// Where the stock program of a setup first fails to compile or link, if it does.
    pub fn stock_refusal(&self, variant: &Variant, setup: &Setup) -> Option<(Stage, Span)> {
        let stock = self.stock()?;
        let setups = stock.setups(variant).ok()?;
        let program = Program::assemble(stock, variant, setups.iter().find(|other| other.side == setup.side)?).ok()?;
        let verdict = self.checker.judge(program.texts(), false);
        let first = verdict.problems.first()?;
        let is_unlinked = first.code == Code::Link && !matches!(first.detail, Detail::Exhausted { .. });
        (verdict.shaders().is_none() || is_unlinked).then(|| (first.place.stage, program.origin(&first.place)))
    }

    fn try_variant(&self, index: usize, variant: &Variant, setups: Vec<Setup>, origin: Origin) -> Result<()> {
        for setup in setups {
            self.programs.fetch_add(1, Ordering::Relaxed);
            let rank = Rank::new(variant, Some(&setup), origin, index);
            for (fault, is_stock) in self.examine_ranked(variant, &setup, rank.clone())?.iter() {
                self.keep_ranked(fault, *is_stock, (variant, &setup), rank.clone(), Settings::new());
            }
        }
        Ok(())
    }

    fn examine_ranked(&self, variant: &Variant, setup: &Setup, rank: Rank) -> Result<Faults> {
        let Examined { faults, sighting } = self.compile(variant, setup)?;
        if let Some(sighting) = sighting {
            let seen = Seen::new(self.graft, (variant, setup), rank.origin == Origin::Listed, sighting);
            self.seen.lock().unwrap().push((rank, seen));
        }
        Ok(faults)
    }

    fn compile(&self, variant: &Variant, setup: &Setup) -> Result<Examined> {
        let hash = hash_of(setup);
        if let Some(known) = self.verdicts.lock().unwrap().get(&hash) {
            return Ok(known.clone());
        }
        let program = Program::assemble(self.graft, variant, setup)?;
        let verdict = self.checker.judge(program.texts(), false);
        self.coverage.mark(&program, &verdict);
        self.array_lengths.lock().unwrap().merge(ArrayLengths::of(&verdict));
        let faults = self.compare_with_stock(program.faults(&verdict), variant, setup).into();
        let examined = Examined { faults, sighting: Sighting::of(&program, &verdict).map(Arc::new) };
        self.verdicts.lock().unwrap().insert(hash, examined.clone());
        Ok(examined)
    }

    fn keep_ranked(&self, fault: &Fault, is_stock: bool, program: (&Variant, &Setup), rank: Rank, unhandled: Settings) {
        let key = (fault.key.clone(), is_stock);
        let mut findings = self.findings.lock().unwrap();
        if findings.get(&key).is_none_or(|smallest| rank < smallest.rank) {
            let (fault, variant, setup) = (fault.clone(), program.0.clone(), program.1.clone());
            findings.insert(key, Finding { fault, is_stock, unhandled, rank, variant, setup });
        }
    }

    fn compare_with_stock(&self, faults: Vec<Fault>, variant: &Variant, setup: &Setup) -> Vec<(Fault, bool)> {
        let mut keys = Vec::new();
        if faults.iter().any(|fault| !fault.span.is_users())
            && let Some(stock) = self.stock()
        {
            keys = self.checker.fault_keys(stock, variant, setup);
        }
        let is_stock = |fault: &Fault| !fault.span.is_users() && keys.contains(&fault.key);
        faults.into_iter().map(|fault| (fault.clone(), is_stock(&fault))).collect()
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

impl Fault {
    /// Whether the program is valid, but takes more room than the GPU has.
    pub fn is_exhaustion(&self) -> bool {
        matches!(self.problem.detail, Detail::Exhausted { .. })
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
