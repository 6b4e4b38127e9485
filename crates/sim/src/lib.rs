//! The particle simulation. A [`Simulation`] is an ordered list of [`Rule`]s, joined by streams; its result is a
//! clip. It knows nothing of graphs or files.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod body;
mod input;
mod particles;
mod play;
mod rule;
pub mod rules;
mod stream;
mod world;

pub use input::{Input, Quantity, Source, variables};
pub use play::{Simulation, Surroundings};
pub use rule::{Entry, Rule, Selector};
pub use stream::Stream;
