//! What the server's threads share, and how they hear of a change.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use flinders_graph::{Pick, Runner, STACK, Survey, thread_pool};
use flinders_io::{Stamp, folder_of};
use flinders_job::{Context, Error, PathPolicy, Progress, Result, locked};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::document::{Document, draft_path};
use crate::export::Export;
use crate::scene::{Reel, Shelf};
use crate::status::Outcome;
use crate::{Options, cooking, failed, folder, starters};

/// How often files are looked at.
const POLL: Duration = Duration::from_millis(300);

#[derive(Clone, Default, Serialize)]
pub(crate) struct Task {
    pub name: String,
    pub done: usize,
    pub total: usize,
}

pub(crate) struct State {
    pub document: Document,
    /// It rises when another graph is opened; 0 is before any was chosen.
    pub opening: u64,
    pub fence: Arc<PathPolicy>,
    pub viewed: Option<String>,
    /// It rises with each change that outdates the result.
    pub asked: u64,
    pub cook: Option<Arc<Watcher>>,
    pub task: Option<Task>,
    pub outcome: Option<Outcome>,
    pub survey: Survey,
    pub stamps: Vec<Stamp>,
    /// The latest simulation that was looked at.
    pub reel: Option<Arc<Reel>>,
    pub export: Option<Export>,
}

impl State {
    pub fn outdate(&mut self) {
        self.asked += 1;
        self.cook.iter().for_each(|cook| cook.set_cancelled(true));
    }
}

pub(crate) struct Session {
    state: Mutex<State>,
    changed: Condvar,
    /// It rises with each change of the state.
    pub serial: watch::Sender<u64>,
    pub shelf: Shelf,
    pub pool: rayon::ThreadPool,
    runner: Runner,
    /// Where the editor was started, and what else it may write in.
    pub folders: Vec<PathBuf>,
    pub reading: Vec<(&'static str, String)>,
}

/// Where a new graph goes: the first such name that is free, or has only a draft, which is then taken up again.
pub(crate) fn new_path(folder: &Path, stem: &str) -> PathBuf {
    folder::free_path(folder, &format!("{stem}.toml"))
}

/// The document for what the command named, and the files that came with it.
fn first_document(options: &Options) -> Result<(Document, Vec<PathBuf>)> {
    let real = |path: &Path| {
        Path::new(".").join(path).canonicalize().map_err(|error| Error::io("read", path, &error))
    };
    let Some(file) = &options.file else {
        return Ok((
            Document::open(new_path(&real(Path::new("."))?, "untitled"), starters::EMPTY)?,
            Vec::new(),
        ));
    };
    let (folder, name) = (real(folder_of(file))?, file.file_name().unwrap_or_default());
    if folder::use_of(file) == Some(Pick::Graphs) {
        if let Some((key, _)) = options.reading.first() {
            return Err(
                Error::new(format!("--{key} is for a model; in a graph, set it on the Import node")).usage()
            );
        }
        let document = Document::open(folder.join(name), starters::EMPTY)?;
        // Only what the file itself names: a draft is the page's word.
        let named =
            flinders_graph::Graph::load(&document.path, flinders::KINDS).map(|graph| graph.files_read());
        return Ok((document, named.unwrap_or_default()));
    }
    if !real(file)?.is_file() {
        return Err(Error::new("it is not a graph or a model").in_file(file));
    }
    let mut graph = flinders_graph::Graph::new(flinders::KINDS);
    starters::separate(&mut graph, &folder, &name.to_string_lossy(), &options.reading)?;
    let path = new_path(&folder, &file.file_stem().unwrap_or_default().to_string_lossy());
    Ok((Document::open(path, &graph.text())?, vec![folder.join(name)]))
}

impl Session {
    pub fn start(options: Options) -> Result<Arc<Self>> {
        let (document, named) = first_document(&options)?;
        if let Some(missing) = options.allowed.iter().find(|folder| !folder.is_dir()) {
            return Err(Error::new("--allow takes a folder").usage().in_file(missing));
        }
        let folders = [&[document.folder().to_owned()], &options.allowed[..]].concat();

        let state = State {
            opening: u64::from(options.file.is_some() || draft_path(&document.path).exists()),
            document,
            fence: Arc::new(PathPolicy::new(&folders, &named)),
            viewed: None,
            asked: 1,
            cook: None,
            task: None,
            outcome: None,
            survey: Survey::default(),
            stamps: Vec::new(),
            reel: None,
            export: None,
        };
        let session = Arc::new(Self {
            state: Mutex::new(state),
            changed: Condvar::new(),
            serial: watch::Sender::new(1),
            shelf: Shelf::default(),
            pool: thread_pool(options.threads)?,
            runner: options.runner,
            folders,
            reading: options.reading,
        });
        session.spawn(|session| cooking::keep_cooking(&session))?;
        session.spawn(|session| session.watch_files())?;
        Ok(session)
    }

