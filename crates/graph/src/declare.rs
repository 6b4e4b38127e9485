//! The one declaration of a node or a rule. Flags, help, checking and the reference all derive from it.

use flinders_io::Staging;
use flinders_job::Result;
use flinders_sim::Rule;
use flinders_value::Unit;
use flinders_value::expr::{self, Measure};

use crate::{Cook, Data};

/// What a parameter holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Switch,
    Whole,
    Number(Unit),
    Vector(Unit),
    NumberOrVector(Unit),
    /// Of any unit. A rule's values of this type must agree, and its outputs of this type are of their unit.
    Open(Sort),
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
    /// A list of positions, each a value of its own, and of names of a file's objects.
    Points,
    /// A list of wires from rules that give lights, and of names of a file's lights.
    Lights,
    /// An image file, one of the parameter's words, or a wire from a rule that gives a map.
    Map,
    /// Stops, or a wire from a rule that gives them.
    Gradient,
}

/// What a value of any unit may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Number,
    Vector,
    Any,
}

/// What a picker offers for a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pick {
    Selections,
    Parts,
    Materials,
    Objects,
    Lights,
    Colors,
    Models,
    Images,
    Graphs,
    Tables,
}

impl Type {
    /// Whether it is a number of some sort, which in a rule may vary.
    pub fn is_numeric(self) -> bool {
        use Type::*;
        matches!(
            self,
            Switch | Whole | Number(_) | Vector(_) | NumberOrVector(_) | Open(_) | Choice(_) | FileUnit
        )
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

    /// The type of such a value in an expression, unless its unit is open or it is no number.
    pub(crate) fn in_expressions(self) -> Option<expr::Type> {
        let measure = Measure::of(self.unit());
        match self {
            Self::Open(_) => None,
            Self::Switch => Some(expr::Type::Bool),
            Self::Vector(_) => Some(expr::Type::Vector(measure)),
            _ => self.is_numeric().then_some(expr::Type::Number(measure)),
        }
    }

    /// A word for it in help and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Switch => "switch",
            Self::Whole => "integer",
            Self::Number(_) | Self::Open(Sort::Number) => "number",
            Self::Vector(_) | Self::Open(Sort::Vector) => "vector",
            Self::Open(Sort::Any) => "value",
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
            Self::Points => "points",
            Self::Lights => "lights",
            Self::Map => "map",
            Self::Gradient => "gradient",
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
    /// Text that is no number is taken as a name.
    pub takes_names: bool,
    /// Its key is a variable in the expressions of the parameters after it.
    pub is_variable: bool,
    /// A switch that is on by default if any of these keys is given.
    pub implied_by: &'static [&'static str],
    /// It is the first of the parameters under this heading.
    pub heading: Option<&'static str>,
    pub picks: Option<Pick>,
    /// It numbers things from 0, and this fact of its node says how many there are.
    pub runs_over: Option<&'static str>,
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
            takes_names: false,
            is_variable: false,
            implied_by: &[],
            heading: None,
            picks: None,
            runs_over: None,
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

    pub const fn heading(self, heading: &'static str) -> Self {
        Self { heading: Some(heading), ..self }
    }

    pub const fn picks(self, picks: Pick) -> Self {
        Self { picks: Some(picks), ..self }
    }

    pub const fn runs_over(self, fact: &'static str) -> Self {
        Self { runs_over: Some(fact), ..self }
    }

    pub const fn or_name(self) -> Self {
        Self { takes_names: true, ..self }
    }

    pub const fn variable(self) -> Self {
        Self { is_variable: true, ..self }
    }

    pub const fn implied_by(self, keys: &'static [&'static str]) -> Self {
        Self { implied_by: keys, ..self }
    }

    /// Whether `text`, as its value, is the name of a file.
    pub(crate) fn is_file(&self, text: &str) -> bool {
        let is_word = self.words.contains(&text.to_lowercase().as_str())
            || (self.ty == Type::Map && text.starts_with('{'));
        matches!(self.ty, Type::Path | Type::Map) && !["", flinders_io::STANDARD].contains(&text) && !is_word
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
    /// `Scene` stands for a clip.
    pub ty: Type,
    pub help: &'static str,
}

impl Output {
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
    /// A wire without an output's name means the first that fits.
    pub outputs: &'static [Output],
    pub work: Work,
}

impl Kind {
    pub fn is_rule(&self) -> bool {
        matches!(self.work, Work::Rule(_))
    }

    /// Whether it is a rule that only works out values for others.
    pub(crate) fn is_helper(&self) -> bool {
        self.is_rule() && self.param("on").is_none()
    }

    /// Whether it is a rule that makes particles.
    pub(crate) fn bears(&self) -> bool {
        self.outputs.iter().any(|output| output.name == "born")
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

/// A key of every node and rule.
pub(crate) const BYPASS: Param = Param::new("bypass", "Bypass", Type::Switch, "false", "Leave it out");
