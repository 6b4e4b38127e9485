//! Gravity.

use flinders_graph::{Kind, Param, Type, Work};
use flinders_sim::rules::Gravity;
use flinders_value::Unit;

use super::{ON, PARTICLE};

pub(crate) static KIND: Kind = Kind {
    name: "gravity",
    label: "Gravity",
    help: "Accelerates particles, whatever their mass",
    params: &[
        PARTICLE,
        Param::new(
            "strength",
            "Strength",
            Type::Number(Unit::Acceleration),
            "9.81m/s2",
            "The acceleration of gravity",
        ),
        Param::new("direction", "Direction", Type::Vector(Unit::Plain), "0,-1,0", "Which way it pulls"),
        ON,
    ],
    outputs: &[],
    work: Work::Rule(|cook| {
        Ok(Gravity { strength: cook.params.input("strength"), direction: cook.params.input("direction") }
            .into())
    }),
};
