//! The one declaration of a node or a rule. Flags, help, checking and the reference all derive from it.

use flinders_io::Staging;
use flinders_sim::Rule;
use flinders_value::{Result, Unit};

use crate::{Cook, Data};

/// What a parameter holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Switch,
    Whole,
    Number(Unit),
    Vector(Unit),
    NumberOrVector(Unit),
    /// A name and a label for each option. An option's place in the list stands for it too.
    Choice(&'static [(&'static str, &'static str)]),
    /// The length of a file's 1: a unit such as `mm`, or a length.
    FileUnit,
    Text,
    /// The name of a group that a rule puts particles in.
    Group,
    /// A name, a pattern, or a list of them.
    Names,
    /// Relative to the graph.
    Path,
    /// An expression that the node evaluates itself.
    Condition,
    /// A wire from a node that gives a mesh.
    Mesh,
    /// A list of such wires.
    Meshes,
    /// A wire from a node that gives a mesh or a clip.
    Scene,
    /// A wire from a node that gives a mesh, a clip, or footage that can only be shown.
    Footage,
    /// Groups of particles, or a wire from a rule's stream of them.
    Particles,
}

impl Type {
    /// Whether it is a number of some sort, which in a rule may vary.
    pub fn is_numeric(self) -> bool {
        use Type::*;
        matches!(self, Switch | Whole | Number(_) | Vector(_) | NumberOrVector(_) | Choice(_) | FileUnit)
    }

    pub fn is_wire(self) -> bool {
        matches!(self, Self::Mesh | Self::Meshes | Self::Scene | Self::Footage | Self::Particles)
    }

    pub fn unit(self) -> Unit {
        match self {
            Self::Number(unit) | Self::Vector(unit) | Self::NumberOrVector(unit) => unit,
            Self::FileUnit => Unit::Length,
            _ => Unit::Plain,
        }
    }

    /// A word for it in help and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Switch => "switch",
            Self::Whole => "integer",
            Self::Number(_) => "number",
            Self::Vector(_) => "vector",
            Self::NumberOrVector(_) => "number_or_vector",
            Self::Choice(_) => "choice",
            Self::FileUnit => "unit",
            Self::Text => "text",
            Self::Group => "group",
            Self::Names => "names",
            Self::Path => "path",
            Self::Condition => "expression",
            Self::Mesh => "mesh",
            Self::Meshes => "meshes",
            Self::Scene => "mesh_or_clip",
            Self::Footage => "footage",
            Self::Particles => "particles",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub key: &'static str,
    pub label: &'static str,
    pub ty: Type,
    /// As a flag would give it; empty for no value. Without one, the parameter is required.
    pub default: Option<&'static str>,
    pub help: &'static str,
    /// In SI units and degrees.
    pub range: (f64, f64),
    /// What a percentage is of, where one is accepted.
    pub share_of: Option<&'static str>,
    /// Words that it accepts besides values of its type, such as `forever`.
    pub words: &'static [&'static str],
    /// The unit in which an interface shows it.
    pub shown_in: Option<&'static str>,
    /// It has an effect only while this other parameter has one of these values.
    pub shown_when: Option<(&'static str, &'static [&'static str])>,
    /// For text with a form of its own: says what is wrong with it.
    pub check: Option<fn(&str) -> Result<()>>,
}

impl Param {
    /// No value may pass this, so that no sum or product of values overflows.
    pub const LARGEST: f64 = 1e15;

    pub const fn required(key: &'static str, label: &'static str, ty: Type, help: &'static str) -> Self {
        let range = match ty {
            Type::Choice(options) => (0.0, options.len() as f64 - 1.0),
            _ => (-Self::LARGEST, Self::LARGEST),
        };
        Self {
            key,
            label,
            ty,
            default: None,
            help,
            range,
            share_of: None,
            words: &[],
            shown_in: None,
            shown_when: None,
            check: None,
        }
    }

    pub const fn new(
        key: &'static str,
        label: &'static str,
        ty: Type,
        default: &'static str,
        help: &'static str,
    ) -> Self {
        Self { default: Some(default), ..Self::required(key, label, ty, help) }
    }

    pub const fn within(self, least: f64, most: f64) -> Self {
        Self { range: (least, most), ..self }
    }

    pub const fn at_least(self, least: f64) -> Self {
        self.within(least, Self::LARGEST)
    }

    pub const fn or_share_of(self, whole: &'static str) -> Self {
        Self { share_of: Some(whole), ..self }
    }

    pub const fn or_words(self, words: &'static [&'static str]) -> Self {
        Self { words, ..self }
    }

    pub const fn checked_by(self, check: fn(&str) -> Result<()>) -> Self {
        Self { check: Some(check), ..self }
    }

    pub const fn shown_in(self, unit: &'static str) -> Self {
        Self { shown_in: Some(unit), ..self }
    }

    pub const fn shown_when(self, key: &'static str, values: &'static [&'static str]) -> Self {
        Self { shown_when: Some((key, values)), ..self }
    }
}

/// What a node or a rule gives.
#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub name: &'static str,
    /// `Mesh`, `Scene` for a clip, `Particles`, or a number.
    pub ty: Type,
    pub help: &'static str,
}

/// What a kind does.
#[derive(Clone, Copy)]
pub enum Work {
    /// A pure function of its parameters and inputs, whose result is cached.
    Node(fn(&mut Cook) -> Result<Data>),
    /// A node that also reads the timeline. It is cooked in every run.
    Timed(fn(&mut Cook) -> Result<Data>),
    /// The same, for a node that holds rules.
    Simulation(fn(&mut Cook) -> Result<Data>),
    /// An end of the graph, cooked in every run.
    Sink(fn(&mut Cook, &mut Staging) -> Result<()>),
    /// A rule, inside a simulation.
    Rule(fn(&Cook) -> Result<Rule>),
}

/// A kind of node or rule.
pub struct Kind {
    /// Its label in snake case.
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub params: &'static [Param],
    /// The first is what a wire without an output's name means.
    pub outputs: &'static [Output],
    pub work: Work,
}

impl Kind {
    pub fn is_rule(&self) -> bool {
        matches!(self.work, Work::Rule(_))
    }

    pub fn param(&self, key: &str) -> Option<&'static Param> {
        self.params.iter().find(|param| param.key == key)
    }
}

/// The keys at the top of a graph that say which frames it has.
pub const TIMELINE: &[Param] = &[
    Param::new("fps", "Frame rate", Type::Number(Unit::Plain), "24", "Frames a second")
        .within(0.01, 100_000.0),
    Param::new("frames", "Frames", Type::Text, "0..96", "The first and the last frame. Frame 0 is time 0"),
    Param::new("frame", "Frame", Type::Whole, "", "Make this frame alone, as a still")
        .within(0.0, u32::MAX as f64),
];
