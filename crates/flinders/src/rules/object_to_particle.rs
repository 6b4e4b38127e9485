//! Object to Particle.

use flinders_graph::{Cook, Kind, Output, Param, Type, Work};
use flinders_sim::Rule;
use flinders_sim::rules::ObjectToParticle;
use flinders_value::{Result, Unit};

use super::ON;

pub(crate) static KIND: Kind = Kind {
    name: "object_to_particle",
    label: "Object to Particle",
    help: "Brings a mesh into the simulation as one particle, where it stands",
    params: &[
        Param::required("mesh", "Mesh", Type::Mesh, "The particle's shape"),
        Param::new("group", "Group", Type::Group, "objects", "The group that it joins"),
        Param::new("velocity", "Velocity", Type::Vector(Unit::Speed), "0,0,0", "How it moves at first"),
        Param::new(
            "spin",
            "Spin",
            Type::NumberOrVector(Unit::Spin),
            "0",
            "An angular velocity x,y,z, or a rate about a random axis",
        ),
        ON,
    ],
    outputs: &[Output {
        name: "born",
        ty: Type::Particles,
        help: "The particle, in the tick in which it enters",
    }],
    work: Work::Rule(build),
};

fn build(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let (mesh, key, group) = (cook.mesh("mesh"), cook.key_of("mesh"), params.text("group").to_owned());
    Ok(ObjectToParticle { mesh, key, group, velocity: params.input("velocity"), spin: params.input("spin") }
        .into())
}
