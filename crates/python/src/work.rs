//! Runs work off the interpreter's thread, which meanwhile lets others run and listens for Ctrl-C.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use flinders_job::{Context, Error, Progress, Result, guarded, locked};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use rayon::ThreadPool;

pyo3::import_exception!(flinders.errors, UsageError);
pyo3::import_exception!(flinders.errors, FileError);
pyo3::import_exception!(flinders.errors, JobError);

/// How often the interpreter may run its signal handlers.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(20);
/// How long an interrupt waits for the work to stop. Only a call into a library that never checks takes longer.
const STOP_TIMEOUT: Duration = Duration::from_secs(1);

/// The Python exception for an error.
pub fn raised(error: Error) -> PyErr {
    if error.is_usage() {
        UsageError::new_err(error.to_string())
    } else if error.has_file() {
        FileError::new_err(error.to_string())
    } else {
        JobError::new_err(error.to_string())
    }
}

/// Belongs to one call, so an interrupt has no effect on later ones.
#[derive(Default)]
struct Interrupt {
    has_come: AtomicBool,
}

impl Progress for Interrupt {
    fn report(&self, _: &str, _: usize, _: usize) {}

    fn is_cancelled(&self) -> bool {
        self.has_come.load(Ordering::Relaxed)
    }
}

thread_local! {
    /// What stops the calls of this thread, besides Ctrl-C.
    static STOP: RefCell<Arc<AtomicBool>> = RefCell::default();
}

/// Lets one thread stop the calls of another, as Ctrl-C stops those of the main thread.
#[pyclass(frozen, module = "flinders._native")]
#[derive(Default)]
pub struct Stop(Arc<AtomicBool>);

#[pymethods]
impl Stop {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// From now on, it is for the calls of this thread.
    fn watch(&self) {
        STOP.set(self.0.clone());
    }

    fn stop(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

fn check_interrupts(py: Python) -> PyResult<()> {
    if STOP.with_borrow(|stop| stop.load(Ordering::Relaxed)) {
        return Err(PyKeyboardInterrupt::new_err(()));
    }
    py.check_signals()
}

/// The pool of this process. One that was forked has none of its parent's threads, so it starts its own.
fn pool() -> Result<&'static ThreadPool> {
    struct ProcessPool {
        process_id: u32,
        /// It is leaked, since a forked process must not wait for its parent's threads to end.
        pool: &'static ThreadPool,
    }
    static CURRENT: Mutex<Option<ProcessPool>> = Mutex::new(None);

    let process_id = std::process::id();
    let mut current = locked(&CURRENT);
    if let Some(known) = &*current
        && known.process_id == process_id
    {
        return Ok(known.pool);
    }
    let pool = &*Box::leak(Box::new(flinders_graph::thread_pool(0)?));
    *current = Some(ProcessPool { process_id, pool });
    Ok(pool)
}

/// Runs `job` on the pool, with a context that Ctrl-C cancels. The exception is raised once the job has stopped, so
/// by then it has freed its memory and removed its temporary files.
pub fn work<T: Send + 'static>(
    py: Python,
    job: impl FnOnce(&Context) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let interrupt = Arc::new(Interrupt::default());
    let context = Context { progress: interrupt.clone(), ..Context::default() };
    let (sender, receiver) = channel();
    pool().map_err(raised)?.spawn(move || {
        let result = guarded("flinders", || job(&context)).flatten();
        _ = sender.send(result);
        if context.progress.is_cancelled() {
            release_memory_soon();
        }
    });

    // A receiver can't be shared between threads, which `detach` asks for.
    let receiver = Mutex::new(receiver);
    let wait = |timeout| py.detach(|| locked(&receiver).recv_timeout(timeout));
    loop {
        match wait(SIGNAL_INTERVAL) {
            Ok(result) => return result.map_err(raised),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(JobError::new_err("the work ended without a result"));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Err(exception) = check_interrupts(py) {
            interrupt.has_come.store(true, Ordering::Relaxed);
            _ = wait(STOP_TIMEOUT);
            return Err(exception);
        }
    }
}

/// mimalloc returns memory that has been free for a second, but only from within a later call, and after an
/// interrupt there may be none. `mi_collect` has no safe binding, but mimalloc does the same work whenever a thread
/// that has allocated ends.
fn release_memory_soon() {
    const DELAY: Duration = Duration::from_millis(1500);
    _ = std::thread::Builder::new().spawn(|| {
        std::thread::sleep(DELAY);
        drop(std::hint::black_box(Box::new(0u8)));
    });
}
