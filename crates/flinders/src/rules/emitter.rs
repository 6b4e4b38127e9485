//! Declares Emitter, which makes particles at a point or on a surface.

use flinders_graph::{Cook, Kind, Output, Param, Params, Type, Work};
use flinders_job::Result;
use flinders_sim::rules::{Emitter, EmitterType, KeyedMesh};
use flinders_sim::{Input, Rule};
use flinders_value::{Choice, Unit};

use super::launch::{
    DENSITY, DIRECTION, DIRECTION_VARIATION, INHERITANCE, LIFE_SPAN, LIFE_VARIATION, MASS, SPEED,
    SPEED_VARIATION, SPIN, launch,
};
use super::{ON, SEED, amount, vector};

pub(crate) static KIND: Kind = Kind {
    name: "emitter",
    label: "Emitter",
    help: "Makes particles at a point or on a surface, steadily or in a burst",
    params: &[
        Param::new(
            "particle",
            "Particle",
            Type::Particles,
            "",
            "Emit from each of these. Without them, from the origin",
        ),
        Param::new(
            "type",
            "Type",
            Type::Choice(EmitterType::OPTIONS),
            "point",
            "Emit from the centre, or from a surface: the mesh, or else what shows of the particle",
        ),
        Param::new("mesh", "Mesh", Type::Mesh, "", "The surface to emit from")
            .shown_when("type", &["surface"]),
        vector("position", "Position", Unit::Length, "0,0,0", "Is added to where each starts"),
        amount(
            "rate",
            "Rate",
            Unit::Plain,
            "auto",
            "Particles a second. auto is 100, or none if there is a burst",
        )
        .or_words(&["auto"]),
        Param::new(
            "burst",
            "Burst",
            Type::Whole,
            "0",
            "Particles at once, each time that it turns on or is given a particle",
        )
        .at_least(0.0),
        Param::new("shape", "Shape", Type::Mesh, "", "What each looks like. Without it, a grain"),
        amount("size", "Size", Unit::Length, "1cm", "How large a grain is").at_least(1e-9),
        amount("scale", "Scale", Unit::Plain, "1", "Multiplies the size of each"),
        SEED,
        SPEED,
        SPEED_VARIATION,
        DIRECTION,
        DIRECTION_VARIATION,
        SPIN,
        INHERITANCE,
        LIFE_SPAN,
        LIFE_VARIATION,
        MASS,
        DENSITY,
        Param::new("group", "Group", Type::Group, "particles", "The group that receives the particles"),
        ON,
    ],
    outputs: &[Output::new("born", Type::Particles, "Each new particle, once, in the tick of its birth")],
    work: Work::Rule(build),
};

fn build(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Emitter {
        group: params.text("group").to_owned(),
        kind: params.input("type"),
        mesh: keyed_mesh(cook, "mesh"),
        position: params.input("position"),
        rate: rate(params),
        burst: params.input("burst"),
        shape: keyed_mesh(cook, "shape"),
        size: params.input("size"),
        scale: params.input("scale"),
        seed: params.input("seed"),
        launch: launch(params),
    };
    Ok(rule.into())
}

/// The rate, with `auto` resolved. A burst that is animated or wired counts as a burst, even while it is 0.
fn rate(params: &Params) -> Input {
    const AUTO_RATE: f64 = 100.0;
    if let Some(rate) = params.optional_input("rate") {
        return rate;
    }
    let has_burst = params.optional_number("burst") != Some(0.0);
    Input::constant("rate", if has_burst { 0.0 } else { AUTO_RATE })
}

fn keyed_mesh(cook: &Cook, param: &str) -> Option<KeyedMesh> {
    let (mesh, key) = cook.keyed_meshes(param).pop()?;
    Some(KeyedMesh { mesh, key })
}
