//! The rules of a simulation: each a declaration, and the settings that it gives `flinders-sim`.

pub(crate) mod floor;
pub(crate) mod fragment;
pub(crate) mod gravity;
pub(crate) mod object_to_particle;

use flinders_graph::{Param, Type};

const ON: Param = Param::new("on", "On", Type::Switch, "true", "While false, the rule is suspended");
const PARTICLE: Param =
    Param::required("particle", "Particle", Type::Particles, "The particles that it runs on");
