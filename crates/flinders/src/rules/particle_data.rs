//! Declares Particle Data, which gives a particle's variables as outputs that can be wired.

use flinders_graph::{Cook, Kind, Output, Param, Type, Work};
use flinders_job::Result;
use flinders_sim::Rule;
use flinders_sim::rules::ParticleData;
use flinders_value::Unit;

use super::switch;

/// Each output gives the variable that has the same name in expressions.
const OUTPUTS: &[Output] = &[
    Output::new("centre", Type::Vector(Unit::Length), "Its centre of mass"),
    Output::new("rotation", Type::Vector(Unit::Angle), "Its orientation"),
    Output::new("velocity", Type::Vector(Unit::Speed), "How it moves"),
    Output::new("spin", Type::Vector(Unit::Spin), "How it turns"),
    Output::new("normal", Type::Vector(Unit::Plain), "Which way its outside faces"),
    Output::new("id", Type::Whole, "Its ID"),
    Output::new("parent", Type::Whole, "The ID of what it came from, or −1"),
    Output::new("generation", Type::Whole, "How many parents it has, one after another"),
    Output::new("age", Type::Number(Unit::Time), "The time since its birth"),
    Output::new("life", Type::Number(Unit::Percent), "The share of its life span that has gone by"),
    Output::new("speed", Type::Number(Unit::Speed), "How fast it moves"),
    Output::new("area", Type::Number(Unit::Area), "Of its outer faces"),
    Output::new("volume", Type::Number(Unit::Volume), "0 for a sheet"),
    Output::new("size", Type::Number(Unit::Length), "The diagonal of its box"),
    Output::new("scale", Type::Number(Unit::Plain), "Its scale"),
    Output::new("mass", Type::Number(Unit::Mass), "Its mass"),
];

pub(crate) static KIND: Kind = Kind {
    name: "particle_data",
    label: "Particle Data",
    help: "Reads the particle that a value is wanted for",
    params: &[
        Param::new("particle", "Particle", Type::Particles, "", "Read the oldest of these instead"),
        switch("of_parent", "Of parent", "false", "Read what it came from, while that lives"),
    ],
    outputs: OUTPUTS,
    work: Work::Rule(build),
};

fn build(cook: &Cook) -> Result<Rule> {
    let outputs = OUTPUTS.iter().map(|output| output.name).collect();
    Ok(ParticleData { outputs, of_parent: cook.params.input("of_parent") }.into())
}
