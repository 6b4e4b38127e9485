//! Disjoint sets (union-find) that many threads join at once, by Rem's algorithm with splicing.
//!
//! A member's parent is never greater than the member. So the root of a set is its least member, whichever thread
//! came first.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use flinders_mesh::tabulate;

use crate::cancel::{Cancel, Never, try_by_chunks, try_tabulate};
use crate::equal::{Classes, number_firsts};

/// A partition of the numbers below some count.
pub struct Sets {
    parents: Vec<AtomicU32>,
}

impl Sets {
    /// Each of `count` members by itself.
    pub fn new(count: usize) -> Self {
        Self { parents: tabulate(count, |member| AtomicU32::new(member as u32)) }
    }

    /// The sets of `count` members that result from `link(sets, i)` for each `i` below `links`, called in parallel.
    pub fn joined(count: usize, links: usize, link: impl Fn(&Self, usize) + Sync + Send) -> Self {
        let Ok(sets) = Self::try_joined(count, links, &Never, link);
        sets
    }

    /// [`joined`](Self::joined), which can be cancelled.
    pub fn try_joined<C: Cancel>(
        count: usize,
        links: usize,
        cancel: &C,
        link: impl Fn(&Self, usize) + Sync + Send,
    ) -> Result<Self, C::Error> {
        let sets = Self { parents: try_tabulate(count, cancel, |member| AtomicU32::new(member as u32))? };
        try_by_chunks(links, cancel, |range| {
            for index in range {
                link(&sets, index);
            }
        })?;
        Ok(sets)
    }

    #[inline]
    fn parent(&self, member: u32) -> u32 {
        self.parents[member as usize].load(Relaxed)
    }

    /// The least member of the set of `member`, found with path splitting. No other thread may be joining.
    #[inline]
    pub fn root(&self, mut member: u32) -> u32 {
        let mut parent = self.parent(member);
        loop {
            let grandparent = self.parent(parent);
            if grandparent == parent {
                return parent;
            }
            // Any ancestor is a valid parent, so a race over this store does no harm.
            self.parents[member as usize].store(grandparent, Relaxed);
            member = parent;
            parent = grandparent;
        }
    }

    /// Unites the sets of `a` and `b`. It climbs from both at once, and at each step gives the lesser of the two
    /// parents to the member that had the greater.
    #[inline]
    pub fn join(&self, mut a: u32, mut b: u32) {
        loop {
            let mut parent_a = self.parent(a);
            let mut parent_b = self.parent(b);
            if parent_a == parent_b {
                return;
            }
            if parent_a < parent_b {
                std::mem::swap(&mut a, &mut b);
                std::mem::swap(&mut parent_a, &mut parent_b);
            }
            // The exchange fails if another thread has changed the parent. The step is then tried again.
            if self.parents[a as usize].compare_exchange(parent_a, parent_b, Relaxed, Relaxed).is_ok() {
                let was_root = parent_a == a;
                if was_root {
                    return;
                }
                a = parent_a;
            }
        }
    }

    /// The sets, numbered in the order of their least members.
    pub fn into_classes<C: Cancel>(self, cancel: &C) -> Result<Classes, C::Error> {
        Classes::from_earlier(self.into_parents(), cancel)
    }

    /// [`into_classes`](Self::into_classes) as a pair: the set of each member, and the least member of each set.
    pub fn numbered(self) -> (Vec<u32>, Vec<u32>) {
        number_firsts(self.into_parents())
    }

    fn into_parents(self) -> Vec<u32> {
        self.parents.into_iter().map(AtomicU32::into_inner).collect()
    }
}
