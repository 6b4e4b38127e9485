//! Dust: cracks and hard landings give off puffs of dust and grains of grit.
//!
//! They are no particles. Each has a path that is a formula of its age, so they cost nothing from tick to tick, and are
//! smooth in any slow motion. `rule` decides where they start, `mote` moves them, and `shapes` makes what shows them.

mod mote;
mod rule;
mod shapes;

pub use rule::Dust;
