//! Outputs go to temporary files, and are renamed together once all are whole. Until then, an error, a full disk or
//! an interrupt leaves the old files as they were.

use std::collections::BTreeSet;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use flinders_job::{Error, PathPolicy, Result, bail, locked};

use crate::{folder_of, temporary_in};

/// The path that stands for standard input or output.
pub const STANDARD: &str = "-";

/// The temporary files of this process, for an interrupt to remove.
static PENDING: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn pending() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    locked(&PENDING)
}

/// Removes every unfinished output and ends the process with `code`. It waits for a commit that is under way.
pub fn abandon_outputs(code: i32) -> ! {
    let pending = pending();
    pending.iter().for_each(|path| _ = std::fs::remove_file(path));
    std::process::exit(code)
}

struct Staged {
    temporary: PathBuf,
    /// As it was asked for, and with links followed.
    path: PathBuf,
    target: PathBuf,
}

/// The outputs of one job.
#[derive(Default)]
pub struct Staging {
    force: bool,
    fence: Arc<PathPolicy>,
    inputs: BTreeSet<PathBuf>,
    targets: BTreeSet<PathBuf>,
    files: Vec<Staged>,
}

impl Staging {
    /// With `force`, an output may replace an input.
    pub fn new(force: bool, fence: Arc<PathPolicy>) -> Self {
        let mut staging = Self::default();
        (staging.force, staging.fence) = (force, fence);
        staging
    }

    /// Guards a file that the job read.
    pub fn protect(&mut self, input: &Path) {
        self.inputs.extend(input.canonicalize());
    }

    /// Stages the file that `fill` writes.
    pub fn write(
        &mut self,
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
    ) -> Result<()> {
        let temporary = self.reserve(path)?;
        let write = || {
            let mut out =
                BufWriter::with_capacity(1 << 16, std::fs::OpenOptions::new().write(true).open(temporary)?);
            fill(&mut out)?;
            out.flush()
        };
        write().map_err(|error| Error::io("write", path, &error))
    }

    /// Stages an empty file, and returns where it is for now.
    pub fn reserve(&mut self, path: &Path) -> Result<PathBuf> {
        let target = target(path).map_err(|error| error.in_file(path))?;
        self.fence.check_write(&target)?;
        if self.files.iter().any(|file| file.path == Path::new(STANDARD))
            && path.file_stem().is_some_and(|stem| stem == STANDARD)
        {
            return Err(Error::new("this would be several files, and standard output takes one").usage());
        }
        if !self.targets.insert(target.clone()) {
            return Err(Error::new("two outputs of this job have this name").usage().in_file(path));
        }
        let mut pending = pending();
        let made = temporary_in(folder_of(&target)).and_then(|file| Ok(file.keep()?.1));
        let temporary = made.map_err(|error| Error::io("write in the folder of", path, &error))?;
        pending.insert(temporary.clone());
        self.files.push(Staged { temporary: temporary.clone(), path: path.to_owned(), target });
        Ok(temporary)
    }

    /// Puts every file in its place, and returns their paths.
    pub fn commit(self) -> Result<Vec<PathBuf>> {
        if let Some(file) = self.files.iter().find(|file| !self.force && self.inputs.contains(&file.target)) {
            return Err(Error::new("this is an input of the job; --force writes over it")
                .usage()
                .in_file(&file.path));
        }
        let mut pending = pending();
        for Staged { temporary, path, target } in &self.files {
            let print = || {
                std::io::copy(&mut std::fs::File::open(temporary)?, &mut std::io::stdout())
                    .and_then(|_| std::io::stdout().flush())
            };
            let done = if path == Path::new(STANDARD) {
                print().and(std::fs::remove_file(temporary))
            } else {
                std::fs::rename(temporary, target)
            };
            done.map_err(|error| Error::io("write", path, &error))?;
            pending.remove(temporary);
        }
        Ok(self.files.iter().map(|file| file.path.clone()).collect())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let mut pending = pending();
        for file in self.files.iter().filter(|file| pending.remove(&file.temporary)) {
            _ = std::fs::remove_file(&file.temporary);
        }
    }
}

/// Where the bytes for `path` must end up.
pub(crate) fn target(path: &Path) -> Result<PathBuf> {
    if path == Path::new(STANDARD) {
        return Ok(std::env::temp_dir().join(STANDARD));
    }
    if let Ok(existing) = path.canonicalize() {
        if !existing.is_file() {
            bail!(
                "can't write it: it is {}",
                if existing.is_dir() { "a folder" } else { "not a regular file" }
            );
        }
        return Ok(existing);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    match (folder.canonicalize(), path.file_name()) {
        (Ok(found), Some(name)) if found.is_dir() => Ok(found.join(name)),
        _ => bail!("can't write it: there is no folder `{}`", folder.display()),
    }
}
