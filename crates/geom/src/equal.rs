//! Sorts items into classes of equal ones, in parallel, by a lock-free hash table with linear probing.
//!
//! A class is always represented by its least item, so the result does not depend on the order of the threads.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use flinders_mesh::NONE;

use crate::cancel::{Cancel, Never, try_tabulate};

/// A quick hash whose every bit depends on all of `value`. Tables of the bits of floats need that.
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
    let Ok(firsts) = try_first_equal(count, &Never, hash, equal);
    firsts
}

/// [`first_equal`], which can be cancelled.
pub fn try_first_equal<C: Cancel>(
    count: usize,
    cancel: &C,
    hash: impl Fn(usize) -> u64 + Sync + Send,
    equal: impl Fn(usize, usize) -> bool + Sync + Send,
) -> Result<Vec<u32>, C::Error> {
    // A slot belongs for good to the class that claims it, and ends up holding the least item of that class.
    let size = (count + count / 2 + 1).next_power_of_two();
    let table = try_tabulate(size, cancel, |_| AtomicU32::new(NONE))?;
    let insert = |item: usize| {
        let mut slot = hash(item) as usize & (size - 1);
        loop {
            let mut held = table[slot].load(Relaxed);
            if held == NONE {
                match table[slot].compare_exchange(NONE, item as u32, Relaxed, Relaxed) {
                    Ok(_) => return slot as u32,
                    Err(winner) => held = winner,
                }
            }
            if equal(item, held as usize) {
                if held > item as u32 {
                    table[slot].fetch_min(item as u32, Relaxed);
                }
                return slot as u32;
            }
            slot = (slot + 1) & (size - 1);
        }
    };
    let slots = try_tabulate(count, cancel, insert)?;
    try_tabulate(count, cancel, |item| table[slots[item] as usize].load(Relaxed))
}

/// For each of `count` items, the first item with the same `key`.
#[inline]
pub fn first_by_key<K: Hash + Eq>(count: usize, key: impl Fn(usize) -> K + Sync + Send) -> Vec<u32> {
    let Ok(firsts) = try_first_by_key(count, &Never, key);
    firsts
}

/// [`first_by_key`], which can be cancelled.
#[inline]
pub fn try_first_by_key<K: Hash + Eq, C: Cancel>(
    count: usize,
    cancel: &C,
    key: impl Fn(usize) -> K + Sync + Send,
) -> Result<Vec<u32>, C::Error> {
    try_first_equal(count, cancel, |item| hash_of(key(item)), |a, b| key(a) == key(b))
}

/// A partition of items into classes, which are numbered in the order of their first items.
pub struct Classes {
    /// The class of each item.
    pub class_of: Vec<u32>,
    /// The first item of each class.
    pub firsts: Vec<u32>,
}

impl Classes {
    /// `earlier` holds, for each item, an earlier item of its class, or the item itself if it is the first.
    pub fn from_earlier<C: Cancel>(earlier: Vec<u32>, cancel: &C) -> Result<Self, C::Error> {
        // The list is rewritten in place: the entries before `item` are classes already.
        let mut class_of = earlier;
        let mut firsts = Vec::new();
        for item in 0..class_of.len() {
            cancel.check_at(item)?;
            let earlier_item = class_of[item] as usize;
            if earlier_item == item {
                class_of[item] = firsts.len() as u32;
                firsts.push(item as u32);
            } else {
                class_of[item] = class_of[earlier_item];
            }
        }
        Ok(Self { class_of, firsts })
    }

    /// The classes of those among `count` items that have the same `key`.
    #[inline]
    pub fn by_key<K: Hash + Eq, C: Cancel>(
        count: usize,
        cancel: &C,
        key: impl Fn(usize) -> K + Sync + Send,
    ) -> Result<Self, C::Error> {
        Self::from_earlier(try_first_by_key(count, cancel, key)?, cancel)
    }
}

/// [`Classes::from_earlier`] as a pair: the class of each item, and the first item of each class.
pub fn number_firsts(earlier: Vec<u32>) -> (Vec<u32>, Vec<u32>) {
    let Ok(classes) = Classes::from_earlier(earlier, &Never);
    (classes.class_of, classes.firsts)
}
