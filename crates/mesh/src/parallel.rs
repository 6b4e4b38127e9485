//! Parallel loops over indices, whose results do not depend on the number of threads.

use std::ops::Range;

use rayon::prelude::*;

/// The least number of light items that is worth handing to another thread. Floating-point sums use it as
/// their fixed chunk, so that they do not depend on the number of threads.
pub const CHUNK: usize = 4096;

/// WebAssembly has one thread. There the parallel loops are left out, since they would be a tenth of the module.
pub const HAS_THREADS: bool = !cfg!(target_family = "wasm");

/// `item(i)` for each `i` below `count`, computed in parallel.
pub fn tabulate<T: Send>(count: usize, item: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    if !HAS_THREADS || count <= CHUNK {
        return (0..count).map(item).collect();
    }
    (0..count).into_par_iter().with_min_len(CHUNK / 4).map(item).collect()
}

/// `work` on each fixed chunk of `0..count`, in parallel, with the results in order. There is always at least one.
pub fn by_chunks<T: Send>(count: usize, work: impl Fn(Range<usize>) -> T + Sync + Send) -> Vec<T> {
    let chunk_count = count.div_ceil(CHUNK).max(1);
    let work_on = |chunk: usize| work(chunk * CHUNK..count.min((chunk + 1) * CHUNK));
    if !HAS_THREADS || chunk_count == 1 {
        return (0..chunk_count).map(work_on).collect();
    }
    (0..chunk_count).into_par_iter().map(work_on).collect()
}

/// The indices below `count` for which `keep` holds, in order.
pub fn indices_where(count: usize, keep: impl Fn(usize) -> bool + Sync + Send) -> Vec<u32> {
    let kept_in =
        |range: Range<usize>| -> Vec<u32> { range.filter(|&i| keep(i)).map(|i| i as u32).collect() };
    by_chunks(count, kept_in).concat()
}
