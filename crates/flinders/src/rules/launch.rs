//! The parameters for what a new particle is given at birth, which all the rules that make particles share.

use flinders_graph::{Param, Params, Type};
use flinders_sim::rules::{Launch, Weight};
use flinders_value::Unit;

use super::{amount, number, share, vector};

pub(super) const SPEED: Param = number("speed", "Speed", Unit::Speed, "1m/s", "How fast each leaves");
pub(super) const SPEED_VARIATION: Param =
    share("speed_variation", "Speed variation", "0%", "Varies the speed by up to this, either way");
pub(super) const DIRECTION: Param =
    vector("direction", "Direction", Unit::Plain, "outward", "Which way each leaves").or_words(&["outward"]);
pub(super) const DIRECTION_VARIATION: Param = number(
    "direction_variation",
    "Direction variation",
    Unit::Angle,
    "0deg",
    "Turns the direction by up to this",
)
.within(0.0, 180.0);
pub(super) const SPIN: Param = Param::new(
    "spin",
    "Spin",
    Type::NumberOrVector(Unit::Spin),
    "0",
    "An angular velocity x,y,z, or a rate about a random axis",
);
pub(super) const INHERITANCE: Param = number(
    "inheritance",
    "Inheritance",
    Unit::Percent,
    "100%",
    "The share of its source's motion that each takes with it",
);
pub(super) const LIFE_SPAN: Param =
    amount("life_span", "Life span", Unit::Time, "forever", "How long each lives").or_words(&["forever"]);
pub(super) const LIFE_VARIATION: Param =
    share("life_variation", "Life variation", "0%", "Varies the life span by up to this, either way");
pub(super) const MASS: Param = amount(
    "mass",
    "Mass",
    Unit::Mass,
    "auto",
    "The mass of each. auto is density times volume, with a sheet 1 mm thick",
)
.or_words(&["auto"]);
pub(super) const DENSITY: Param = amount(
    "density",
    "Density",
    Unit::Density,
    "1000kg/m3",
    "What each is made of. Pieces that have a substance keep its density, unless this is given",
)
.shown_when("mass", &["auto"]);

/// Reads `MASS` and `DENSITY`.
pub(super) fn weight(params: &Params) -> Weight {
    Weight {
        mass: params.optional_input("mass"),
        density: params.input("density"),
        yields_to_substance: !params.is_given("density"),
    }
}

/// Reads all the parameters above, so the rule must declare them all.
pub(super) fn launch(params: &Params) -> Launch {
    Launch {
        life_span: params.optional_input("life_span"),
        life_variation: params.input("life_variation"),
        speed: params.input("speed"),
        speed_variation: params.input("speed_variation"),
        direction: params.optional_input("direction"),
        direction_variation: params.input("direction_variation"),
        spin: params.input("spin"),
        weight: weight(params),
        inheritance: params.input("inheritance"),
    }
}
