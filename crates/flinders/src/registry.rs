//! Every kind of node and rule. A new one is a file, and a line here.

use flinders_graph::Kind;

use crate::{nodes, rules};

/// For flinders' own front ends. It is no part of the stable interface.
pub static KINDS: &[&Kind] = &[
    &nodes::import::KIND,
    &nodes::export::KIND,
    &nodes::info::KIND,
    &nodes::playback::KIND,
    &nodes::render::KIND,
    &nodes::separate_pieces::KIND,
    &nodes::primitives::BOX,
    &nodes::primitives::SPHERE,
    &nodes::primitives::CYLINDER,
    &nodes::primitives::TORUS,
    &nodes::primitives::GRID,
    &nodes::merge::KIND,
    &nodes::transform::KIND,
    &nodes::delete::KIND,
    &nodes::selection::KIND,
    &nodes::material::KIND,
    &nodes::weld::KIND,
    &nodes::auto_edge::KIND,
    &nodes::simulation::KIND,
    &rules::object_to_particle::KIND,
    &rules::fragment::KIND,
    &rules::gravity::KIND,
    &rules::floor::KIND,
];
