//! The one value that carries cancellation, progress, limits and notes into every long step.

use std::sync::{Arc, Mutex};

use crate::bail;
use crate::cache::Cache;
use crate::error::Result;
use crate::key::Key;
use crate::limits::Limits;
use crate::lock::locked;
use crate::note::{Note, Notes};
use crate::path_policy::PathPolicy;
use crate::progress::{Progress, Silent};

/// What a step needs from the job that it is part of. A clone shares everything, the notes too.
///
/// A step that can run long takes a context, and keeps three rules:
///
/// - It calls [`check`](Self::check) often enough to stop within a few milliseconds of work.
/// - It asks [`limits`](Self::limits) before it takes memory for faces or particles.
/// - It raises notes from serial code only, so that their order does not depend on the threads.
#[derive(Clone)]
pub struct Context {
    pub limits: Limits,
    pub progress: Arc<dyn Progress>,
    pub cache: Arc<Cache>,
    pub paths: Arc<PathPolicy>,
    /// The result is for a viewport, so what is refined only for rendering stays coarse.
    pub draft: bool,
    /// Read and written through [`note`](Self::note) and [`notes`](Self::notes).
    pub notes: Arc<Mutex<Notes>>,
}

impl Default for Context {
    /// The default limits, an empty cache, every path allowed, and no front end.
    fn default() -> Self {
        Self {
            limits: Limits::default(),
            progress: Arc::new(Silent),
            cache: Arc::default(),
            paths: Arc::default(),
            draft: false,
            notes: Arc::default(),
        }
    }
}

impl Context {
    /// Fails once the job is cancelled. The error unwinds the steps, which frees their memory.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.progress.is_cancelled() {
            bail!("it was cancelled");
        }
        Ok(())
    }

    /// [`check`](Self::check) for a loop over light items: it asks only at every 1,024th `index`.
    #[inline]
    pub fn check_at(&self, index: usize) -> Result<()> {
        if index.is_multiple_of(1024) { self.check() } else { Ok(()) }
    }

    /// Tells the front end that `done` of `total` steps of `task` are finished. A `total` of 0 is unknown.
    pub fn report(&self, task: &str, done: usize, total: usize) {
        self.progress.report(task, done, total);
    }

    /// Raises a warning that comes with the result. See [`Note`] for `code` and `text`.
    pub fn note(&self, code: &'static str, text: impl AsRef<str>) {
        locked(&self.notes).add(code, text);
    }

    /// Raises the notes that a step left earlier, such as those that are kept with a cached result.
    pub fn add_notes(&self, notes: &Notes) {
        for Note { code, text } in notes.as_slice() {
            self.note(code, text);
        }
    }

    /// The notes raised so far.
    pub fn notes(&self) -> Notes {
        locked(&self.notes).clone()
    }

    /// The same job with an empty list of notes, for a step whose notes are kept with its result.
    pub fn with_own_notes(&self) -> Self {
        Self { notes: Arc::default(), ..self.clone() }
    }

    /// The result under `key` in the cache. If there is none, `make` gives it, and `bytes` says how large it is.
    ///
    /// A result that is finished after the job was cancelled is not kept: a step that treats errors as missing
    /// data, such as an unreadable texture, may have taken the cancellation for one.
    pub fn cached<T: Send + Sync + 'static>(
        &self,
        key: Key,
        bytes: impl FnOnce(&T) -> usize,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        self.cache.get_or(key, bytes, || {
            let value = make()?;
            self.check()?;
            Ok(value)
        })
    }

    /// [`cached`](Self::cached) for a step that raises notes. They are raised again when its result is found.
    pub fn cached_with_notes<T: Clone + Send + Sync + 'static>(
        &self,
        key: Key,
        bytes: impl FnOnce(&T) -> usize,
        make: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        let make_with_notes = || {
            let own = self.with_own_notes();
            Ok((make(&own)?, own.notes()))
        };
        let found = self.cached(key, |(value, _): &(T, Notes)| bytes(value), make_with_notes)?;
        let (value, notes) = &*found;
        self.add_notes(notes);
        Ok(value.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::CancelAfter;

    #[test]
    fn a_result_that_outlives_its_cancellation_is_not_cached() {
        let context = Context::default();
        let cancelled = Context { progress: Arc::new(CancelAfter::new(0)), ..context.clone() };
        assert!(cancelled.cached(Key::default(), |_| 1, || Ok("cut short")).is_err());
        assert_eq!(*context.cached(Key::default(), |_| 1, || Ok("whole")).unwrap(), "whole");
    }

    #[test]
    fn a_clone_shares_its_notes_and_a_step_can_have_its_own() {
        let context = Context::default();
        context.clone().note("shared", "from a clone");
        context.with_own_notes().note("own", "from a step");
        let codes: Vec<_> = context.notes().as_slice().iter().map(|note| note.code).collect();
        assert_eq!(codes, ["shared"]);
    }
}
