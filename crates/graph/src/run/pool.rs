//! The threads that jobs run on.

use flinders_job::{Error, Result};

/// A thread with a stack of this many bytes holds the deepest job.
pub const STACK: usize = 16 << 20;

/// A pool to run jobs on. With 0 `threads`, it has one for each core.
pub fn thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK).build();
    pool.map_err(|error| Error::new(format!("can't start the threads: {error}")))
}
