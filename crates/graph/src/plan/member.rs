//! A node or a rule whose values have been checked.

use std::path::PathBuf;

use flinders_job::Error;
use flinders_sim::{Input, Selector};

use crate::declare::kind::Kind;
use crate::declare::params::Params;
use crate::declare::types::Type;
use crate::place::{NodeIndex, Place};

pub(crate) struct Member {
    pub place: Place,
    pub id: String,
    pub kind: &'static Kind,
    /// A bypassed node has only the input that it passes on, if any.
    pub params: Params,
    /// The rules of a simulation, in the order of the file.
    pub rules: Vec<Member>,
    /// Its position in the order of all members, which is after all that it is wired to.
    pub turn: usize,
    /// Its result reaches a simulation.
    pub is_simulated: bool,
    pub is_bypassed: bool,
}

impl Member {
    /// Whether `id` is its own or that of one of its rules.
    pub fn is_or_holds(&self, id: &str) -> bool {
        self.id == id || self.rules.iter().any(|rule| rule.id == id)
    }

    /// The nodes that it or its rules are wired to.
    pub fn inputs(&self) -> impl Iterator<Item = NodeIndex> {
        self.params.wires().chain(self.rule_inputs())
    }

    /// The nodes that its rules are wired to.
    pub fn rule_inputs(&self) -> impl Iterator<Item = NodeIndex> {
        self.rules.iter().flat_map(|rule| rule.params.wires())
    }

    /// The files that it or its rules name as inputs. An end of the graph names outputs instead.
    pub fn files_read(&self) -> Vec<&PathBuf> {
        let mut files = Vec::new();
        if !self.kind.is_sink() {
            files.extend(self.params.paths());
        }
        files.extend(self.rules.iter().flat_map(|rule| rule.params.paths()));
        files
    }

    pub fn files_written(&self) -> Vec<&PathBuf> {
        if self.kind.is_sink() { self.params.paths().collect() } else { Vec::new() }
    }

    /// For a rule: the value of `key`, if its kind has such a parameter and it is set.
    pub fn declared_input(&self, key: &str) -> Option<Input> {
        self.params.optional_input(self.kind.param(key)?.key)
    }

    /// For a rule: the particles that `key` selects, if its kind has such a parameter and it is set.
    pub fn declared_particles(&self, key: &str) -> Option<Selector> {
        self.params.particles(self.kind.param(key)?.key)
    }

    /// For a rule: the groups that it puts particles in.
    pub fn groups_filled(&self) -> impl Iterator<Item = &str> {
        let group_params = self.kind.params.iter().filter(|param| param.ty == Type::Group);
        group_params.map(|param| self.params.text(param.key))
    }

    /// For a rule: says that `error` is about it.
    pub fn rule_error(&self, error: Error) -> Error {
        error.about(format_args!("rule `{}`", self.id)).of_member(&self.id, "")
    }
}
