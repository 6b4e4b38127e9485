//! The triangles of a piece, each of which remembers where it came from.

use super::bodies::TriangleId;

/// Where a triangle lies: in a triangle of the source, or in a cap. Those of the source sort first.
///
/// It is packed into one number, which is what [`Surface`](crate::cut::Surface) carries for each triangle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Origin(u32);

impl Origin {
    const CAP_BIT: u32 = 1 << 31;

    pub fn outer(TriangleId(index): TriangleId) -> Self {
        Self(index)
    }

    /// The cap with this index among those of its solid.
    pub fn cap(index: usize) -> Self {
        Self(Self::CAP_BIT + index as u32)
    }

    pub fn is_cap(self) -> bool {
        self.0 >= Self::CAP_BIT
    }

    /// The source's triangle, unless this is a cap.
    pub fn source(self) -> Option<TriangleId> {
        if self.is_cap() { None } else { Some(TriangleId(self.0)) }
    }

    /// The index of the cap, if this is one.
    pub fn cap_index(self) -> Option<usize> {
        self.0.checked_sub(Self::CAP_BIT).map(|index| index as usize)
    }

    pub fn to_bits(self) -> u32 {
        self.0
    }

    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    /// Counter-clockwise, seen from outside.
    pub points: [u32; 3],
    pub origin: Origin,
}
