//! The settings of a shatter. Lengths are in metres.

use flinders_mesh::{Matter, Mesh};
use flinders_value::{Amount, Random};
use glam::DVec3;

use crate::mask::Mask;
use crate::solid::rough::Roughness;
use crate::solidify::Solidify;

/// How the cells lie.
#[derive(Clone)]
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
    /// Daggers that point at `centre`, between rays that fork. They follow a curved wall.
    Window { centre: DVec3 },
    /// Strips along the unit vector `grain` that are torn across. Without one, each shell has its own.
    Splinters { grain: Option<DVec3>, stretch: f64 },
    /// Lumps of whole bricks, in courses that follow each wall.
    Masonry(Brick),
}

impl Pattern {
    /// The direction of its splinters, if it has any.
    pub(super) fn grain(&self) -> Option<DVec3> {
        match *self {
            Self::Wood { grain, .. } => Some(grain),
            Self::Splinters { grain, .. } => Some(grain.unwrap_or(DVec3::Y)),
            Self::Uniform
            | Self::Impact(_)
            | Self::Glass { .. }
            | Self::Bricks
            | Self::Points(_)
            | Self::Window { .. }
            | Self::Masonry(_) => None,
        }
    }

    /// Whether its cells are convex, so that a solid can be clipped to them.
    pub(super) fn is_convex(&self) -> bool {
        match self {
            Self::Uniform
            | Self::Impact(_)
            | Self::Glass { .. }
            | Self::Wood { .. }
            | Self::Bricks
            | Self::Points(_) => true,
            Self::Window { .. } | Self::Splinters { .. } | Self::Masonry(_) => false,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Brick {
    /// Its length, height and depth, with the mortar.
    pub size: DVec3,
    /// It may be scaled, if the model would have too few bricks for its pieces or too many for the detail.
    pub may_scale: bool,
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
#[derive(Clone)]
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
    /// How far cracks wander. A share is of a piece's size.
    pub jagged: Amount,
    /// About how many triangles that may give each piece.
    pub detail: usize,
    /// The share of the pieces that are flakes from the edges of the cracks.
    pub chips: f64,
    /// From 0 to 1: how much the pieces differ in size.
    pub size_spread: f64,
    /// Where the pieces of `Splinters` and `Masonry` are smallest.
    pub focus: Option<Impact>,
    /// Crumbs are merged into their neighbours until there are no more pieces than `count`.
    pub limits_count: bool,
    /// Into how many clusters the pieces are grouped. 0 is none.
    pub clusters: usize,
    /// In kilograms per cubic metre.
    pub density: Option<f64>,
    pub matter: Option<Matter>,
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
            jagged: Amount::default(),
            detail: 300,
            chips: 0.0,
            size_spread: 0.0,
            focus: None,
            limits_count: false,
            clusters: 0,
            density: None,
            matter: None,
        }
    }

    /// Whether the cuts are walls of any shape, and not the planes of convex cells.
    pub(super) fn needs_walls(&self) -> bool {
        !self.pattern.is_convex()
            || self.jagged != Amount::default()
            || self.chips > 0.0
            || self.size_spread > 0.0
    }

    pub(super) fn merges(&self) -> bool {
        self.exact_count || self.min_volume != Amount::default()
    }
}

/// The settings for the regions of a model that have one material or selection.
pub struct Override {
    pub name: String,
    pub settings: Settings,
}
