//! Cuts a surface into fragments.
//!
//! 1. `orient` makes an oriented, manifold copy of the source, which is called the base.
//! 2. `count` or `smooth` gives each triangle to one patch. Where they must, they first subdivide the surface
//!    (`refine`), and split its triangles along the cracks (`crack`).
//! 3. `fragments` numbers and measures the patches. A patch is the outside of one fragment.
//!
//! The surface never changes its shape, and each of its triangles remembers where in the source it lies.

mod base;
mod cluster;
mod count;
mod crack;
mod faces;
mod facet;
mod fragments;
mod graph;
mod orient;
mod outside;
mod pairing;
mod refine;
mod settings;
mod sites;
mod smooth;
mod split;
mod surface;
#[cfg(test)]
mod tests;
mod units;
mod winding;

pub(crate) use base::Base;
pub(crate) use faces::Triangle;
pub use facet::Facet;
pub use fragments::{Cut, Patch};
pub(crate) use orient::{orient, part_double_edges};
pub use outside::Outside;
pub use settings::{Pattern, Settings};
pub(crate) use surface::{Surface, corners_of, fans, next, previous, quality, triangle_of};
