//! Finds and reads the files that a model names. Only regular local files are opened, and no URL is fetched.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::Image;

use crate::files::Stamp;
use crate::images;
use crate::reading::Reading;

/// The regular file that `name` means, seen from `folder`. Names are often wrong in their slashes, percent escapes or
/// letter case, so those don't count.
pub(crate) fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let name = name.trim().trim_matches('"').replace('\\', "/");
    find_by_tails(folder, &name).or_else(|| {
        let unescaped = percent_encoding::percent_decode_str(&name).decode_utf8_lossy();
        find_by_tails(folder, &unescaped)
    })
}

/// A name is often a path on the artist's machine. So each shorter tail of it is tried too, and last its file name in
/// a folder `textures`.
fn find_by_tails(folder: &Path, name: &str) -> Option<PathBuf> {
    const MOST_COMPONENTS: usize = 32;
    // Two slashes start a network path, which Windows would go and fetch.
    if name.starts_with('/') && !name.starts_with("//") && Path::new(name).is_file() {
        return Some(name.into());
    }
    // A colon marks a drive or a URL's scheme.
    let components: Vec<&str> =
        name.split('/').filter(|component| !component.is_empty() && !component.contains(':')).collect();
    for first in components.len().saturating_sub(MOST_COMPONENTS)..components.len() {
        if let Some(path) = find_in_any_case(folder, &components[first..]) {
            return Some(path);
        }
    }
    find_in_any_case(folder, &["textures", components.last()?])
}

fn find_in_any_case(folder: &Path, components: &[&str]) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for component in components {
        let exact = path.join(component);
        path = if exact.exists() { exact } else { entry_in_any_case(&path, component)? };
    }
    path.is_file().then_some(path)
}

/// Of several entries that match, it takes the least, since a folder lists them in no fixed order.
fn entry_in_any_case(folder: &Path, name: &str) -> Option<PathBuf> {
    let wanted = name.to_lowercase();
    let entries = std::fs::read_dir(folder).ok()?.flatten();
    let matching = entries.filter(|entry| entry.file_name().to_string_lossy().to_lowercase() == wanted);
    matching.map(|entry| entry.path()).min()
}

impl Reading<'_> {
    /// The texture that `name` means. One that is missing, forbidden or no image gives a note, not an error.
    pub fn texture(&mut self, folder: &Path, name: &str) -> Result<Option<Arc<Image>>> {
        self.context.check()?;
        let Some(path) = find(folder, name) else {
            self.await_file(folder, name);
            self.note_missing_texture(format!("the texture `{name}` was not found; went on without it"));
            return Ok(None);
        };
        if let Err(error) = self.context.paths.check_companion(self.path, &path) {
            self.note_missing_texture(format!("went on without the texture `{name}`: {}", error.cause()));
            return Ok(None);
        }
        let bytes = if images::starts_like_an_image(&path) {
            self.read(&path).unwrap_or_default()
        } else {
            Vec::new()
        };
        // The read may have failed because the job was cancelled.
        self.context.check()?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        self.image(&stem, name, bytes).map_err(|error| error.in_file(&path))
    }

    /// `bytes` as an image called `name`. If they are none, a note says so of `origin`, which is the model's name for
    /// them. It fails if the job is cancelled, so the bytes of a read that was cut short never give that note.
    pub fn image(&mut self, name: &str, origin: &str, bytes: Vec<u8>) -> Result<Option<Arc<Image>>> {
        self.context.check()?;
        let image = images::adopt(name, bytes, &self.context.limits)?;
        if image.is_none() {
            self.note_missing_texture(format!(
                "the texture `{origin}` is not a readable image; went on without it"
            ));
        }
        Ok(image.map(Arc::new))
    }

    /// Records the likely places of a file that was not found, so that the model is read again once it is there.
    pub fn await_file(&mut self, folder: &Path, name: &str) {
        let name = name.trim().trim_matches('"').replace('\\', "/");
        let components: Vec<&str> = name.split('/').filter(|component| !component.contains(':')).collect();
        let Some(file_name) = components.last().filter(|last| !last.trim_matches('.').is_empty()) else {
            return;
        };
        let as_named = components.iter().fold(folder.to_owned(), |path, component| path.join(component));
        let places = [as_named, folder.join(file_name), folder.join("textures").join(file_name)];
        self.files.extend(places.iter().filter(|place| !place.exists()).map(|place| Stamp::of(place)));
    }

    fn note_missing_texture(&self, text: String) {
        self.context.note("missing_texture", text);
    }
}
