//! Finds equal items, in parallel.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use flinders_mesh::{NONE, tabulate};

/// A quick hash whose every bit depends on all of `value`, as tables of floats' bits need.
#[inline]
pub fn hash_of(value: impl Hash) -> u64 {
    flinders_value::Random::new(rustc_hash::FxBuildHasher.hash_one(value)).bits()
}

/// For each of `count` items, the first item that is `equal` to it. Equal items must have the same `hash`.
pub fn first_equal(
    count: usize,
    hash: impl Fn(usize) -> u64 + Sync + Send,
    equal: impl Fn(usize, usize) -> bool + Sync + Send,
) -> Vec<u32> {
    // An open hash table. A slot belongs to one class of items for good, and ends up with the least of them.
    let size = (count + count / 2 + 1).next_power_of_two();
    let table = tabulate(size, |_| AtomicU32::new(NONE));
    let slots = tabulate(count, |item| {
        let mut slot = hash(item) as usize & (size - 1);
        loop {
            let held = match table[slot].load(Relaxed) {
                NONE => match table[slot].compare_exchange(NONE, item as u32, Relaxed, Relaxed) {
                    Ok(_) => return slot as u32,
                    Err(held) => held,
                },
                held => held,
            };
            if equal(item, held as usize) {
                if held > item as u32 {
                    table[slot].fetch_min(item as u32, Relaxed);
                }
                return slot as u32;
            }
            slot = (slot + 1) & (size - 1);
        }
    });
    tabulate(count, |item| table[slots[item] as usize].load(Relaxed))
}

/// For each of `count` items, the first item with the same `key`.
#[inline]
pub fn first_by_key<K: Hash + Eq>(count: usize, key: impl Fn(usize) -> K + Sync + Send) -> Vec<u32> {
    first_equal(count, |item| hash_of(key(item)), |a, b| key(a) == key(b))
}

/// Takes, for each item, itself or an earlier item of its class. Returns the number of each item's class, and the
/// first item of each class.
pub fn number_firsts(mut earlier: Vec<u32>) -> (Vec<u32>, Vec<u32>) {
    let mut firsts = Vec::new();
    for item in 0..earlier.len() {
        earlier[item] = if earlier[item] as usize == item {
            firsts.push(item as u32);
            firsts.len() as u32 - 1
        } else {
            earlier[earlier[item] as usize]
        };
    }
    (earlier, firsts)
}
