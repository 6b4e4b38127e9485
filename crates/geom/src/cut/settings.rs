//! What a cut depends on, besides its source.

use flinders_value::{Angle, Random};

/// Where the cracks run.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum Pattern {
    /// Around each triangle.
    Faces,
    /// Around patches that cross no sharper bend than `angle`, and reach `radius` metres from their first face.
    Smooth { angle: Angle, radius: f64, clean_edges: bool },
    /// Around `count` patches of comparable area. With `clean_edges` the cracks run straight across the faces, instead
    /// of along their edges.
    Count { count: usize, clean_edges: bool },
    /// Around the pieces that the mesh has already.
    Pieces,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Settings {
    pub pattern: Pattern,
    /// No crack follows a diagonal inside a polygon. This overrides `clean_edges`.
    pub visible_edges_only: bool,
    pub random: Random,
}
