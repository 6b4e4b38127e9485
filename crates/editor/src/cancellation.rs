//! The flag by which one thread stops a job on another.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use flinders_job::Progress;

/// Belongs to one job, and is shared by its clones. It can't be lowered again: a step that has seen it may have left
/// its work half done, and every later check must then fail too.
#[derive(Clone, Default)]
pub(crate) struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Progress for Cancellation {
    fn report(&self, _: &str, _: usize, _: usize) {}

    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Cancels a job when whatever waits for its result goes away.
#[derive(Default)]
pub(crate) struct CancelOnDrop {
    pub cancellation: Cancellation,
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.cancellation.cancel();
    }
}
