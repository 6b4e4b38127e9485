//! The particle simulation. It is an ordered list of [`Rule`]s, joined by streams; [`simulation_clip`] gives its
//! result. It knows nothing of graphs or files.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

// Much of the world's state is read by the rigid bodies alone.
#![cfg_attr(not(feature = "rigid"), allow(dead_code, unused_imports))]

mod bearing;
mod breakable;
mod checkpoints;
mod controls;
mod deferred;
mod deformer;
mod ids;
mod input;
mod island_frame;
mod level;
mod live_shot;
mod motion;
mod particles;
mod patches;
mod placement;
mod prop;
mod rows;
mod rule;
pub mod rules;
mod run;
mod scope;
mod settling;
mod setup;
mod simulation;
mod step;
mod stream;
mod take;
mod timing;
mod variables;
mod wire;
mod world;

pub use controls::Selector;
pub use input::{Feed, Input, Quantity, Reading};
pub use placement::Placement;
pub use prop::Props;
pub use rule::Rule;
pub use setup::Entry;
pub use take::simulation_clip;
pub use timing::Timing;
pub use variables::variables;
pub use wire::{Given, Stream};
