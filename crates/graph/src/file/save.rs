//! The text of a graph that is saved in another folder. Its paths are rewritten to lead to the same files.

use std::path::{Path, PathBuf};

use flinders_files::folder_of;

use super::graph::Graph;
use super::tables::table_at_mut;
use crate::read::syntax::plain_texts;

impl Graph {
    /// The graph's text, with its paths as a file in `folder` needs them.
    pub fn to_toml(&self, folder: &Path) -> String {
        let mut document = self.document.clone();
        for member in self.members() {
            let Some(table) = table_at_mut(&mut document, member.place) else { continue };
            for param in member.kind.params {
                if let Some(item) = table.get_mut(param.key)
                    && let Some(old_path) = item.as_str()
                    && param.is_file(old_path)
                {
                    let new_path = relative_path(&self.folder.join(old_path), folder);
                    // Replacing a value drops the comment after it.
                    if new_path != old_path {
                        *item = toml_edit::value(new_path);
                    }
                } else if let Some(item) = table.get_mut(param.key)
                    && let Some(Ok(names)) = item.as_value().map(plain_texts)
                    && names.iter().any(|name| param.file_in(name).is_some())
                {
                    let moved = |file: &str| relative_path(&self.folder.join(file), folder);
                    let new_names = param.with_files(&names.join(","), moved);
                    if new_names != names.join(",") {
                        *item = toml_edit::value(new_names);
                    }
                }
            }
        }
        document.to_string()
    }
}

/// `path` as seen from `folder`, where both are relative to the current folder.
fn relative_path(path: &Path, folder: &Path) -> String {
    if folder.as_os_str().is_empty() {
        return path.to_string_lossy().into_owned();
    }
    let base = real_folder(folder);
    let target = real_folder(folder_of(path)).join(path.file_name().unwrap_or_default());
    // No relative path leads from one drive to another.
    let share_a_root = base.components().next() == target.components().next();
    let relative = if share_a_root { pathdiff::diff_paths(&target, &base) } else { None };
    relative.unwrap_or(target).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The absolute path of `folder`. If it exists, its links are followed, because `..` starts from where they lead.
fn real_folder(folder: &Path) -> PathBuf {
    // The dot makes an empty path mean the current folder.
    let canonical = Path::new(".").join(folder).canonicalize();
    canonical.or_else(|_| std::path::absolute(folder)).unwrap_or_default()
}
