//! Reads USD. `openusd` composes the layers into a stage, and a walk over that builds a scene.

mod audit;
mod bindings;
mod error;
mod geometry;
mod instancer;
mod layers;
mod material;
mod paths;
mod skel;
mod spline;
mod stage;
mod surface;
mod text;
mod transform;
mod values;
mod walk;

pub(crate) use stage::read;
