//! Finds the files that a model names. Only regular local files are opened, and no URL is fetched.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::Image;

use crate::images;
use crate::reading::Reading;

/// The regular file that `name` means, seen from `folder`. Names are often wrong in their slashes, escapes or letter
/// case, or are paths on the artist's machine, so each shorter tail of the path is tried too.
pub(crate) fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let plain = name.trim().trim_matches('"').replace('\\', "/");
    let unescaped = percent_encoding::percent_decode_str(&plain).decode_utf8_lossy().into_owned();
    [plain, unescaped].iter().find_map(|name| {
        // Two slashes start a network path, which Windows would go and fetch.
        if name.starts_with('/') && !name.starts_with("//") && Path::new(name).is_file() {
            return Some(name.into());
        }
        let steps: Vec<&str> =
            name.split('/').filter(|step| !step.is_empty() && !step.contains(':')).collect();
        let tails = (steps.len().saturating_sub(32)..steps.len()).map(|skip| steps[skip..].to_vec());
        tails.chain(steps.last().map(|file| vec!["textures", file])).find_map(|steps| walk(folder, &steps))
    })
}

fn walk(folder: &Path, steps: &[&str]) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for step in steps {
        path = if path.join(step).exists() {
            path.join(step)
        } else {
            let entries = std::fs::read_dir(&path).ok()?.flatten();
            entries
                .filter(|entry| entry.file_name().to_string_lossy().to_lowercase() == step.to_lowercase())
                .map(|entry| entry.path())
                .min()?
        };
    }
    path.is_file().then_some(path)
}

impl Reading<'_> {
    /// The texture that `name` means. One that is missing, or no image, is a note.
    pub fn texture(&mut self, folder: &Path, name: &str) -> Result<Option<Arc<Image>>> {
        let Some(path) = find(folder, name) else {
            self.context
                .note("missing_texture", format!("the texture `{name}` was not found; went on without it"));
            return Ok(None);
        };
        if let Err(error) = self.context.paths.check_companion(self.path, &path) {
            self.context
                .note("missing_texture", format!("went on without the texture `{name}`: {}", error.cause()));
            return Ok(None);
        }
        let bytes = if images::starts_like_an_image(&path) {
            self.read(&path).unwrap_or_default()
        } else {
            Vec::new()
        };
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        self.image(&stem, name, bytes).map_err(|error| error.in_file(&path))
    }

    /// `bytes` as an image called `name`. If they are none, a note says so of `origin`.
    pub fn image(&mut self, name: &str, origin: &str, bytes: Vec<u8>) -> Result<Option<Arc<Image>>> {
        let image = images::adopt(name, bytes, &self.context.limits)?;
        if image.is_none() {
            self.context.note(
                "missing_texture",
                format!("the texture `{origin}` is not a readable image; went on without it"),
            );
        }
        Ok(image.map(Arc::new))
    }
}
