//! How long work tells a front end where it stands.

/// Receives the state of the task under way.
pub trait Progress: Send + Sync {
    /// `done` of `total` steps of `task` are finished. A `total` of 0 means that it is not known.
    fn report(&self, task: &str, done: usize, total: usize);
}

/// Shows nothing.
pub struct Silent;

impl Progress for Silent {
    fn report(&self, _: &str, _: usize, _: usize) {}
}
