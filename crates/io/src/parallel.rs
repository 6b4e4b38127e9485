//! Encodes a file on all threads, without holding the whole of it.

/// Writes what `encode` makes of each run of `0..count`, in order. Runs are encoded in parallel, a few at a time.
pub(crate) fn write_in_parallel(
    out: &mut dyn std::io::Write,
    count: usize,
    encode: impl Fn(usize, &mut Vec<u8>) + Sync + Send,
) -> std::io::Result<()> {
    const AT_ONCE: usize = 64 * flinders_mesh::CHUNK;
    for start in (0..count).step_by(AT_ONCE) {
        let runs = flinders_mesh::by_chunks(AT_ONCE.min(count - start), |range| {
            let mut bytes = Vec::with_capacity(32 * range.len());
            range.for_each(|at| encode(start + at, &mut bytes));
            bytes
        });
        runs.iter().try_for_each(|bytes| out.write_all(bytes))?;
    }
    Ok(())
}
