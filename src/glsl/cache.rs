//! Work that shaders have in common, found by a hash of everything that it depends on.

use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

/// Collects what a result depends on.
#[derive(Default)]
pub(super) struct Key(Vec<u8>);

impl Key {
    pub fn with_capacity(words: usize) -> Self {
        Self(Vec::with_capacity(8 * words))
    }

    #[inline(always)]
    pub fn add(&mut self, word: u64) {
        self.0.extend_from_slice(&word.to_le_bytes());
    }

    /// The hash of what was added. The key is then empty, and can be used again.
    pub fn finish(&mut self) -> u128 {
        let hash = xxhash_rust::xxh3::xxh3_128(&self.0);
        self.0.clear();
        hash
    }
}

/// A hash of one value, as good as that of a [`Key`].
pub(super) fn digest(value: impl std::hash::Hash) -> u64 {
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest()
}

/// A map for all threads that starts afresh when it is full. What is really shared is soon back.
pub(super) struct Cache<T> {
    entries: RwLock<Entries<T>>,
    capacity: usize,
}

struct Entries<T> {
    map: FxHashMap<u128, Arc<T>>,
    weight: usize,
}

impl<T> Cache<T> {
    pub fn new(capacity: usize) -> Self {
        Self { entries: RwLock::new(Entries { map: FxHashMap::default(), weight: 0 }), capacity }
    }

    pub fn get(&self, key: u128) -> Option<Arc<T>> {
        self.entries.read().unwrap_or_else(PoisonError::into_inner).map.get(&key).cloned()
    }

    pub fn insert(&self, key: u128, value: Arc<T>, weight: usize) {
        if weight > self.capacity {
            return;
        }
        let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
        if entries.weight + weight > self.capacity {
            entries.map.clear();
            entries.weight = 0;
        }
        entries.weight += weight;
        entries.map.insert(key, value);
    }
}
