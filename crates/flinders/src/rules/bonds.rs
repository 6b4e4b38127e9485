//! Bonds: its declaration, and the rule that its parameters make.

use flinders_graph::{Cook, Kind, Output, Param, Pick, Type, Work};
use flinders_job::Result;
use flinders_sim::Rule;
use flinders_sim::rules::Bonds;
use flinders_value::Unit;

use super::{ON, amount, props};

/// The values of `anchors` that are no names of selections.
const ANCHOR_WORDS: &[&str] = &["floor", "none"];

pub(crate) static KIND: Kind = Kind {
    name: "bonds",
    label: "Bonds",
    help: "Holds the fragments of a source together as one rigid body, until they are hit",
    params: &[
        Param::required(
            "particle",
            "Particle",
            Type::Particles,
            "The sources. A Fragment rule must run on them too",
        ),
        amount(
            "strength",
            "Strength",
            Unit::Plain,
            "2000",
            "The impulse that a square metre of bond bears, in newton seconds",
        ),
        amount(
            "spread",
            "Spread",
            Unit::Length,
            "100%",
            "The distance from a hit at which half of it is felt",
        )
        .or_share_of("a fragment's size"),
        Param::new(
            "anchors",
            "Anchors",
            Type::Names,
            "floor",
            "The fragments that are fixed: those that touch the floor, or have faces of these selections",
        )
        .or_words(ANCHOR_WORDS)
        .picks(Pick::Selections),
        Param::new(
            "anchor_volumes",
            "Anchor volumes",
            Type::Meshes,
            "",
            "Closed meshes. Fragments whose centres start in one are fixed too",
        ),
        amount(
            "reach",
            "Reach",
            Unit::Length,
            "auto",
            "How far apart two faces may be and still bond. auto bridges Shatter's gap",
        )
        .or_share_of("the source's size")
        .or_words(&["auto"]),
        amount(
            "cluster_strength",
            "Cluster strength",
            Unit::Plain,
            "5",
            "How many times as strong the bonds within one of Shatter's clusters are",
        ),
        ON,
    ],
    outputs: &[
        Output::new(
            "broken",
            Type::Particles,
            "For each bond that has just broken: a loose fragment at it, or else the source",
        ),
        Output::new("point", Type::Vector(Unit::Length), "Where that bond was"),
        Output::new("count", Type::Whole, "How many bonds have just broken"),
    ],
    work: Work::Rule(build),
};

fn build(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let anchors = params.names("anchors");
    Ok(Bonds {
        strength: params.input("strength"),
        cluster_strength: params.input("cluster_strength"),
        spread: params.input("spread"),
        reach: params.optional_input("reach"),
        anchors_floor: anchors.iter().any(|name| name == "floor"),
        anchor_selections: anchors
            .iter()
            .filter(|name| !ANCHOR_WORDS.contains(&name.as_str()))
            .cloned()
            .collect(),
        anchor_volumes: props(cook, "anchor_volumes")?,
    }
    .into())
}
