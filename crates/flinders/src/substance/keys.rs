//! The keys of a substance's file. Those that Shatter has too are the defaults of its keys.

use flinders_graph::{Param, Type};
use flinders_value::{Choice, Color, Unit, choice};

use super::texture::Figure;

choice! {
    /// A pattern of Shatter, without its values.
    pub enum PatternKind {
        Uniform = ("uniform", "Uniform"),
        Impact = ("impact", "Impact"),
        Glass = ("glass", "Glass"),
        Wood = ("wood", "Wood"),
        Bricks = ("bricks", "Bricks"),
        Points = ("points", "Points"),
        Window = ("window", "Window"),
        Splinters = ("splinters", "Splinters"),
        Masonry = ("masonry", "Masonry"),
    }
}

const fn number(key: &'static str, unit: Unit, default: &'static str, help: &'static str) -> Param {
    Param::new(key, key, Type::Number(unit), default, help).at_least(0.0)
}

const fn share(key: &'static str, default: &'static str, help: &'static str) -> Param {
    number(key, Unit::Percent, default, help).within(0.0, 1.0)
}

const fn color(key: &'static str, default: &'static str, help: &'static str) -> Param {
    Param::new(key, key, Type::Text, default, help).checked_by(|text| Color::parse(text).map(drop))
}

const fn figure(key: &'static str, help: &'static str) -> Param {
    Param::new(key, key, Type::Choice(Figure::OPTIONS), "grit", help)
}

const fn of_shatter(param: Param) -> Param {
    param.preset_by("substance")
}

pub(crate) const PATTERN: Param = of_shatter(Param::new(
    "pattern",
    "Pattern",
    Type::Choice(PatternKind::OPTIONS),
    "uniform",
    "How the cells lie",
));

pub(crate) const STRETCH: Param = of_shatter(
    Param::new(
        "stretch",
        "Stretch",
        Type::Number(Unit::Plain),
        "12",
        "How many times as long as wide the splinters are",
    )
    .within(1.0, 100.0),
);

pub(crate) const CHIPS: Param = of_shatter(
    Param::new(
        "chips",
        "Chips",
        Type::Number(Unit::Percent),
        "0%",
        "The share of the pieces that are flakes from the edges of the cracks",
    )
    .within(0.0, 0.9),
);

pub(crate) const SIZE_SPREAD: Param = of_shatter(
    Param::new(
        "size_spread",
        "Size spread",
        Type::Number(Unit::Percent),
        "0%",
        "How much the pieces differ: a few large, concave blocks, and many small ones",
    )
    .within(0.0, 1.0),
);

pub(crate) const CLUSTERS: Param = of_shatter(
    Param::new(
        "clusters",
        "Clusters",
        Type::Whole,
        "0",
        "Into how many groups the pieces fall, which Bonds holds together more strongly",
    )
    .at_least(0.0),
);

/// The length, height and depth of a common brick with its mortar.
const COMMON_BRICK: &str = "225mm,75mm,112mm";

/// The values that say how a substance bears a load, in SI units.
pub(super) const PHYSICAL: [&str; 9] = [
    "density",
    "stiffness",
    "tensile_strength",
    "compressive_strength",
    "shear_strength",
    "fracture_energy",
    "friction",
    "bounce",
    "dust",
];

pub(super) static KEYS: &[Param] = &[
    PATTERN,
    STRETCH,
    CHIPS,
    SIZE_SPREAD,
    CLUSTERS,
    share("jaggedness", "0%", "How far cracks wander, as a share of a piece's size"),
    Param::new("brick_size", "", Type::Vector(Unit::Length), COMMON_BRICK, "A brick's true size")
        .at_least(1e-6),
    figure("inside_figure", "What the cut faces show"),
    color("inside_color", "#b4b0a8", "Their main colour"),
    color("inside_accent", "#807c74", "Their second colour"),
    share("inside_roughness", "90%", "How matt they are"),
    share("inside_relief", "50%", "How deep their bumps are"),
    share("inside_transmission", "0%", "How much light they let through"),
    figure("outside_figure", "What faces without a material show"),
    color("outside_color", "#b4b0a8", "Their main colour"),
    color("outside_accent", "#807c74", "Their second colour"),
    share("outside_roughness", "80%", "How matt they are"),
    share("outside_relief", "20%", "How deep their bumps are"),
    share("outside_transmission", "0%", "How much light they let through"),
    number("texture_size", Unit::Length, "50cm", "The true length of a texture's side").at_least(1e-6),
    number("ior", Unit::Plain, "1.5", "The index of refraction").within(1.0, 10.0),
    number("density", Unit::Density, "1000kg/m3", "").at_least(1e-6),
    number("stiffness", Unit::Plain, "1e10", "Young's modulus, in pascals").at_least(1.0),
    number("tensile_strength", Unit::Plain, "1e6", "Between pieces, in pascals"),
    number("compressive_strength", Unit::Plain, "1e7", "In pascals"),
    number("shear_strength", Unit::Plain, "2e6", "In pascals"),
    number("fracture_energy", Unit::Plain, "100", "In joules for each square metre of crack"),
    number("friction", Unit::Plain, "0.6", "The coefficient"),
    share("bounce", "10%", "The coefficient of restitution"),
    share("dust", "50%", "How much dust it gives, beside plaster"),
];
