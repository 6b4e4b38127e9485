//! Ray, distance and overlap queries against triangles.
//!
//! `tree` is the hierarchy of boxes, with its queries. `pairs` descends it against itself, and `oriented` has the
//! second box that its nodes get among slivers.

mod oriented;
mod pairs;
#[cfg(test)]
mod tests;
mod tree;

pub use tree::Rays;
