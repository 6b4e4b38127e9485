//! The kinds of rule. Each is a struct of settings that converts into a [`Rule`](crate::Rule). Small ones share a file
//! with their family.

mod actions;
mod bonds;
mod conditions;
mod deflector;
mod dust;
mod emitter;
mod floor;
mod forces;
mod fracture;
mod fragment;
mod helpers;
mod launch;
mod light;
mod map;
mod object;
mod on_collision;
#[cfg(feature = "rigid")]
mod rigid;
mod smash;
mod stop;
#[cfg(test)]
mod tests;

pub use actions::{Die, MoveToGroup, ScaleOverLife, SetData};
pub use bonds::{BondModel, Bonds};
pub use conditions::{Age, Group, InVolume, Threshold, VolumeShape};
pub use deflector::Deflector;
pub use dust::Dust;
pub use emitter::{Emitter, EmitterType, KeyedMesh};
pub use floor::Floor;
pub use forces::{Blast, Drag, Gravity, Turbulence, Vortex, Wind};
pub use fracture::{CutOrder, Fracture};
pub use fragment::{
    Breaking, CutType, Cutting, Fragment, FromTo, Helpers, Lighting, MaterialChoice, Remaining,
    RemainingType, ShapeInputs, Spreading, TessellateWhen, Tessellating, Thickness,
};
pub use helpers::{Curve, Node, ParticleData, RandomValue, SharedGradient, Time, Value};
pub use launch::{Launch, Weight};
pub use light::{Falloff, Lamp, LightType, Lights};
pub use map::{Map, MapType};
pub use object::{Each, ObjectToParticle};
pub use on_collision::OnCollision;
#[cfg(feature = "rigid")]
pub use rigid::{ColliderShape, ShapeCollision, convex_shapes};
pub use smash::{Smash, SmashBy};
