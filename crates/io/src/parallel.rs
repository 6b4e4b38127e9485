//! Encodes a file on all threads, without holding the whole of it.

use std::io::Write;

/// Writes what `encode` makes of each of `0..count`, in order. While one batch is written, the next is encoded.
pub(crate) fn write_in_parallel(
    out: &mut dyn Write,
    count: usize,
    encode: impl Fn(usize, &mut Vec<u8>) + Sync + Send,
) -> std::io::Result<()> {
    const AT_ONCE: usize = 16 * flinders_mesh::CHUNK;
    let batch = |start: usize| {
        flinders_mesh::by_chunks(AT_ONCE.min(count.saturating_sub(start)), |range| {
            let mut bytes = Vec::with_capacity(32 * range.len());
            range.for_each(|at| encode(start + at, &mut bytes));
            bytes
        })
    };
    let mut ready = batch(0);
    for start in (0..count).step_by(AT_ONCE) {
        let runs = std::mem::take(&mut ready);
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| ready = batch(start + AT_ONCE));
            runs.iter().try_for_each(|bytes| out.write_all(bytes))
        })?;
    }
    Ok(())
}
