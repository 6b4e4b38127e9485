//! The values that parameters hold: amounts with units, time, choices, curves, colours, expressions, and the random
//! numbers that they draw. It knows nothing of meshes.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod amount;
mod choice;
mod color;
mod curve;
pub mod expr;
mod gradient;
mod random;
mod time;
mod units;

pub use amount::Amount;
pub use choice::Choice;
pub use color::{Color, linear_from_srgb, srgb_from_linear};
pub use curve::Curve;
pub use gradient::Gradient;
pub use random::Random;
pub use time::Timeline;
pub use units::{Angle, Dim, Unit};
