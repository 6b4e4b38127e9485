//! Cuts solids along walls of any shape. This is what makes cracks that wander, and pieces that are concave.
//!
//! A pattern divides space into labelled cells, and gives the triangles between cells of different labels. Two pieces
//! share each of those triangles, so they fit whatever is done to the walls. The solid's own surface is only divided.
//!
//! | step | files |
//! |---|---|
//! | the walls | `complex` |
//! | make them jagged, without letting them cross | `warp`, `refine`, `relief`, `untangle` |
//! | find where they meet the solid's surface | `crossings` |
//! | keep the parts of each that bound a piece | `carve` |
//! | gather those into pieces | `pieces` |

pub(crate) mod carve;
pub(crate) mod complex;
mod crossings;
pub(crate) mod pieces;
pub(crate) mod refine;
pub(crate) mod relief;
pub(crate) mod untangle;
pub(crate) mod warp;
