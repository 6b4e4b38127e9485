//! Reads FBX through `ufbx`. Each node with a mesh is a part.

mod animation;
mod convert;
mod geometry;
mod load;
mod material;
mod rig;
mod scene;

pub(crate) use scene::read;
