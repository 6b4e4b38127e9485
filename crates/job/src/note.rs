//! Notes: warnings that come with a result.

use crate::text::printable;

/// A warning about a result. The `code` is stable; the `text` is for people.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Note {
    /// A word in snake case that scripts can match, such as `missing_texture`.
    pub code: &'static str,
    /// What happened, and what to do about it.
    pub text: String,
}

/// Notes in the order in which they were raised, each once.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    list: Vec<Note>,
}

impl Notes {
    /// Adds a note, unless the same one is there. Its text is made safe to print on one line.
    pub fn add(&mut self, code: &'static str, text: impl AsRef<str>) {
        let note = Note { code, text: printable(text.as_ref()) };
        if !self.list.contains(&note) {
            self.list.push(note);
        }
    }

    pub fn extend(&mut self, other: &Notes) {
        for note in &other.list {
            self.add(note.code, &note.text);
        }
    }

    pub fn has(&self, code: &str) -> bool {
        self.list.iter().any(|note| note.code == code)
    }

    pub fn as_slice(&self) -> &[Note] {
        &self.list
    }
}
