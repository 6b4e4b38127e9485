//! Which files a job may touch.

use std::path::{Component, Path, PathBuf};

use crate::{Error, Result};

/// By default there is none, and every file is allowed.
#[derive(Clone, Debug, Default)]
pub struct PathPolicy {
    folders: Vec<PathBuf>,
    /// Files outside the folders that may be read.
    readable: Vec<PathBuf>,
}

/// Where `path` leads once its links are followed. Its end need not exist.
fn resolved(path: &Path) -> Option<PathBuf> {
    let whole = std::path::absolute(path).ok()?;
    let existing = whole.ancestors().find(|start| start.symlink_metadata().is_ok())?;
    let rest = whole.strip_prefix(existing).ok()?;
    let is_plain = rest.components().all(|step| matches!(step, Component::Normal(_)));
    Some(existing.canonicalize().ok().filter(|_| is_plain)?.join(rest))
}

impl PathPolicy {
    /// Allows all that is below `folders`, and reading the `readable` files.
    pub fn new(folders: &[PathBuf], readable: &[PathBuf]) -> Self {
        let resolve = |path: &PathBuf| resolved(path).unwrap_or_else(|| path.clone());
        Self {
            folders: folders.iter().map(resolve).collect(),
            readable: readable.iter().map(resolve).collect(),
        }
    }

    fn check(&self, path: &Path, is_also_allowed: impl Fn(&Path) -> bool) -> Result<()> {
        let is_inside = |real: PathBuf| {
            self.folders.iter().any(|folder| real.starts_with(folder)) || is_also_allowed(&real)
        };
        if self.folders.is_empty() || resolved(path).is_some_and(is_inside) {
            return Ok(());
        }
        Err(Error::new("it is outside the graph's folder; start the editor with --allow FOLDER to use it")
            .in_file(path))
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
            resolved(model).is_some_and(|model| model.parent().is_some_and(|own| real.starts_with(own)))
        })
    }
}
