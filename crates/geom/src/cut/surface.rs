//! An oriented, manifold triangle surface, as a corner table.
//!
//! Corner `3t + k` is corner `k` of triangle `t`. The half-edge of the same number runs from that corner to the next.
//! Its twin is the half-edge of the neighbouring triangle, which runs back along the same edge.

use std::ops::Range;

use flinders_mesh::math::double_area;
use flinders_mesh::{Blend, NONE};
use glam::DVec3;

use crate::cancel::{Cancel, try_repeat};
use crate::edges::edges;
use crate::equal::Classes;
use crate::sets::Sets;

#[derive(Clone, Default)]
pub(crate) struct Surface {
    /// The base's points, then those that subdivision added.
    pub positions: Vec<DVec3>,
    /// Each added point as a mix of the base's points.
    pub blends: Vec<Blend>,
    /// The points of each triangle.
    pub triangles: Vec<[u32; 3]>,
    /// The twin of each half-edge, or `NONE` on a border.
    pub twins: Vec<u32>,
    /// The triangle of the base in which each triangle lies.
    pub origins: Vec<u32>,
}

/// A surface that is divided into patches.
pub(super) struct LabelledSurface {
    pub surface: Surface,
    /// The patch of each triangle. The numbers may have gaps.
    pub labels: Vec<u32>,
}

/// The triangle of a half-edge or a corner.
#[inline]
pub(crate) fn triangle_of(half: usize) -> usize {
    half / 3
}

/// The corners of a triangle, which are also its half-edges.
#[inline]
pub(crate) fn corners_of(triangle: usize) -> Range<usize> {
    3 * triangle..3 * triangle + 3
}

/// The half-edge, or the corner, after this one in its triangle.
#[inline]
pub(crate) fn next(half: usize) -> usize {
    if half % 3 == 2 { half - 2 } else { half + 1 }
}

/// The half-edge, or the corner, before this one in its triangle.
#[inline]
pub(crate) fn previous(half: usize) -> usize {
    next(next(half))
}

/// A triangle's height divided by its longest side: 0.87 at best, and 0 when its corners are in line.
pub(crate) fn quality([a, b, c]: [DVec3; 3]) -> f64 {
    let longest_squared = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    if longest_squared > 0.0 { (b - a).cross(c - a).length() / longest_squared } else { 0.0 }
}

/// Whether a triangle's area is no more than the rounding of a 32-bit file.
pub(super) fn is_degenerate(corners: [DVec3; 3]) -> bool {
    const LEAST_QUALITY: f64 = 2e-7;
    quality(corners) < LEAST_QUALITY
}

/// Groups corners into fans: those around one point whose triangles `twins` link. A surface that has a point for each
/// fan has no non-manifold points.
pub(crate) fn fans<C: Cancel>(twins: &[u32], cancel: &C) -> Result<Classes, C::Error> {
    let sets = Sets::try_joined(twins.len(), twins.len(), cancel, |sets, half| {
        // The twin starts at the point where the half-edge ends.
        if twins[half] != NONE {
            sets.join(next(half) as u32, twins[half]);
        }
    })?;
    sets.into_classes(cancel)
}

impl Surface {
    /// The number of triangles.
    pub fn len(&self) -> usize {
        self.triangles.len()
    }

    /// How many of the points are the base's.
    pub fn base_point_count(&self) -> usize {
        self.positions.len() - self.blends.len()
    }

    /// A point as a mix of the base's points.
    pub fn blend(&self, point: u32) -> Blend {
        match (point as usize).checked_sub(self.base_point_count()) {
            Some(added) => self.blends[added],
            None => Blend { from: [point; 3], weights: [1.0, 0.0, 0.0] },
        }
    }

    /// The point at a corner.
    #[inline]
    pub fn point(&self, corner: usize) -> u32 {
        self.triangles.as_flattened()[corner]
    }

    #[inline]
    pub fn position(&self, point: u32) -> DVec3 {
        self.positions[point as usize]
    }

    /// The point at which a half-edge starts, and the one at which it ends.
    #[inline]
    pub fn ends(&self, half: usize) -> [u32; 2] {
        [self.point(half), self.point(next(half))]
    }

    /// The twin of a half-edge, unless it is on a border.
    #[inline]
    pub fn twin(&self, half: usize) -> Option<usize> {
        let twin = self.twins[half];
        (twin != NONE).then_some(twin as usize)
    }

    /// The positions of a triangle's corners.
    #[inline]
    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|point| self.position(point))
    }

    /// A triangle's normal, as long as its area.
    #[inline]
    pub fn area_vector(&self, triangle: usize) -> DVec3 {
        double_area(self.corners(triangle)) / 2.0
    }

    /// The triangles that share an edge with this one.
    pub fn neighbours(&self, triangle: usize) -> impl Iterator<Item = usize> {
        let twins = self.twins[corners_of(triangle)].iter().filter(|&&twin| twin != NONE);
        twins.map(|&twin| triangle_of(twin as usize))
    }

    /// Sets `twins` from the triangles. No two edges may join the same two points.
    pub(super) fn find_twins<C: Cancel>(&mut self, cancel: &C) -> Result<(), C::Error> {
        let half_count = 3 * self.len();
        let edges = edges(self.positions.len(), half_count, cancel, |half| self.ends(half))?;
        self.twins = try_repeat(NONE, half_count, cancel)?;
        for (edge, halves) in edges.iter().enumerate() {
            cancel.check_at(edge)?;
            if let [a, b] = *halves {
                self.twins[a as usize] = b;
                self.twins[b as usize] = a;
            }
        }
        Ok(())
    }
}