    pub fn spawn(self: &Arc<Self>, work: impl FnOnce(Arc<Self>) + Send + 'static) -> Result<()> {
        let session = self.clone();
        let thread = std::thread::Builder::new().stack_size(STACK).spawn(move || work(session));
        thread.map(drop).map_err(|error| failed("start a thread", error))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    /// Changes the state, and tells the page and the cook.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state();
        let result = change(&mut state);
        self.serial.send_modify(|serial| *serial += 1);
        self.changed.notify_all();
        result
    }

    /// Waits until something other than `done` is asked for.
    pub fn wait_for_work(&self, done: u64) -> MutexGuard<'_, State> {
        self.changed
            .wait_while(self.state(), |state| state.asked == done)
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// A runner on the shared cache, which reports to `watcher`.
    pub fn runner(&self, state: &State, watcher: Arc<Watcher>, draft: bool) -> Runner {
        let context =
            Context { progress: watcher, draft, paths: state.fence.clone(), ..self.runner.context.clone() };
        Runner { context, ..self.runner.clone() }
    }

    fn watch_files(&self) {
        loop {
            std::thread::sleep(POLL);
            let mut state = self.state();
            let has_changed = state.stamps.iter().any(|stamp| stamp.renewed() != *stamp);
            if state.document.follow_disk() || has_changed {
                state.stamps.clear();
                drop(state);
                self.update(State::outdate);
            }
        }
    }

    pub fn to_json(&self) -> Value {
        let state = self.state();
        let mut document = state.document.to_json();
        (document["opening"], document["is_chosen"]) = (json!(state.opening), json!(state.opening > 0));
        json!({
            "serial": *self.serial.borrow(),
            "document": document,
            "viewed": state.viewed,
            "asked": state.asked,
            "result": state.outcome.as_ref().map(|outcome| outcome.to_json(state.document.folder())),
            "task": state.task,
            "export": state.export,
        })
    }
}

/// Shows one job's progress on the page, and stops the job when it is no longer wanted.
pub(crate) struct Watcher {
    session: Weak<Session>,
    is_cancelled: AtomicBool,
    show: fn(&mut State, Task),
}

impl Watcher {
    pub fn new(session: &Arc<Session>, show: fn(&mut State, Task)) -> Arc<Self> {
        Arc::new(Self { session: Arc::downgrade(session), is_cancelled: AtomicBool::new(false), show })
    }

    pub fn set_cancelled(&self, is_cancelled: bool) {
        self.is_cancelled.store(is_cancelled, Ordering::Relaxed);
    }
}

impl Progress for Watcher {
    fn report(&self, task: &str, done: usize, total: usize) {
        if let Some(session) = self.session.upgrade().filter(|_| !self.is_cancelled()) {
            session.update(|state| (self.show)(state, Task { name: task.to_owned(), done, total }));
        }
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}
