//! The triangles of a cut as sensors see them: sample points across each, and the source's values there.

use flinders_mesh::math::double_area;
use flinders_mesh::{Attribute, Blend};
use glam::{DVec3, DVec4};

use super::fragments::Cut;

/// A triangle of a fragment's outside. Points in it are given by barycentric coordinates, called weights.
#[derive(Clone, Copy)]
pub struct Facet<'a> {
    cut: &'a Cut,
    pub(super) triangle: usize,
    pub corners: [DVec3; 3],
}

impl Cut {
    /// The triangles of a fragment's outside.
    pub fn facets(&self, fragment: usize) -> impl Iterator<Item = Facet<'_>> {
        let triangles = self.fragments.get(fragment).iter().map(|&triangle| triangle as usize);
        triangles.map(|triangle| Facet { cut: self, triangle, corners: self.surface.corners(triangle) })
    }
}

impl Facet<'_> {
    pub fn normal(&self) -> DVec3 {
        double_area(self.corners).normalize_or_zero()
    }

    /// The source's face in which it lies.
    pub fn face(&self) -> usize {
        self.cut.base.source_of(&self.cut.surface, self.triangle).face as usize
    }

    /// The point that has these `weights`.
    pub fn at(&self, weights: DVec3) -> DVec3 {
        let [a, b, c] = self.corners;
        a + (b - a) * weights.y + (c - a) * weights.z
    }

    /// The values of one of the source's attributes at the corners.
    pub fn values(&self, attribute: &Attribute) -> [DVec4; 3] {
        let Cut { base, surface, source, .. } = self.cut;
        let origin = surface.origins[self.triangle] as usize;
        let source_triangle = &base.sources[origin];
        let at_base_point = |point: u32| {
            let corner = source_triangle.corners[base.corner_at(origin, point)];
            attribute.at_corner(&source.topology, source_triangle.face as usize, corner as usize)
        };
        let interpolate =
            |blend: Blend| (0..3).map(|k| at_base_point(blend.from[k]) * blend.weights[k]).sum();
        surface.triangles[self.triangle].map(|point| interpolate(surface.blend(point)))
    }

    /// The weights of its corners, and of points across it that are no more than `spacing` apart. They lie in rows
    /// along its longest side, so that a sliver gets one line of them and not a square.
    pub fn samples(&self, spacing: f64) -> impl Iterator<Item = DVec3> {
        let side_length = |k: usize| self.corners[k].distance(self.corners[(k + 1) % 3]);
        let longest = (0..3).max_by(|&a, &b| side_length(a).total_cmp(&side_length(b))).unwrap_or(0);
        let length = side_length(longest);
        let height = double_area(self.corners).length() / length;
        // The weights of a corner are a unit vector.
        let [from, to, apex] = [0, 1, 2].map(|k| DVec3::AXES[(longest + k) % 3]);

        let steps_across = move |extent: f64| ((extent / spacing).ceil() as usize).max(1);
        let rows = steps_across(height);
        let samples_in_row = move |row: usize| {
            let up = row as f64 / rows as f64;
            let steps = steps_across(length * (1.0 - up));
            (0..=steps).map(move |step| from.lerp(to, step as f64 / steps as f64).lerp(apex, up))
        };
        (0..rows).flat_map(samples_in_row).chain([apex])
    }
}
