//! Ray queries against triangles: a tree of 32-bit boxes, and 64-bit tests at its leaves.

use flinders_mesh::{Bounds, tabulate};
use flinders_value::Random;
use glam::DVec3;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::builder::build_bvh2;
use obvhs::ray::Ray;

pub(crate) struct Rays<'a> {
    positions: &'a [DVec3],
    triangles: &'a [[u32; 3]],
    tree: Bvh2,
    /// The tree is built around the origin at size 1, where 32 bits are enough.
    centre: DVec3,
    size: f64,
}

/// Where a ray meets a triangle.
pub(crate) struct Hit {
    pub triangle: usize,
    /// In lengths of the ray's direction.
    pub distance: f64,
    /// The ray came from behind the triangle.
    pub leaving: bool,
}

impl<'a> Rays<'a> {
    pub fn new(positions: &'a [DVec3], triangles: &'a [[u32; 3]]) -> Self {
        let bounds = Bounds::of(positions.iter().copied());
        let (centre, size) = (bounds.centre(), bounds.size().max(f64::MIN_POSITIVE));
        let boxes = tabulate(triangles.len(), |triangle| {
            let bounds =
                Bounds::of(triangles[triangle].map(|point| (positions[point as usize] - centre) / size));
            // The margin covers rounding. It varies because equal boxes would make the tree a list.
            let margin = 1e-6 * (1.0 + Random::new(triangle as u64).unit());
            Aabb::new((bounds.min - margin).as_vec3().into(), (bounds.max + margin).as_vec3().into())
        });
        let tree = build_bvh2(&boxes, obvhs::BvhBuildParams::fastest_build(), &mut Default::default());
        Self { positions, triangles, tree, centre, size }
    }

    /// Calls `found` for each hit up to `limit`, in no set order. A ray through an edge hits both its triangles.
    pub fn cast(&self, origin: DVec3, direction: DVec3, limit: f64, mut found: impl FnMut(Hit)) {
        let Some(unit) = direction.try_normalize() else { return };
        let start = ((origin - self.centre) / self.size).as_vec3();
        let ray = Ray::new(
            start.into(),
            unit.as_vec3().into(),
            0.0,
            (limit * direction.length() / self.size) as f32,
        );
        self.tree.ray_traverse_anyhit(ray, |_, leaf| {
            let triangle = self.tree.primitive_indices[leaf] as usize;
            let corners = self.triangles[triangle].map(|point| self.positions[point as usize]);
            if let Some((distance, leaving)) = intersect(origin, direction, corners)
                && (0.0..=limit).contains(&distance)
            {
                found(Hit { triangle, distance, leaving });
            }
        });
    }
}

/// Möller and Trumbore's test, a hair generous at the edges so that no ray slips between two triangles.
fn intersect(origin: DVec3, direction: DVec3, [a, b, c]: [DVec3; 3]) -> Option<(f64, bool)> {
    const HAIR: f64 = 1e-9;
    let (ab, ac, to_origin) = (b - a, c - a, origin - a);
    let (p, q) = (direction.cross(ac), to_origin.cross(ab));
    let determinant = ab.dot(p);
    let (u, v) = (to_origin.dot(p) / determinant, direction.dot(q) / determinant);
    let grazes = determinant * determinant <= HAIR * HAIR * ab.length_squared() * p.length_squared();
    (!grazes && u >= -HAIR && v >= -HAIR && u + v <= 1.0 + HAIR)
        .then(|| (ac.dot(q) / determinant, determinant < 0.0))
}
