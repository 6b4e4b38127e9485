//! What a node or a rule is given to do its work, and what it leaves.

use std::path::Path;
use std::sync::Arc;

use flinders_io::Stamp;
use flinders_job::{Context, Error, Key, Result};
use flinders_mesh::{Clip, Footage, Mesh, Object};
use flinders_sim::Entry;
use flinders_value::Timeline;

use crate::plan::Member;
use crate::value::Value;
use crate::{Facts, Params, Work};

/// What travels along a wire between nodes.
#[derive(Clone)]
pub enum Data {
    Mesh(Mesh),
    Clip(Arc<dyn Clip>),
    Footage(Arc<dyn Footage>),
}

/// The results of the nodes cooked so far, each with the key of its content.
pub(crate) type Results = [Option<(Data, Key)>];

pub struct Cook<'a> {
    pub params: &'a Params,
    pub timeline: Timeline,
    pub context: Context,
    /// For an interface to show, such as a status line.
    pub facts: Facts,
    /// The files that the result depends on.
    pub files: Vec<Stamp>,
    member: &'a Member,
    /// For a rule: all those of its simulation.
    siblings: &'a [Member],
    results: &'a Results,
}

impl<'a> Cook<'a> {
    pub(crate) fn new(
        member: &'a Member,
        results: &'a Results,
        timeline: Timeline,
        context: Context,
    ) -> Self {
        let (facts, files) = Default::default();
        Self { params: &member.params, timeline, context, facts, files, member, siblings: &[], results }
    }

    fn wired(&self, key: &str) -> impl Iterator<Item = &'a (Data, Key)> + use<'a> {
        let (wires, results) =
            (if let Value::Wires(wires) = self.params.get(key) { &wires[..] } else { &[] }, self.results);
        wires.iter().filter_map(move |&node| results[node].as_ref())
    }

    /// What the wire to `key` carries.
    pub fn data(&self, key: &str) -> Result<&'a Data> {
        self.wired(key)
            .next()
            .map(|result| &result.0)
            .ok_or_else(|| Error::new(format!("`{key}` is not wired")))
    }

    /// Each mesh that is wired to `key`, with a key that stands for its content.
    pub fn keyed_meshes(&self, key: &str) -> Vec<(Mesh, Key)> {
        self.wired(key)
            .filter_map(
                |result| if let Data::Mesh(mesh) = &result.0 { Some((mesh.clone(), result.1)) } else { None },
            )
            .collect()
    }

    pub fn meshes(&self, key: &str) -> Vec<Mesh> {
        self.keyed_meshes(key).into_iter().map(|keyed| keyed.0).collect()
    }

    pub fn mesh(&self, key: &str) -> Mesh {
        self.meshes(key).pop().unwrap_or_default()
    }

    /// Stands for the content of what is wired to `key`, for caching a step of the work.
    pub fn key_of(&self, key: &str) -> Key {
        self.wired(key).next().map(|result| result.1).unwrap_or_default()
    }

    /// The file that `key` names, if any. The result depends on it from now on.
    pub fn file(&mut self, key: &str) -> Option<&'a Path> {
        self.params.path(key).inspect(|path| self.files.push(Stamp::of(path)))
    }

    pub fn fact(&mut self, name: &str, value: impl Into<serde_json::Value>) {
        self.facts.insert(name.to_owned(), value.into());
    }

    /// Whether the result reaches a simulation.
    pub fn is_simulated(&self) -> bool {
        self.member.is_simulated
    }

    /// For a rule: the objects in the files of all the meshes that are wired into its simulation.
    pub fn objects(&self) -> Vec<Object> {
        let (mut seen, mut objects) = (Vec::new(), Vec::new());
        for node in self.siblings.iter().flat_map(|rule| rule.params.wires()) {
            if let Some((Data::Mesh(mesh), _)) = &self.results[node]
                && !seen.contains(&Arc::as_ptr(&mesh.objects))
            {
                seen.push(Arc::as_ptr(&mesh.objects));
                objects.extend(mesh.objects.iter().cloned());
            }
        }
        objects
    }

    /// The rules of a simulation. The files that they read join its own.
    pub fn rules(&mut self) -> Result<Vec<Entry>> {
        let rules = &self.member.rules;
        self.files.extend(rules.iter().flat_map(|rule| rule.params.paths()).map(|path| Stamp::of(path)));
        let mut wired = vec![Vec::new(); rules.len()];
        rules
            .iter()
            .flat_map(|rule| rule.params.all_streams())
            .for_each(|stream| wired[stream.rule].push(stream.output));
        let entry = |rule: &'a Member, wired| {
            let Work::Rule(build) = rule.kind.work else { return Err(Error::new("it is not a rule")) };
            let (params, declared) = (&rule.params, |key| rule.kind.param(key).map(|param| param.key));
            Ok(Entry {
                id: rule.id.clone(),
                rule: build(&Cook {
                    siblings: rules,
                    ..Cook::new(rule, self.results, self.timeline, self.context.clone())
                })?,
                turn: rule.turn,
                particle: declared("particle").and_then(|key| params.particles(key)),
                on: declared("on").and_then(|key| params.optional_input(key)),
                time: declared("time").and_then(|key| params.optional_input(key)),
                wired,
            })
        };
        let named = |(rule, wired): (&'a Member, _)| {
            entry(rule, wired)
                .map_err(|error| error.about(format_args!("rule `{}`", rule.id)).of_member(&rule.id, ""))
        };
        rules.iter().zip(wired).map(named).collect()
    }
}
