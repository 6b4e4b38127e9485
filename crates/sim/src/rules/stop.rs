//! Cancellation for parallel loops whose bodies can't return an error.

use std::sync::OnceLock;

use flinders_job::{Context, Error, Result};

/// Remembers that a check has failed, so that every thread of a loop can skip the items that it has left.
///
/// The loop's results are incomplete once the flag is raised. So [`finish`](Self::finish) must be called before they
/// are used.
pub(super) struct StopFlag<'a> {
    context: &'a Context,
    error: OnceLock<Error>,
}

impl<'a> StopFlag<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, error: OnceLock::new() }
    }

    /// Whether the item at `index` is to be skipped. It asks the context as seldom as [`Context::check_at`] does.
    #[inline]
    pub fn is_raised_at(&self, index: usize) -> bool {
        if let Err(error) = self.context.check_at(index) {
            self.error.get_or_init(|| error);
        }
        self.error.get().is_some()
    }

    /// Fails if any item was skipped.
    pub fn finish(self) -> Result<()> {
        self.error.into_inner().map_or(Ok(()), Err)
    }
}
