//! A least-recently-used cache of results, keyed by what they were made from, under a memory budget.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::error::Result;
use crate::key::Key;
use crate::lock::locked;

/// A result of any type. The key implies the type.
type Value = Arc<dyn Any + Send + Sync>;

struct Entry {
    value: Value,
    bytes: usize,
    /// The store's clock when it was last used.
    last_used: u64,
}

#[derive(Default)]
struct Store {
    entries: BTreeMap<Key, Entry>,
    /// The key of each entry by its `last_used`, so the first is the next to go.
    by_last_use: BTreeMap<u64, Key>,
    /// The sum over all entries.
    bytes: usize,
    /// It advances with each use.
    clock: u64,
    /// How many results have been made, as against found.
    made: usize,
}

impl Store {
    fn remove(&mut self, key: Key) -> Option<Entry> {
        let entry = self.entries.remove(&key)?;
        self.by_last_use.remove(&entry.last_used);
        self.bytes -= entry.bytes;
        Some(entry)
    }

    /// Adds an entry as the most recently used.
    fn insert(&mut self, key: Key, value: Value, bytes: usize) {
        self.remove(key);
        self.clock += 1;
        self.bytes += bytes;
        self.by_last_use.insert(self.clock, key);
        self.entries.insert(key, Entry { value, bytes, last_used: self.clock });
    }

    /// The result under `key`, which becomes the most recently used.
    fn get<T: Send + Sync + 'static>(&mut self, key: Key) -> Option<Arc<T>> {
        let entry = self.remove(key)?;
        let value = entry.value.downcast::<T>().ok()?;
        self.insert(key, value.clone(), entry.bytes);
        Some(value)
    }

    fn evict_down_to(&mut self, budget: usize) {
        while self.bytes > budget
            && let Some((_, &oldest)) = self.by_last_use.first_key_value()
        {
            self.remove(oldest);
        }
    }
}

/// Drops the least recently used results once they pass the budget.
pub struct Cache {
    /// In bytes.
    budget: usize,
    store: Mutex<Store>,
}

impl Default for Cache {
    fn default() -> Self {
        const GIBIBYTE: usize = 1 << 30;
        Self::new(GIBIBYTE)
    }
}

impl Cache {
    pub fn new(budget_in_bytes: usize) -> Self {
        Self { budget: budget_in_bytes, store: Mutex::default() }
    }

    /// The result under `key`. If there is none, `make` gives it, and `size_of` says how many bytes it holds.
    pub(crate) fn get_or<T: Send + Sync + 'static>(
        &self,
        key: Key,
        size_of: impl FnOnce(&T) -> usize,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        if let Some(value) = locked(&self.store).get(key) {
            return Ok(value);
        }
        // The lock is not held here, because `make` may use the cache too.
        let value = Arc::new(make()?);
        let bytes = size_of(&value);
        let mut store = locked(&self.store);
        store.made += 1;
        if bytes <= self.budget {
            store.insert(key, value.clone(), bytes);
            store.evict_down_to(self.budget);
        }
        Ok(value)
    }

    /// How many results have been made so far, as against found.
    pub fn made(&self) -> usize {
        locked(&self.store).made
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_result_goes_first() {
        let cache = Cache::new(20);
        let ask =
            |name: char, fresh: u32| *cache.get_or(Key::default().with(name), |_| 10, || Ok(fresh)).unwrap();
        assert_eq!([ask('a', 1), ask('b', 2), ask('a', 3), ask('c', 4)], [1, 2, 1, 4]);
        assert_eq!([ask('a', 5), ask('b', 6)], [1, 6]);
    }
}
