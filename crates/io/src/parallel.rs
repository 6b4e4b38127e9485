//! Spreads the parsing and the encoding of a file over all threads. The results keep their order, and the work stops
//! when the job is cancelled.

use std::io::{self, Write};
use std::ops::Range;

use flinders_job::{Context, Result};
use flinders_mesh::{CHUNK, by_chunks};
use rayon::prelude::*;

/// `parse` on each item, in parallel. Of several errors, the first in order is the one returned.
pub(crate) fn parse_in_parallel<I: Sync, T: Send>(
    items: &[I],
    context: &Context,
    parse: impl Fn(&I) -> Result<T> + Sync + Send,
) -> Result<Vec<T>> {
    let parse_unless_cancelled = |item| {
        context.check()?;
        parse(item)
    };
    // Collecting straight into a `Result` would give whichever error a thread met first.
    let results: Vec<Result<T>> = items.par_iter().map(parse_unless_cancelled).collect();
    results.into_iter().collect()
}

/// [`by_chunks`], with a check for cancellation before each chunk.
pub(crate) fn by_checked_chunks<T: Send>(
    count: usize,
    context: &Context,
    work: impl Fn(Range<usize>) -> T + Sync + Send,
) -> Result<Vec<T>> {
    let results = by_chunks(count, |range| {
        context.check()?;
        Ok(work(range))
    });
    results.into_iter().collect()
}

/// Writes what `encode` appends for each of `0..count`, in order, without holding the whole of it.
///
/// It is double-buffered: while one batch is written, the next is encoded. To be cancelled it relies on `out`
/// failing, as the files of [`Staging`](crate::Staging) do.
pub(crate) fn write_in_parallel(
    out: &mut dyn Write,
    count: usize,
    encode: impl Fn(usize, &mut Vec<u8>) + Sync + Send,
) -> io::Result<()> {
    /// In items. That is about 2 MB of output, and work for 16 threads.
    const BATCH: usize = 16 * CHUNK;
    const USUAL_ITEM_BYTES: usize = 32;
    let encode_batch = |start: usize| {
        let length = BATCH.min(count.saturating_sub(start));
        by_chunks(length, |range| {
            let mut bytes = Vec::with_capacity(USUAL_ITEM_BYTES * range.len());
            for index in range {
                encode(start + index, &mut bytes);
            }
            bytes
        })
    };
    let mut next = encode_batch(0);
    for start in (0..count).step_by(BATCH) {
        let current = std::mem::take(&mut next);
        rayon::in_place_scope(|scope| -> io::Result<()> {
            scope.spawn(|_| next = encode_batch(start + BATCH));
            for bytes in &current {
                out.write_all(bytes)?;
            }
            Ok(())
        })?;
    }
    Ok(())
}
