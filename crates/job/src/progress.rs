//! The line between a job and its front end: progress goes out, and cancellation comes in.

/// A front end's view of a job. Steps reach it through their [`Context`](crate::Context).
pub trait Progress: Send + Sync {
    /// `done` of `total` steps of `task` are finished. A `total` of 0 means that it is not known.
    fn report(&self, task: &str, done: usize, total: usize);

    /// Whether the result is no longer wanted. Inner loops on every thread ask, so it must be as cheap as reading
    /// an atomic. Once it is true, it must stay true until the job has returned.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// Shows nothing, and never cancels.
pub struct Silent;

impl Progress for Silent {
    fn report(&self, _: &str, _: usize, _: usize) {}
}
