//! A graph with meshes from memory in place of some nodes, and a cache that its copies share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use flinders_graph::{Data, Graph, Report, Runner};
use flinders_job::{Context, Error, Notes, Result, bail};
use flinders_mesh::{Actor, Clip};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use serde_json::json;

use crate::shape::{Array, Shape};
use crate::work::{raised, work};

#[pyclass(module = "flinders._native")]
#[derive(Clone)]
pub struct Job {
    graph: Graph,
    runner: Runner,
}

fn describe(Report { notes, facts, files, .. }: Report) -> String {
    let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    json!({ "notes": notes.as_slice(), "nodes": facts, "files": files }).to_string()
}

impl Job {
    fn of(graph: Graph) -> Self {
        Self { graph, runner: Runner::default() }
    }

    fn work<T: Send + 'static>(
        &self,
        py: Python,
        job: impl FnOnce(&Graph, &Runner) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let Self { graph, runner } = self.clone();
        work(py, move |progress| {
            job(&graph, &Runner { context: Context { progress, ..runner.context }, ..runner })
        })
    }

    fn with_clip<T: Send + 'static>(
        &self,
        py: Python,
        id: String,
        job: impl FnOnce(Arc<dyn Clip>, Report) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        self.work(py, move |graph, runner| match runner.cook(graph, &id)? {
            (Data::Clip(clip), report) => job(clip, report),
            _ => bail!("`{id}` is no simulation"),
        })
    }
}

#[pymethods]
impl Job {
    #[new]
    fn new() -> Self {
        Self::of(Graph::new(flinders::KINDS))
    }

    /// A graph's text, whose paths are relative to `folder`.
    #[staticmethod]
    fn parse(text: &str, folder: PathBuf) -> PyResult<Self> {
        Graph::parse(text, &folder, flinders::KINDS).map(Self::of).map_err(|error| raised(error.usage()))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        Graph::load(&path, flinders::KINDS).map(Self::of).map_err(raised)
    }

    /// The graph of `flinders fragment` for the mesh that this has been given as `model`; and its notes.
    fn fragment(&self, py: Python, flags: Vec<String>) -> PyResult<(Self, String)> {
        let (graph, notes): (_, Notes) =
            self.work(py, move |_, runner| flinders_cli::fragment_graph(&flags, runner))?;
        Ok((Self { graph, ..self.clone() }, describe(Report { notes, ..Report::default() })))
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    /// With its paths as a file in `folder` needs them.
    fn text(&self, folder: PathBuf) -> String {
        self.graph.to_toml(&folder)
    }

    fn result_id(&self) -> Option<String> {
        self.graph.result_id()
    }

    fn add(&mut self, id: &str, kind: &str) {
        self.graph.add(id, kind);
    }

    fn set(&mut self, id: &str, key: &str, text: &str) -> PyResult<()> {
        self.graph.set(id, key, text).map_err(|error| raised(error.about(format_args!("`{key}`"))))
    }

    fn give(&mut self, id: String, shape: &Shape) {
        self.runner.given.insert(id, (shape.0.clone(), shape.1));
    }

    /// Runs the end `only`, or else all.
    fn run(&self, py: Python, only: Option<String>, force: bool) -> PyResult<String> {
        let is_wanted = move |id: &str, _: &_| only.as_ref().is_none_or(|only| only == id);
        self.work(py, move |graph, runner| {
            Runner { force, ..runner.clone() }.run_ends(graph, is_wanted, None)
        })
        .map(describe)
    }

    /// No shape if the node is a simulation.
    fn cook(&self, py: Python, id: String) -> PyResult<(Option<Shape>, String)> {
        match self.work(py, move |graph, runner| runner.cook(graph, &id))? {
            (Data::Mesh(mesh), report) => Ok((Some(Shape::of(mesh)), describe(report))),
            (Data::Clip(_), report) => Ok((None, describe(report))),
            _ => Err(raised(Error::new("footage can only be rendered").usage())),
        }
    }

    fn frame(&self, py: Python, id: String, number: u32) -> PyResult<Shape> {
        self.with_clip(py, id, move |clip, _| {
            let mut mesh = Default::default();
            clip.scrub(number, &mut |frame| frame.still().map(|still| mesh = still.mesh))
                .map_err(Error::usage)?;
            Ok(Shape::of(mesh))
        })
    }

    /// The table of births as CSV; the frame rate and the first frame; and for each frame and each row of the table, a
    /// position, a quaternion and a scale, which is 0 while it does not show.
    fn play<'py>(&self, py: Python<'py>, id: String) -> PyResult<(String, f64, u32, Array<'py, f64>)> {
        let (table, timeline, poses) = self.with_clip(py, id, |clip, _| {
            let (story, timeline, mut table, mut poses) =
                (clip.story()?, clip.timeline(), Vec::new(), Vec::new());
            _ = flinders_io::write_birth_table(&story.births, &mut table);
            let mut ids: Vec<u64> = story.births.iter().map(|birth| birth.id).collect();
            ids.sort_unstable();
            let rows: HashMap<u64, usize> = ids.into_iter().zip(0..).collect();
            if poses.try_reserve_exact(rows.len() * timeline.frame_count()).is_err() {
                bail!(
                    "the poses of {} fragments in {} frames do not fit in memory",
                    rows.len(),
                    timeline.frame_count()
                );
            }
            clip.play(&mut |frame| {
                let start = poses.len();
                poses.resize(start + rows.len(), [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
                for actor in frame.actors().iter().filter(|actor| actor.kind == Actor::FRAGMENT) {
                    let ([x, y, z], [i, j, k, w]) =
                        (actor.pose.position.to_array(), actor.pose.rotation.to_array());
                    let scale = actor.pose.scale * f64::from(actor.shown);
                    rows.get(&actor.id)
                        .into_iter()
                        .for_each(|row| poses[start + row] = [x, y, z, i, j, k, w, scale]);
                }
                Ok(())
            })?;
            Ok((String::from_utf8_lossy(&table).into_owned(), timeline, poses))
        })?;
        Ok((table, timeline.fps, timeline.first, poses.into_flattened().into_pyarray(py)))
    }
}
