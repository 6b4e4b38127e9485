//! The graph's folder: what is in it, and names for what is added to it.

use std::path::{Path, PathBuf};

use flinders_graph::Pick;
use flinders_io::{Format, safe_name, temporary_in};
use flinders_job::{Error, PathPolicy, Result, bail};
use tempfile::NamedTempFile;

const IMAGES: [&str; 8] = ["png", "jpg", "jpeg", "webp", "tga", "tif", "tiff", "bmp"];
/// What models refer to, besides images.
const COMPANIONS: [&str; 5] = ["mtl", "bin", "gif", "ktx2", "avif"];

/// What a file is for, by its name.
pub(crate) fn use_of(path: &Path) -> Option<Pick> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "toml" => Some(Pick::Graphs),
        "csv" => Some(Pick::Tables),
        extension if IMAGES.contains(&extension) => Some(Pick::Images),
        _ => Format::of_path(path).map(|_| Pick::Models),
    }
}

/// With forward slashes, as a graph has it.
pub(crate) fn relative(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The files for `wanted` in `folder` and three levels below it. Links are not followed.
pub(crate) fn list(folder: &Path, wanted: Pick) -> Vec<String> {
    const MOST_ENTRIES: usize = 20_000;
    let (mut found, mut folders, mut seen) = (Vec::new(), vec![folder.to_owned()], 0);
    for _ in 0..4 {
        let entries =
            std::mem::take(&mut folders).into_iter().flat_map(std::fs::read_dir).flatten().flatten();
        for entry in entries.take(MOST_ENTRIES - seen) {
            seen += 1;
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            let is_wanted = || use_of(&path) == Some(wanted) && (wanted != Pick::Graphs || is_graph(&path));
            match entry.file_type() {
                _ if name.starts_with('.') || ["node_modules", "target"].contains(&name.as_str()) => {}
                Ok(kind) if kind.is_dir() => folders.push(path),
                Ok(kind) if kind.is_file() && is_wanted() => found.push(relative(&path, folder)),
                _ => {}
            }
        }
    }
    found.sort();
    found
}

fn is_graph(path: &Path) -> bool {
    std::fs::read(path)
        .is_ok_and(|bytes| flinders_io::decode_text(&bytes).windows(8).any(|word| word == b"[[node]]"))
}

/// `name` in `folder`, and then `name-2`, `name-3`, each before the extension.
pub(crate) fn candidates(folder: &Path, name: &str) -> impl Iterator<Item = PathBuf> {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    (1..).map(move |copy| {
        folder.join(if copy == 1 { name.to_owned() } else { format!("{stem}-{copy}{extension}") })
    })
}

pub(crate) fn free_path(folder: &Path, name: &str) -> PathBuf {
    candidates(folder, name).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// A name for a new folder that holds `model` and its companions.
pub(crate) fn free_folder(folder: &Path, model: &str) -> String {
    let stem = Path::new(model).file_stem().unwrap_or_default().to_string_lossy().replace('.', "_");
    relative(&free_path(folder, &safe_name(&stem, "model")), folder)
}

/// A file on its way into a folder. It never replaces another.
pub(crate) struct Arrival {
    pub file: NamedTempFile,
    folder: PathBuf,
    name: String,
}

impl Arrival {
    pub fn new(folder: PathBuf, name: &str, fence: &PathPolicy) -> Result<Self> {
        let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
        if name.starts_with('.') || name.contains(['/', '\\', ':']) {
            bail!("`{name}` is not the plain name of a file");
        }
        if use_of(Path::new(name)).is_none() && !COMPANIONS.iter().any(|known| *known == extension) {
            bail!("`{name}` is not a model, an image or a graph that flinders reads");
        }
        fence.check_write(&folder)?;
        let file = std::fs::create_dir_all(&folder).and_then(|()| temporary_in(&folder));
        Ok(Self {
            file: file.map_err(|error| Error::io("write in", &folder, &error))?,
            folder,
            name: name.to_owned(),
        })
    }

    /// Gives it the first name that is free, unless a file with the same bytes comes before that.
    pub fn settle(self) -> Result<PathBuf> {
        let length =
            |path: &Path| path.symlink_metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
        let own = self.file.path();
        let is_same =
            |path: &Path| length(path) == length(own) && std::fs::read(path).ok() == std::fs::read(own).ok();
        let path = candidates(&self.folder, &self.name)
            .find(|path| path.symlink_metadata().is_err() || is_same(path))
            .unwrap_or_default();
        if !path.exists() {
            self.file.persist_noclobber(&path).map_err(|error| Error::io("write", &path, &error.error))?;
        }
        Ok(path)
    }
}
