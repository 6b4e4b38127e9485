//! Atomic outputs: each goes to a temporary file, and they are renamed together once all are whole. Until then, an
//! error, a full disk, a cancellation or an interrupt leaves the old files as they were. Each rename is atomic, but a
//! process that is killed between two of them leaves some files new and some old.

use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use flinders_job::text::counted;
use flinders_job::{Context, Error, PathPolicy, Result, bail, locked};

use crate::disk::{BLOCK_SIZE, STANDARD, folder_of, folder_or_current, is_standard, temporary_in};
use crate::pattern::Pattern;

/// The temporary files of this process, for an interrupt to remove.
static PENDING: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Removes every unfinished output and ends the process with `code`. It waits for a commit that is under way.
pub fn abandon_outputs(code: i32) -> ! {
    // The lock is held until the exit, so that no thread starts another file.
    let pending = locked(&PENDING);
    for path in pending.iter() {
        _ = fs::remove_file(path);
    }
    std::process::exit(code)
}

/// Replaces a file at once, or not at all.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut staging = Staging::default();
    staging.write(path, |out| out.write_all(bytes))?;
    staging.commit()?;
    Ok(())
}

struct StagedFile {
    temporary: PathBuf,
    /// The path as it was asked for.
    path: PathBuf,
    /// The same, absolute and with links followed.
    target: PathBuf,
}

/// The outputs of one job. Dropping it without a [`commit`](Self::commit) removes them.
#[derive(Default)]
pub struct Staging {
    force: bool,
    paths: Arc<PathPolicy>,
    /// The job whose cancellation stops the writing.
    context: Context,
    inputs: BTreeSet<PathBuf>,
    targets: BTreeSet<PathBuf>,
    files: Vec<StagedFile>,
}

impl Staging {
    /// With `force`, an output may replace an input.
    pub fn new(force: bool, paths: Arc<PathPolicy>) -> Self {
        let mut staging = Self::default();
        staging.force = force;
        staging.paths = paths;
        staging
    }

    /// From here on, a write fails as soon as the job of `context` is cancelled, and so does the commit.
    pub fn cancel_with(&mut self, context: &Context) {
        self.context = context.clone();
    }

    /// Keeps a file that the job read from being replaced.
    pub fn protect(&mut self, input: &Path) {
        if let Ok(input) = input.canonicalize() {
            self.inputs.insert(input);
        }
    }

    /// Stages the file that `fill` writes.
    pub fn write(&mut self, path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        const BUFFER_SIZE: usize = 64 << 10;
        let temporary = self.reserve(path)?;
        let written = OpenOptions::new().write(true).open(temporary).and_then(|file| {
            let mut out =
                BufWriter::with_capacity(BUFFER_SIZE, CancellableFile { file, context: &self.context });
            fill(&mut out)?;
            out.flush()
        });
        // A cancellation comes out of `fill` as an I/O error, and must not be reported as one.
        self.context.check()?;
        written.map_err(|error| Error::io("write", path, &error))
    }

    /// Stages an empty file, and returns its temporary path.
    pub fn reserve(&mut self, path: &Path) -> Result<PathBuf> {
        let target = resolve_target(path).map_err(|error| error.in_file(path))?;
        self.paths.check_write(&target)?;
        // A file that accompanies a model is named after it, so that of standard output has the stem `-`.
        let belongs_to_standard = path.file_stem().is_some_and(|stem| stem == STANDARD);
        if belongs_to_standard && self.files.iter().any(|file| is_standard(&file.path)) {
            return Err(Error::new("this would be several files, and standard output takes one").usage());
        }
        if !self.targets.insert(target.clone()) {
            return Err(Error::new("two outputs of this job have this name").usage().in_file(path));
        }
        // The lock is taken before the file is made, so that an interrupt can't miss the file.
        let mut pending = locked(&PENDING);
        let temporary = create_temporary(folder_of(&target))
            .map_err(|error| Error::io("write in the folder of", path, &error))?;
        pending.insert(temporary.clone());
        self.files.push(StagedFile { temporary: temporary.clone(), path: path.to_owned(), target });
        Ok(temporary)
    }

    /// Points out the files that `pattern` stands for and that this job does not write, as a larger run leaves them.
    pub fn note_earlier_files(&self, pattern: &Pattern, context: &Context) {
        let mut files = pattern.existing_files();
        files.retain(|file| file.canonicalize().is_ok_and(|file| !self.targets.contains(&file)));
        if let Some(first) = files.first() {
            let text = format!(
                "left {} of an earlier run beside these, such as {}",
                counted(files.len(), "file"),
                first.display()
            );
            context.note("earlier_files", text);
        }
    }

    /// Puts every file in its place, and returns their paths.
    pub fn commit(self) -> Result<Vec<PathBuf>> {
        self.context.check()?;
        for file in &self.files {
            if !self.force && self.inputs.contains(&file.target) {
                let error = Error::new("this is an input of the job; --force writes over it");
                return Err(error.usage().in_file(&file.path));
            }
        }
        let mut pending = locked(&PENDING);
        for file in &self.files {
            file.put_in_place().map_err(|error| Error::io("write", &file.path, &error))?;
            pending.remove(&file.temporary);
        }
        Ok(self.files.iter().map(|file| file.path.clone()).collect())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let mut pending = locked(&PENDING);
        for file in &self.files {
            if pending.remove(&file.temporary) {
                _ = fs::remove_file(&file.temporary);
            }
        }
    }
}

impl StagedFile {
    fn put_in_place(&self) -> io::Result<()> {
        if !is_standard(&self.path) {
            if let Ok(replaced) = fs::metadata(&self.target) {
                fs::set_permissions(&self.temporary, replaced.permissions())?;
            }
            return fs::rename(&self.temporary, &self.target);
        }
        io::copy(&mut File::open(&self.temporary)?, &mut io::stdout())?;
        io::stdout().flush()?;
        fs::remove_file(&self.temporary)
    }
}

/// A file that takes a block at a time, and fails once the job is cancelled. So every writer that streams its output
/// can be cancelled without a check of its own.
struct CancellableFile<'a> {
    file: File,
    context: &'a Context,
}

impl Write for CancellableFile<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.context.check().map_err(io::Error::other)?;
        self.file.write(&bytes[..bytes.len().min(BLOCK_SIZE)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn create_temporary(folder: &Path) -> io::Result<PathBuf> {
    let (_file, path) = temporary_in(folder)?.keep()?;
    Ok(path)
}

/// Where the bytes for `path` must end up: an absolute path, with links followed.
pub fn resolve_target(path: &Path) -> Result<PathBuf> {
    if is_standard(path) {
        return Ok(std::env::temp_dir().join(STANDARD));
    }
    if let Ok(existing) = path.canonicalize() {
        if !existing.is_file() {
            let what = if existing.is_dir() { "a folder" } else { "not a regular file" };
            bail!("can't write it: it is {what}");
        }
        if fs::metadata(&existing).is_ok_and(|file| file.permissions().readonly()) {
            bail!("can't write it: it is read-only");
        }
        return Ok(existing);
    }
    let folder = folder_or_current(path);
    match (folder.canonicalize(), path.file_name()) {
        (Ok(found), Some(name)) if found.is_dir() => Ok(found.join(name)),
        _ => bail!("can't write it: there is no folder `{}`", folder.display()),
    }
}
