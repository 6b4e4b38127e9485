//! The hidden file beside a graph that keeps its unsaved work.

use std::path::{Path, PathBuf};

use flinders_io::{read_file, write_file};
use flinders_job::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Draft {
    pub text: String,
    /// The file's text on which that work was based.
    pub saved: Option<String>,
}

/// Where the draft of the graph at `path` is kept.
pub(crate) fn draft_path(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.with_file_name(format!(".{name}.draft"))
}

/// The graph whose draft is at `path`, if that is one.
pub(crate) fn graph_of_draft(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?.strip_prefix('.')?.strip_suffix(".draft")?;
    Some(path.with_file_name(name))
}

impl Draft {
    pub fn read(graph: &Path) -> Option<Self> {
        let path = draft_path(graph);
        // A link could lead out of the folder.
        if path.is_symlink() {
            return None;
        }
        serde_json::from_slice(&read_file(&path).ok()?).ok()
    }
}

/// The draft that one document keeps. It never changes or removes what another editor has written.
pub(crate) struct DraftFile {
    /// The graph under whose name it is kept.
    pub graph: PathBuf,
    /// What this editor last read or wrote there.
    known: Option<Draft>,
}

impl DraftFile {
    pub fn new(graph: PathBuf, known: Option<Draft>) -> Self {
        Self { graph, known }
    }

    pub fn is_taken_by_another(&self) -> bool {
        Draft::read(&self.graph).is_some_and(|on_disk| Some(on_disk) != self.known)
    }

    pub fn write(&mut self, draft: Draft) -> Result<()> {
        let path = draft_path(&self.graph);
        // A link in its place could lead out of the folder.
        if path.is_symlink() {
            _ = std::fs::remove_file(&path);
        }
        write_file(&path, json!(draft).to_string().as_bytes())?;
        self.known = Some(draft);
        Ok(())
    }

    pub fn remove(&mut self) {
        if !self.is_taken_by_another() {
            _ = std::fs::remove_file(draft_path(&self.graph));
        }
        self.known = None;
    }
}
