//! The open graph: its text, its history, its file, and the draft that keeps unsaved work.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use flinders_graph::Graph;
use flinders_io::{Stamp, folder_of, read_file, read_text, write_file};
use flinders_job::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const MOST_STEPS: usize = 1000;

/// What is kept beside the graph's file while it has unsaved work.
#[derive(Serialize, Deserialize)]
struct Draft {
    text: String,
    saved: Option<String>,
}

pub(crate) struct Document {
    pub path: PathBuf,
    pub graph: Graph,
    text: String,
    /// The file's text when it was last read or written, if there is one.
    saved: Option<String>,
    /// The text that needs no saving.
    clean: String,
    stamp: Stamp,
    earlier: VecDeque<String>,
    later: Vec<String>,
    gesture: Option<String>,
    is_restored: bool,
    has_conflict: bool,
    /// Why the file or the draft can't be used.
    trouble: Option<String>,
}

fn read(path: &Path) -> Result<Option<String>> {
    path.exists().then(|| read_text(path)).transpose()
}

pub(crate) fn draft_path(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}.draft", path.file_name().unwrap_or_default().to_string_lossy()))
}

impl Document {
    /// Opens the graph at `path`, or its draft if it has one. With neither, it begins as `fresh`.
    pub fn open(path: PathBuf, fresh: &str) -> Result<Self> {
        let (stamp, on_disk, draft) = (Stamp::of(&path), read(&path)?, draft_path(&path));
        let draft = read_file(&draft)
            .ok()
            .filter(|_| !draft.is_symlink())
            .and_then(|bytes| serde_json::from_slice::<Draft>(&bytes).ok());
        let saved = draft.as_ref().map_or(on_disk.clone(), |draft| draft.saved.clone());
        let (graph, (text, clean, earlier, later, gesture, trouble)) =
            (Graph::new(flinders::KINDS), Default::default());
        let (is_restored, has_conflict) = (draft.is_some(), on_disk.is_some() && saved != on_disk);
        let mut document = Self {
            path,
            graph,
            text,
            saved,
            clean,
            stamp,
            earlier,
            later,
            gesture,
            is_restored,
            has_conflict,
            trouble,
        };
        document.take(document.saved.clone().as_deref().unwrap_or(fresh))?;
        document.clean = document.text.clone();
        if let Some(draft) = draft {
            document.earlier.push_back(document.clean.clone());
            document.take(&draft.text)?;
        }
        Ok(document)
    }

    pub fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    pub fn is_dirty(&self) -> bool {
        self.text != self.clean
    }

    fn take(&mut self, text: &str) -> Result<()> {
        self.graph =
            Graph::parse(text, self.folder(), flinders::KINDS).map_err(|error| error.in_file(&self.path))?;
        self.text = self.graph.text();
        Ok(())
    }

    fn keep_draft(&mut self) {
        let path = draft_path(&self.path);
        // A link in its place could lead out of the folder.
        if !self.is_dirty() || path.is_symlink() {
            _ = std::fs::remove_file(&path);
        }
        let draft = json!(Draft { text: self.text.clone(), saved: self.saved.clone() });
        let failure =
            self.is_dirty().then(|| write_file(&path, draft.to_string().as_bytes()).err()).flatten();
        self.trouble = failure.map(|error| format!("Unsaved work can't be kept safe: {}", error.cause()));
    }

    /// Makes `text` the graph, as a step to undo. Changes with one `gesture` are one step.
    pub fn change(&mut self, text: &str, gesture: Option<String>) -> Result<()> {
        let old = self.text.clone();
        self.take(text)?;
        if self.text != old {
            if gesture.is_none() || gesture != self.gesture {
                self.earlier.push_back(old);
                self.earlier.drain(..self.earlier.len().saturating_sub(MOST_STEPS));
            }
            (self.gesture, self.later) = (gesture, Vec::new());
            self.keep_draft();
        }
        Ok(())
    }

    pub fn undo(&mut self) -> Result<()> {
        let Some(text) = self.earlier.pop_back() else { return Ok(()) };
        self.later.push(self.text.clone());
        self.step_to(&text)
    }

    pub fn redo(&mut self) -> Result<()> {
        let Some(text) = self.later.pop() else { return Ok(()) };
        self.earlier.push_back(self.text.clone());
        self.step_to(&text)
    }

    fn step_to(&mut self, text: &str) -> Result<()> {
        self.gesture = None;
        self.take(text).map(|()| self.keep_draft())
    }

    /// Takes the file as it is on disk now. That can be undone.
    pub fn revert(&mut self) -> Result<()> {
        let on_disk = read(&self.path)?;
        self.change(on_disk.as_ref().unwrap_or(&self.clean.clone()), None)?;
        self.settle(on_disk);
        Ok(())
    }

    fn settle(&mut self, saved: Option<String>) {
        (self.saved, self.clean, self.stamp) = (saved, self.text.clone(), Stamp::of(&self.path));
        (self.is_restored, self.has_conflict, self.gesture) = (false, false, None);
        self.keep_draft();
    }

    /// Saves it in its own file, or as `other` in the same folder. Nothing is replaced that the editor has not seen.
    pub fn save(&mut self, other: Option<PathBuf>) -> Result<()> {
        let path = other.unwrap_or(self.path.clone());
        if read(&path)?.is_some_and(|on_disk| path != self.path || Some(&on_disk) != self.saved.as_ref()) {
            let cause = if path == self.path { "it has changed on disk" } else { "it exists" };
            self.has_conflict |= path == self.path;
            return Err(Error::new(format!("{cause}, so it was not written over")).in_file(&path));
        }
        let has_returns = self.saved.as_ref().is_some_and(|saved| saved.contains("\r\n"));
        let text = if has_returns { self.text.replace('\n', "\r\n") } else { self.text.clone() };
        write_file(&path, text.as_bytes())?;
        _ = std::fs::remove_file(draft_path(&std::mem::replace(&mut self.path, path)));
        self.settle(Some(text));
        Ok(())
    }

    /// Follows a change on disk, unless there is unsaved work. Returns whether there was one.
    pub fn follow_disk(&mut self) -> bool {
        let stamp = Stamp::of(&self.path);
        if stamp == std::mem::replace(&mut self.stamp, stamp.clone()) {
            return false;
        }
        self.trouble = None;
        self.has_conflict = read(&self.path).is_ok_and(|on_disk| on_disk.is_some() && on_disk != self.saved);
        if self.has_conflict && !self.is_dirty() {
            self.trouble = self.revert().err().map(|error| error.to_string());
        }
        true
    }

    pub fn to_json(&self) -> Value {
        let mut all = Value::Object(self.graph.outline());
        all["name"] = json!(self.path.file_name().unwrap_or_default().to_string_lossy());
        all["is_dirty"] = json!(self.is_dirty() || self.saved.is_none());
        all["is_restored"] = json!(self.is_restored);
        all["has_conflict"] = json!(self.has_conflict);
        all["can_undo"] = json!(!self.earlier.is_empty());
        all["can_redo"] = json!(!self.later.is_empty());
        all["trouble"] = json!(self.trouble);
        all
    }
}
