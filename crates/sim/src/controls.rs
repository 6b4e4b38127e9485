//! The settings that every rule has, whatever its kind: which particles it takes, and when it is on.

use crate::input::Input;
use crate::wire::Stream;

/// Some particles.
#[derive(Clone, Debug)]
pub enum Selector {
    Groups(Vec<String>),
    Stream(Stream),
    /// All but the sources that stand in place as they break.
    Free,
}

pub(crate) struct Controls {
    /// The rule's ID in its graph. It names the rule in errors, and seeds its random numbers.
    pub id: String,
    pub particle: Option<Selector>,
    /// While false, the rule is suspended: for one particle, if it varies with them.
    pub on: Option<Input>,
    /// Replaces the clock for the rule's values.
    pub time: Option<Input>,
    /// The indices of the outputs that are wired to anything.
    pub wired: Vec<usize>,
}
