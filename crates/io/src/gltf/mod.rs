//! glTF 2.0, as JSON or GLB. Each node with a mesh is a part.

mod codes;
mod read;
mod texture_json;
mod write;

pub(crate) use read::{Animated, read, read_scene};
pub(crate) use write::{write_clip, write_rigged, write_still};
