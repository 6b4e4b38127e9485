//! Output paths that stand for many files: `{piece}` for each piece, `####` for each frame.

use std::ops::Range;
use std::path::{Path, PathBuf};

use flinders_job::Result;

use crate::files::{folder_of, make_folder};

const PIECE: &str = "{piece}";

/// An output path, which may hold placeholders.
pub struct Pattern<'a>(pub &'a Path);

impl Pattern<'_> {
    pub fn has_frames(&self) -> bool {
        self.frame_placeholder().is_some()
    }

    pub fn has_pieces(&self) -> bool {
        self.path().to_string_lossy().contains(PIECE)
    }

    /// The path for a frame. Its folder is made if need be, since a sequence usually gets a folder of its own.
    pub fn frame(&self, number: u32) -> Result<PathBuf> {
        let Some(placeholder) = self.frame_placeholder() else { return Ok(self.path().to_owned()) };
        let width = placeholder.len();
        let mut name = self.file_name();
        name.replace_range(placeholder, &format!("{number:0width$}"));
        let path = self.path().with_file_name(name);
        make_folder(folder_of(&path))?;
        Ok(path)
    }

    /// The path for a piece. Its folder is made if need be. Faces of no piece have a negative number, and go to `other`.
    pub fn piece(&self, number: i32) -> Result<PathBuf> {
        let name = if number < 0 { "other".to_owned() } else { number.to_string() };
        let path = PathBuf::from(self.path().to_string_lossy().replace(PIECE, &name));
        make_folder(folder_of(&path))?;
        Ok(path)
    }

    /// The part of the name that all its files share. The textures beside them are named after it.
    pub(crate) fn stem(&self) -> String {
        let stem = self.path().file_stem().unwrap_or_default().to_string_lossy();
        let without_placeholders = stem.replace(PIECE, "").replace('#', "");
        safe_name(without_placeholders.trim_matches(['.', '_', '-']), "model")
    }

    fn path(&self) -> &Path {
        self.0
    }

    fn file_name(&self) -> String {
        self.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The last run of `#` in the file's name. A single one before a digit or a letter, as in `bolt#2`, is just part
    /// of the name.
    fn frame_placeholder(&self) -> Option<Range<usize>> {
        let name = self.file_name();
        let end = name.rfind('#')? + 1;
        let start = name[..end].trim_end_matches('#').len();
        let is_part_of_name = end - start == 1 && name[end..].starts_with(char::is_alphanumeric);
        if is_part_of_name { None } else { Some(start..end) }
    }
}

/// A name from a file as one word, which can neither change the folder of a path nor break a line.
pub fn safe_name(name: &str, fallback: &str) -> String {
    const MOST_CHARACTERS: usize = 60;
    if name.is_empty() {
        return fallback.to_owned();
    }
    let safe =
        |character: char| if character.is_alphanumeric() || character == '-' { character } else { '_' };
    name.chars().take(MOST_CHARACTERS).map(safe).collect()
}
