//! Declares the conditions: rules that choose particles, and give them as a stream.

use flinders_graph::{Cook, Kind, Output, Param, Sort, Type, Work};
use flinders_job::Result;
use flinders_sim::Rule;
use flinders_sim::rules::{Age, Group, InVolume, OnCollision, Threshold, VolumeShape};
use flinders_value::{Choice, Unit};

use super::{ON, PARTICLE, POSITION, ROTATION, amount, placement, props, switch};

const ONCE: Param = switch("once", "Once", "false", "It holds only in the tick in which it turns true");

/// The outputs of every rule that tests its particles.
const TEST_OUTPUTS: &[Output] = &[
    Output::new("particles", Type::Particles, "Those for which it holds"),
    Output::new("others", Type::Particles, "Those for which it does not"),
    Output::new(
        "holds",
        Type::Switch,
        "Whether it holds. For a particle that was not tested, whether it does for any",
    ),
];

pub(crate) static GROUP: Kind = Kind {
    name: "group",
    label: "Group",
    help: "Gives the particles of one or more groups as a stream, and counts them",
    params: &[PARTICLE, ON],
    outputs: &[
        Output::new("particles", Type::Particles, "Those that it is on for"),
        Output::new("count", Type::Whole, "How many they are"),
    ],
    work: Work::Rule(|_| Ok(Group.into())),
};

pub(crate) static AGE: Kind = Kind {
    name: "age",
    label: "Age",
    help: "Chooses the particles that have reached an age",
    params: &[
        PARTICLE,
        amount("age", "Age", Unit::Time, "1s", "The time since a particle's birth"),
        ONCE,
        ON,
    ],
    outputs: TEST_OUTPUTS,
    work: Work::Rule(age),
};

fn age(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Age { age: params.input("age"), once: params.input("once") };
    Ok(rule.into())
}

pub(crate) static THRESHOLD: Kind = Kind {
    name: "threshold",
    label: "Threshold",
    help: "Chooses the particles for which a value is within bounds",
    params: &[
        Param::new(
            "particle",
            "Particle",
            Type::Particles,
            "",
            "The particles to test. Without them, it tests the value once",
        ),
        Param::required(
            "value",
            "Value",
            Type::Open(Sort::Any),
            "Such as the expression `volume`. A vector counts by its length",
        ),
        Param::new("above", "Above", Type::Open(Sort::Number), "", "The value must be more than this"),
        Param::new("below", "Below", Type::Open(Sort::Number), "", "The value must be less than this"),
        ONCE,
        ON,
    ],
    outputs: TEST_OUTPUTS,
    work: Work::Rule(threshold),
};

fn threshold(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Threshold {
        value: params.input("value"),
        above: params.optional_input("above"),
        below: params.optional_input("below"),
        once: params.input("once"),
    };
    Ok(rule.into())
}

pub(crate) static IN_VOLUME: Kind = Kind {
    name: "in_volume",
    label: "In Volume",
    help: "Chooses the particles whose centres are in a box, a sphere or a mesh",
    params: &[
        PARTICLE,
        Param::new("shape", "Shape", Type::Choice(VolumeShape::OPTIONS), "box", "The volume"),
        Param::new("size", "Size", Type::NumberOrVector(Unit::Length), "1m", "How far across it is")
            .at_least(0.0),
        Param::new(
            "mesh",
            "Mesh",
            Type::Mesh,
            "",
            "A closed mesh, with its animation, in place of the shape",
        ),
        POSITION,
        ROTATION,
        ONCE,
        ON,
    ],
    outputs: TEST_OUTPUTS,
    work: Work::Rule(in_volume),
};

fn in_volume(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = InVolume {
        mesh: props(cook, "mesh")?.pop(),
        shape: params.input("shape"),
        size: params.input("size"),
        placement: placement(cook),
        once: params.input("once"),
    };
    Ok(rule.into())
}

pub(crate) static ON_COLLISION: Kind = Kind {
    name: "on_collision",
    label: "On Collision",
    help: "Chooses the particles that hit a floor, a deflector or a rigid body in this tick",
    params: &[
        PARTICLE,
        Param::new("with", "With", Type::Particles, "", "Only hits with these count"),
        amount("least_speed", "Least speed", Unit::Speed, "0.5m/s", "Slower hits do not count"),
        amount("least_impulse", "Least impulse", Unit::Impulse, "0Ns", "Softer hits do not count"),
        ON,
    ],
    outputs: &[
        Output::new("particles", Type::Particles, "Those that hit something"),
        Output::new("other", Type::Particles, "The particles that they hit"),
        Output::new("point", Type::Vector(Unit::Length), "Where each hit hardest"),
        Output::new("normal", Type::Vector(Unit::Plain), "Which way it was pushed"),
        Output::new("impulse", Type::Number(Unit::Impulse), "How hard"),
        Output::new("speed", Type::Number(Unit::Speed), "How fast the two were closing"),
        Output::new("other_id", Type::Whole, "The ID of the particle that it hit, or −1"),
    ],
    work: Work::Rule(on_collision),
};

fn on_collision(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = OnCollision {
        with: params.particles("with"),
        least_speed: params.input("least_speed"),
        least_impulse: params.input("least_impulse"),
    };
    Ok(rule.into())
}
