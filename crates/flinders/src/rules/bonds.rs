//! Bonds: its declaration, and the rule that its parameters make.

use flinders_graph::{Cook, Kind, Output, Param, Pick, Type, Work};
use flinders_job::{Result, bail};
use flinders_sim::Rule;
use flinders_sim::rules::{BondModel, Bonds};
use flinders_value::{Choice, Unit};

use super::{ON, amount, props, switch};

/// The values of `anchors` that need be no names of selections.
const ANCHOR_WORDS: &[&str] = &["floor", "none", "left", "right", "front", "back", "top", "frame"];

const fn strength(key: &'static str, label: &'static str, help: &'static str) -> Param {
    amount(key, label, Unit::Plain, "substance", help)
        .or_words(&["substance"])
        .shown_when("model", &["stress"])
}

pub(crate) static KIND: Kind = Kind {
    name: "bonds",
    label: "Bonds",
    help: "Holds the fragments of a source together as one rigid body, until they are hit or overloaded",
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
        )
        .shown_when("model", &["impulse"]),
        amount(
            "spread",
            "Spread",
            Unit::Length,
            "100%",
            "The distance from a hit at which half of it is felt",
        )
        .or_share_of("a fragment's size")
        .shown_when("model", &["impulse"]),
        Param::new(
            "anchors",
            "Anchors",
            Type::Names,
            "floor",
            "Where it is held: at the floor, a side of its box, the frame of a pane, or the faces of selections or parts",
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
        Param::new("model", "Model", Type::Choice(BondModel::OPTIONS), "impulse", "What breaks a bond: hits alone, or true stresses from weight and hits"),
        strength("tensile_strength", "Tensile strength", "The pull that a bond bears, bending included, in pascals"),
        strength("compressive_strength", "Compressive strength", "The pressure that a bond bears, in pascals"),
        strength("shear_strength", "Shear strength", "The shear that a bond bears, in pascals"),
        switch("stand", "Stand", "true", "Strengthen the bonds that need it, so that the model stands until it is hit").shown_when("model", &["stress"]),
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

pub(super) fn build(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let Some(model) = params.optional_choice("model") else { bail!("`model` can't change over time") };
    Ok(Bonds {
        model,
        tensile_strength: params.optional_input("tensile_strength"),
        compressive_strength: params.optional_input("compressive_strength"),
        shear_strength: params.optional_input("shear_strength"),
        stand: params.input("stand"),
        strength: params.input("strength"),
        cluster_strength: params.input("cluster_strength"),
        spread: params.input("spread"),
        reach: params.optional_input("reach"),
        anchors: params.names("anchors").to_vec(),
        anchor_volumes: props(cook, "anchor_volumes")?,
    }
    .into())
}
