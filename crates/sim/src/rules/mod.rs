//! The kinds of rule, a file or a folder for each or for a family.

mod actions;
mod bonds;
mod conditions;
mod deflector;
mod emitter;
mod floor;
mod forces;
mod fragment;
mod helpers;
mod launch;
mod object;
mod on_collision;
mod rigid;
mod sensing;

pub use actions::{Die, MoveToGroup, ScaleOverLife, SetData};
pub use bonds::Bonds;
pub use conditions::{Age, Group, InVolume, Threshold};
pub use deflector::Deflector;
pub use emitter::Emitter;
pub use floor::Floor;
pub use forces::{Blast, Drag, Gravity, Turbulence, Vortex, Wind};
pub use fragment::{
    Breaking, Cutting, Fragment, Helpers, Lighting, MaterialChoice, Remaining, Spreading, Tessellating,
    Thickness,
};
pub use helpers::{Curve, Draw, Node, ParticleData, Ramp, Time, Value};
pub use launch::{Launch, Weight};
pub use object::{Each, ObjectToParticle};
pub use on_collision::OnCollision;
pub use rigid::{ShapeCollision, convex_shapes};
pub use sensing::{Lamp, Lights, Map};
