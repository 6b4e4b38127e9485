//! Takes 3D models apart: separates their pieces, and breaks them into fragments.
//!
//! A game gives [`shatter`], [`slice`](fn@slice) or [`separate`] a [`Mesh`] of slices, and gets [`Pieces`]. An [`Asset`]
//! bonds those, and its [`State`] says which come loose under a hit or their weight. Without its default features, the
//! crate leaves out rigid bodies (`physics`), file formats (`formats`) and pictures (`render`).
//!
//! Everything else that flinders does is a [`Graph`] of nodes, the same that `flinders run` reads. A [`Runner`] cooks
//! it, writes its files, and keeps what it made, so that a second run repeats only what has changed.
//!
//! ```
//! # fn main() -> Result<(), flinders::Error> {
//! # let folder = tempfile::tempdir().unwrap();
//! # let folder = folder.path();
//! let text = r#"
//!     format = 1
//!     [[node]]
//!     id = "ring"
//!     kind = "torus"
//!     [[node]]
//!     id = "pieces"
//!     kind = "separate_pieces"
//!     input = { from = "ring" }
//!     [[node]]
//!     id = "out"
//!     kind = "export"
//!     input = { from = "pieces" }
//!     path = "ring.glb"
//! "#;
//! let mut graph = flinders::Graph::parse(text, folder)?;
//! graph.set("ring", "radius", "80cm")?;
//! let report = flinders::Runner::new().run(&graph)?;
//! assert_eq!(report.fact("pieces", "status").unwrap(), "1 piece");
//! assert_eq!(report.files(), [folder.join("ring.glb")]);
//! # Ok(())
//! # }
//! ```

#![warn(missing_docs)]

mod forecasts;
mod library;
mod nodes;
mod registry;
mod rules;
mod substance;

use std::path::{Path, PathBuf};

pub use flinders_job::{Error, Note};
pub use library::{
    Anchors, Asset, Bond, By, Cuts, Group, Hit, Material, Mesh, Piece, Pieces, Plane, Separate, Shatter,
    Slice, State, Substance, separate, shatter, slice,
};
#[doc(hidden)]
pub use library::{cut, implied_pattern};
#[doc(hidden)]
pub use registry::KINDS;

/// Nodes, their parameters and their wires, as a graph file holds them.
#[derive(Clone)]
pub struct Graph {
    inner: flinders_graph::Graph,
}

impl Graph {
    /// Reads a graph file. Its nodes are checked when it is run.
    ///
    /// ```no_run
    /// let report = flinders::Runner::new().run(&flinders::Graph::load("vase.toml")?)?;
    /// for note in report.notes() {
    ///     eprintln!("{}: {}", note.code, note.text);
    /// }
    /// # Ok::<(), flinders::Error>(())
    /// ```
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { inner: flinders_graph::Graph::load(path.as_ref(), KINDS)? })
    }

    /// Reads a graph from TOML text, whose paths are relative to `folder`.
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { inner: flinders_graph::Graph::parse(text, folder.as_ref(), KINDS)? })
    }

    /// Sets a parameter of the node or rule `id`, as `--set ID.KEY=VALUE` does.
    ///
    /// ```
    /// let mut graph = flinders::Graph::parse("format = 1\n[[node]]\nid = 'ball'\nkind = 'sphere'", ".")?;
    /// graph.set("ball", "radius", "20cm")?;
    /// let error = graph.set("ball", "raduis", "20cm").unwrap_err();
    /// assert!(error.to_string().contains("did you mean `radius`?"));
    /// # Ok::<(), flinders::Error>(())
    /// ```
    pub fn set(&mut self, id: &str, key: &str, value: &str) -> Result<(), Error> {
        self.inner.set(id, key, value)
    }
}

/// Runs graphs, on the current `rayon` thread pool, with a cache that lasts as long as it does.
#[derive(Default)]
pub struct Runner {
    inner: flinders_graph::Runner,
}

impl Runner {
    /// A runner with an empty cache.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cooks the graph and writes its files: all of them, or after an error, none.
    pub fn run(&self, graph: &Graph) -> Result<Report, Error> {
        Ok(Report { inner: self.inner.run(&graph.inner, None)? })
    }
}

/// What a run did.
#[derive(Debug)]
pub struct Report {
    inner: flinders_graph::Report,
}

impl Report {
    /// The warnings, in the order in which they were raised.
    pub fn notes(&self) -> &[Note] {
        self.inner.notes.as_slice()
    }

    /// The files that were written.
    pub fn files(&self) -> &[PathBuf] {
        &self.inner.files
    }

    /// Something that the node `id` says about its result, as in the JSON of `flinders run`.
    ///
    /// ```
    /// let text = "format = 1
    ///     [[node]]
    ///     id = 'cube'
    ///     kind = 'box'
    ///     [[node]]
    ///     id = 'about'
    ///     kind = 'info'
    ///     input = { from = 'cube' }";
    /// let report = flinders::Runner::new().run(&flinders::Graph::parse(text, ".")?)?;
    /// assert_eq!(report.fact("about", "faces").unwrap(), 6);
    /// # Ok::<(), flinders::Error>(())
    /// ```
    pub fn fact(&self, id: &str, name: &str) -> Option<&serde_json::Value> {
        self.inner.facts.get(id)?.get(name)
    }
}
