//! The declaration of a kind of node or rule: its parameters, its outputs, and the function that does its work.

use flinders_files::Staging;
use flinders_job::Result;
use flinders_sim::{Entry, Rule};

use super::cook::Cook;
use super::data::Data;
use super::param::Param;
use super::types::Type;

/// A kind of node or rule.
pub struct Kind {
    /// Its label in snake case.
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub params: &'static [Param],
    /// A wire that names no output takes the first whose type fits.
    pub outputs: &'static [Output],
    pub work: Work,
}

/// What a node or a rule gives.
#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub name: &'static str,
    /// `Scene` stands for a clip.
    pub ty: Type,
    pub help: &'static str,
}

impl Output {
    /// The name of the output on which a rule gives the particles that it has just made.
    pub(crate) const BORN: &str = "born";

    pub const fn new(name: &'static str, ty: Type, help: &'static str) -> Self {
        Self { name, ty, help }
    }
}

/// What a kind does.
#[derive(Clone, Copy)]
pub enum Work {
    /// A pure function of its parameters and inputs, whose result is cached.
    Node(fn(&mut Cook) -> Result<Data>),
    /// A node that also reads the timeline. It is cooked in every run.
    Timed(fn(&mut Cook) -> Result<Data>),
    /// The same, for a node that holds rules. It is given them ready to run.
    Simulation(fn(&mut Cook, Vec<Entry>) -> Result<Data>),
    /// An end of the graph, which writes files or reports facts. It is cooked in every run.
    Sink(fn(&mut Cook, &mut Staging) -> Result<()>),
    /// A rule, inside a simulation.
    Rule(fn(&Cook) -> Result<Rule>),
}

impl Kind {
    pub fn is_rule(&self) -> bool {
        matches!(self.work, Work::Rule(_))
    }

    pub(crate) fn is_sink(&self) -> bool {
        matches!(self.work, Work::Sink(_))
    }

    pub(crate) fn holds_rules(&self) -> bool {
        matches!(self.work, Work::Simulation(_))
    }

    /// Whether it is a rule that only computes values for others. It changes nothing, so it has no switch `on`.
    pub(crate) fn is_helper(&self) -> bool {
        self.is_rule() && self.param("on").is_none()
    }

    /// Whether it is a rule that makes particles.
    pub(crate) fn makes_particles(&self) -> bool {
        self.outputs.iter().any(|output| output.name == Output::BORN)
    }

    pub fn param(&self, key: &str) -> Option<&'static Param> {
        self.params.iter().find(|param| param.key == key)
    }
}
