//! Bonds: holds the fragments of a source together until they are hit or overloaded.
//!
//! It gives the source's asset its bonds and anchors, and turns hits and loads into damage. The rest follows from the
//! state: Fragment makes particles of what splits off, and Shape Collision takes each island as one body.
//!
//! | job | file |
//! |---|---|
//! | the order of work in a tick | `rule` |
//! | find the bonds and the anchors | `anchors` |
//! | the impulse model | `impulse` |
//! | the stress model: set a structure up, and make it stand | `weighing` |
//! | break it by hits, and by lasting loads | `blows`, `resting` |
//! | throw its pieces apart | `kicks` |
//! | subdivide the ticks before a fast hit | `approach` |

mod anchors;
mod approach;
mod blows;
mod impulse;
mod kicks;
mod resting;
mod rule;
mod settings;
mod weighing;

pub(super) use blows::completion;
pub use settings::{BondModel, Bonds};
