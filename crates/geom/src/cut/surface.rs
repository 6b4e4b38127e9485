//! An oriented, manifold triangle surface. Half-edge `3t + k` runs from corner `k` of triangle `t` to the next.

use flinders_mesh::math::double_area;
use flinders_mesh::{Blend, NONE};
use glam::DVec3;

use crate::Sets;
use crate::edges::edges;

#[derive(Clone, Default)]
pub(crate) struct Surface {
    /// The base's points, then those that subdivision added.
    pub positions: Vec<DVec3>,
    /// Each added point as a mix of the base's.
    pub blends: Vec<Blend>,
    pub triangles: Vec<[u32; 3]>,
    /// The half-edge that runs back along each one, or `NONE` on a border.
    pub twins: Vec<u32>,
    /// The triangle of the base in which each one lies.
    pub origins: Vec<u32>,
}

/// The half-edge, or the corner, after this one in its triangle.
#[inline]
pub(crate) fn next(half: usize) -> usize {
    if half % 3 == 2 { half - 2 } else { half + 1 }
}

/// A triangle's height over its longest side: 0.87 at best, and 0 when its corners are in line.
pub(crate) fn quality([a, b, c]: [DVec3; 3]) -> f64 {
    let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    if longest > 0.0 { (b - a).cross(c - a).length() / longest } else { 0.0 }
}

/// Whether a triangle's area is no more than the rounding of a 32-bit file.
pub(super) fn is_empty(corners: [DVec3; 3]) -> bool {
    quality(corners) < 2e-7
}

/// Groups corners into fans: those around one point that `twins` link. Returns the fan of each corner, and the
/// first corner of each fan. With a point for each fan, a surface has no pinches.
pub(crate) fn fans(twins: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let sets = Sets::joined(twins.len(), twins.len(), |sets, half| {
        if twins[half] != NONE {
            sets.join(next(half) as u32, twins[half]);
        }
    });
    sets.numbered()
}

impl Surface {
    pub fn len(&self) -> usize {
        self.triangles.len()
    }

    pub fn base_points(&self) -> usize {
        self.positions.len() - self.blends.len()
    }

    /// A point as a mix of the base's points.
    pub fn blend(&self, point: u32) -> Blend {
        match (point as usize).checked_sub(self.base_points()) {
            Some(added) => self.blends[added],
            None => Blend { from: [point; 3], weights: [1.0, 0.0, 0.0] },
        }
    }

    #[inline]
    pub fn point(&self, corner: usize) -> u32 {
        self.triangles.as_flattened()[corner]
    }

    #[inline]
    pub fn ends(&self, half: usize) -> [u32; 2] {
        [self.point(half), self.point(next(half))]
    }

    #[inline]
    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|point| self.positions[point as usize])
    }

    #[inline]
    pub fn area_vector(&self, triangle: usize) -> DVec3 {
        double_area(self.corners(triangle)) / 2.0
    }

    /// The triangles that share an edge with this one.
    pub fn neighbours(&self, triangle: usize) -> impl Iterator<Item = usize> {
        self.twins[3 * triangle..][..3].iter().filter(|&&twin| twin != NONE).map(|&twin| twin as usize / 3)
    }

    /// Finds the twins. No two edges may join the same two points.
    pub fn link(&mut self) {
        let mut twins = vec![NONE; 3 * self.len()];
        for halves in edges(self.positions.len(), twins.len(), |half| self.ends(half)).iter() {
            if let [a, b] = *halves {
                (twins[a as usize], twins[b as usize]) = (b, a);
            }
        }
        self.twins = twins;
    }
}
