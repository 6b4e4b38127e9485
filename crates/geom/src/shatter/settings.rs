//! The settings of a shatter. Lengths are in metres.

use flinders_mesh::FaceSet;
use flinders_value::{Amount, Random};
use glam::DVec3;

use super::rough::Roughness;
use crate::mask::Mask;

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
    /// The faces to shatter. Bodies that have none of them stay as they are.
    pub faces: FaceSet,
    /// The levels after the first.
    pub levels: Vec<Level>,
    /// The thickness that open pieces are given. A share is of each one's size.
    pub thickness: Amount,
    /// The space between neighbouring pieces.
    pub gap: f64,
    pub roughness: Option<Roughness>,
    /// The material of the cut faces. Without one, they keep that of an outer face beside them.
    pub inside_material: Option<i32>,
    /// The length of a texture's side on the cut faces. Without one, it is as on the outside.
    pub inside_uv_size: Option<f64>,
}
