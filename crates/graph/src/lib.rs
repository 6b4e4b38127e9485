//! Graphs: how nodes are declared, the TOML file, and cooking with a cache. It knows no one node.
//!
//! A [`Graph`] is the file. Checking it against the declared [`Kind`]s gives a plan, which a [`Runner`] cooks.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod cook;
mod declare;
mod describe;
mod edit;
mod file;
mod groups;
mod number;
mod order;
mod outline;
mod plan;
mod run;
mod schema;
mod setting;
mod spell;
mod survey;
mod timings;
mod value;
mod wire;

pub use cook::{Cook, Data};
pub use declare::{Kind, Output, Param, Pick, Sort, TIMELINE, Type, Work};
pub use file::Graph;
pub use outline::Edit;
pub use run::{Facts, Report, Runner, STACK, thread_pool};
pub use schema::schema;
pub use survey::{Finding, Survey};
pub use timings::{Timing, Timings};
pub use value::Params;
