//! Disjoint sets that many threads join at once, after Anderson and Woll, "Wait-free parallel algorithms for the
//! union-find problem". A set's root is always its least member, so the result does not depend on who came first.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use flinders_mesh::{by_chunks, tabulate};

use crate::number_firsts;

pub struct Sets(Vec<AtomicU32>);

impl Sets {
    /// Each of `count` members by itself.
    pub fn new(count: usize) -> Self {
        Self(tabulate(count, |member| AtomicU32::new(member as u32)))
    }

    /// The sets that result from `link(sets, i)` for each `i` below `links`, called in parallel.
    pub fn joined(count: usize, links: usize, link: impl Fn(&Self, usize) + Sync + Send) -> Self {
        let sets = Self::new(count);
        by_chunks(links, |range| range.for_each(|index| link(&sets, index)));
        sets
    }

    /// The least member of the set of `member`.
    #[inline]
    pub fn root(&self, mut member: u32) -> u32 {
        let parent_of = |member: u32| self.0[member as usize].load(Relaxed);
        let mut parent = parent_of(member);
        loop {
            let above = parent_of(parent);
            if above == parent {
                return parent;
            }
            // Any ancestor is a valid parent, so a race over this store does no harm.
            self.0[member as usize].store(above, Relaxed);
            (member, parent) = (parent, above);
        }
    }

    #[inline]
    pub fn join(&self, mut a: u32, mut b: u32) {
        loop {
            (a, b) = (self.root(a), self.root(b));
            let (low, high) = (a.min(b), a.max(b));
            if a == b || self.0[high as usize].compare_exchange(high, low, Relaxed, Relaxed).is_ok() {
                return;
            }
        }
    }

    /// The number of each member's set, and the least member of each set. Sets are numbered in that order.
    pub fn numbered(self) -> (Vec<u32>, Vec<u32>) {
        number_firsts(self.0.into_iter().map(AtomicU32::into_inner).collect())
    }
}
