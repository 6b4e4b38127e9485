//! Reads glTF: as one mesh with every node's transform applied, or as a clip that plays its animation.

mod accessor;
mod animation;
mod compressed;
mod file;
mod glb;
mod hierarchy;
mod json;
mod material;
mod meshes;
mod model;
mod objects;
mod open;
mod playback;
mod pose;
mod primitive;
mod rig;
mod schema;
mod uri;

pub(crate) use model::read;
pub(crate) use playback::Animated;
pub(crate) use rig::read_scene;
