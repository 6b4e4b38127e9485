//! Disjoint sets that many threads join at once, by Rem's algorithm with splicing. A member's parent is never above
//! it, so a set's root is its least member, and the result does not depend on who came first.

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

    /// The least member of the set of `member`. No other thread may be joining.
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

    /// Climbs from both members at once, hanging the higher branch under the lower as it goes.
    #[inline]
    pub fn join(&self, mut a: u32, mut b: u32) {
        loop {
            let [above_a, above_b] = [a, b].map(|member| self.0[member as usize].load(Relaxed));
            if above_a == above_b {
                return;
            }
            let (high, above, low) = if above_a > above_b { (a, above_a, b) } else { (b, above_b, a) };
            let is_hung =
                self.0[high as usize].compare_exchange(above, above_a.min(above_b), Relaxed, Relaxed).is_ok();
            if is_hung && above == high {
                return;
            }
            (a, b) = (if is_hung { above } else { high }, low);
        }
    }

    /// The number of each member's set, and the least member of each set. Sets are numbered in that order.
    pub fn numbered(self) -> (Vec<u32>, Vec<u32>) {
        number_firsts(self.0.into_iter().map(AtomicU32::into_inner).collect())
    }
}
