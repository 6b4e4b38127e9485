//! The graph's folder: what is in it, and names for what is added to it.

use std::fs::DirEntry;
use std::io::Write;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use flinders_graph::Pick;
use flinders_io::{Format, safe_name, temporary_in};
use flinders_job::{Error, PathPolicy, Result, bail};
use tempfile::NamedTempFile;

use crate::draft::{draft_path, graph_of_draft};

const IMAGE_EXTENSIONS: [&str; 8] = ["png", "jpg", "jpeg", "webp", "tga", "tif", "tiff", "bmp"];
/// Those of the other files that models refer to.
const COMPANION_EXTENSIONS: [&str; 5] = ["mtl", "bin", "gif", "ktx2", "avif"];

/// The picker that offers a file, by the file's extension.
pub(crate) fn purpose_of(path: &Path) -> Option<Pick> {
    let extension = path.extension()?.to_ascii_lowercase();
    match extension.to_str()? {
        "toml" => Some(Pick::Graphs),
        "csv" => Some(Pick::Tables),
        extension if IMAGE_EXTENSIONS.contains(&extension) => Some(Pick::Images),
        _ => Format::of_path(path).filter(|&format| format != Format::Abc).map(|_| Pick::Models),
    }
}

/// Those of all the files that can be dropped, but for models.
pub(crate) fn other_extensions() -> Vec<&'static str> {
    [&["toml", "csv"][..], &IMAGE_EXTENSIONS, &COMPANION_EXTENSIONS].concat()
}

/// `path` from `folder`, with forward slashes, as a graph has it.
pub(crate) fn relative(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// A message without `folder` at the start of its paths.
pub(crate) fn shortened(text: &str, folder: &Path) -> String {
    text.replace(&format!("{}{MAIN_SEPARATOR}", folder.display()), "")
}

/// Whether `name` has no folder in it, and is not that of a hidden file.
pub(crate) fn is_plain_name(name: &str) -> bool {
    !name.starts_with('.') && !name.contains(['/', '\\', ':'])
}

/// The files that a picker offers.
pub(crate) fn list(folder: &Path, wanted: Pick) -> Vec<String> {
    let files = files_below(folder).into_iter().filter(|path| is_offered(path, wanted));
    files.map(|path| relative(&path, folder)).collect()
}

/// The graphs that have unsaved work.
pub(crate) fn list_drafts(folder: &Path) -> Vec<String> {
    let graphs = files_below(folder).into_iter().filter_map(|path| graph_of_draft(&path));
    graphs.map(|path| relative(&path, folder)).collect()
}

/// The files in `folder` and three levels below it, by breadth-first search. Links are not followed.
fn files_below(folder: &Path) -> Vec<PathBuf> {
    const LEVELS: usize = 4;
    const MOST_ENTRIES: usize = 20_000;
    const SKIPPED: [&str; 2] = ["node_modules", "target"];

    let mut found = Vec::new();
    let mut folders = vec![folder.to_owned()];
    let mut seen = 0;
    for _ in 0..LEVELS {
        let level = std::mem::take(&mut folders);
        for entry in level.into_iter().flat_map(readable_entries).take(MOST_ENTRIES - seen) {
            seen += 1;
            let name = entry.file_name().to_string_lossy().into_owned();
            let Ok(file_type) = entry.file_type() else { continue };
            if file_type.is_file() {
                found.push(entry.path());
            } else if file_type.is_dir() && !name.starts_with('.') && !SKIPPED.contains(&name.as_str()) {
                folders.push(entry.path());
            }
        }
    }
    found.sort();
    found
}

fn readable_entries(folder: PathBuf) -> impl Iterator<Item = DirEntry> {
    std::fs::read_dir(folder).into_iter().flatten().flatten()
}

fn is_offered(path: &Path, wanted: Pick) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden && purpose_of(path) == Some(wanted) && (wanted != Pick::Graphs || has_nodes(path))
}

