//! Cuts solids through their volume, into closed pieces: Voronoi fracture by clipping.
//!
//! `regions` divides a model by substance and grain, and `pipeline` runs these steps for each region.
//! What they share with Slice is in [`solid`](crate::solid).
//!
//! | step | files |
//! |---|---|
//! | refuse a job that would pass the limits | `estimate` |
//! | place the sites | `pattern`, `sampler`, `sites`, `seams` |
//! | tile the bodies' box with convex cells | `cells` |
//! | clip each body to each cell, and merge what is too small | `cutter` |
//! | or, for jagged and concave pieces, lay out [walls](crate::walls) and cut along those | `partitions`, `carver` |
//! | group the pieces | `clusters` |

mod carver;
mod cells;
mod clusters;
mod cutter;
mod estimate;
mod grain;
mod partitions;
mod pattern;
mod pipeline;
mod regions;
mod sampler;
mod seams;
mod settings;
mod sites;
#[cfg(test)]
mod tests;

pub use regions::{set_density, shatter, shatter_by_region};
pub use settings::{Brick, Impact, Level, Override, Pattern, Settings};

pub use crate::solid::rough::Roughness;
