//! Output paths that stand for many files: `{piece}` for each piece, `####` for each frame.

use std::ops::Range;
use std::path::{Path, PathBuf};

use flinders_job::Result;

use crate::{folder_of, make_folder};

const PIECE: &str = "{piece}";

pub struct Pattern<'a>(pub &'a Path);

impl Pattern<'_> {
    fn file_name(&self) -> String {
        self.0.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The last run of `#` in the file's name. A single one before a digit or a letter is just part of the name.
    fn hashes(&self) -> Option<Range<usize>> {
        let name = self.file_name();
        let end = name.rfind('#')? + 1;
        let start = name[..end].trim_end_matches('#').len();
        (end - start > 1 || !name[end..].starts_with(char::is_alphanumeric)).then_some(start..end)
    }

    pub fn has_frames(&self) -> bool {
        self.hashes().is_some()
    }

    pub fn has_pieces(&self) -> bool {
        self.0.to_string_lossy().contains(PIECE)
    }

    /// The path for a frame. Its folder is made if need be, since many files want one of their own.
    pub fn frame(&self, number: u32) -> Result<PathBuf> {
        let Some(hashes) = self.hashes() else { return Ok(self.0.to_owned()) };
        let (mut name, width) = (self.file_name(), hashes.len());
        name.replace_range(hashes, &format!("{number:0width$}"));
        with_folder(self.0.with_file_name(name))
    }

    /// The path for a piece, likewise. Faces of no piece go to `other`.
    pub fn piece(&self, number: i32) -> Result<PathBuf> {
        let number = if number < 0 { "other".to_owned() } else { number.to_string() };
        with_folder(self.0.to_string_lossy().replace(PIECE, &number).into())
    }

    /// The name that all its files share, for the textures beside them.
    pub(crate) fn stem(&self) -> String {
        let stem =
            self.0.file_stem().unwrap_or_default().to_string_lossy().replace(PIECE, "").replace('#', "");
        safe_name(stem.trim_matches(['.', '_', '-']), "model")
    }
}

fn with_folder(path: PathBuf) -> Result<PathBuf> {
    make_folder(folder_of(&path)).map(|()| path)
}

/// A name from a file as one word that cannot steer a path or break a line.
pub fn safe_name(name: &str, fallback: &str) -> String {
    let safe: String =
        name.chars().take(60).map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' }).collect();
    if safe.is_empty() { fallback.to_owned() } else { safe }
}
