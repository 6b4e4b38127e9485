//! Makes an asset by cutting a surface into patches and thickening each into a shell. This is Fragment's geometry.
//!
//! [`CutAsset::of`] does it, from [`CutSettings`]. Every step is pure, and is cached under a key of what it reads.

mod build;
mod cracks;
mod materials;
mod settings;
mod shells;

pub use build::{CutAsset, RemainingShell};
pub use cracks::{ClosedCracks, FaceGroup};
pub use materials::{MaterialRef, SideMaterials};
pub use settings::{CutSettings, ShellSettings};
pub use shells::{KeyedCut, ShellBuilder};
