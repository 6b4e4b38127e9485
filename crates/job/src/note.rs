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
pub struct Notes(Vec<Note>);

impl Notes {
    pub fn add(&mut self, code: &'static str, text: impl AsRef<str>) {
        let note = Note { code, text: printable(text.as_ref()) };
        if !self.0.contains(&note) {
            self.0.push(note);
        }
    }

    pub fn extend(&mut self, other: &Notes) {
        other.0.iter().for_each(|note| self.add(note.code, &note.text));
    }

    pub fn has(&self, code: &str) -> bool {
        self.0.iter().any(|note| note.code == code)
    }

    pub fn as_slice(&self) -> &[Note] {
        &self.0
    }
}
