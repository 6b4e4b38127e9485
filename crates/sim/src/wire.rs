//! How one rule's value refers to an output of another rule.

use serde::Serialize;

/// The address of one output of one rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Stream {
    /// The rule's index in the simulation's list.
    pub rule: usize,
    /// The output's index in the rule's declaration.
    pub output: usize,
}

/// A value of a rule that is not numeric, such as a gradient or a mask.
#[derive(Clone)]
pub enum Given<T> {
    /// It is written in the rule itself.
    Here(T),
    /// It is wired from another rule.
    Stream(Stream),
}
