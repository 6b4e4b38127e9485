//! Object to Particle.

use flinders_graph::{Cook, Kind, Output, Param, Pick, Type, Work};
use flinders_job::text::suggestion;
use flinders_job::{Result, bail};
use flinders_mesh::{Mesh, names};
use flinders_sim::Rule;
use flinders_sim::rules::ObjectToParticle;
use flinders_value::Unit;
use wildmatch::WildMatch;

use super::launch::{DENSITY, MASS, SPIN, weight};
use super::{ON, POSITION, ROTATION, placement, switch, vector};

pub(crate) static KIND: Kind = Kind {
    name: "object_to_particle",
    label: "Object to Particle",
    help: "Brings a mesh into the simulation as one particle, where it stands and with its animation",
    params: &[
        Param::required("mesh", "Mesh", Type::Mesh, "The particle's shape"),
        Param::new(
            "parts",
            "Parts",
            Type::Names,
            "",
            "The parts that enter, by name or pattern. Empty means all",
        )
        .picks(Pick::Parts),
        Param::new(
            "each",
            "Each",
            Type::Choice(&[("whole", "Whole mesh"), ("part", "Part"), ("piece", "Piece")]),
            "whole",
            "What becomes a particle of its own",
        ),
        Param::new("group", "Group", Type::Group, "objects", "The group that it joins"),
        POSITION,
        ROTATION,
        switch(
            "follow",
            "Follow",
            "true",
            "While true, it keeps to its file's animation, and to a position or rotation that changes over time",
        ),
        vector("velocity", "Velocity", Unit::Speed, "0,0,0", "How it moves at first"),
        SPIN,
        MASS,
        DENSITY,
        ON,
    ],
    outputs: &[Output::new("born", Type::Particles, "The particles, in the tick in which they enter")],
    work: Work::Rule(build),
};

fn only_parts(mesh: Mesh, patterns: &[String]) -> Result<Mesh> {
    let mut wanted = vec![false; mesh.parts.len()];
    for pattern in patterns {
        let matcher = WildMatch::new(pattern);
        if !mesh.parts.iter().any(|name| matcher.matches(name)) {
            bail!("the mesh has no part `{pattern}`{}", suggestion(pattern, mesh.parts.iter()));
        }
        wanted.iter_mut().zip(mesh.parts.iter()).for_each(|(wanted, name)| *wanted |= matcher.matches(name));
    }
    Ok(match mesh.labels(names::PART).filter(|_| !patterns.is_empty()) {
        Some(parts) => mesh.filter(|face| wanted.get(parts[face] as usize) == Some(&true)),
        None => mesh,
    })
}

fn build(cook: &Cook) -> Result<Rule> {
    let (params, parts) = (cook.params, cook.params.names("parts"));
    let rule = ObjectToParticle {
        mesh: only_parts(cook.mesh("mesh"), parts)?,
        key: cook.key_of("mesh").and(parts),
        each: params.input("each"),
        group: params.text("group").to_owned(),
        placement: placement(cook),
        follow: params.input("follow"),
        velocity: params.input("velocity"),
        spin: params.input("spin"),
        weight: weight(params),
    };
    Ok(rule.into())
}
