//! Roughens cut faces. Each point moves by a field that depends on its position alone, so neighbours still fit.

use flinders_value::Random;
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::solid::Solid;
use crate::Rays;
use crate::noise::clouds;

/// Lengths are in metres.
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
    pub(super) fn step(&self) -> f64 {
        self.scale / 4.0
    }

    /// Divides each edge in which two caps meet. Those on the outside stay as they are, since they do not move.
    pub(super) fn divide(&self, solid: &mut Solid) {
        let mut inner: FxHashMap<[u32; 2], Vec<u32>> =
            solid.caps.iter().flat_map(|cap| &cap.edges).map(|&edge| (edge, Vec::new())).collect();
        let mut divide = |[from, to]: [u32; 2]| {
            let [a, b] = [from, to].map(|point| solid.points[point as usize]);
            // Not a whole number, at which rounding would decide for a regular pattern.
            let parts = (a.distance(b) / self.step() + 0.618) as usize;
            let mut between: Vec<u32> = match inner.get(&[to, from]) {
                None => Vec::new(),
                Some(known) if !known.is_empty() => known.iter().rev().copied().collect(),
                Some(_) => (1..parts)
                    .map(|part| {
                        solid.points.push(a.lerp(b, part as f64 / parts as f64));
                        solid.points.len() as u32 - 1
                    })
                    .collect(),
            };
            inner.insert([from, to], between.clone());
            between.insert(0, from);
            between.push(to);
            between.windows(2).map(|pair| [pair[0], pair[1]]).collect::<Vec<_>>()
        };
        for cap in &mut solid.caps {
            cap.edges = cap.edges.iter().flat_map(|&edge| divide(edge)).collect();
        }
    }

    /// It fades towards the `outside`, which no point reaches.
    pub(super) fn displaced(&self, point: DVec3, outside: &Rays) -> DVec3 {
        let clearance = outside
            .nearest(point, 2.0 * self.depth)
            .map_or(self.depth, |nearest| nearest.distance(point) / 2.0);
        let way = DVec3::from_array(
            [0, 1, 2].map(|axis| 2.0 * clouds(self.random.with(axis), point / self.scale) - 1.0),
        );
        point + way.clamp_length_max(1.0) * clearance
    }
}
