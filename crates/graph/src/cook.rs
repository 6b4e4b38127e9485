//! What a node or a rule is given to do its work, and what it leaves.

use std::path::PathBuf;
use std::sync::Arc;

use flinders_mesh::{Clip, Footage, Mesh};
use flinders_sim::{Entry, Surroundings};
use flinders_value::{Error, Key, Notes, Result, Timeline};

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
    pub surroundings: &'a Surroundings,
    pub notes: Notes,
    /// For an interface to show, such as a status line.
    pub facts: Facts,
    /// The files that the result depends on.
    pub files: Vec<PathBuf>,
    member: &'a Member,
    results: &'a Results,
}

impl<'a> Cook<'a> {
    pub(crate) fn new(
        member: &'a Member,
        results: &'a Results,
        timeline: Timeline,
        surroundings: &'a Surroundings,
    ) -> Self {
        let (notes, facts, files) = Default::default();
        Self { params: &member.params, timeline, surroundings, notes, facts, files, member, results }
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

    pub fn meshes(&self, key: &str) -> Vec<Mesh> {
        self.wired(key)
            .filter_map(|result| if let Data::Mesh(mesh) = &result.0 { Some(mesh.clone()) } else { None })
            .collect()
    }

    pub fn mesh(&self, key: &str) -> Mesh {
        self.meshes(key).pop().unwrap_or_default()
    }

    /// Stands for the content of what is wired to `key`, for caching a step of the work.
    pub fn key_of(&self, key: &str) -> Key {
        self.wired(key).next().map(|result| result.1).unwrap_or_default()
    }

    pub fn fact(&mut self, name: &str, value: impl Into<serde_json::Value>) {
        self.facts.insert(name.to_owned(), value.into());
    }

    /// The rules of a simulation. Every rule declares `on`.
    pub fn rules(&self) -> Result<Vec<Entry>> {
        let entry = |rule: &Member| {
            let Work::Rule(build) = rule.kind.work else { return Err(Error::new("it is not a rule")) };
            let particle = rule.params.values.iter().find_map(|value| {
                if let Value::Particles(which) = value { Some(which.clone()) } else { None }
            });
            let built = build(&Cook::new(rule, self.results, self.timeline, self.surroundings))?;
            Ok(Entry { id: rule.id.clone(), rule: built, particle, on: rule.params.input("on") })
        };
        self.member
            .rules
            .iter()
            .map(|rule| entry(rule).map_err(|error| error.about(format_args!("rule `{}`", rule.id))))
            .collect()
    }
}
