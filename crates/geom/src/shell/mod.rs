//! Gives the fragments of a cut their thickness.
//!
//! `depth` finds one inward offset for each point of the surface. Every fragment uses those same offsets, so
//! neighbours meet without gap or overlap. `build` makes the faces.

mod build;
mod depth;
mod mitre;
mod trace;

use flinders_job::{Context, Result};
use flinders_mesh::{FaceSet, Mesh, tabulate};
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
    pub fn new(cut: &Cut, thickness: f64, context: &Context) -> Result<Self> {
        context.check()?;
        let least = 1e-4 * cut.source.bounds().size();
        Ok(Self { offsets: depth::offsets(cut, thickness.max(least), least), least })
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
    pub fn of_fragments(cut: &Cut, settings: &Settings, context: &Context) -> Result<Self> {
        Self::new(cut, &cut.fragments, settings, Depth::Shares(&shares(cut, settings)), context)
    }

    /// A shape for each of the `chosen` fragments, which also says what share of the depths it gets.
    pub fn of_some(
        cut: &Cut,
        chosen: &[(usize, f64)],
        settings: &Settings,
        context: &Context,
    ) -> Result<Self> {
        let (mut shares, mut shapes) =
            (shares(cut, settings), Groups { offsets: vec![0], items: Vec::new() });
        for &(fragment, share) in chosen {
            shares[fragment] *= share;
            shapes.items.extend(cut.fragments.get(fragment));
            shapes.offsets.push(shapes.items.len() as u32);
        }
        Self::new(cut, &shapes, settings, Depth::Shares(&shares), context)
    }

    /// The `chosen` fragments as one shape, with no walls between them.
    pub fn joined(
        cut: &Cut,
        chosen: impl Fn(usize) -> bool + Sync + Send,
        settings: &Settings,
        context: &Context,
    ) -> Result<Self> {
        let group =
            |triangle: usize| if chosen(cut.labels[triangle] as usize) { 0 } else { flinders_mesh::NONE };
        let shape = Groups::new(1, cut.labels.len(), group);
        Self::new(cut, &shape, settings, Depth::Shares(&shares(cut, settings)), context)
    }

    /// The closed solid that lies `depths` under the surface. Under an open surface, which has no inside, it is a slab.
    pub fn core(cut: &Cut, depths: &Depths, context: &Context) -> Result<Self> {
        let settings =
            Settings { depths: Some(depths), segments: 1, size_dependence: false, exclude_closed: false };
        Self::new(cut, &Groups::new(1, cut.labels.len(), |_| 0), &settings, Depth::Core, context)
    }

    fn new(cut: &Cut, shapes: &Groups, settings: &Settings, depth: Depth, context: &Context) -> Result<Self> {
        let mut shells = build::build(cut, shapes, settings, depth, context)?;
        shells.mesh.made_solid = settings.depths.is_some();
        for side in Side::ALL {
            let mut faces = FaceSet::with_capacity(shells.sides.len());
            faces.extend((0..shells.sides.len()).filter(|&face| shells.sides[face] == side));
            shells.mesh.selections.set(side.name(), faces);
        }
        Ok(shells)
    }
}

/// Which part of the depths the shapes fill.
#[derive(Clone, Copy)]
enum Depth<'a> {
    /// From the surface down to this share, for each fragment.
    Shares(&'a [f64]),
    /// From the full depth on.
    Core,
}

impl Depth<'_> {
    /// How far the back of a triangle of the cut lies behind its front, in depths. At 0 it has no back.
    fn share(self, cut: &Cut, triangle: usize) -> f64 {
        match self {
            Self::Shares(shares) => shares[cut.labels[triangle] as usize],
            Self::Core => {
                let shell = cut.base.shell_of[cut.surface.origins[triangle] as usize];
                if cut.base.shells[shell as usize].closed { 0.0 } else { 0.75 }
            }
        }
    }
}

fn shares(cut: &Cut, settings: &Settings) -> Vec<f64> {
    let largest = cut.patches.iter().map(|patch| patch.area).fold(0.0, f64::max);
    tabulate(cut.patches.len(), |fragment| match cut.patches[fragment] {
        patch if settings.depths.is_none() || (patch.closed && settings.exclude_closed) => 0.0,
        patch if settings.size_dependence => (patch.area / largest).sqrt(),
        _ => 1.0,
    })
}
