//! The settings of a shatter. Lengths are in metres.

use flinders_mesh::Mesh;
use flinders_value::{Amount, Random};
use glam::DVec3;

use crate::mask::Mask;
use crate::solid::rough::Roughness;
use crate::solidify::Solidify;

/// How the cells lie.
pub enum Pattern {
    /// Voronoi cells of sites that are spread evenly through the solid.
    Uniform,
    /// Voronoi cells that are small near a point.
    Impact(Impact),
    /// Rays and rings about `centre`, right through a pane.
    Glass { centre: DVec3 },
    /// Splinters along the unit vector `grain`, `stretch` times as long as they are wide.
    Wood { grain: DVec3, stretch: f64 },
    /// Level bricks in running bond.
    Bricks,
    /// The Voronoi cells of these sites.
    Points(Vec<DVec3>),
}

/// A place where sites are dense.
#[derive(Clone, Copy)]
pub struct Impact {
    pub centre: DVec3,
    /// The distance over which the sites thin out.
    pub radius: f64,
}

/// A further round of cutting, which breaks some of the pieces again.
#[derive(Clone, Copy)]
pub struct Level {
    /// The chance that a piece breaks, from 0 to 1.
    pub share: f64,
    /// Into how many cells it breaks.
    pub count: usize,
}

/// Everything that decides how a mesh is shattered.
pub struct Settings {
    pub pattern: Pattern,
    /// How many cells the first level has.
    pub count: usize,
    pub random: Random,
    /// Sites are denser under its bright parts.
    pub mask: Option<Mask>,
    pub solid: Solidify,
    /// The levels after the first.
    pub levels: Vec<Level>,
    /// Pieces are merged and split until there are `count`.
    pub exact_count: bool,
    /// Smaller pieces are merged into their neighbours. A share is of the whole solid's volume.
    pub min_volume: Amount,
    /// The space between neighbouring pieces.
    pub gap: f64,
    pub roughness: Option<Roughness>,
}

impl Settings {
    /// `count` flat cells in all of `mesh`.
    pub fn plain(mesh: &Mesh, pattern: Pattern, count: usize) -> Self {
        Self {
            pattern,
            count,
            random: Random::new(0),
            mask: None,
            solid: Solidify::plain(mesh),
            levels: Vec::new(),
            exact_count: false,
            min_volume: Amount::default(),
            gap: 0.0,
            roughness: None,
        }
    }

    pub(super) fn merges(&self) -> bool {
        self.exact_count || self.min_volume != Amount::default()
    }
}
