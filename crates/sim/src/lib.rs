//! The particle simulation. A [`Simulation`] is an ordered list of [`Rule`]s, joined by streams; its result is a
//! clip. It knows nothing of graphs or files.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod breakable;
mod checkpoints;
mod controls;
mod deferred;
mod ids;
mod input;
mod level;
mod motion;
mod particles;
mod placement;
mod prop;
mod rows;
mod rule;
pub mod rules;
mod run;
mod scope;
mod setup;
mod simulation;
mod step;
mod stream;
mod variables;
mod wire;
mod world;

pub use controls::Selector;
pub use input::{Feed, Input, Quantity, Reading};
pub use placement::Placement;
pub use prop::Props;
pub use rule::Rule;
pub use setup::Entry;
pub use simulation::Simulation;
pub use variables::variables;
pub use wire::{Given, Stream};
