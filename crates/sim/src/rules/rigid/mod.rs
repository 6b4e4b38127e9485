//! Shape Collision: the particles of its groups become rigid bodies, which `rapier3d` moves.
//!
//! The particles stay the truth. Before each step, `rule` brings the solver's `scene` up to date with them (`proxy`)
//! and with what stands in their way (`fixture`). Afterwards they take what the solver found.
//!
//! `collider`, `hull` and `parts` make the shapes, and `contacts` finds where those touch. `overlap` keeps
//! fragments that are born touching from bursting apart, and `rest` lets them settle.

mod collider;
mod contacts;
mod convert;
mod desc;
mod fixture;
mod hull;
mod overlap;
mod parts;
mod proxy;
mod rest;
mod rule;
mod scene;
mod tag;

pub use collider::{ColliderShape, convex_shapes};
pub use rule::ShapeCollision;
