//! Writes USD: a Mesh prim for each object or actor. The layer is always made as text, and the binary forms are
//! converted from that.

mod binary;
mod clip;
mod geometry;
mod layer;
mod material;
mod prim;
mod skel;
mod still;
mod swarms;
mod text;

pub(crate) use clip::write_clip;
pub(crate) use still::write_still;
