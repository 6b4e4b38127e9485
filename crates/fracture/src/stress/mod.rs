//! True stresses in the bonds of an asset, and the damage that they do.
//!
//! The model is a rigid-body-spring network (Kawai, "New discrete models and their application to seismic response
//! analysis of structures"; Bolander and Saito, "Fracture analyses using spring networks with random geometry"). Chunks
//! are rigid, and each bond is a bed of springs that is equally stiff in every direction. Voronoi cells that are joined
//! so bear a uniform stress just as a solid does.
//!
//! | step | files |
//! |---|---|
//! | the springs and their strengths, which never change | `structure` |
//! | one island's equations, and its stresses under a load | `network` |
//! | solving those | `solver`, `matrix`, `cholesky`, `block` |
//! | what a lasting load breaks | `statics` |
//! | what a hit breaks | `blow` |
//!
//! All values are in the asset's own coordinates.

mod block;
mod blow;
mod cholesky;
mod matrix;
mod network;
mod solver;
mod statics;
mod structure;

pub use blow::{Blow, Outcome, Response};
pub use network::{Load, Network};
pub use statics::Stresses;
pub use structure::{Strength, Structure, Substance};
