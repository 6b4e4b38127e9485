//! Declares the rules that make particles bounce off something that they do not move: Floor and Deflector.

use flinders_graph::{Cook, Kind, Param, Type, Work};
use flinders_job::Result;
use flinders_sim::Rule;
use flinders_sim::rules::{Deflector, Floor};
use flinders_value::Unit;

use super::{FREE_PARTICLE, ON, PARTICLE, POSITION, ROTATION, amount, number, placement, props, vector};

pub(super) const FRICTION: Param =
    number("friction", "Friction", Unit::Plain, "0.6", "How it grips. 0 is ice").within(0.0, 10.0);
pub(super) const BOUNCE: Param =
    number("bounce", "Bounce", Unit::Plain, "0.25", "The share of the speed of an impact that comes back")
        .within(0.0, 1.0);

pub(crate) static FLOOR: Kind = Kind {
    name: "floor",
    label: "Floor",
    help: "A level plane on which shapes bounce, slide, topple and come to rest",
    params: &[
        FREE_PARTICLE,
        number(
            "height",
            "Height",
            Unit::Length,
            "under",
            "Where the floor is. under puts it at the lowest point of the objects as they enter",
        )
        .or_words(&["under"]),
        FRICTION,
        BOUNCE,
        ON,
    ],
    outputs: &[],
    work: Work::Rule(floor),
};

fn floor(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Floor {
        height: params.optional_input("height"),
        friction: params.input("friction"),
        bounce: params.input("bounce"),
    };
    Ok(rule.into())
}

pub(crate) static DEFLECTOR: Kind = Kind {
    name: "deflector",
    label: "Deflector",
    help: "A plane or a mesh from which particles bounce, as points with a radius",
    params: &[
        PARTICLE,
        Param::new("mesh", "Mesh", Type::Mesh, "", "The surface, with its animation. Without it, a plane"),
        POSITION,
        ROTATION,
        vector("normal", "Normal", Unit::Plain, "0,1,0", "The side of the plane on which particles stay"),
        amount("radius", "Radius", Unit::Length, "20%", "How far a particle's centre stays from it")
            .or_share_of("the particle's size"),
        FRICTION,
        BOUNCE,
        ON,
    ],
    outputs: &[],
    work: Work::Rule(deflector),
};

fn deflector(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Deflector {
        mesh: props(cook, "mesh")?.pop(),
        placement: placement(cook),
        normal: params.input("normal"),
        radius: params.input("radius"),
        friction: params.input("friction"),
        bounce: params.input("bounce"),
    };
    Ok(rule.into())
}
