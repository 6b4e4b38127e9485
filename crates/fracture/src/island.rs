//! Islands: the sets of chunks that move as one rigid body.

use crate::asset::ChunkId;

/// The name of a connected part of an asset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Island {
    /// All that is still attached to the thing itself.
    Main,
    /// A part that has come away. It is named after its least chunk, its leader.
    Loose(ChunkId),
}
