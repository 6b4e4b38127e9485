//! What a node or a rule is given to do its work, and where it leaves what it has to say besides its result.

use std::path::Path;
use std::sync::Arc;

use flinders_files::Stamp;
use flinders_job::{Context, Error, Key, Result};
use flinders_mesh::{Mesh, Object};
use flinders_value::Timeline;

use super::data::{Data, Facts, NodeResult, Results};
use super::params::Params;
use crate::place::NodeIndex;

/// The argument of a node's or a rule's function.
pub struct Cook<'a> {
    pub params: &'a Params,
    pub timeline: Timeline,
    pub context: Context,
    /// What the node says about its result, for an interface to show.
    pub facts: Facts,
    /// The files that the result depends on.
    pub files: Vec<Stamp>,
    pub(crate) is_simulated: bool,
    /// For a rule: the nodes that are wired to any rule of its simulation.
    pub(crate) simulation_inputs: &'a [NodeIndex],
    results: &'a Results,
}

impl<'a> Cook<'a> {
    pub(crate) fn new(
        params: &'a Params,
        results: &'a Results,
        timeline: Timeline,
        context: Context,
    ) -> Self {
        Self {
            params,
            timeline,
            context,
            facts: Facts::new(),
            files: Vec::new(),
            is_simulated: false,
            simulation_inputs: &[],
            results,
        }
    }

    /// The same surroundings with other parameters, for a rule that another brings along.
    pub fn with_params<'b>(&'b self, params: &'b Params) -> Cook<'b> {
        Cook::new(params, self.results, self.timeline, self.context.clone())
    }

    /// The results of the nodes that are wired to `key`.
    fn wired(&self, key: &str) -> impl Iterator<Item = &'a NodeResult> + use<'a> {
        let results = self.results;
        self.params.get(key).wires().iter().filter_map(move |&node| results[node].as_ref())
    }

    /// What the wire to `key` carries.
    pub fn data(&self, key: &str) -> Result<&'a Data> {
        let result = self.wired(key).next().ok_or_else(|| Error::new(format!("`{key}` is not wired")))?;
        Ok(&result.data)
    }

    /// Each mesh that is wired to `key`, with a cache key that stands for its content.
    pub fn keyed_meshes(&self, key: &str) -> Vec<(Mesh, Key)> {
        self.wired(key).filter_map(|result| Some((result.data.as_mesh()?.clone(), result.key))).collect()
    }

    /// Each mesh that is wired to `key`.
    pub fn meshes(&self, key: &str) -> Vec<Mesh> {
        self.wired(key).filter_map(|result| result.data.as_mesh()).cloned().collect()
    }

    /// The mesh that is wired to `key`, or an empty one.
    pub fn mesh(&self, key: &str) -> Mesh {
        self.meshes(key).pop().unwrap_or_default()
    }

    /// A cache key that stands for the content of what is wired to `key`, for caching a step of the work.
    pub fn key_of(&self, key: &str) -> Key {
        self.wired(key).next().map(|result| result.key).unwrap_or_default()
    }

    /// The file that `key` names, if any. Asking for it makes the result depend on it.
    pub fn file(&mut self, key: &str) -> Option<&'a Path> {
        let path = self.params.path(key)?;
        self.files.push(Stamp::of(path));
        Some(path)
    }

    pub fn fact(&mut self, name: &str, value: impl Into<serde_json::Value>) {
        self.facts.insert(name.to_owned(), value.into());
    }

    /// Whether the result reaches a simulation.
    pub fn is_simulated(&self) -> bool {
        self.is_simulated
    }

    /// For a rule: the objects in the files of all the meshes that are wired into its simulation.
    pub fn objects(&self) -> Vec<Object> {
        let inputs = self.simulation_inputs.iter().filter_map(|&node| self.results[node].as_ref());
        // Meshes that come from one file share one list of objects, which must count once.
        let mut seen_lists = Vec::new();
        let mut objects = Vec::new();
        for mesh in inputs.filter_map(|result| result.data.as_mesh()) {
            let list = Arc::as_ptr(&mesh.objects);
            if !seen_lists.contains(&list) {
                seen_lists.push(list);
                objects.extend(mesh.objects.iter().cloned());
            }
        }
        objects
    }
}
