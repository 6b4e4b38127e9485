//! The types of parameters and outputs.

use flinders_value::Unit;
use flinders_value::expr::{self, Measure};

/// What a parameter holds, or what an output gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    /// True or false.
    Switch,
    /// An integer.
    Whole,
    Number(Unit),
    Vector(Unit),
    NumberOrVector(Unit),
    /// A value of any unit. A rule's parameters of this type must agree in their unit, and its outputs of this type
    /// have that unit too.
    Open(Sort),
    /// A name and a label for each option. A graph may also give an option by its index.
    Choice(&'static [(&'static str, &'static str)]),
    /// The length that 1 stands for in a file: a unit such as `mm`, or a length.
    FileUnit,
    Text,
    /// The name of a group that a rule puts particles in.
    Group,
    /// A name, a pattern, or a list of them.
    Names,
    /// The path of a file, relative to the graph's folder.
    Path,
    /// An expression that the node evaluates itself.
    Condition,
    /// A wire from a node that gives a mesh.
    Mesh,
    /// A list of such wires.
    Meshes,
    /// A wire from a node that gives a mesh or a clip.
    Scene,
    /// A wire from a node that gives a mesh or any clip, also one that is not rigid and so can only be rendered.
    Footage,
    /// Groups of particles, or a wire from a rule's stream of them.
    Particles,
    /// A list of positions, each a value of its own, and of names of a file's objects.
    Points,
    /// A list of wires from rules that give lights, and of names of a file's lights.
    Lights,
    /// An image file, one of the parameter's words, or a wire from a rule that gives a map.
    Map,
    /// The stops of a gradient, or a wire from a rule that gives them.
    Gradient,
}

/// What a value of any unit may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Number,
    Vector,
    /// A number, a vector or a switch.
    Any,
}

impl Type {
    /// Whether it is held as numbers. In a rule, such a value may vary with time and from particle to particle.
    pub fn is_numeric(self) -> bool {
        matches!(
            self,
            Self::Switch
                | Self::Whole
                | Self::Number(_)
                | Self::Vector(_)
                | Self::NumberOrVector(_)
                | Self::Open(_)
                | Self::Choice(_)
                | Self::FileUnit
        )
    }

    /// Whether the value comes from another node or rule.
    pub fn is_wire(self) -> bool {
        matches!(self, Self::Mesh | Self::Meshes | Self::Scene | Self::Footage | Self::Particles)
    }

    pub(crate) fn is_open(self) -> bool {
        matches!(self, Self::Open(_))
    }

    /// What its numbers measure. It is `Plain` for a type without a unit.
    pub fn unit(self) -> Unit {
        if let Self::Number(unit) | Self::Vector(unit) | Self::NumberOrVector(unit) = self {
            unit
        } else if self == Self::FileUnit {
            Unit::Length
        } else {
            Unit::Plain
        }
    }

    /// The name and the label of each option. Only a choice has any.
    pub(crate) fn options(self) -> &'static [(&'static str, &'static str)] {
        if let Self::Choice(options) = self { options } else { &[] }
    }

    /// The type of such a value in an expression, unless its unit is open or it is not numeric.
    pub(crate) fn in_expressions(self) -> Option<expr::Type> {
        if !self.is_numeric() || self.is_open() {
            return None;
        }
        if self == Self::Switch {
            return Some(expr::Type::Bool);
        }
        let measure = Measure::of(self.unit());
        let is_vector = matches!(self, Self::Vector(_));
        Some(if is_vector { expr::Type::Vector(measure) } else { expr::Type::Number(measure) })
    }

    /// The word for it in help and in JSON.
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

/// What the editor's picker offers for a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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
    Clips,
}
