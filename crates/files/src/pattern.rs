//! Output paths that stand for many files: `{piece}` for each piece, `####` for each frame.

use std::ops::Range;
use std::path::{Path, PathBuf};

use flinders_job::Result;

use crate::disk::{folder_of, make_folder};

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
        if !self.has_frames() {
            return Ok(self.path().to_owned());
        }
        let path = self.frame_path(number);
        make_folder(folder_of(&path))?;
        Ok(path)
    }

    /// The path for a piece. Its folder is made if need be. Faces of no piece have a negative number, and go to `other`.
    pub fn piece(&self, number: i32) -> Result<PathBuf> {
        let name = if number < 0 { "other".to_owned() } else { number.to_string() };
        let path = self.piece_path(&name);
        make_folder(folder_of(&path))?;
        Ok(path)
    }

    /// The files on disk that it stands for, in order. There are none unless it has a placeholder.
    pub fn existing_files(&self) -> Vec<PathBuf> {
        let whole = self.path().to_string_lossy();
        let name_start = whole.len().saturating_sub(self.file_name().len());
        let start = whole.find(PIECE).or(self.frame_placeholder().map(|run| name_start + run.start));
        let Some((before, _)) = start.and_then(|start| whole.split_at_checked(start)) else {
            return Vec::new();
        };
        // The first placeholder may be in the name of a folder.
        let (folder, prefix) = before.split_at(before.rfind(std::path::is_separator).map_or(0, |at| at + 1));
        let entries = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
        let mut files = Vec::new();
        for entry in entries {
            let name = entry.file_name();
            let Some(rest) = name.to_str().and_then(|name| name.strip_prefix(prefix)) else { continue };
            let digits = rest.split(|letter: char| !letter.is_ascii_digit()).next().unwrap_or_default();
            let Ok(number) = digits.parse::<u32>() else { continue };
            files.push(if self.has_pieces() { self.piece_path(digits) } else { self.frame_path(number) });
        }
        files.retain(|file| file.is_file());
        files.sort();
        files.dedup();
        files
    }

    fn frame_path(&self, number: u32) -> PathBuf {
        let mut name = self.file_name();
        if let Some(placeholder) = self.frame_placeholder() {
            let width = placeholder.len();
            name.replace_range(placeholder, &format!("{number:0width$}"));
        }
        self.path().with_file_name(name)
    }

    fn piece_path(&self, name: &str) -> PathBuf {
        self.path().to_string_lossy().replace(PIECE, name).into()
    }

    /// The part of the name that all its files share. The textures beside them are named after it.
    pub fn stem(&self) -> String {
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
