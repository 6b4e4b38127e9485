//! A graph with meshes from memory in place of some nodes, and a cache that its copies share.
//!
//! A job never keeps a clip. A clip holds the context of the call that cooked it, which a later Ctrl-C would not
//! reach; so each call cooks the simulation anew, with its cuts from the cache.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use flinders_graph::{Data, Graph, Kind, Report, Runner};
use flinders_job::{Error, Result, bail};
use flinders_mesh::{Actor, Clip, Mesh};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use serde_json::json;

use crate::motion::{Cast, Motion};
use crate::shape::{Array, Shape};
use crate::work::{raised, work};

#[pyclass(module = "flinders._native")]
#[derive(Clone)]
pub struct Job {
    graph: Graph,
    runner: Runner,
}

/// A report as the JSON text that the Python side reads.
fn report_json(report: &Report) -> String {
    let files: Vec<_> = report.files.iter().map(|file| file.to_string_lossy()).collect();
    json!({ "notes": report.notes.as_slice(), "nodes": report.facts, "files": files }).to_string()
}

impl Job {
    fn of(graph: Graph) -> Self {
        Self { graph, runner: Runner::default() }
    }

    /// Runs `task` on the pool, with a copy of this job that Ctrl-C cancels.
    fn work<T: Send + 'static>(
        &self,
        py: Python,
        task: impl FnOnce(Self) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let mut job = self.clone();
        work(py, move |context| {
            job.runner.context.progress = context.progress.clone();
            task(job)
        })
    }

    fn cook_clip(&self, id: &str) -> Result<Arc<dyn Clip>> {
        let (data, _report) = self.runner.cook(&self.graph, id)?;
        match data {
            Data::Clip(clip) if clip.is_rigid() => Ok(clip),
            Data::Clip(_) | Data::Mesh(_) => bail!("`{id}` is no simulation"),
        }
    }
}

#[pymethods]
impl Job {
    #[new]
    fn new() -> Self {
        Self::of(Graph::new(flinders::KINDS))
    }

    /// Reads a graph's text, whose paths are relative to `folder`.
    #[staticmethod]
    fn parse(text: &str, folder: PathBuf) -> PyResult<Self> {
        Graph::parse(text, &folder, flinders::KINDS).map(Self::of).map_err(|error| raised(error.usage()))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        Graph::load(&path, flinders::KINDS).map(Self::of).map_err(raised)
    }

    /// The job of the command `name` for the mesh that this one has been given as `model`; and a report.
    fn command(&self, py: Python, name: String, flags: Vec<String>) -> PyResult<(Self, String)> {
        let (graph, notes) =
            self.work(py, move |job| flinders_cli::motion_graph(&name, &flags, &job.runner))?;
        let report = Report { notes, ..Report::default() };
        Ok((Self { graph, runner: self.runner.clone() }, report_json(&report)))
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    /// The graph's text, with its paths as a file in `folder` needs them.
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

    /// Puts a mesh in the place of the node `id`.
    fn give(&mut self, id: String, shape: &Shape) {
        self.runner.given.insert(id, (shape.mesh.clone(), shape.key));
    }

    /// Runs the end with the ID `only`, or else all. With `force`, outputs may replace inputs. Returns the report.
    fn run(&self, py: Python, only: Option<String>, force: bool) -> PyResult<String> {
        let is_wanted = move |id: &str, _: &Kind| only.as_ref().is_none_or(|only| only == id);
        let report = self.work(py, move |mut job| {
            job.runner.force = force;
            job.runner.run_ends(&job.graph, is_wanted, None)
        })?;
        Ok(report_json(&report))
    }

    /// The node's mesh, or none if it is a simulation; and the report.
    fn cook(&self, py: Python, id: String) -> PyResult<(Option<Shape>, String)> {
        let (data, report) = self.work(py, move |job| job.runner.cook(&job.graph, &id))?;
        let shape = match data {
            Data::Mesh(mesh) => Some(Shape::of(mesh)),
            Data::Clip(clip) if clip.is_rigid() => None,
            Data::Clip(_) => return Err(raised(Error::new("footage can only be rendered").usage())),
        };
        Ok((shape, report_json(&report)))
    }

    /// One frame of the simulation `id`, as a mesh.
    fn frame(&self, py: Python, id: String, number: u32) -> PyResult<Shape> {
        self.work(py, move |job| {
            let mut mesh = Mesh::default();
            let scrubbed = job.cook_clip(&id)?.scrub(number, &mut |frame| {
                mesh = frame.still()?.mesh;
                Ok(())
            });
            scrubbed.map_err(Error::usage)?;
            Ok(Shape::of(mesh))
        })
    }

    /// The [`Cast`] of the simulation `id`: its meshes; as JSON, its `notes`, and its `actors` with each one's name, mesh,
    /// range of faces and pivot; and the poses.
    fn cast<'py>(&self, py: Python<'py>, id: String) -> PyResult<(Vec<Shape>, String, Array<'py, f64>)> {
        let (Cast { actors, frames }, report) =
            self.work(py, move |job| match job.runner.cook(&job.graph, &id)? {
                (Data::Clip(clip), report) if clip.is_rigid() => Ok((Cast::of(&*clip)?, report)),
                _ => bail!("`{id}` is no simulation"),
            })?;
        let mut meshes = Vec::new();
        let mut mesh_of_set = HashMap::new();
        let mut described = Vec::new();
        for Actor { kind, id, shape, .. } in &actors {
            let mesh = *mesh_of_set.entry(Arc::as_ptr(&shape.set)).or_insert_with(|| {
                meshes.push(Shape::of(shape.set.mesh.clone()));
                meshes.len() - 1
            });
            let faces = shape.faces();
            described.push(json!([format!("{kind}_{id}"), mesh, faces.start, faces.end, shape.pivot()]));
        }
        let about = json!({ "actors": described, "notes": report.notes.as_slice() });
        Ok((meshes, about.to_string(), frames.concat().into_flattened().into_pyarray(py)))
    }

    /// The [`Motion`] of the simulation `id`: its table, its frame rate, its first frame, and its poses.
    fn play<'py>(&self, py: Python<'py>, id: String) -> PyResult<(String, f64, u32, Array<'py, f64>)> {
        let Motion { table, timeline, poses } =
            self.work(py, move |job| Motion::of(&*job.cook_clip(&id)?, &job.runner.context))?;
        Ok((table, timeline.fps, timeline.first, poses.into_flattened().into_pyarray(py)))
    }
}
