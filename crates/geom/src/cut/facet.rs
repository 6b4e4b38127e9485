//! The triangles of a cut as sensors see them: points across each, and the source's values there.

use flinders_mesh::Attribute;
use glam::{DVec3, DVec4};

use super::Cut;
use crate::Rays;

/// A triangle of a fragment's outside.
#[derive(Clone, Copy)]
pub struct Facet<'a> {
    cut: &'a Cut,
    triangle: usize,
    pub corners: [DVec3; 3],
}

impl Cut {
    pub fn facets(&self, fragment: usize) -> impl Iterator<Item = Facet<'_>> {
        let triangles = self.fragments.get(fragment).iter().map(|&triangle| triangle as usize);
        triangles.map(|triangle| Facet { cut: self, triangle, corners: self.surface.corners(triangle) })
    }

    /// For queries against the outside. They give triangles, whose fragments `fragment_of` knows.
    pub fn rays(&self) -> &Rays<'static> {
        self.rays.get_or_init(|| Rays::new(self.surface.positions.clone(), self.surface.triangles.clone()))
    }

    pub fn fragment_of(&self, triangle: usize) -> usize {
        self.labels[triangle] as usize
    }
}

impl Facet<'_> {
    pub fn normal(&self) -> DVec3 {
        self.cut.surface.area_vector(self.triangle).normalize_or_zero()
    }

    /// The source's face in which it lies.
    pub fn face(&self) -> usize {
        self.cut.base.source_of(&self.cut.surface, self.triangle).face as usize
    }

    /// The point that has these `weights` of the corners.
    pub fn at(&self, weights: DVec3) -> DVec3 {
        let [a, b, c] = self.corners;
        a + (b - a) * weights.y + (c - a) * weights.z
    }

    /// The values of one of the source's attributes at the corners.
    pub fn values(&self, attribute: &Attribute) -> [DVec4; 3] {
        let Cut { base, surface, source, .. } = self.cut;
        let origin = surface.origins[self.triangle] as usize;
        let value = |point: u32| {
            let corner = base.triangles[origin].iter().position(|&own| own == point).unwrap_or(0);
            attribute.at_corner(&source.topology, self.face(), base.sources[origin].corners[corner] as usize)
        };
        let blends = surface.triangles[self.triangle].map(|point| surface.blend(point));
        blends.map(|blend| (0..3).map(|k| value(blend.from[k]) * blend.weights[k]).sum())
    }

    /// The weights of its corners, and of points across it that are no more than `spacing` apart. They lie in rows
    /// along its longest side, so that a sliver gets one line of them and not a square.
    pub fn samples(&self, spacing: f64) -> impl Iterator<Item = DVec3> {
        let side = |k: usize| self.corners[k].distance(self.corners[(k + 1) % 3]);
        let base = (0..3).max_by(|&a, &b| side(a).total_cmp(&side(b))).unwrap_or(0);
        let length = side(base);
        let height = 2.0 * self.cut.surface.area_vector(self.triangle).length() / length;
        let steps = move |extent: f64| ((extent / spacing).ceil() as usize).max(1);
        let ([from, to, apex], rows) = ([0, 1, 2].map(|k| DVec3::AXES[(base + k) % 3]), steps(height));
        let row = move |row: usize| {
            let up = row as f64 / rows as f64;
            let count = steps(length * (1.0 - up));
            (0..=count).map(move |at| from.lerp(to, at as f64 / count as f64).lerp(apex, up))
        };
        (0..rows).flat_map(row).chain([apex])
    }
}
