//! The typed interface: a mesh from slices, the three ways to cut it, and pieces that hold together until they are hit.

mod breakable;
mod cutting;
mod mesh;
mod pieces;

pub use breakable::{Anchors, Asset, Bond, Hit, State};
pub use cutting::{
    By, Cuts, Plane, Separate, Shatter, Slice, Substance, cut, implied_pattern, separate, shatter, slice,
};
pub use mesh::Mesh;
pub use pieces::{Group, Material, Piece, Pieces};
