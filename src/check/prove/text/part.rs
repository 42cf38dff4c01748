//! What a verdict rests on: some conditions, and other parts.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::base::limits;
use crate::base::stage::Stage;
use crate::check::prove::Unproved;
use crate::check::prove::logic::{Formula, Logic};

/// A statement, or as much of a declaration as its users see. Wherever its conditions and those of all that it
/// needs have the same truth, it is the same text among the same declarations.
pub struct Part {
    /// Equal for parts that are the same in every variant, in one program or in two.
    pub fingerprint: u64,
    pub presence: Formula,
    conditions: Vec<Formula>,
    needs: Vec<Rc<Part>>,
}

/// A part that is being put together.
#[derive(Clone)]
pub struct Draft {
    hasher: Fingerprinter,
    presence: Formula,
    conditions: Vec<Formula>,
    needs: Vec<Rc<Part>>,
}

/// Something that the compiler or the linker judges on its own.
#[derive(Clone)]
pub struct Check {
    pub part: Rc<Part>,
    /// When it is judged. That is less often than the part is there, if braces make it another part elsewhere.
    pub presence: Formula,
    /// The bytes at which a fault in it shows.
    pub places: Vec<(Stage, Range<usize>)>,
    pub is_users: bool,
    /// Whether the text is malformed there, or beyond this reading. If it compiles all the same, nothing is proved.
    pub must_fail: bool,
    /// The greatest number that a count has to get past in it, such as a length that it indexes.
    pub reach: usize,
}

impl Draft {
    /// `kind` keeps apart parts that have different rules.
    pub fn new(kind: &str, presence: Formula) -> Draft {
        let mut draft = Draft { hasher: Fingerprinter(0), presence, conditions: Vec::new(), needs: Vec::new() };
        draft.spell((kind, presence));
        draft
    }

    /// Adds something that is the same in every variant.
    pub fn spell(&mut self, value: impl Hash) {
        value.hash(&mut self.hasher);
    }

    pub fn condition(&mut self, condition: Formula) {
        self.spell(condition);
        if condition != self.presence && !condition.is_constant() && self.conditions.last() != Some(&condition) {
            self.conditions.push(condition);
        }
    }

    pub fn need(&mut self, part: &Rc<Part>) {
        self.spell(part.fingerprint);
        self.needs.push(part.clone());
    }

    pub fn finish(self) -> Rc<Part> {
        let Draft { hasher, presence, conditions, needs } = self;
        Rc::new(Part { fingerprint: hasher.finish(), presence, conditions, needs })
    }
}

impl Check {
    pub fn new(part: Rc<Part>, places: Vec<(Stage, Range<usize>)>) -> Check {
        Check { presence: part.presence, part, places, is_users: false, must_fail: false, reach: 0 }
    }

    /// Two checks with one identity pass in the same variants.
    pub fn identity(&self) -> (Option<Stage>, u64, Formula) {
        (self.places.first().map(|(stage, _)| *stage), self.part.fingerprint, self.presence)
    }
}

#[derive(Clone)]
struct Fingerprinter(u64);

impl Hasher for Fingerprinter {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = xxh3_64_with_seed(bytes, self.0);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// Lists all the conditions of parts, and remembers those that it has listed.
#[derive(Default)]
pub struct Flattener(FxHashMap<u64, Rc<[Formula]>>);

impl Flattener {
    pub fn conditions(&mut self, part: &Part, logic: &mut Logic) -> Result<Rc<[Formula]>, Unproved> {
        if let Some(known) = self.0.get(&part.fingerprint) {
            return Ok(known.clone());
        }
        let mut all = part.conditions.clone();
        for need in &part.needs {
            all.push(need.presence);
            // What an absent declaration would have said makes no difference.
            for &condition in self.conditions(need, logic)?.iter() {
                all.push(logic.and(need.presence, condition));
            }
        }
        all.retain(|&condition| !condition.is_constant() && condition != part.presence);
        all.sort_unstable();
        all.dedup();
        if all.len() > limits::PROOF_CONDITIONS {
            return Err(Unproved::Conditions);
        }
        Ok(self.0.entry(part.fingerprint).or_insert(all.into()).clone())
    }
}
