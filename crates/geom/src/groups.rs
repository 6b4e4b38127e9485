//! Items sorted into numbered groups, as one list with offsets.

use flinders_mesh::NONE;
use rayon::prelude::*;

/// The members of each group, in ascending order.
#[derive(Clone, Debug)]
pub struct Groups {
    pub offsets: Vec<u32>,
    pub items: Vec<u32>,
}

impl Groups {
    /// Sorts `0..item_count` by `group`. Items of the group `NONE` are left out.
    pub fn new(group_count: usize, item_count: usize, group: impl Fn(usize) -> u32 + Sync + Send) -> Self {
        Self::of_labels(group_count, &flinders_mesh::tabulate(item_count, group))
    }

    /// Items that are in order already. `offsets` says where each group starts, and where the last ends.
    pub fn runs(offsets: Vec<u32>) -> Self {
        Self { items: (0..offsets.last().copied().unwrap_or(0)).collect(), offsets }
    }

    fn of_labels(group_count: usize, labels: &[u32]) -> Self {
        let members = || (0..).zip(labels.iter().copied()).filter(|member| member.1 != NONE);
        let mut offsets = vec![0u32; group_count + 2];
        members().for_each(|(_, group)| offsets[group as usize + 2] += 1);
        (2..offsets.len()).for_each(|at| offsets[at] += offsets[at - 1]);
        let mut items = vec![0; offsets[group_count + 1] as usize];
        for (item, group) in members() {
            let next = &mut offsets[group as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        offsets.pop();
        Self { offsets, items }
    }

    /// Groups by labels that may be sparse or negative. Also returns the label of each group, ascending.
    pub fn by_label(labels: &[i32]) -> (Self, Vec<i32>) {
        let (least, most) =
            labels.iter().fold((0, 0), |(least, most), &label| (label.min(least), label.max(most)));
        if least >= -1 && most as usize <= 4 * labels.len() {
            let mut groups = Self::new(most as usize + 2, labels.len(), |item| (labels[item] + 1) as u32);
            groups.offsets.dedup();
            let present = (0..groups.len()).map(|group| labels[groups.get(group)[0] as usize]).collect();
            return (groups, present);
        }
        let mut present = labels.to_vec();
        present.par_sort_unstable();
        present.dedup();
        let rank = |item: usize| present.partition_point(|&label| label < labels[item]) as u32;
        (Self::new(present.len(), labels.len(), rank), present)
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, group: usize) -> &[u32] {
        &self.items[self.offsets[group] as usize..self.offsets[group + 1] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.len()).map(|group| self.get(group))
    }

    /// `work` on each group's number and members, in parallel.
    pub fn map<T: Send>(&self, work: impl Fn(usize, &[u32]) -> T + Sync + Send) -> Vec<T> {
        (0..self.len()).into_par_iter().map(|group| work(group, self.get(group))).collect()
    }

    /// The group of each item.
    pub fn labels(&self, item_count: usize) -> Vec<u32> {
        let mut labels = vec![NONE; item_count];
        for (members, group) in self.iter().zip(0..) {
            members.iter().for_each(|&item| labels[item as usize] = group);
        }
        labels
    }
}
