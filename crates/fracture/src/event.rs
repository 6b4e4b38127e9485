//! What a change of state tells those who move, show or write the pieces.

use crate::asset::{BondId, ChunkId};
use crate::island::Island;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    BondBroke(BondId),
    /// Some chunks have left an island, and are a loose island of their own.
    IslandSplit {
        from: Island,
        /// Ascending, so the first is the new island's leader.
        chunks: Vec<ChunkId>,
    },
}
