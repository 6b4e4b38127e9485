//! Parallel loops that stop when their job is cancelled.
//!
//! A routine that serves both large and small inputs is written once, as `try_name`, over a [`Cancel`]. A long step
//! passes its [`Context`]. The plain `name` passes [`Never`], for which the checks compile to nothing. Both give the
//! same result.

use std::cmp::Ordering;
use std::convert::Infallible;
use std::ops::Range;
use std::sync::OnceLock;

use flinders_job::Context;
use flinders_mesh::{CHUNK, HAS_THREADS, by_chunks};
use rayon::prelude::*;

/// Tells a loop whether to stop.
pub trait Cancel: Sync {
    type Error: Send + Sync;

    /// How many light items a parallel loop works through between two checks.
    const BLOCK: usize;

    /// Fails once the work is no longer wanted.
    fn check(&self) -> Result<(), Self::Error>;

    /// [`check`](Self::check) for a serial loop over light items. It asks only at some values of `index`.
    fn check_at(&self, index: usize) -> Result<(), Self::Error>;
}

impl Cancel for Context {
    type Error = flinders_job::Error;

    // The threads wait for each other after each block, so a block must be long enough to hide that wait.
    const BLOCK: usize = 1 << 20;

    #[inline]
    fn check(&self) -> Result<(), Self::Error> {
        Context::check(self)
    }

    #[inline]
    fn check_at(&self, index: usize) -> Result<(), Self::Error> {
        Context::check_at(self, index)
    }
}

/// Never stops a loop. Its error has no values, so `let Ok(value) = try_name(&Never);` needs no `else`.
pub struct Never;

impl Cancel for Never {
    type Error = Infallible;

    const BLOCK: usize = usize::MAX;

    #[inline]
    fn check(&self) -> Result<(), Infallible> {
        Ok(())
    }

    #[inline]
    fn check_at(&self, _: usize) -> Result<(), Infallible> {
        Ok(())
    }
}

/// `item(i)` for each `i` below `count`, in parallel. It checks between blocks, so the items must be light.
pub(crate) fn try_tabulate<T: Send, C: Cancel>(
    count: usize,
    cancel: &C,
    item: impl Fn(usize) -> T + Sync + Send,
) -> Result<Vec<T>, C::Error> {
    if !HAS_THREADS || count <= CHUNK {
        cancel.check()?;
        return Ok((0..count).map(item).collect());
    }
    let mut items = Vec::with_capacity(count);
    while items.len() < count {
        cancel.check()?;
        let block = items.len()..count.min(items.len().saturating_add(C::BLOCK));
        items.par_extend(block.into_par_iter().with_min_len(CHUNK / 4).map(&item));
    }
    Ok(items)
}

/// As [`try_tabulate`], for items that may each take long, such as ray casts. It checks before every item.
pub(crate) fn try_tabulate_heavy<T: Send + Default, C: Cancel>(
    count: usize,
    cancel: &C,
    item: impl Fn(usize) -> T + Sync + Send,
) -> Result<Vec<T>, C::Error> {
    if HAS_THREADS && count > CHUNK {
        return try_tasks(count, cancel, |index| Ok(item(index)));
    }
    let mut items = Vec::with_capacity(count);
    for index in 0..count {
        cancel.check()?;
        items.push(item(index));
    }
    Ok(items)
}

/// `task(i)` for each `i` below `count`, in parallel however few they are. It checks before every task. A task may
/// fail only by a check of its own, since it is not defined which of several errors is returned.
pub(crate) fn try_tasks<T: Send + Default, C: Cancel>(
    count: usize,
    cancel: &C,
    task: impl Fn(usize) -> Result<T, C::Error> + Sync + Send,
) -> Result<Vec<T>, C::Error> {
    if !HAS_THREADS {
        return (0..count).map(|index| cancel.check().and_then(|()| task(index))).collect();
    }
    // Rayon copies every item once more when it collects a `Result`. Placeholders let it write them in place.
    let failure = OnceLock::new();
    let run = |index: usize| {
        if failure.get().is_some() {
            return T::default();
        }
        match cancel.check().and_then(|()| task(index)) {
            Ok(result) => result,
            Err(error) => {
                failure.get_or_init(|| error);
                T::default()
            }
        }
    };
    let results = (0..count).into_par_iter().map(run).collect();
    match failure.into_inner() {
        Some(error) => Err(error),
        None => Ok(results),
    }
}

/// `work` on each fixed chunk of `0..count`, in parallel, with the results in order. It checks before every chunk.
pub(crate) fn try_by_chunks<T: Send, C: Cancel>(
    count: usize,
    cancel: &C,
    work: impl Fn(Range<usize>) -> T + Sync + Send,
) -> Result<Vec<T>, C::Error> {
    by_chunks(count, |range| cancel.check().map(|()| work(range))).into_iter().collect()
}

/// The lists that `work` makes of the chunks of `0..count`, joined in order.
pub(crate) fn try_concat_chunks<T: Copy + Send, C: Cancel>(
    count: usize,
    cancel: &C,
    work: impl Fn(Range<usize>) -> Vec<T> + Sync + Send,
) -> Result<Vec<T>, C::Error> {
    let chunks = try_by_chunks(count, cancel, work)?;
    let mut items = Vec::with_capacity(chunks.iter().map(Vec::len).sum());
    for chunk in &chunks {
        try_extend(&mut items, chunk, cancel)?;
    }
    Ok(items)
}

