//! Reads whole files, whatever they hold, and tells when one has changed.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use flinders_job::{Context, Error, Result};
use serde::{Serialize, Serializer};

use crate::scan::{decode_name, decode_text};

/// The path that stands for standard input or output.
pub const STANDARD: &str = "-";

/// The most bytes that are read or written between two checks for cancellation.
pub const BLOCK_SIZE: usize = 4 << 20;

/// A file's size and time at some moment. It is taken before the file is read, so that a change meanwhile shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub path: PathBuf,
    /// `None` if there was no such file.
    state: Option<FileState>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct FileState {
    length: u64,
    modified: SystemTime,
}

impl FileState {
    fn of(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        Ok(Self { length: metadata.len(), modified: metadata.modified()? })
    }
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        Self { path: path.to_owned(), state: FileState::of(path).ok() }
    }

    /// The same file as it is now.
    pub fn renewed(&self) -> Self {
        Self::of(&self.path)
    }

    /// The size and the time, for another process to compare. `None` if there was no such file.
    pub fn text(&self) -> Option<String> {
        let FileState { length, modified } = self.state?;
        let nanoseconds = modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        Some(format!("{length} {nanoseconds}"))
    }
}

/// For cache keys. Serde's own forms would refuse a path that is not UTF-8, and a time before 1970.
impl Serialize for Stamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let state = self.state.map(|FileState { length, modified }| {
            let since_epoch = modified.duration_since(UNIX_EPOCH).map_err(|earlier| earlier.duration());
            (length, since_epoch)
        });
        (self.path.as_os_str().as_encoded_bytes(), state).serialize(serializer)
    }
}

/// [`read_file_with`], for a caller that can't be cancelled.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_file_with(path, &Context::default())
}

/// The bytes of a regular file. Anything else, such as a pipe, is refused, since it could make the read hang.
pub fn read_file_with(path: &Path, context: &Context) -> Result<Vec<u8>> {
    let unreadable = |error: io::Error| Error::io("read", path, &error);
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        let what = if metadata.is_dir() { "a folder" } else { "not a regular file" };
        return Err(Error::new(format!("can't read it: it is {what}")).in_file(path));
    }
    let file = File::open(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(metadata.len() as usize).map_err(|error| unreadable(error.into()))?;
    read_in_blocks(file, &mut bytes, context, unreadable)?;
    if bytes.starts_with(b"version https://git-lfs") {
        let error = Error::new("this is a Git LFS pointer, not the file itself; run `git lfs pull`");
        return Err(error.in_file(path));
    }
    Ok(bytes)
}

/// Appends all of `source` to `bytes`, unless the job is cancelled first. `describe` words a fault of the source.
pub fn read_in_blocks(
    mut source: impl Read,
    bytes: &mut Vec<u8>,
    context: &Context,
    describe: impl Fn(io::Error) -> Error,
) -> Result<()> {
    loop {
        context.check()?;
        let length = source.by_ref().take(BLOCK_SIZE as u64).read_to_end(bytes).map_err(&describe)?;
        if length < BLOCK_SIZE {
            return Ok(());
        }
    }
}

/// A text file in UTF-8, UTF-16 or Latin-1.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read_file(path)?;
    Ok(decode_name(&decode_text(&bytes)))
}

pub fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|error| Error::io("make", folder, &error))
}

/// Whether `path` stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new(STANDARD)
}

/// The folder that holds `path`. It is empty for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// The folder that holds `path`, in a form that can be opened: `.` for a bare name.
pub fn folder_or_current(path: &Path) -> &Path {
    let folder = folder_of(path);
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// A hidden file that can become an output: it has the permissions of any other. An error holds only its cause, since
/// the library would add the file's name, which means nothing to the user.
pub fn temporary_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".flinders-").suffix(".tmp");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.tempfile_in(folder).map_err(|error| error.kind().into())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use flinders_job::Key;

    use super::*;

    #[test]
    fn times_before_and_after_1970_give_different_keys() {
        let key = |modified| {
            let state = Some(FileState { length: 1, modified });
            Key::default().with(Stamp { path: "a.obj".into(), state })
        };
        let second = Duration::from_secs(1);
        assert_ne!(key(UNIX_EPOCH - second), key(UNIX_EPOCH + second));
        assert_ne!(key(UNIX_EPOCH - second), key(UNIX_EPOCH - 2 * second));
    }
}
