//! Turns a panic inside another library into an ordinary error.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::{Error, Result};

/// How many guarded calls are running. It counts all threads, since a library may panic on any of a pool's.
static GUARDED_CALLS: AtomicUsize = AtomicUsize::new(0);

/// Runs `work`, which calls the library `what`. After an error, nothing that `work` changed may be used again.
pub fn guarded<T>(what: &str, work: impl FnOnce() -> T) -> Result<T> {
    GUARDED_CALLS.fetch_add(1, Ordering::Relaxed);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDED_CALLS.fetch_sub(1, Ordering::Relaxed);
    result.map_err(|payload| Error::new(format!("{what} failed: {}", panic_message(&*payload))))
}

/// A panic carries a `String` if its message was formatted, and a `&str` if it was a literal.
fn panic_message(payload: &(dyn Any + Send)) -> &str {
    if let Some(message) = payload.downcast_ref::<String>() {
        return message;
    }
    payload.downcast_ref::<&str>().copied().unwrap_or("it gave no cause")
}

/// Stops Rust from printing the panics of other libraries that [`guarded`] reports as errors anyway.
///
/// It replaces the panic hook, which belongs to the program. So only our own front ends call it, once.
pub fn silence_guarded_panics() {
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        // Only the workspace's own files have relative paths.
        let is_ours = info.location().is_some_and(|place| Path::new(place.file()).is_relative());
        if is_ours || GUARDED_CALLS.load(Ordering::Relaxed) == 0 {
            previous_hook(info);
        }
    }));
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_an_error_with_its_text() {
        let error = super::guarded("the solver", || panic!("no {}", std::hint::black_box(7))).unwrap_err();
        assert_eq!(error.to_string(), "the solver failed: no 7");
    }
}
