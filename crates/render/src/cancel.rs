//! Cancellation where a plain check in a loop won't do: parallel loops over pixels, and long library calls.

use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use flinders_job::{Context, Error, Result};
use rayon::prelude::*;

/// `pixel(i)` for each `i` below `count`, computed in parallel.
///
/// Rayon writes straight into the result only if the loop can't end early. So after a cancellation the rest of the
/// current batch is filled with defaults, and no further batch is started.
pub(crate) fn map_pixels<T: Default + Send>(
    count: usize,
    context: &Context,
    pixel: impl Fn(usize) -> T + Sync,
) -> Result<Vec<T>> {
    const BATCH: usize = 1 << 20;
    /// One pixel can take hundreds of rays, so this is less than the usual interval.
    const PIXELS_PER_CHECK: usize = 128;

    let mut pixels = Vec::with_capacity(count);
    for start in (0..count).step_by(BATCH) {
        let cancellation = OnceLock::new();
        let batch = (start..count.min(start + BATCH)).into_par_iter().with_min_len(512).with_max_len(4096);
        pixels.par_extend(batch.map(|index| {
            if index.is_multiple_of(PIXELS_PER_CHECK)
                && let Err(error) = context.check()
            {
                cancellation.get_or_init(|| error);
            }
            if cancellation.get().is_some() { T::default() } else { pixel(index) }
        }));
        if let Some(error) = cancellation.into_inner() {
            return Err(error);
        }
    }
    Ok(pixels)
}

/// Makes a library call that can't be interrupted on a thread of its own, and waits for it unless the job is cancelled.
///
/// A call that is abandoned runs to its end, and then its result is dropped. So it must own its input, and must
/// write no file.
pub(crate) fn abandonable<T: Send + 'static>(
    context: &Context,
    call: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    const CHECK_INTERVAL: Duration = Duration::from_millis(20);

    context.check()?;
    // Nothing is sent. The channel closes when the call returns or panics, which ends the wait at once.
    let (running, finished) = mpsc::channel::<()>();
    let worker = thread::Builder::new()
        .spawn(move || {
            let _running = running;
            call()
        })
        .map_err(|error| Error::new(format!("can't start a thread: {error}")))?;
    while finished.recv_timeout(CHECK_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        context.check()?;
    }
    Ok(worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
}

/// [`abandonable`] for a call on `item_count` items. A call on few is over too soon to be worth a thread.
pub(crate) fn abandonable_if_large<T: Send + 'static>(
    item_count: usize,
    context: &Context,
    call: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    const LARGE: usize = 50_000;

    if item_count >= LARGE {
        return abandonable(context, call);
    }
    context.check()?;
    Ok(call())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use flinders_job::testing::{CancelAfter, assert_cancellable};

    use super::*;

    #[test]
    fn pixels_come_in_order_across_batches_and_can_be_cancelled() {
        let count = (1 << 20) + 1000;
        let pixels = map_pixels(count, &Context::default(), |index| index).unwrap();
        assert!(pixels.into_iter().eq(0..count));
        assert_cancellable(count / 128, |context| map_pixels(count, context, |index| index));
    }

    #[test]
    fn a_cancelled_job_does_not_wait_for_a_library_call() {
        assert_eq!(abandonable(&Context::default(), || 7).unwrap(), 7);

        // The call can't end before `release` is dropped.
        let (release, released) = mpsc::channel::<()>();
        let context = Context { progress: Arc::new(CancelAfter::new(2)), ..Context::default() };
        let error = abandonable(&context, move || released.recv()).unwrap_err();
        assert!(error.to_string().contains("cancelled"));
        drop(release);
    }
}
