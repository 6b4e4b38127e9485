//! The one declaration of a node or a rule, and what its functions are given. Flags, help, widgets, checking and the
//! reference all derive from the declaration.

pub(crate) mod cook;
pub(crate) mod data;
pub(crate) mod forecast;
mod json;
pub(crate) mod kind;
pub(crate) mod param;
pub(crate) mod params;
pub(crate) mod registry;
pub(crate) mod types;
