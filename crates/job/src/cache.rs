//! Results kept by the content that they were made from, under a memory budget.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::{Key, Result, locked};

struct Entry {
    value: Arc<dyn Any + Send + Sync>,
    bytes: usize,
    used: u64,
}

#[derive(Default)]
struct Store {
    entries: BTreeMap<Key, Entry>,
    by_use: BTreeMap<u64, Key>,
    bytes: usize,
    clock: u64,
    made: usize,
}

impl Store {
    fn remove(&mut self, key: Key) -> Option<Entry> {
        let entry = self.entries.remove(&key)?;
        self.by_use.remove(&entry.used);
        self.bytes -= entry.bytes;
        Some(entry)
    }

    fn put(&mut self, key: Key, value: Arc<dyn Any + Send + Sync>, bytes: usize) {
        self.remove(key);
        self.clock += 1;
        self.bytes += bytes;
        self.by_use.insert(self.clock, key);
        self.entries.insert(key, Entry { value, bytes, used: self.clock });
    }
}

/// Drops the least recently used results once they pass the budget.
pub struct Cache {
    budget: usize,
    store: Mutex<Store>,
}

impl Default for Cache {
    fn default() -> Self {
        Self::new(1 << 30)
    }
}

impl Cache {
    pub fn new(budget_in_bytes: usize) -> Self {
        Self { budget: budget_in_bytes, store: Mutex::default() }
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        locked(&self.store)
    }

    /// The result under `key`. If there is none, `make` gives it, and `bytes` says how large it is.
    pub(crate) fn get_or<T: Send + Sync + 'static>(
        &self,
        key: Key,
        bytes: impl FnOnce(&T) -> usize,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        {
            let mut store = self.store();
            if let Some(entry) = store.remove(key)
                && let Ok(value) = entry.value.downcast::<T>()
            {
                store.put(key, value.clone(), entry.bytes);
                return Ok(value);
            }
        }
        // The lock is not held here: `make` may use the cache too.
        let value = Arc::new(make()?);
        let bytes = bytes(&value);
        let mut store = self.store();
        store.made += 1;
        if bytes <= self.budget {
            store.put(key, value.clone(), bytes);
        }
        while store.bytes > self.budget
            && let Some((_, &oldest)) = store.by_use.first_key_value()
        {
            store.remove(oldest);
        }
        Ok(value)
    }

    /// How many results have been made so far, as against found.
    pub fn made(&self) -> usize {
        self.store().made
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
