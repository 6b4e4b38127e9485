//! A job of a batch together with its picture, and the digest that tells whether it has changed.

use std::path::{Path, PathBuf};

use flinders_job::Key;

use super::plan::Job;

/// The width and the height of each job's picture.
pub const TILE_SIZE: [u32; 2] = [320, 240];

pub struct Task<'a> {
    pub job: &'a Job,
    /// A digest of all that it depends on, other than the files that it reads.
    pub digest: String,
    /// Where its tile of the contact sheet goes.
    pub picture: Option<PathBuf>,
}

impl<'a> Task<'a> {
    /// Without a `picture_folder`, it makes no picture.
    pub fn new(job: &'a Job, graph_text: &str, picture_folder: Option<&Path>) -> Self {
        let digest = Key::default()
            .with(env!("CARGO_PKG_VERSION"))
            .with(graph_text)
            .with(&job.arguments)
            .with(picture_folder.is_some());
        let picture_name = format!("{}.png", Key::default().with(job.out.as_os_str()));
        Self {
            job,
            digest: digest.to_string(),
            picture: picture_folder.map(|folder| folder.join(picture_name)),
        }
    }

    /// The arguments of its `flinders run`.
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = self.job.arguments.clone();
        if let Some(picture) = &self.picture {
            let [width, height] = TILE_SIZE;
            arguments.push(format!("--preview={}", picture.display()));
            arguments.push(format!("--size={width}x{height}"));
        }
        arguments
    }
}
