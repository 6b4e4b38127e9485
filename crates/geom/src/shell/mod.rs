//! Gives the fragments of a cut their thickness.
//!
//! `depths` finds one inward offset for each point of the surface. Every fragment uses those same offsets, so
//! neighbours meet without gap or overlap. `shells` then makes each shape of its outer faces, a copy of them at the
//! offsets, and walls between the two.

mod depths;
mod faces;
mod folds;
mod layout;
mod mitre;
mod offsets;
mod points;
mod settings;
mod shells;
#[cfg(test)]
mod tests;
mod trace;

pub use depths::Depths;
pub use settings::{Settings, Side};
pub use shells::Shells;
