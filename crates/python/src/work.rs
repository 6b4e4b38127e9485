//! Runs work off the interpreter's thread, which meanwhile lets others run and listens for Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use flinders_job::{Error, Progress, Result, guarded, locked};
use pyo3::prelude::*;

pyo3::import_exception!(flinders.errors, UsageError);
pyo3::import_exception!(flinders.errors, FileError);
pyo3::import_exception!(flinders.errors, JobError);

pub fn raised(error: Error) -> PyErr {
    match (error.is_usage(), error.has_file()) {
        (true, _) => UsageError::new_err(error.to_string()),
        (_, true) => FileError::new_err(error.to_string()),
        _ => JobError::new_err(error.to_string()),
    }
}

#[derive(Default)]
struct Interrupt(AtomicBool);

impl Progress for Interrupt {
    fn report(&self, _: &str, _: usize, _: usize) {}

    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A process that was forked has none of its parent's threads, so it starts its own.
fn pool() -> Result<&'static rayon::ThreadPool> {
    static POOL: Mutex<Option<(u32, &rayon::ThreadPool)>> = Mutex::new(None);
    let mut known = locked(&POOL);
    match *known {
        Some((process, pool)) if process == std::process::id() => Ok(pool),
        _ => Ok(known.insert((std::process::id(), Box::leak(Box::new(flinders_graph::thread_pool(0)?)))).1),
    }
}

/// After an interrupt this returns at once. The work stops at its next check, and writes nothing.
pub fn work<T: Send + 'static>(
    py: Python,
    job: impl FnOnce(Arc<dyn Progress>) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (interrupt, (sender, results)) = (Arc::new(Interrupt::default()), channel());
    let (progress, results) = (interrupt.clone(), Mutex::new(results));
    pool().map_err(raised)?.spawn(move || _ = sender.send(guarded("flinders", || job(progress)).flatten()));
    loop {
        match py.detach(|| locked(&results).recv_timeout(Duration::from_millis(20))) {
            Ok(result) => return result.map_err(raised),
            Err(RecvTimeoutError::Timeout) => {
                py.check_signals().inspect_err(|_| interrupt.0.store(true, Ordering::Relaxed))?
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(JobError::new_err("the work ended without a result"));
            }
        }
    }
}
