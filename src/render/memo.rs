//! A cache that the threads of a run share.

use std::hash::Hash;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

/// Values by key. Two threads may both work one out, so that neither waits, and both get the first.
pub struct Memo<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, work: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.lock().unwrap().get(&key) {
            return known.clone();
        }
        let value = work();
        self.0.lock().unwrap().entry(key).or_insert(value).clone()
    }

    pub fn len(&self) -> usize {
        self.0.lock().unwrap().len()
    }
}
