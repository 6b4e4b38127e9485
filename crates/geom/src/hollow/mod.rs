//! Hollows solids, and leaves walls of one thickness.
//!
//! The cavity is what lies further than that from the surface. `grid` finds the nodes of a lattice that are in it,
//! `contour` makes a surface around them, `crate::decimate` thins that out, and `cavity` adds it to the solid.

mod cavity;
mod contour;
mod grid;

pub(crate) use cavity::hollow;
