//! A graph as its TOML file. It is kept as a `toml_edit` document, so that changes preserve comments and order.

mod build;
pub(crate) mod edit;
pub(crate) mod graph;
mod outline;
mod save;
pub(crate) mod schema;
mod splice;
pub(crate) mod tables;
