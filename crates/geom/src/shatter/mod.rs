//! Cuts solids through their volume, into closed pieces: Voronoi fracture by clipping.
//!
//! `pipeline` runs these steps in order. What they share with Slice is in [`solid`](crate::solid).
//!
//! | step | files |
//! |---|---|
//! | refuse a job that would pass the limits | `estimate` |
//! | place the sites | `pattern`, `sampler`, `sites`, `seams` |
//! | tile the bodies' box with convex cells | `cells` |
//! | clip each body to each cell, and merge what is too small | `cutter` |

mod cells;
mod cutter;
mod estimate;
mod pattern;
mod pipeline;
mod sampler;
mod seams;
mod settings;
mod sites;
#[cfg(test)]
mod tests;

pub use pipeline::shatter;
pub use settings::{Impact, Level, Pattern, Settings};

pub use crate::solid::rough::Roughness;
