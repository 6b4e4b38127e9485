//! How the fragments of a cut are made into shapes, and the sides that a shape has.

use super::depths::Depths;

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    /// Without depths the shapes are sheets: exactly the source's faces, as they were wound.
    pub depths: Option<&'a Depths>,
    /// Rows of faces in the side walls.
    pub segments: usize,
    /// Smaller fragments are thinner, by the square root of their area.
    pub size_dependence: bool,
    /// A fragment that is closed already is left as it is.
    pub exclude_closed: bool,
}

/// The side of a shape that a face is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The source's own surface.
    Outside,
    /// A wall along a crack.
    Edge,
    /// The inner surface, opposite the outside.
    Back,
}

impl Side {
    pub const ALL: [Self; 3] = [Self::Outside, Self::Edge, Self::Back];

    /// The name of the selection of such faces.
    pub fn name(self) -> &'static str {
        match self {
            Self::Outside => "outside",
            Self::Edge => "edge",
            Self::Back => "back",
        }
    }
}
