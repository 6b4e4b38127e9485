//! Damage: a change to a state, as plain data. Sensors, cracks and impacts each make one.

use crate::asset::{AnchorId, BondId, ChunkId};

/// What [`State::apply`](crate::State::apply) is to break.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Damage {
    /// Bonds to break. Those that are broken already are skipped.
    pub bonds: Vec<BondId>,
    /// Anchors that let go.
    pub anchors: Vec<AnchorId>,
    /// Chunks that leave the main island, each alone, breaking all their bonds. Those that have left already are
    /// skipped.
    pub released: Vec<ChunkId>,
    /// Chunks that cease to exist, breaking all their bonds.
    pub removed: Vec<ChunkId>,
}

impl Damage {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
