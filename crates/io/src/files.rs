//! Whole files, whatever they hold.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use flinders_job::{Error, Result};
use serde::{Serialize, Serializer};

use crate::{Staging, decode_name, decode_text};

/// A file's size and time at some moment. It is taken before the file is read, so that a change meanwhile shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub path: PathBuf,
    state: Option<(u64, SystemTime)>,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let state = std::fs::metadata(path).and_then(|file| Ok((file.len(), file.modified()?))).ok();
        Self { path: path.to_owned(), state }
    }

    /// The same file as it is now.
    pub fn renewed(&self) -> Self {
        Self::of(&self.path)
    }

    /// For another process to compare. Nothing, if there was no such file.
    pub fn text(&self) -> Option<String> {
        let (length, time) = self.state?;
        Some(format!("{length} {}", time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos()))
    }
}

/// For cache keys. Serde's own forms would refuse a path that is not UTF-8, and a time before 1970.
impl Serialize for Stamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let state = self.state.map(|(length, time)| {
            let since_epoch = time.duration_since(UNIX_EPOCH).map_err(|earlier| earlier.duration());
            (length, since_epoch)
        });
        (self.path.as_os_str(), state).serialize(serializer)
    }
}

/// The bytes of a regular file. Anything else, such as a pipe, could make the read hang.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let metadata = std::fs::metadata(path).map_err(|error| Error::io("read", path, &error))?;
    if !metadata.is_file() {
        let what = if metadata.is_dir() { "a folder" } else { "not a regular file" };
        return Err(Error::new(format!("can't read it: it is {what}")).in_file(path));
    }
    let bytes = std::fs::read(path).map_err(|error| Error::io("read", path, &error))?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(
            Error::new("this is a Git LFS pointer, not the file itself; run `git lfs pull`").in_file(path)
        );
    }
    Ok(bytes)
}

/// A text file in any encoding.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode_name(&decode_text(&read_file(path)?)))
}

/// Replaces a file at once, or not at all.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut staging = Staging::default();
    staging.write(path, |out| out.write_all(bytes))?;
    staging.commit().map(drop)
}

pub fn make_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| Error::io("make", folder, &error))
}

/// The folder that holds `path`. It is empty for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// A hidden file that can become an output: it has the permissions of any other. An error holds only its cause, since
/// the library would add the file's name, which means nothing to the user.
pub fn temporary_in(folder: &Path) -> std::io::Result<tempfile::NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".flinders-").suffix(".tmp");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.tempfile_in(folder).map_err(|error| error.kind().into())
}
