//! What the editor is started with, and the first document that follows from that.

use std::path::{Path, PathBuf};

use flinders_graph::{Graph, Pick, Runner};
use flinders_io::folder_of;
use flinders_job::{Error, Notes, Result};

use crate::document::Document;
use crate::{folder, starters};

/// Gives the graph that a subcommand builds for its flags.
pub type CommandGraph = fn(&[String], &Runner) -> Result<(Graph, Notes)>;

#[derive(Default)]
pub struct Options {
    /// A graph or a model. Without one, the editor works in the current folder.
    pub file: Option<PathBuf>,
    /// The port to listen on, or 0 for any that is free.
    pub port: u16,
    /// Folders to read and write in, besides the graph's.
    pub allowed: Vec<PathBuf>,
    /// Keys and values for the Import node that reads a model.
    pub reading: Vec<(&'static str, String)>,
    /// Without it, the page can't start a shot.
    pub command_graph: Option<CommandGraph>,
    pub runner: Runner,
    /// How many threads cook, or 0 for one for each core.
    pub threads: usize,
}

pub(crate) struct FirstDocument {
    pub document: Document,
    /// The files that the user has named, directly or in the graph. They may be read wherever they lie.
    pub named_files: Vec<PathBuf>,
}

fn real_path(path: &Path) -> Result<PathBuf> {
    Path::new(".").join(path).canonicalize().map_err(|error| Error::io("read", path, &error))
}

impl Options {
    /// Opens the graph that `file` names, or starts one for the model that it names, or else an empty one.
    pub(crate) fn first_document(&self) -> Result<FirstDocument> {
        let Some(file) = &self.file else {
            let path = folder::new_graph_path(&real_path(Path::new("."))?, "untitled");
            let document = Document::open(path, starters::EMPTY)?;
            return Ok(FirstDocument { document, named_files: Vec::new() });
        };
        let folder = real_path(folder_of(file))?;
        let name = file.file_name().unwrap_or_default();
        if folder::purpose_of(file) == Some(Pick::Graphs) {
            return self.open_graph(folder.join(name));
        }
        if !real_path(file)?.is_file() {
            return Err(Error::new("it is not a graph or a model").in_file(file));
        }
        let document = starters::for_model(&folder, &name.to_string_lossy(), &self.reading)?;
        Ok(FirstDocument { document, named_files: vec![folder.join(name)] })
    }

    fn open_graph(&self, path: PathBuf) -> Result<FirstDocument> {
        if let Some((key, _)) = self.reading.first() {
            let cause = format!("--{key} is for a model; in a graph, set it on the Import node");
            return Err(Error::new(cause).usage());
        }
        let document = Document::open(path, starters::EMPTY)?;
        // The document may have come from a draft, which the page wrote. Only the file itself can grant access.
        let on_disk = Graph::load(&document.path, flinders::KINDS);
        let named_files = on_disk.map(|graph| graph.files_read()).unwrap_or_default();
        Ok(FirstDocument { document, named_files })
    }
}
