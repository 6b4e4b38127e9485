//! Smash: its declaration, and the rule that its parameters make.

use flinders_graph::{Cook, Kind, Param, Type, Work};
use flinders_job::Result;
use flinders_sim::Rule;
use flinders_sim::rules::{Smash, SmashBy};
use flinders_value::{Choice, Unit};

use super::{ON, amount, switch, vector};

const SIZE: &str = "the model's size";
const PROJECTILES: &[&str] = &["ball", "bullet"];

pub(crate) static KIND: Kind = Kind {
    name: "smash",
    label: "Smash",
    help: "Drops, shoots or blows up a structure, just hard enough for its size and strength",
    params: &[
        Param::required(
            "particle",
            "Particle",
            Type::Particles,
            "The sources. Bonds must hold them, with the stress model",
        ),
        Param::new("by", "By", Type::Choice(SmashBy::OPTIONS), "drop", "What breaks it"),
        amount(
            "power",
            "Power",
            Unit::Plain,
            "1",
            "How hard the hit is: at 0.1 the damage is slight, and at 10 nearly total",
        )
        .within(0.001, 1000.0),
        vector(
            "at",
            "At",
            Unit::Length,
            "auto",
            "Where it is hit. auto is the middle, or for knock_out the foot of its right side",
        )
        .or_words(&["auto"])
        .shown_when("by", &["ball", "bullet", "blast", "weight"]),
        vector(
            "direction",
            "Direction",
            Unit::Plain,
            "auto",
            "Which way the projectile travels. auto is across a wall, and else from the right",
        )
        .or_words(&["auto"])
        .shown_when("by", PROJECTILES),
        amount("height", "Height", Unit::Length, "auto", "How far it is dropped. auto goes by power")
            .or_share_of(SIZE)
            .or_words(&["auto"])
            .shown_when("by", &["drop"]),
        amount(
            "knock_out",
            "Knock out",
            Unit::Length,
            "0m",
            "Blow out the pieces within this distance of at",
        )
        .or_share_of(SIZE)
        .shown_when("by", &["weight"]),
        amount("delay", "Delay", Unit::Time, "0.5s", "How long it stands before the hit")
            .shown_when("by", &["ball", "bullet", "blast", "weight"]),
        amount(
            "throw",
            "Throw",
            Unit::Length,
            "100%",
            "About how far debris flies before the air has slowed it",
        )
        .at_least(1e-9)
        .or_share_of(SIZE)
        .or_words(&["unlimited"]),
        switch("projectile", "Projectile", "true", "Show the ball or the bullet")
            .shown_when("by", PROJECTILES),
        Param::new("group", "Group", Type::Group, "projectile", "The group that the projectile joins")
            .shown_when("by", PROJECTILES),
        ON,
    ],
    outputs: &[],
    work: Work::Rule(build),
};

fn build(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Smash {
        by: params.input("by"),
        power: params.input("power"),
        at: params.optional_input("at"),
        direction: params.optional_input("direction"),
        height: params.optional_input("height"),
        knock_out: params.input("knock_out"),
        delay: params.input("delay"),
        throw: params.optional_input("throw"),
        shows_projectile: params.input("projectile"),
        group: params.text("group").to_owned(),
    };
    let is_given = |key: &str| params.is_given(key) && params.has_effect(key);
    let mut idle = Vec::new();
    if rule.height.is_some() && params.has_effect("height") {
        idle.push(("power", "a drop whose `height` is given"));
    }
    if params.text("by") == "weight"
        && params.optional_number("knock_out").is_some()
        && params.amount("knock_out").of(1.0) == 0.0
    {
        idle.extend(["power", "at", "delay"].map(|key| (key, "weight without `knock_out`")));
    }
    for (key, shot) in idle.into_iter().filter(|(key, _)| is_given(key)) {
        cook.context.note("no_effect", format!("`{key}` has no effect on {shot}"));
    }
    Ok(rule.into())
}
