//! Declares Object to Particle, which brings a mesh into the simulation, and picks the parts that enter.

use flinders_graph::{Cook, Kind, Output, Param, Pick, Type, Work};
use flinders_job::text::{rejoined, suggestion};
use flinders_job::{Result, bail};
use flinders_mesh::{Mesh, names};
use flinders_sim::Rule;
use flinders_sim::rules::{Each, ObjectToParticle};
use flinders_value::{Choice, Unit};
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
            Type::Choice(Each::OPTIONS),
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
        vector(
            "travel",
            "Travel",
            Unit::Speed,
            "",
            "A velocity that carries it along while it follows, for a clip that runs on the spot",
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

fn build(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let parts = params.names("parts");
    let rule = ObjectToParticle {
        mesh: only_parts(cook.mesh("mesh"), parts)?,
        key: cook.key_of("mesh").with(parts),
        each: params.input("each"),
        group: params.text("group").to_owned(),
        placement: placement(cook),
        follow: params.input("follow"),
        travel: params.optional_input("travel"),
        velocity: params.input("velocity"),
        spin: params.input("spin"),
        weight: weight(params),
    };
    Ok(rule.into())
}

/// The faces of the parts whose names match any of `patterns`, or the whole mesh if there are no patterns. A pattern
/// that matches no part is an error.
fn only_parts(mesh: Mesh, patterns: &[String]) -> Result<Mesh> {
    if patterns.is_empty() {
        return Ok(mesh);
    }
    let mut is_wanted = vec![false; mesh.parts.len()];
    for pattern in &rejoined(patterns, mesh.parts.iter()) {
        let matcher = WildMatch::new(pattern);
        let mut has_match = false;
        for (part, name) in mesh.parts.iter().enumerate() {
            if matcher.matches(name) {
                is_wanted[part] = true;
                has_match = true;
            }
        }
        if !has_match {
            bail!("the mesh has no part `{pattern}`{}", suggestion(pattern, mesh.parts.iter()));
        }
    }
    let Some(part_of_face) = mesh.labels(names::PART) else { return Ok(mesh) };
    Ok(mesh.filter(|face| is_wanted.get(part_of_face[face] as usize) == Some(&true)))
}
