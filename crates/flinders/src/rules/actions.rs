//! Declares the actions: rules that change the particles that they run on.

use flinders_graph::{Cook, Kind, Param, Type, Work};
use flinders_job::Result;
use flinders_sim::Rule;
use flinders_sim::rules::{Die, MoveToGroup, ScaleOverLife, SetData};
use flinders_value::Unit;

use super::{ON, PARTICLE, amount, vector};

pub(crate) static SET_DATA: Kind = Kind {
    name: "set_data",
    label: "Set Data",
    help: "Sets each of a particle's values that is given",
    params: &[
        PARTICLE,
        vector("position", "Position", Unit::Length, "", "Of its centre of mass"),
        vector("rotation", "Rotation", Unit::Angle, "", "Its orientation: about X, then Y, then Z"),
        vector("velocity", "Velocity", Unit::Speed, "", "How it moves"),
        Param::new(
            "spin",
            "Spin",
            Type::NumberOrVector(Unit::Spin),
            "",
            "An angular velocity x,y,z, or a rate about a random axis",
        ),
        amount("scale", "Scale", Unit::Plain, "", "1 is the size of its faces"),
        amount("mass", "Mass", Unit::Mass, "", "Its mass"),
        amount("life_span", "Life span", Unit::Time, "", "Counted from its birth"),
        ON,
    ],
    outputs: &[],
    work: Work::Rule(set_data),
};

fn set_data(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = SetData {
        position: params.optional_input("position"),
        rotation: params.optional_input("rotation"),
        velocity: params.optional_input("velocity"),
        spin: params.optional_input("spin"),
        scale: params.optional_input("scale"),
        mass: params.optional_input("mass"),
        life_span: params.optional_input("life_span"),
    };
    Ok(rule.into())
}

pub(crate) static MOVE_TO_GROUP: Kind = Kind {
    name: "move_to_group",
    label: "Move to Group",
    help: "Puts particles in another group",
    params: &[PARTICLE, Param::required("group", "Group", Type::Group, "The group that they join"), ON],
    outputs: &[],
    work: Work::Rule(move_to_group),
};

fn move_to_group(cook: &Cook) -> Result<Rule> {
    Ok(MoveToGroup { group: cook.params.text("group").to_owned() }.into())
}

pub(crate) static DIE: Kind = Kind {
    name: "die",
    label: "Die",
    help: "Removes particles",
    params: &[PARTICLE, amount("delay", "Delay", Unit::Time, "0s", "How long they have left"), ON],
    outputs: &[],
    work: Work::Rule(die),
};

fn die(cook: &Cook) -> Result<Rule> {
    Ok(Die { delay: cook.params.input("delay") }.into())
}

pub(crate) static SCALE_OVER_LIFE: Kind = Kind {
    name: "scale_over_life",
    label: "Scale over Life",
    help: "Shrinks or grows particles as they age",
    params: &[
        PARTICLE,
        Param::new("gradient", "Gradient", Type::Gradient, "white,black", "The scale, from birth to death"),
        amount("duration", "Duration", Unit::Time, "life", "How long that takes. life is the life span")
            .or_words(&["life"]),
        ON,
    ],
    outputs: &[],
    work: Work::Rule(scale_over_life),
};

fn scale_over_life(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule =
        ScaleOverLife { gradient: params.gradient("gradient"), duration: params.optional_input("duration") };
    Ok(rule.into())
}
