//! What the server's threads share, and how they hear of a change.

use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};

use flinders_graph::{Runner, STACK, thread_pool};
use flinders_job::{Error, PathPolicy, Progress, Result, locked};
use serde_json::Value;
use tokio::sync::watch;

use crate::cancellation::Cancellation;
use crate::draft::draft_path;
use crate::options::{CommandGraph, FirstDocument, Options};
use crate::scene::BlobStore;
use crate::state::{State, Task};

/// Puts a job's progress in its place in the state.
type ShowTask = fn(&mut State, Task);

pub(crate) struct Session {
    state: Mutex<State>,
    /// Wakes the thread that cooks.
    changed: Condvar,
    /// It rises with each change of the state, and wakes the page's long poll.
    pub serial: watch::Sender<u64>,
    pub blobs: BlobStore,
    pub pool: rayon::ThreadPool,
    /// For what the page waits on, which must not queue behind a cook.
    pub page_pool: rayon::ThreadPool,
    /// Every job's runner is a copy of this one, so they share its cache and its limits.
    runner: Runner,
    /// The folder of the first graph.
    pub root: PathBuf,
    /// Keys and values for the Import node of a model that the page starts from.
    pub import_settings: Vec<(&'static str, String)>,
    pub command_graph: Option<CommandGraph>,
}

impl Session {
    pub fn new(options: Options) -> Result<Self> {
        let FirstDocument { document, named_files } = options.first_document()?;
        if let Some(missing) = options.allowed.iter().find(|folder| !folder.is_dir()) {
            return Err(Error::new("--allow takes a folder").usage().in_file(missing));
        }
        let root = document.folder().to_owned();
        let mut folders = vec![root.clone()];
        folders.extend(options.allowed);

        let mut state = State::new(document, PathPolicy::new(&folders, &named_files));
        if options.file.is_some() || draft_path(&state.document.path).exists() {
            state.open_count = 1;
        }
        Ok(Self {
            state: Mutex::new(state),
            changed: Condvar::new(),
            serial: watch::Sender::new(1),
            blobs: BlobStore::default(),
            pool: thread_pool(options.threads)?,
            page_pool: thread_pool(options.threads)?,
            runner: options.runner,
            root,
            import_settings: options.reading,
            command_graph: options.command_graph,
        })
    }

    /// Runs `work` on a thread of its own.
    pub fn spawn(self: &Arc<Self>, work: impl FnOnce(&Arc<Self>) + Send + 'static) -> Result<()> {
        let session = self.clone();
        match std::thread::Builder::new().stack_size(STACK).spawn(move || work(&session)) {
            Ok(_) => Ok(()),
            Err(error) => Err(Error::new(format!("can't start a thread: {error}"))),
        }
    }

    /// Locks the state. Nobody hears of a change that is made this way; see [`update`](Self::update).
    pub fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    /// Changes the state, and tells the page and the thread that cooks.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state();
        let result = change(&mut state);
        self.serial.send_modify(|serial| *serial += 1);
        self.changed.notify_all();
        result
    }

    /// Waits until the state has another revision than `cooked`, and locks it.
    pub fn wait_for_work(&self, cooked: u64) -> MutexGuard<'_, State> {
        self.changed
            .wait_while(self.state(), |state| state.revision == cooked)
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// A runner for one job, which stops at `cancellation` and has its progress shown by `show`.
    pub fn runner(self: &Arc<Self>, state: &State, cancellation: Cancellation, show: ShowTask) -> Runner {
        let mut runner = self.runner.clone();
        runner.context.paths = state.paths.clone();
        runner.context.progress = Arc::new(JobProgress { session: Arc::downgrade(self), cancellation, show });
        runner
    }

    pub fn to_json(&self) -> Value {
        let state = self.state();
        state.to_json(*self.serial.borrow())
    }
}

/// Shows one job's progress on the page, until the job is cancelled.
struct JobProgress {
    /// It is weak because the state holds simulations, and each of those holds its job's context.
    session: Weak<Session>,
    cancellation: Cancellation,
    show: ShowTask,
}

impl Progress for JobProgress {
    fn report(&self, task: &str, done: usize, total: usize) {
        let Some(session) = self.session.upgrade() else { return };
        session.update(|state| {
            // Jobs are cancelled under this lock, so a late report can't show as that of the next job.
            if !self.is_cancelled() {
                (self.show)(state, Task { name: task.to_owned(), done, total });
            }
        });
    }

    fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }
}
