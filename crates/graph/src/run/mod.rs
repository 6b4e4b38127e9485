//! Cooks a checked graph, each node after its inputs, and reuses what has not changed.

mod key;
mod lookahead;
mod node;
mod particle_forecast;
pub(crate) mod pool;
mod rules;
pub(crate) mod runner;
pub(crate) mod survey;
pub(crate) mod timings;
