//! Graphs: how nodes are declared, the TOML file, and cooking with a cache. It knows no one node.
//!
//! A [`Graph`] is the file. Checking it against the declared [`Kind`]s gives a plan, which a [`Runner`] cooks.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod cook;
mod declare;
mod edit;
mod file;
mod groups;
mod number;
mod order;
mod plan;
mod run;
mod setting;
mod spell;
mod value;
mod wire;

pub use cook::{Cook, Data};
pub use declare::{Kind, Output, Param, Sort, TIMELINE, Type, Work};
pub use file::Graph;
pub use run::{Facts, Report, Runner};
pub use value::Params;
