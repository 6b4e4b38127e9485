//! Gives the fragments of a cut their thickness.
//!
//! `depth` finds one inward offset for each point of the surface. Every fragment uses those same offsets, so
//! neighbours meet without gap or overlap. `build` makes the faces.

mod build;
mod depth;
mod mitre;
mod trace;

use flinders_mesh::{FaceSet, Mesh, tabulate};
use flinders_value::{Limits, Result};
use glam::DVec3;

use crate::cut::Cut;
use crate::{Groups, Mass};

/// The way from each point of a cut's surface to the back of its shell.
pub struct Depths {
    offsets: Vec<DVec3>,
    /// No point is nearer than this to its back.
    least: f64,
}

impl Depths {
    /// Offsets of an even `thickness`, held back where the shell would fold or reach the far side of a thin wall.
    pub fn new(cut: &Cut, thickness: f64) -> Self {
        let least = 1e-4 * cut.source.bounds().size();
        Self { offsets: depth::offsets(cut, thickness.max(least), least), least }
    }

    pub fn bytes(&self) -> usize {
        24 * self.offsets.len()
    }
}

/// How fragments are made into shapes.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    /// Without depths they are sheets: exactly the source's faces, as they were wound.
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
    Outside,
    Edge,
    Back,
}

impl Side {
    pub const ALL: [Self; 3] = [Self::Outside, Self::Edge, Self::Back];

    /// The name of the selection of such faces.
    pub fn name(self) -> &'static str {
        ["outside", "edge", "back"][self as usize]
    }
}

/// Shapes, as runs of the faces of one mesh.
pub struct Shells {
    pub mesh: Mesh,
    /// Where each shape's faces start, and where the last ends.
    pub offsets: Vec<u32>,
    pub sides: Vec<Side>,
    /// The points of each shape.
    pub points: Groups,
    pub masses: Vec<Mass>,
}

impl Shells {
    /// A shape for each fragment.
    pub fn of_fragments(cut: &Cut, settings: &Settings, limits: &Limits) -> Result<Self> {
        Self::new(cut, &cut.fragments, settings, limits)
    }

    /// The `chosen` fragments as one shape, with no walls between them.
    pub fn joined(
        cut: &Cut,
        chosen: impl Fn(usize) -> bool,
        settings: &Settings,
        limits: &Limits,
    ) -> Result<Self> {
        let group =
            |triangle: usize| if chosen(cut.labels[triangle] as usize) { 0 } else { flinders_mesh::NONE };
        Self::new(cut, &Groups::new(1, cut.labels.len(), group), settings, limits)
    }

    fn new(cut: &Cut, shapes: &Groups, settings: &Settings, limits: &Limits) -> Result<Self> {
        let largest = cut.patches.iter().map(|patch| patch.area).fold(0.0, f64::max);
        let shares = tabulate(cut.patches.len(), |fragment| match cut.patches[fragment] {
            patch if settings.depths.is_none() || (patch.closed && settings.exclude_closed) => 0.0,
            patch if settings.size_dependence => (patch.area / largest).sqrt(),
            _ => 1.0,
        });
        let mut shells = build::build(cut, shapes, settings, &shares, limits)?;
        shells.mesh.made_solid = settings.depths.is_some();
        for side in Side::ALL {
            let mut faces = FaceSet::with_capacity(shells.sides.len());
            faces.extend((0..shells.sides.len()).filter(|&face| shells.sides[face] == side));
            shells.mesh.selections.set(side.name(), faces);
        }
        Ok(shells)
    }
}
