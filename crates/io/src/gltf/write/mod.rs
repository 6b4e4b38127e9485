//! Writes glTF: a still with a node for each part, or a clip with a node for each actor.
//!
//! A file can hold hundreds of thousands of nodes, so the JSON is built as text and is never a tree in memory. A
//! function whose name ends in `_member` returns a member of a JSON object with a comma before it, or nothing.

mod animation;
mod buffer;
mod channels;
mod clip;
mod compress;
mod deforming;
mod document;
mod extras;
mod geometry;
mod json;
mod material;
mod native;
mod rigged;
mod skinned;
mod stage;
mod still;
mod usage;

pub(crate) use clip::write_clip;
pub(crate) use rigged::write_rigged;
pub(crate) use still::write_still;
