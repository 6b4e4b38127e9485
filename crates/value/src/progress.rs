//! How long work tells a front end where it stands.

use crate::Result;

/// Receives the state of the task under way.
pub trait Progress: Send + Sync {
    /// `done` of `total` steps of `task` are finished. A `total` of 0 means that it is not known.
    fn report(&self, task: &str, done: usize, total: usize);

    /// Fails once the result is no longer wanted. Long work asks between its steps.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// Shows nothing.
pub struct Silent;

impl Progress for Silent {
    fn report(&self, _: &str, _: usize, _: usize) {}
}
