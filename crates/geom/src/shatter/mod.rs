//! Cuts solids through their volume, into closed pieces: Voronoi fracture by clipping.
//!
//! `pipeline` runs these steps in order.
//!
//! | step | files |
//! |---|---|
//! | make closed bodies of the mesh | `mend`, `bodies` |
//! | refuse a job that would pass the limits | `estimate` |
//! | place the sites | `sampler`, `sites` |
//! | tile the bodies' box with convex cells | `cells` |
//! | clip each body to each cell | `partition`, `solid`, `clip` |
//! | fill the cuts with triangles | `cap`, `outline`, `rough` |
//! | make manifold pieces of each cell's part | `slivers`, `manifold`, `lumps` |
//! | join the pieces into one mesh, with the source's attributes | `assemble` |

mod assemble;
mod bodies;
mod cap;
mod cells;
mod clip;
mod estimate;
mod lumps;
mod manifold;
mod mend;
mod outline;
mod partition;
mod pipeline;
mod rough;
mod sampler;
mod settings;
mod sites;
mod slivers;
mod solid;
#[cfg(test)]
mod tests;
mod triangle;

pub use pipeline::{INSIDE, shatter};
pub use rough::Roughness;
pub use settings::{Impact, Level, Pattern, Settings};
