//! Every kind of node and rule. A new one is a declaration, and a line here.

use flinders_graph::{Kind, Registry};

use crate::forecasts::FORECASTS;
use crate::{nodes, rules};

/// For flinders' own front ends. It is no part of the stable interface.
pub static KINDS: &Registry = &Registry { kinds: ALL_KINDS, forecasts: FORECASTS };

/// In the order in which they are listed to the user.
static ALL_KINDS: &[&Kind] = &[
    #[cfg(feature = "formats")]
    &nodes::import::KIND,
    #[cfg(feature = "formats")]
    &nodes::export::KIND,
    &nodes::info::KIND,
    #[cfg(feature = "formats")]
    &nodes::playback::KIND,
    #[cfg(feature = "render")]
    &nodes::render::KIND,
    &nodes::separate_pieces::KIND,
    &nodes::explode::KIND,
    &nodes::shatter::KIND,
    &nodes::slice::KIND,
    &nodes::fuse::FUSE,
    &nodes::fuse::HOLLOW,
    &nodes::fuse::BOOLEAN,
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
    &nodes::tessellate::KIND,
    &nodes::simulation::KIND,
    &rules::object_to_particle::KIND,
    &rules::emitter::KIND,
    &rules::conditions::GROUP,
    &rules::fragment::KIND,
    &rules::helpers::BOOL,
    &rules::helpers::NUMBER,
    &rules::helpers::VECTOR,
    &rules::helpers::TIME,
    &rules::helpers::CURVE,
    &rules::helpers::RANDOM,
    &rules::helpers::EXPRESSION,
    &rules::helpers::GRADIENT,
    &rules::node::KIND,
    &rules::particle_data::KIND,
    &rules::light::KIND,
    &rules::map::KIND,
    &rules::conditions::AGE,
    &rules::conditions::THRESHOLD,
    &rules::conditions::IN_VOLUME,
    &rules::conditions::ON_COLLISION,
    &rules::actions::SET_DATA,
    &rules::actions::MOVE_TO_GROUP,
    &rules::actions::DIE,
    &rules::actions::SCALE_OVER_LIFE,
    &rules::forces::GRAVITY,
    &rules::forces::WIND,
    &rules::forces::TURBULENCE,
    &rules::forces::DRAG,
    &rules::forces::VORTEX,
    &rules::forces::BLAST,
    &rules::collision::FLOOR,
    &rules::collision::DEFLECTOR,
    #[cfg(feature = "physics")]
    &rules::rigid::KIND,
    &rules::bonds::KIND,
    &rules::smash::KIND,
    &rules::fracture::KIND,
    &rules::dust::KIND,
];
