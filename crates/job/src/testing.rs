//! Lets a test show that a step can be cancelled, by counting its checks instead of timing it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Context, Progress, Result};

/// A front end that lets a number of checks pass, and cancels the job at the next.
pub struct CancelAfter {
    allowed: usize,
    checks: AtomicUsize,
}

impl CancelAfter {
    pub fn new(allowed: usize) -> Self {
        Self { allowed, checks: AtomicUsize::new(0) }
    }

    /// How often the job has asked.
    pub fn checks(&self) -> usize {
        self.checks.load(Ordering::Relaxed)
    }
}

impl Progress for CancelAfter {
    fn report(&self, _: &str, _: usize, _: usize) {}

    fn is_cancelled(&self) -> bool {
        self.checks.fetch_add(1, Ordering::Relaxed) >= self.allowed
    }
}

/// Runs `step` to its end, where it must have checked at least `least_checks` times. Then cancels it at its first
/// check, and a third and two thirds of the way through. Each time it must fail with the cancellation.
///
/// # Panics
///
/// If `step` does not behave so.
pub fn assert_cancellable<T>(least_checks: usize, mut step: impl FnMut(&Context) -> Result<T>) {
    let mut run = |allowed: usize| {
        let progress = Arc::new(CancelAfter::new(allowed));
        let result = step(&Context { progress: progress.clone(), ..Context::default() });
        (result.err(), progress.checks())
    };
    let (error, total) = run(usize::MAX);
    assert!(error.is_none(), "it failed without being cancelled: {error:?}");
    assert!(total >= least_checks.max(1), "it checked {total} times, not {least_checks}");
    for allowed in [0, total / 3, 2 * total / 3] {
        let (error, _) = run(allowed);
        let message = error.map(|error| error.to_string()).unwrap_or_default();
        assert!(
            message.contains("cancelled"),
            "cancelled at check {allowed} of {total}, it gave `{message}`"
        );
    }
}
