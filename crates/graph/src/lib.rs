//! Graphs: how nodes are declared, the TOML file, and cooking with a cache. It knows no particular node.
//!
//! To *cook* a node is to compute its result, as in Houdini. A *rule* is a step of a particle simulation, and a
//! *member* of a graph is a node or a rule. Each folder depends only on those above it:
//!
//! | folder | holds |
//! |---|---|
//! | `declare` | what a [`Kind`] of node or rule declares, and what its functions are given |
//! | `read` | how the TOML or the flag for one parameter becomes a checked value |
//! | `file` | the [`Graph`]: a TOML document that can be edited and saved |
//! | `plan` | the check of a whole graph against the declarations, which also orders its members |
//! | `run` | the [`Runner`], which cooks a plan |
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod declare;
mod file;
mod place;
mod plan;
mod read;
mod run;

pub use declare::cook::Cook;
pub use declare::data::{Data, Facts};
pub use declare::forecast::{Births, Forecast, MeshSize, NodeOutlook, RuleOutlook};
pub use declare::kind::{Kind, Output, Work};
pub use declare::param::{Param, TIMELINE};
pub use declare::params::Params;
pub use declare::registry::Registry;
pub use declare::types::{Pick, Sort, Type};
pub use file::edit::{Edit, edited};
pub use file::graph::Graph;
pub use file::schema::schema;
pub use read::preset::read_preset;
pub use run::pool::{STACK, thread_pool};
pub use run::runner::{Report, Runner};
pub use run::survey::{Finding, Survey};
pub use run::timings::{Timing, Timings};
