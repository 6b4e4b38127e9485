//! Items sorted into numbered groups by a counting sort, and stored as one list with offsets (compressed sparse rows).

use flinders_mesh::NONE;
use rayon::prelude::*;

use crate::cancel::{Cancel, Never, try_repeat, try_sort_by, try_tabulate, try_tasks, try_to_vec};

/// The members of each group. Every constructor lists them in ascending order.
#[derive(Clone, Debug)]
pub struct Groups {
    /// Where each group starts in `items`, and where the last ends.
    pub offsets: Vec<u32>,
    pub items: Vec<u32>,
}

impl Groups {
    /// Sorts `0..item_count` by `group`. Items of the group `NONE` are left out.
    pub fn new(group_count: usize, item_count: usize, group: impl Fn(usize) -> u32 + Sync + Send) -> Self {
        let Ok(groups) = Self::try_new(group_count, item_count, &Never, group);
        groups
    }

    /// [`new`](Self::new), which can be cancelled.
    pub fn try_new<C: Cancel>(
        group_count: usize,
        item_count: usize,
        cancel: &C,
        group: impl Fn(usize) -> u32 + Sync + Send,
    ) -> Result<Self, C::Error> {
        Self::from_dense_labels(group_count, &try_tabulate(item_count, cancel, group)?, cancel)
    }

    /// Items that are in order already. `offsets` says where each group starts, and where the last ends.
    pub fn runs(offsets: Vec<u32>) -> Self {
        let item_count = offsets.last().copied().unwrap_or(0);
        Self { items: (0..item_count).collect(), offsets }
    }

    /// Each of the `labels` is a group below `group_count`, or `NONE` for an item that is left out.
    pub(crate) fn from_dense_labels<C: Cancel>(
        group_count: usize,
        labels: &[u32],
        cancel: &C,
    ) -> Result<Self, C::Error> {
        // The sizes are counted two places on, so the running sum leaves each group's start one place on. There it
        // serves as the group's cursor, and ends as the start of the next group.
        let mut offsets = vec![0u32; group_count + 2];
        for (item, &group) in labels.iter().enumerate() {
            cancel.check_at(item)?;
            if group != NONE {
                offsets[group as usize + 2] += 1;
            }
        }
        for index in 2..offsets.len() {
            offsets[index] += offsets[index - 1];
        }
        let mut items = vec![0; offsets[group_count + 1] as usize];
        for (item, &group) in labels.iter().enumerate() {
            cancel.check_at(item)?;
            if group != NONE {
                let cursor = &mut offsets[group as usize + 1];
                items[*cursor as usize] = item as u32;
                *cursor += 1;
            }
        }
        offsets.pop();
        Ok(Self { offsets, items })
    }

    /// A group for each label that occurs, in ascending order of the labels, which may be sparse or negative. Also
    /// returns the label of each group.
    pub fn by_label(labels: &[i32]) -> (Self, Vec<i32>) {
        let Ok(groups) = Self::try_by_label(labels, &Never);
        let group_labels = groups.iter().map(|members| labels[members[0] as usize]).collect();
        (groups, group_labels)
    }

    /// The groups of [`by_label`](Self::by_label). It can be cancelled.
    pub fn try_by_label<C: Cancel>(labels: &[i32], cancel: &C) -> Result<Self, C::Error> {
        /// With no more possible labels than this for each item, a table of them all is cheaper than a sort.
        const MOST_LABELS_PER_ITEM: usize = 4;

        let mut least = 0;
        let mut most = 0;
        for &label in labels {
            least = label.min(least);
            most = label.max(most);
        }
        if least >= -1 && most as usize <= MOST_LABELS_PER_ITEM * labels.len() {
            let mut groups =
                Self::try_new(most as usize + 2, labels.len(), cancel, |item| (labels[item] + 1) as u32)?;
            // An empty group repeats an offset.
            groups.offsets.dedup();
            return Ok(groups);
        }
        let mut distinct = try_to_vec(labels, cancel)?;
        try_sort_by(&mut distinct, cancel, &i32::cmp)?;
        distinct.dedup();
        let rank = |item: usize| distinct.partition_point(|&label| label < labels[item]) as u32;
        Self::try_new(distinct.len(), labels.len(), cancel, rank)
    }

    /// The number of groups.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where the members of `group` lie in `items`.
    #[inline]
    pub fn range(&self, group: usize) -> std::ops::Range<usize> {
        self.offsets[group] as usize..self.offsets[group + 1] as usize
    }

    /// The members of `group`.
    #[inline]
    pub fn get(&self, group: usize) -> &[u32] {
        &self.items[self.range(group)]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.len()).map(|group| self.get(group))
    }

    /// `work` on each group's number and members, in parallel.
    pub fn map<T: Send>(&self, work: impl Fn(usize, &[u32]) -> T + Sync + Send) -> Vec<T> {
        let work_on = |group: usize| work(group, self.get(group));
        if !flinders_mesh::HAS_THREADS {
            return (0..self.len()).map(work_on).collect();
        }
        (0..self.len()).into_par_iter().map(work_on).collect()
    }

    /// [`map`](Self::map), which checks before each group. `work` may fail only by a check of its own.
    pub fn try_map<T: Send + Default, C: Cancel>(
        &self,
        cancel: &C,
        work: impl Fn(usize, &[u32]) -> Result<T, C::Error> + Sync + Send,
    ) -> Result<Vec<T>, C::Error> {
        try_tasks(self.len(), cancel, |group| work(group, self.get(group)))
    }

    /// The group of each of `item_count` items, or `NONE` for those in no group.
    pub fn labels(&self, item_count: usize) -> Vec<u32> {
        let Ok(labels) = self.try_labels(item_count, &Never);
        labels
    }

    /// [`labels`](Self::labels), which can be cancelled.
    pub fn try_labels<C: Cancel>(&self, item_count: usize, cancel: &C) -> Result<Vec<u32>, C::Error> {
        let mut labels = try_repeat(NONE, item_count, cancel)?;
        for group in 0..self.len() {
            for (index, &item) in self.range(group).zip(self.get(group)) {
                cancel.check_at(index)?;
                labels[item as usize] = group as u32;
            }
        }
        Ok(labels)
    }
}
