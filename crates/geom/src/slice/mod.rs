//! Cuts solids where it is told: by planes, by a grid, or so that every piece fits into a box. It can join the pieces
//! by dowels.

mod dowels;
mod fit;
mod pipeline;

pub use dowels::Dowels;
pub use pipeline::{Cuts, Settings, slice};

pub use crate::solid::cycle::Plane;
