//! Bulk work in chunks, with a check for cancellation before each chunk.

use std::io::Write;
use std::ops::Range;

use flinders_job::{Context, Result};
use flinders_mesh::by_chunks;

/// Runs `work` on each fixed chunk of `0..count` in parallel, and joins the results in order.
pub(crate) fn concat_chunks<T: Clone + Send>(
    count: usize,
    context: &Context,
    work: impl Fn(Range<usize>) -> Vec<T> + Sync + Send,
) -> Result<Vec<T>> {
    let chunks = by_chunks(count, |range| {
        context.check()?;
        Ok(work(range))
    });
    Ok(chunks.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

/// [`Write::write_all`] for a buffer that may hold gigabytes.
pub(crate) fn write_all(out: &mut dyn Write, bytes: &[u8], context: &Context) -> std::io::Result<()> {
    const CHUNK_BYTES: usize = 8 << 20;
    for chunk in bytes.chunks(CHUNK_BYTES) {
        context.check().map_err(std::io::Error::other)?;
        out.write_all(chunk)?;
    }
    Ok(())
}
