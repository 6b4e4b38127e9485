//! All that changes while the editor runs. The session keeps it behind one lock.

use std::path::PathBuf;
use std::sync::Arc;

use flinders_graph::Survey;
use flinders_io::Stamp;
use flinders_job::PathPolicy;
use serde::Serialize;
use serde_json::{Value, json};

use crate::cancellation::Cancellation;
use crate::document::Document;
use crate::scene::FrameCache;
use crate::status::CookResult;

/// How far a job has come, for a progress bar.
#[derive(Clone, Serialize)]
pub(crate) struct Task {
    pub name: String,
    pub done: usize,
    pub total: usize,
}

/// An export that is under way, or the report of one that has ended.
#[derive(Default, Serialize)]
pub(crate) struct Export {
    #[serde(skip)]
    pub cancellation: Cancellation,
    /// None once it has ended.
    pub task: Option<Task>,
    pub files: Vec<String>,
    pub notes: Vec<String>,
    pub error: Option<String>,
    /// The files that it would replace. While there are any, it waits to be asked for again.
    pub existing: Vec<String>,
    /// The one end that it runs, if not each Export node.
    pub id: Option<String>,
}

/// The files that the open graph has exported, as they were then, and the inputs that it had.
#[derive(Default)]
pub(crate) struct Written {
    pub files: Vec<Stamp>,
    pub inputs: Vec<PathBuf>,
}

pub(crate) struct State {
    pub document: Document,
    /// How many graphs have been opened. It is 0 while the page still offers the choice of one.
    pub open_count: u64,
    pub paths: Arc<PathPolicy>,
    /// The ID of the node that the page wants to see.
    pub viewed: Option<String>,
    /// It rises with each change that outdates the result. A result is current only if it carries this number.
    pub revision: u64,
    /// The cook that is under way, and its progress.
    pub cook: Option<Cancellation>,
    pub task: Option<Task>,
    pub result: Option<CookResult>,
    /// Every node's result from the latest cook that got to the end.
    pub survey: Survey,
    /// The files that this cook read, as they were then.
    pub stamps: Vec<Stamp>,
    /// The frames of the latest simulation that was looked at.
    pub frame_cache: Option<Arc<FrameCache>>,
    pub export: Option<Export>,
    pub written: Written,
    /// The browser's tab that edits.
    pub tab: Option<String>,
}

impl State {
    pub fn new(document: Document, paths: PathPolicy) -> Self {
        Self {
            document,
            open_count: 0,
            paths: Arc::new(paths),
            viewed: None,
            revision: 1,
            cook: None,
            task: None,
            result: None,
            survey: Survey::default(),
            stamps: Vec::new(),
            frame_cache: None,
            export: None,
            written: Written::default(),
            tab: None,
        }
    }

    /// Asks for a new cook, and stops all work on the old result.
    pub fn outdate(&mut self) {
        self.revision += 1;
        if let Some(cook) = &self.cook {
            cook.cancel();
        }
        if let Some(frames) = &self.frame_cache
            && frames.is_scrubbing()
        {
            frames.cancel();
        }
    }

    /// Puts another graph in the place of the open one.
    pub fn open(&mut self, document: Document) {
        self.document = document;
        self.open_count += 1;
        self.viewed = None;
        self.result = None;
        self.written = Written::default();
    }

    /// The state as the page reads it. `serial` is the session's count of changes.
    pub fn to_json(&self, serial: u64) -> Value {
        let mut document = self.document.to_json();
        document["opening"] = json!(self.open_count);
        document["is_chosen"] = json!(self.open_count > 0);
        json!({
            "serial": serial,
            "document": document,
            "viewed": self.viewed,
            "asked": self.revision,
            "result": self.result.as_ref().map(|result| result.to_json(self.document.folder())),
            "tab": self.tab,
            "task": self.task,
            "export": self.export,
        })
    }
}
