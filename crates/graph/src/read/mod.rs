//! Turns what was written for one parameter, in a graph file or a flag, into a checked value.

pub(crate) mod flag;
mod literal;
pub(crate) mod number;
pub(crate) mod preset;
pub(crate) mod syntax;
pub(crate) mod value;
