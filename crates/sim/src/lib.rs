//! The particle simulation. A [`Simulation`] is an ordered list of [`Rule`]s, joined by streams; its result is a
//! clip. It knows nothing of graphs or files.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod body;
mod coast;
mod input;
mod particles;
mod placement;
mod play;
mod prop;
mod rule;
pub mod rules;
mod run;
mod scope;
mod stream;
mod variables;
mod wire;
mod world;

pub use input::{Feed, Input, Quantity, Reading};
pub use placement::Placement;
pub use play::Simulation;
pub use prop::Props;
pub use rule::{Entry, Rule, Selector};
pub use stream::{Given, Stream};
pub use variables::variables;