/// The indices below `count` for which `keep` holds, in order.
pub(crate) fn try_indices_where<C: Cancel>(
    count: usize,
    cancel: &C,
    keep: impl Fn(usize) -> bool + Sync + Send,
) -> Result<Vec<u32>, C::Error> {
    try_concat_chunks(count, cancel, |range| {
        range.filter(|&index| keep(index)).map(|index| index as u32).collect()
    })
}

/// Appends `more` to `items`. Filling a gigabyte of fresh memory takes most of a second, so even a copy checks.
pub(crate) fn try_extend<T: Copy, C: Cancel>(
    items: &mut Vec<T>,
    more: &[T],
    cancel: &C,
) -> Result<(), C::Error> {
    items.reserve(more.len());
    for block in more.chunks(C::BLOCK) {
        cancel.check()?;
        items.extend_from_slice(block);
    }
    Ok(())
}

/// A copy of `items`.
pub(crate) fn try_to_vec<T: Copy, C: Cancel>(items: &[T], cancel: &C) -> Result<Vec<T>, C::Error> {
    let mut copy = Vec::new();
    try_extend(&mut copy, items, cancel)?;
    Ok(copy)
}

/// `count` copies of `value`.
pub(crate) fn try_repeat<T: Copy, C: Cancel>(value: T, count: usize, cancel: &C) -> Result<Vec<T>, C::Error> {
    let mut items = Vec::with_capacity(count);
    while items.len() < count {
        cancel.check()?;
        items.resize(count.min(items.len().saturating_add(C::BLOCK)), value);
    }
    Ok(items)
}

/// An unstable parallel sort. A long list is first halved at its median, as in quicksort, until each part is short
/// enough to sort between two checks.
pub(crate) fn try_sort_by<T: Send, C: Cancel>(
    items: &mut [T],
    cancel: &C,
    compare: &(impl Fn(&T, &T) -> Ordering + Sync),
) -> Result<(), C::Error> {
    cancel.check()?;
    if items.len() / 2 <= C::BLOCK {
        items.par_sort_unstable_by(compare);
        return Ok(());
    }
    let (lower, _, upper) = items.select_nth_unstable_by(items.len() / 2, compare);
    let (lower_sorted, upper_sorted) =
        rayon::join(|| try_sort_by(lower, cancel, compare), || try_sort_by(upper, cancel, compare));
    lower_sorted.and(upper_sorted)
}

#[cfg(test)]
mod tests {
    use flinders_job::testing::assert_cancellable;
    use flinders_value::Random;

    use super::*;

    /// A context with blocks so short that a small test has many.
    struct ShortBlocks<'a>(&'a Context);

    impl Cancel for ShortBlocks<'_> {
        type Error = flinders_job::Error;

        const BLOCK: usize = 1000;

        fn check(&self) -> Result<(), Self::Error> {
            self.0.check()
        }

        fn check_at(&self, index: usize) -> Result<(), Self::Error> {
            self.0.check_at(index)
        }
    }

    const COUNT: usize = 20_500;

    #[test]
    fn work_in_blocks_gives_every_item_in_order() {
        let context = Context::default();
        let cancel = ShortBlocks(&context);
        let expected: Vec<usize> = (0..COUNT).collect();
        assert_eq!(try_tabulate(COUNT, &cancel, |index| index).unwrap(), expected);
        assert_eq!(try_tabulate_heavy(COUNT, &cancel, |index| index).unwrap(), expected);
        assert_eq!(try_concat_chunks(COUNT, &cancel, Iterator::collect::<Vec<_>>).unwrap(), expected);
        assert_eq!(try_to_vec(&expected, &cancel).unwrap(), expected);
        assert_eq!(try_repeat(7, COUNT, &cancel).unwrap(), vec![7; COUNT]);
    }

    #[test]
    fn each_loop_can_be_cancelled_part_of_the_way_through() {
        assert_cancellable(20, |context| try_tabulate(COUNT, &ShortBlocks(context), |index| index));
        assert_cancellable(COUNT, |context| try_tabulate_heavy(COUNT, context, |index| index));
        assert_cancellable(5, |context| try_by_chunks(COUNT, context, |range| range.len()));
        assert_cancellable(20, |context| try_repeat(0, COUNT, &ShortBlocks(context)));
    }

    #[test]
    fn a_sort_in_parts_sorts_the_whole_and_can_be_cancelled() {
        let shuffled: Vec<u64> = (0..COUNT as u64).map(|seed| Random::new(seed).bits() % 5000).collect();
        let sorted = |context: &Context| {
            let mut items = shuffled.clone();
            try_sort_by(&mut items, &ShortBlocks(context), &u64::cmp).map(|()| items)
        };
        let mut expected = shuffled.clone();
        expected.sort_unstable();
        assert_eq!(sorted(&Context::default()).unwrap(), expected);
        assert_cancellable(20, sorted);
    }
}
