//! Floor.

use flinders_graph::{Cook, Kind, Param, Type, Work};
use flinders_sim::Rule;
use flinders_sim::rules::Floor;
use flinders_value::{Result, Unit};

use super::{ON, PARTICLE};

pub(crate) static KIND: Kind = Kind {
    name: "floor",
    label: "Floor",
    help: "A level plane on which shapes bounce, slide, topple and come to rest",
    params: &[
        PARTICLE,
        Param::new(
            "height",
            "Height",
            Type::Number(Unit::Length),
            "under",
            "Where the floor is. under puts it at the lowest point of the objects as they enter",
        )
        .or_words(&["under"]),
        Param::new("friction", "Friction", Type::Number(Unit::Plain), "0.6", "How the floor grips. 0 is ice")
            .within(0.0, 10.0),
        Param::new(
            "bounce",
            "Bounce",
            Type::Number(Unit::Plain),
            "0.25",
            "The share of the speed of an impact that comes back",
        )
        .within(0.0, 1.0),
        ON,
    ],
    outputs: &[],
    work: Work::Rule(build),
};

fn build(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    Ok(Floor {
        height: params.optional_input("height"),
        friction: params.input("friction"),
        bounce: params.input("bounce"),
    }
    .into())
}
