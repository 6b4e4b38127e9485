//! All that decides the shapes of a cut. Lengths are in the coordinates of the body that is cut.

use flinders_geom::Tessellation;
use flinders_geom::cut::{self, Pattern};
use serde::Serialize;

use super::materials::{MaterialRef, SideMaterials};

/// How patches are thickened into shells.
#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize)]
pub struct ShellSettings {
    /// At 0 the patches stay sheets.
    pub thickness: f64,
    /// Rows of faces in the side walls.
    pub segments: usize,
    /// Smaller patches are thinner.
    pub size_dependence: bool,
    /// A patch that is closed already is left as it is.
    pub exclude_closed: bool,
    pub materials: SideMaterials<MaterialRef>,
}

impl ShellSettings {
    /// Whether both give shapes that look the same. The rows of a flat wall do not show.
    pub(super) fn looks_like(&self, other: &Self) -> bool {
        *self == Self { segments: self.segments, ..other.clone() }
    }
}

#[derive(Debug, Serialize)]
pub struct CutSettings {
    /// Where the cracks run.
    pub cracks: cut::Settings,
    /// Divides the faces before the cut.
    pub tessellation: Option<Tessellation>,
    /// Divides the faces that are shown, while the coarse ones are cut and moved.
    pub refinement: Option<Tessellation>,
    /// For the fragments once they have broken off.
    pub fragments: ShellSettings,
    /// For the fragments that are still attached. Without it, those do not show.
    pub remaining: Option<ShellSettings>,
    /// For a solid under the fragments. Its thickness is how deep it lies.
    pub core: Option<ShellSettings>,
}

impl CutSettings {
    /// The number of fragments that the cut gives at least, as far as that is known before it is made.
    pub fn least_count(&self) -> usize {
        match self.cracks.pattern {
            Pattern::Count { count, .. } => count,
            Pattern::Faces | Pattern::Smooth { .. } | Pattern::Pieces => 1,
        }
    }
}
