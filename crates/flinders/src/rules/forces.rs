//! Declares the forces: rules that accelerate particles, whatever their mass.

use flinders_graph::{Cook, Kind, Param, Work};
use flinders_job::Result;
use flinders_sim::Rule;
use flinders_sim::rules::{Blast, Drag, Gravity, Turbulence, Vortex, Wind};
use flinders_value::Unit;

use super::{FREE_PARTICLE, ON, SEED, amount, number, vector};

const GRIP: Param = amount(
    "grip",
    "Grip",
    Unit::Plain,
    "1",
    "How quickly a particle takes the speed of the air: at 1, most of it in a second",
);
const CENTRE: Param = vector("centre", "Centre", Unit::Length, "0,0,0", "Where it is strongest");
const RADIUS: Param = amount("radius", "Radius", Unit::Length, "5m", "Where it has faded out").at_least(1e-9);

pub(crate) static GRAVITY: Kind = Kind {
    name: "gravity",
    label: "Gravity",
    help: "Accelerates particles, whatever their mass",
    params: &[
        FREE_PARTICLE,
        number("strength", "Strength", Unit::Acceleration, "9.81m/s2", "The acceleration of gravity"),
        vector("direction", "Direction", Unit::Plain, "0,-1,0", "Which way it pulls"),
        ON,
    ],
    outputs: &[],
    work: Work::Rule(gravity),
};

fn gravity(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Gravity { strength: params.input("strength"), direction: params.input("direction") };
    Ok(rule.into())
}

pub(crate) static WIND: Kind = Kind {
    name: "wind",
    label: "Wind",
    help: "Carries particles along with moving air",
    params: &[FREE_PARTICLE, vector("velocity", "Velocity", Unit::Speed, "3,0,0", "Of the air"), GRIP, ON],
    outputs: &[],
    work: Work::Rule(wind),
};

fn wind(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Wind { velocity: params.input("velocity"), grip: params.input("grip") };
    Ok(rule.into())
}

pub(crate) static TURBULENCE: Kind = Kind {
    name: "turbulence",
    label: "Turbulence",
    help: "Stirs particles with random eddies",
    params: &[
        FREE_PARTICLE,
        number("strength", "Strength", Unit::Acceleration, "5m/s2", "The usual acceleration"),
        amount("size", "Size", Unit::Length, "50cm", "Of an eddy").at_least(1e-9),
        amount("period", "Period", Unit::Time, "2s", "How long the eddies take to change").at_least(1e-9),
        SEED,
        ON,
    ],
    outputs: &[],
    work: Work::Rule(turbulence),
};

fn turbulence(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Turbulence {
        strength: params.input("strength"),
        size: params.input("size"),
        period: params.input("period"),
        seed: params.input("seed"),
    };
    Ok(rule.into())
}

pub(crate) static DRAG: Kind = Kind {
    name: "drag",
    label: "Drag",
    help: "Slows particles down",
    params: &[
        FREE_PARTICLE,
        amount(
            "strength",
            "Strength",
            Unit::Plain,
            "1",
            "At 1, a particle loses most of its speed in a second",
        ),
        amount("spin", "Spin", Unit::Plain, "1", "The same for its spin"),
        ON,
    ],
    outputs: &[],
    work: Work::Rule(drag),
};

fn drag(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Drag { strength: params.input("strength"), spin: params.input("spin") };
    Ok(rule.into())
}

pub(crate) static VORTEX: Kind = Kind {
    name: "vortex",
    label: "Vortex",
    help: "Whirls particles about an axis",
    params: &[
        FREE_PARTICLE,
        CENTRE,
        vector("axis", "Axis", Unit::Plain, "0,1,0", "Seen from its tip, the air turns anticlockwise"),
        number("speed", "Speed", Unit::Speed, "3m/s", "Of the air, round the axis"),
        GRIP,
        number("pull", "Pull", Unit::Acceleration, "5m/s2", "Towards the axis"),
        number("lift", "Lift", Unit::Acceleration, "0m/s2", "Along the axis"),
        RADIUS,
        ON,
    ],
    outputs: &[],
    work: Work::Rule(vortex),
};

fn vortex(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Vortex {
        centre: params.input("centre"),
        axis: params.input("axis"),
        speed: params.input("speed"),
        grip: params.input("grip"),
        pull: params.input("pull"),
        lift: params.input("lift"),
        radius: params.input("radius"),
    };
    Ok(rule.into())
}

pub(crate) static BLAST: Kind = Kind {
    name: "blast",
    label: "Blast",
    help: "Throws particles away from a point, once",
    params: &[
        FREE_PARTICLE,
        CENTRE,
        number("speed", "Speed", Unit::Speed, "10m/s", "What a particle at the centre gains"),
        RADIUS,
        number("at", "At", Unit::Time, "0s", "When it goes off"),
        amount("duration", "Duration", Unit::Time, "50ms", "How long it pushes"),
        ON,
    ],
    outputs: &[],
    work: Work::Rule(blast),
};

fn blast(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Blast {
        centre: params.input("centre"),
        speed: params.input("speed"),
        radius: params.input("radius"),
        at: params.input("at"),
        duration: params.input("duration"),
    };
    Ok(rule.into())
}
