//! The open graph: its text, its history, its file, and the draft that keeps unsaved work.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use flinders_graph::{Edit, Graph, edited};
use flinders_io::{Stamp, folder_of, read_file, read_text, write_file};
use flinders_job::{Error, Result, bail};
use serde_json::{Value, json};

use crate::draft::{Draft, DraftFile};
use crate::folder::unused_graph_path;
use crate::spelling::spelled_like;

const MOST_UNDO_STEPS: usize = 1000;

pub(crate) struct Document {
    pub path: PathBuf,
    pub graph: Graph,
    /// The graph as it was typed, with plain line ends.
    pub text: String,
    /// The file's text when it was last read or written, if there is a file.
    saved: Option<String>,
    /// What `text` is when nothing needs saving. It differs from `saved` in line endings, and for a new graph.
    clean: String,
    /// The file as it was last seen.
    stamp: Stamp,
    draft_file: DraftFile,
    undo_texts: VecDeque<String>,
    redo_texts: Vec<String>,
    /// The gesture that made the latest change.
    gesture: Option<String>,
    /// It was opened from a draft.
    is_restored: bool,
    /// The file has changed since `saved`.
    has_conflict: bool,
    /// Why the file or the draft can't be used.
    trouble: Option<String>,
}

fn read_if_exists(path: &Path) -> Result<Option<String>> {
    if path.exists() { Ok(Some(read_text(path)?)) } else { Ok(None) }
}

impl Document {
    /// Opens the graph at `path`, or its draft if it has one. With neither, it begins as the text `fresh`.
    pub fn open(path: PathBuf, fresh: &str) -> Result<Self> {
        let stamp = Stamp::of(&path);
        let on_disk = read_if_exists(&path)?;
        let draft = Draft::read(&path);
        let saved = match &draft {
            Some(draft) => draft.saved.clone(),
            None => on_disk.clone(),
        };
        let mut document = Self {
            draft_file: DraftFile::new(path.clone(), draft.clone()),
            path,
            graph: Graph::new(flinders::KINDS),
            text: String::new(),
            saved: saved.clone(),
            clean: String::new(),
            stamp,
            undo_texts: VecDeque::new(),
            redo_texts: Vec::new(),
            gesture: None,
            is_restored: draft.is_some(),
            has_conflict: on_disk.is_some() && saved != on_disk,
            trouble: None,
        };
        document.set_text(saved.as_deref().unwrap_or(fresh))?;
        document.clean = document.text.clone();
        if let Some(draft) = draft {
            document.undo_texts.push_back(document.clean.clone());
            document.set_text(&draft.text)?;
        }
        Ok(document)
    }

    pub fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    fn is_dirty(&self) -> bool {
        self.text != self.clean
    }

    /// Makes `text` the graph, without a step in the history.
    fn set_text(&mut self, text: &str) -> Result<()> {
        let parsed = Graph::parse(text, self.folder(), flinders::KINDS);
        self.graph = parsed.map_err(|error| error.in_file(&self.path))?;
        self.text = edited(text, &[])?;
        Ok(())
    }

    /// Writes the draft if there is unsaved work, and removes it if there is none.
    fn update_draft(&mut self) {
        self.trouble = None;
        if !self.is_dirty() {
            return self.draft_file.remove();
        }
        if self.draft_file.is_taken_by_another() {
            self.draft_file = DraftFile::new(unused_graph_path(self.folder(), &self.name()), None);
        }
        if let Err(error) =
            self.draft_file.write(Draft { text: self.text.clone(), saved: self.saved.clone() })
        {
            self.trouble = Some(format!("Unsaved work can't be kept safe: {}", error.cause()));
        } else if self.draft_file.graph != self.path {
            let name = self.draft_file.graph.file_name().unwrap_or_default().display();
            self.trouble = Some(format!(
                "Another editor has changed this graph too. Your unsaved work is kept as {name}"
            ));
        }
    }

    fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Makes all of the edits, or none.
    pub fn edit(&mut self, edits: &[Edit], gesture: Option<String>) -> Result<()> {
        self.change(&edited(&self.text, edits)?, gesture)
    }

