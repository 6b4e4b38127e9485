//! The one way in which attributes and selections follow a change of topology.
//!
//! An algorithm says where each new element came from, and what role each new face has (`origins`). It never mentions
//! normals, UVs or colours. [`Remap::apply`] copies or interpolates every value. Then `new_faces` and `cut_faces`
//! replace the copied normals, UVs and tangents of the faces that are more than a copy.

mod apply;
mod corner_values;
mod cut_faces;
mod new_faces;
mod origins;
mod subset;

pub use apply::Remap;
pub use cut_faces::CutStyle;
pub use origins::{Blend, Origins, Role};
