//! Makes one solid of a heap of shells, and adds, subtracts and intersects solids.
//!
//! | step | file |
//! |---|---|
//! | make what nearly coincides coincide, so that exact arithmetic sees what a viewer does | `snap` |
//! | close the open shells, and thicken the sheets | `close` |
//! | cut the triangles along each other, and find how often each shell winds around each cell between them | `arrangement`, with `crossings` and `patches` |
//! | keep the walls between solid and empty cells, as manifold lumps | `union` |
//! | or divide that solid by the shells that each cell lies in | `regions` |

mod arrangement;
mod boolean;
mod close;
mod crossings;
mod patches;
mod regions;
mod snap;
#[cfg(test)]
mod tests;
mod union;

pub(crate) use arrangement::Arrangement;
pub use boolean::{Operation, boolean};
pub(crate) use union::Heap;
