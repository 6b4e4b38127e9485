//! The values that every other part of flinders speaks in: amounts with units, time, curves, expressions,
//! notes and errors. It knows nothing of meshes.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod cache;
mod color;
mod curve;
mod error;
pub mod expr;
mod fence;
mod gradient;
mod guard;
mod limits;
mod lock;
mod note;
mod progress;
mod random;
pub mod text;
mod time;
mod units;

pub use cache::{Cache, Key};
pub use color::{Color, linear_from_srgb, srgb_from_linear};
pub use curve::Curve;
pub use error::{Error, Result};
pub use fence::Fence;
pub use gradient::Gradient;
pub use guard::guarded;
pub use limits::Limits;
pub use lock::locked;
pub use note::{Note, Notes};
pub use progress::{Progress, Silent};
pub use random::Random;
pub use time::Timeline;
pub use units::{Amount, Angle, Dim, Unit};