    /// Makes `text` the graph, as a step to undo. Changes with one `gesture` are one step.
    pub fn change(&mut self, text: &str, gesture: Option<String>) -> Result<()> {
        let old = self.text.clone();
        self.set_text(text)?;
        if self.text == old {
            return Ok(());
        }
        let continues_gesture = gesture.is_some() && gesture == self.gesture;
        if !continues_gesture {
            self.undo_texts.push_back(old);
            while self.undo_texts.len() > MOST_UNDO_STEPS {
                self.undo_texts.pop_front();
            }
        }
        self.gesture = gesture;
        self.redo_texts.clear();
        self.update_draft();
        Ok(())
    }

    pub fn undo(&mut self) -> Result<()> {
        let Some(text) = self.undo_texts.pop_back() else { return Ok(()) };
        self.redo_texts.push(self.text.clone());
        self.step_to(&text)
    }

    pub fn redo(&mut self) -> Result<()> {
        let Some(text) = self.redo_texts.pop() else { return Ok(()) };
        self.undo_texts.push_back(self.text.clone());
        self.step_to(&text)
    }

    fn step_to(&mut self, text: &str) -> Result<()> {
        self.gesture = None;
        self.set_text(text)?;
        self.update_draft();
        Ok(())
    }

    /// Takes the file as it is on disk. That can be undone.
    pub fn revert(&mut self) -> Result<()> {
        let Some(text) = read_if_exists(&self.path)? else { bail!("{} has never been saved", self.name()) };
        self.change(&text, None)?;
        self.mark_clean(text);
        Ok(())
    }

    /// Records that the graph agrees with its file, whose text is `saved`.
    fn mark_clean(&mut self, saved: String) {
        self.saved = Some(saved);
        self.clean = self.text.clone();
        self.stamp = Stamp::of(&self.path);
        self.is_restored = false;
        self.has_conflict = false;
        self.gesture = None;
        self.update_draft();
    }

    /// Saves it in its own file, or as `other` in the same folder. Nothing is replaced that the editor has not seen.
    pub fn save(&mut self, other: Option<PathBuf>) -> Result<()> {
        let path = other.unwrap_or_else(|| self.path.clone());
        let on_disk = read_if_exists(&path)?;
        if on_disk.is_some() && path != self.path {
            return Err(Error::new("it exists, so it was not written over").in_file(&path));
        }
        if on_disk.is_some() && on_disk != self.saved {
            self.has_conflict = true;
            return Err(Error::new("it has changed on disk, so it was not written over").in_file(&path));
        }
        write_file(&path, &spelled_like(&self.text, &read_file(&self.path).unwrap_or_default()))?;
        self.draft_file.remove();
        self.draft_file = DraftFile::new(path.clone(), None);
        self.path = path;
        self.mark_clean(read_text(&self.path)?);
        Ok(())
    }

    /// Takes up a change of the file, unless there is unsaved work. Returns whether the file has changed.
    pub fn follow_disk(&mut self) -> bool {
        let stamp = Stamp::of(&self.path);
        if stamp == self.stamp {
            return false;
        }
        self.stamp = stamp;
        self.trouble = None;
        let on_disk = read_if_exists(&self.path).unwrap_or_default();
        self.has_conflict = on_disk.is_some() && on_disk != self.saved;
        if self.has_conflict && !self.is_dirty() {
            self.trouble = self.revert().err().map(|error| error.to_string());
        }
        true
    }

    pub fn to_json(&self) -> Value {
        let mut json = Value::Object(self.graph.outline());
        json["name"] = json!(self.name());
        json["has_file"] = json!(self.path.exists());
        json["is_dirty"] = json!(self.is_dirty() || self.saved.is_none());
        json["is_restored"] = json!(self.is_restored);
        json["has_conflict"] = json!(self.has_conflict);
        json["can_undo"] = json!(!self.undo_texts.is_empty());
        json["can_redo"] = json!(!self.redo_texts.is_empty());
        json["trouble"] = json!(self.trouble);
        json
    }
}
