//! The thread that watches the graph and its inputs on disk, and has freed memory returned to the system.

use std::sync::Arc;
use std::time::Duration;

use crate::session::Session;
use crate::state::State;

const POLL_INTERVAL: Duration = Duration::from_millis(300);

pub(crate) fn run(session: &Arc<Session>) {
    loop {
        std::thread::sleep(POLL_INTERVAL);
        follow_files(session);
        release_freed_memory();
    }
}

/// Asks for a new cook if the graph's file has changed, or a file that the graph reads.
fn follow_files(session: &Session) {
    let mut state = session.state();
    let input_has_changed = state.stamps.iter().any(|stamp| stamp.renewed() != *stamp);
    let graph_has_changed = state.document.follow_disk();
    if input_has_changed || graph_has_changed {
        state.stamps.clear();
        drop(state);
        session.update(State::outdate);
    }
}

/// The command's allocator, mimalloc, returns memory that has been free for a second, but only from within a later
/// call. So an idle editor would keep all that a cancelled cook took. `mi_collect` has no safe binding, but mimalloc
/// does the same work whenever a thread that has allocated ends.
fn release_freed_memory() {
    let allocate = || drop(std::hint::black_box(Box::new(0u8)));
    if let Ok(thread) = std::thread::Builder::new().spawn(allocate) {
        _ = thread.join();
    }
}