/// Tells a graph from other TOML files.
fn has_nodes(path: &Path) -> bool {
    const HEADER: &[u8] = b"[[node]]";
    let Ok(bytes) = std::fs::read(path) else { return false };
    flinders_io::decode_text(&bytes).windows(HEADER.len()).any(|window| window == HEADER)
}

/// `name` in `folder`, and then `name-2`, `name-3` and so on, with the number before the extension.
pub(crate) fn candidates(folder: &Path, name: &str) -> impl Iterator<Item = PathBuf> {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let numbered = (2..).map(move |copy| folder.join(format!("{stem}-{copy}{extension}")));
    std::iter::once(folder.join(name)).chain(numbered)
}

/// Whether nothing is at `path`, not even a broken link.
pub(crate) fn is_free(path: &Path) -> bool {
    path.symlink_metadata().is_err()
}

pub(crate) fn free_path(folder: &Path, name: &str) -> PathBuf {
    candidates(folder, name).find(|path| is_free(path)).unwrap_or_default()
}

/// Where a new graph goes. A name that has only a draft counts as free, and that draft is then taken up again.
pub(crate) fn new_graph_path(folder: &Path, stem: &str) -> PathBuf {
    free_path(folder, &format!("{stem}.toml"))
}

/// A path that has neither a graph nor a draft.
pub(crate) fn unused_graph_path(folder: &Path, name: &str) -> PathBuf {
    candidates(folder, name).find(|path| is_free(path) && is_free(&draft_path(path))).unwrap_or_default()
}

/// A name for a new folder that holds `model` and its companions.
pub(crate) fn free_folder(folder: &Path, model: &str) -> String {
    let stem = Path::new(model).file_stem().unwrap_or_default().to_string_lossy().replace('.', "_");
    relative(&free_path(folder, &safe_name(&stem, "model")), folder)
}

/// A file that is being copied into a folder. It is temporary until it is finished, and never replaces another.
pub(crate) struct IncomingFile {
    temporary: NamedTempFile,
    folder: PathBuf,
    name: String,
}

impl IncomingFile {
    pub fn new(folder: PathBuf, name: &str, paths: &PathPolicy) -> Result<Self> {
        if !is_plain_name(name) {
            bail!("`{name}` is not the plain name of a file");
        }
        let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
        let is_companion = COMPANION_EXTENSIONS.iter().any(|known| *known == extension);
        if !is_companion && purpose_of(Path::new(name)).is_none() {
            bail!("`{name}` is not a model, an image or a graph that flinders reads");
        }
        paths.check_write(&folder)?;
        let cannot_write = |error| Error::io("write in", &folder, &error);
        std::fs::create_dir_all(&folder).map_err(cannot_write)?;
        let temporary = temporary_in(&folder).map_err(cannot_write)?;
        Ok(Self { temporary, folder, name: name.to_owned() })
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.temporary.write_all(bytes).map_err(|error| Error::io("write", Path::new(&self.name), &error))
    }

    /// Gives it the first name that is free, unless a file with the same bytes comes before that. Returns the path.
    pub fn finish(self) -> Result<PathBuf> {
        // A graph whose name has a draft would open as that draft.
        let fits = |path: &PathBuf| {
            is_free(&draft_path(path)) && (is_free(path) || have_same_bytes(path, self.temporary.path()))
        };
        let path = candidates(&self.folder, &self.name).find(fits).unwrap_or_default();
        if !path.exists() {
            let persisted = self.temporary.persist_noclobber(&path);
            persisted.map_err(|failure| Error::io("write", &path, &failure.error))?;
        }
        Ok(path)
    }
}

fn have_same_bytes(first: &Path, second: &Path) -> bool {
    file_length(first) == file_length(second) && std::fs::read(first).ok() == std::fs::read(second).ok()
}

/// None for a link or a folder.
fn file_length(path: &Path) -> Option<u64> {
    let metadata = path.symlink_metadata().ok()?;
    metadata.is_file().then_some(metadata.len())
}
