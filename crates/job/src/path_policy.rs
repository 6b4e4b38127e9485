//! Which files a job may touch. The editor confines its jobs, because a graph can come from anyone.
//!
//! Paths are compared after their links are followed, so neither a link nor `..` leads out of an allowed folder.

use std::path::{Component, Path, PathBuf};

use crate::error::{Error, Result};

/// The folders and files that a job is confined to. The default has none, and allows every file.
#[derive(Clone, Debug, Default)]
pub struct PathPolicy {
    folders: Vec<PathBuf>,
    /// Files outside the folders that may be read.
    readable: Vec<PathBuf>,
}

impl PathPolicy {
    /// Allows all that is below `folders`, and reading the `readable` files.
    pub fn new(folders: &[PathBuf], readable: &[PathBuf]) -> Self {
        let resolve = |path: &PathBuf| real_path(path).unwrap_or_else(|| path.clone());
        Self {
            folders: folders.iter().map(resolve).collect(),
            readable: readable.iter().map(resolve).collect(),
        }
    }

    pub fn check_write(&self, path: &Path) -> Result<()> {
        self.check(path, |_| false)
    }

    pub fn check_read(&self, path: &Path) -> Result<()> {
        self.check(path, |real| self.readable.iter().any(|file| file == real))
    }

    /// For a file that `model` names, such as a texture. It may also lie below the model's own folder.
    pub fn check_companion(&self, model: &Path, path: &Path) -> Result<()> {
        self.check(path, |real| {
            let Some(model) = real_path(model) else { return false };
            model.parent().is_some_and(|folder| real.starts_with(folder))
        })
    }

    /// Fails unless `path` really lies in one of the folders, or `is_exception` holds for where it really lies.
    fn check(&self, path: &Path, is_exception: impl Fn(&Path) -> bool) -> Result<()> {
        if self.folders.is_empty() {
            return Ok(());
        }
        if let Some(real) = real_path(path)
            && (self.folders.iter().any(|folder| real.starts_with(folder)) || is_exception(&real))
        {
            return Ok(());
        }
        let cause = "it is outside the graph's folder; start the editor with --allow FOLDER to use it";
        Err(Error::new(cause).in_file(path))
    }
}

/// Where `path` leads once its links are followed, if that can be told. Its end need not exist.
fn real_path(path: &Path) -> Option<PathBuf> {
    let absolute = std::path::absolute(path).ok()?;
    let existing = absolute.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let missing = absolute.strip_prefix(existing).ok()?;
    // A `..` after a folder that does not exist yet could lead anywhere.
    if !missing.components().all(|component| matches!(component, Component::Normal(_))) {
        return None;
    }
    Some(existing.canonicalize().ok()?.join(missing))
}
