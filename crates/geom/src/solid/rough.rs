//! Roughens cut faces, by subdividing them and displacing their inner points with noise.
//!
//! A point's displacement depends on its position alone, so neighbouring pieces still fit. It fades towards the outer
//! surface, which does not move.

use flinders_job::{Context, Result};
use flinders_value::Random;
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::cycle::Solid;
use crate::Rays;
use crate::noise::clouds;

/// The noise on the cut faces. Lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub struct Roughness {
    /// The furthest that a point moves.
    pub depth: f64,
    /// The size of the largest bumps.
    pub scale: f64,
    pub random: Random,
}

impl Roughness {
    /// How far apart the points of a cut face are.
    pub(crate) fn spacing(&self) -> f64 {
        self.scale / 4.0
    }

    /// Subdivides each edge in which two caps meet. Edges on the outer surface stay whole, since they do not move.
    pub(crate) fn subdivide_inner_edges(&self, solid: &mut Solid, context: &Context) -> Result<()> {
        // For each edge of a cap, the points that have been put between its ends.
        let mut points_on_edge: FxHashMap<[u32; 2], Vec<u32>> =
            solid.caps.iter().flat_map(|cap| &cap.edges).map(|&edge| (edge, Vec::new())).collect();
        for cap in &mut solid.caps {
            context.check()?;
            let mut edges = Vec::with_capacity(cap.edges.len());
            for &[from, to] in &cap.edges {
                let between = match points_on_edge.get(&[to, from]) {
                    // No cap runs back along this edge, so it is on the outer surface.
                    None => Vec::new(),
                    Some(opposite) if opposite.is_empty() => {
                        self.add_points_between(from, to, &mut solid.points)
                    }
                    Some(opposite) => opposite.iter().rev().copied().collect(),
                };
                let mut start = from;
                for &point in &between {
                    edges.push([start, point]);
                    start = point;
                }
                edges.push([start, to]);
                points_on_edge.insert([from, to], between);
            }
            cap.edges = edges;
        }
        Ok(())
    }

    /// Adds evenly spaced points between two of the `points`, and returns their indices.
    fn add_points_between(&self, from: u32, to: u32, points: &mut Vec<DVec3>) -> Vec<u32> {
        /// Edges of regular patterns are often whole or half multiples of the spacing. An offset that is neither keeps
        /// floating-point error from deciding their number of segments.
        const ROUNDING_OFFSET: f64 = 0.618;
        let start = points[from as usize];
        let end = points[to as usize];
        let segments = (start.distance(end) / self.spacing() + ROUNDING_OFFSET) as usize;
        let first_new = points.len() as u32;
        points.extend((1..segments).map(|segment| start.lerp(end, segment as f64 / segments as f64)));
        (first_new..points.len() as u32).collect()
    }

    /// Where `point` moves to. It goes at most half of the way to the `outside`.
    pub(crate) fn displaced(&self, point: DVec3, outside: &Rays) -> DVec3 {
        let amplitude = match outside.nearest(point, 2.0 * self.depth) {
            Some(nearest) => nearest.distance(point) / 2.0,
            None => self.depth,
        };
        let noise = |axis: u64| 2.0 * clouds(self.random.with(axis), point / self.scale) - 1.0;
        let direction = DVec3::new(noise(0), noise(1), noise(2));
        point + direction.clamp_length_max(1.0) * amplitude
    }
}
