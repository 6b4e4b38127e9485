//! Declares Shape Collision.

use flinders_graph::{Cook, Kind, Param, Type, Work};
use flinders_job::Result;
use flinders_sim::Rule;
use flinders_sim::rules::{ColliderShape, ShapeCollision};
use flinders_value::Choice;

use super::collision::{BOUNCE, FRICTION};
use super::{FREE_PARTICLE, ON, props};

pub(crate) static KIND: Kind = Kind {
    name: "shape_collision",
    label: "Shape Collision",
    help: "Makes particles rigid bodies, which meet each other, floors, deflectors, obstacles and attached fragments",
    params: &[
        FREE_PARTICLE,
        Param::new(
            "shape",
            "Shape",
            Type::Choice(ColliderShape::OPTIONS),
            "hull",
            "What stands for a body's faces. parts keeps a concave body concave",
        ),
        FRICTION,
        BOUNCE,
        Param::new(
            "substeps",
            "Substeps",
            Type::Whole,
            "4",
            "Steps of the solver in each tick. More make tall piles firmer",
        )
        .within(1.0, 100.0),
        Param::new(
            "obstacles",
            "Obstacles",
            Type::Meshes,
            "",
            "Meshes that stand in the way, with their animation. They may be concave",
        ),
        ON,
    ],
    outputs: &[],
    work: Work::Rule(shape_collision),
};

fn shape_collision(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = ShapeCollision {
        shape: params.input("shape"),
        friction: params.input("friction"),
        bounce: params.input("bounce"),
        friction_yields: !params.is_given("friction"),
        bounce_yields: !params.is_given("bounce"),
        substeps: params.input("substeps"),
        obstacles: props(cook, "obstacles")?,
    };
    Ok(rule.into())
}
