//! Declares the rules of a simulation. Each has a `Kind`, which lists its parameters and outputs, and a function that
//! turns the parameters into the settings of `flinders-sim`, where its behaviour is. Small rules share a file with their
//! family. This file holds the parameters and the shorthands that many of them use.

pub(crate) mod actions;
pub(crate) mod bonds;
pub(crate) mod collision;
pub(crate) mod conditions;
pub(crate) mod dust;
pub(crate) mod emitter;
pub(crate) mod forces;
pub(crate) mod fracture;
pub(crate) mod fragment;
pub(crate) mod helpers;
mod launch;
pub(crate) mod light;
pub(crate) mod map;
pub(crate) mod node;
pub(crate) mod object_to_particle;
pub(crate) mod particle_data;
#[cfg(feature = "physics")]
pub(crate) mod rigid;
pub(crate) mod smash;

use flinders_graph::{Cook, Param, Type};
use flinders_job::text::{rejoined, suggestion};
use flinders_job::{Result, bail};
use flinders_mesh::Object;
use flinders_sim::{Placement, Props};
use flinders_value::Unit;
use wildmatch::WildMatch;

const ON: Param = switch("on", "On", "true", "While false, the rule is suspended");
const PARTICLE: Param =
    Param::required("particle", "Particle", Type::Particles, "The particles that it runs on");
const FREE_PARTICLE: Param = Param::new(
    "particle",
    "Particle",
    Type::Particles,
    "",
    "The particles that it runs on. Without it, all that are free to move",
);
const SEED: Param =
    Param::new("seed", "Seed", Type::Whole, "0", "Drives all of the rule's randomness").at_least(0.0);
const POSITION: Param =
    vector("position", "Position", Unit::Length, "own", "Where it is, in place of its own position")
        .or_words(&["own"]);
const ROTATION: Param =
    vector("rotation", "Rotation", Unit::Angle, "own", "How it is turned about X, then Y, then Z")
        .or_words(&["own"]);

type Text = &'static str;

const fn switch(key: Text, label: Text, default: Text, help: Text) -> Param {
    Param::new(key, label, Type::Switch, default, help)
}

const fn number(key: Text, label: Text, unit: Unit, default: Text, help: Text) -> Param {
    Param::new(key, label, Type::Number(unit), default, help)
}

/// A number that is not negative.
const fn amount(key: Text, label: Text, unit: Unit, default: Text, help: Text) -> Param {
    number(key, label, unit, default, help).at_least(0.0)
}

/// A percentage from 0 to 100.
const fn share(key: Text, label: Text, default: Text, help: Text) -> Param {
    number(key, label, Unit::Percent, default, help).within(0.0, 1.0)
}

const fn vector(key: Text, label: Text, unit: Unit, default: Text, help: Text) -> Param {
    Param::new(key, label, Type::Vector(unit), default, help)
}

/// Reads `POSITION` and `ROTATION`.
fn placement(cook: &Cook) -> Placement {
    Placement {
        position: cook.params.optional_input("position"),
        rotation: cook.params.optional_input("rotation"),
    }
}

/// The meshes that are wired to `param`, prepared for particles to be tested against.
fn props(cook: &Cook, param: &str) -> Result<Vec<Props>> {
    cook.keyed_meshes(param).iter().map(|(mesh, key)| Props::of(mesh, *key, &cook.context)).collect()
}

/// Those of `objects` whose names match any of `patterns`. A pattern that matches nothing is an error, in which `noun`
/// says what was looked for.
fn named(mut objects: Vec<Object>, patterns: &[String], noun: &str) -> Result<Vec<Object>> {
    let patterns = rejoined(patterns, objects.iter().map(|object| &object.name));
    let matchers: Vec<WildMatch> = patterns.iter().map(|pattern| WildMatch::new(pattern)).collect();
    for (pattern, matcher) in patterns.iter().zip(&matchers) {
        if objects.iter().any(|object| matcher.matches(&object.name)) {
            continue;
        }
        let mut hint = suggestion(pattern, objects.iter().map(|object| &object.name));
        if hint.is_empty() {
            hint = format!("; a rule is wired as {{ from = \"{pattern}\" }}");
        }
        bail!("no file in the simulation has the {noun} `{pattern}`{hint}");
    }
    objects.retain(|object| matchers.iter().any(|matcher| matcher.matches(&object.name)));
    Ok(objects)
}
