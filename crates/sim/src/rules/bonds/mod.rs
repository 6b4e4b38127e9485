//! Bonds: holds the fragments of a source together until they are hit.
//!
//! It gives the source's asset its bonds and anchors, and turns hits into damage. The rest follows from the state:
//! Fragment makes particles of what splits off, and Shape Collision takes each island as one body.

mod anchors;
mod rule;
mod settings;

pub use settings::Bonds;
