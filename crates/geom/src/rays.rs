//! Ray and distance queries against triangles: a tree of 32-bit boxes, and 64-bit tests at its leaves.

use std::borrow::Cow;

use flinders_mesh::{Bounds, Mesh, tabulate};
use flinders_value::Random;
use glam::DVec3;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::builder::build_bvh2;
use obvhs::ray::Ray;

use crate::nearest::{on_triangle, segment_to_triangle};

pub struct Rays<'a> {
    positions: Cow<'a, [DVec3]>,
    triangles: Cow<'a, [[u32; 3]]>,
    tree: Bvh2,
    /// The tree is built around the origin at size 1, where 32 bits are enough.
    centre: DVec3,
    size: f64,
}

/// Where a ray meets a triangle.
pub struct Hit {
    pub triangle: usize,
    /// In lengths of the ray's direction.
    pub distance: f64,
    /// The ray came from behind the triangle.
    pub leaving: bool,
}

impl<'a> Rays<'a> {
    pub fn of_mesh(mesh: &Mesh) -> Self {
        Self::new(mesh.positions.to_vec(), crate::triangle_points(mesh))
    }

    pub fn new(positions: impl Into<Cow<'a, [DVec3]>>, triangles: impl Into<Cow<'a, [[u32; 3]]>>) -> Self {
        let (positions, triangles) = (positions.into(), triangles.into());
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

    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|point| self.positions[point as usize])
    }

    pub fn bytes(&self) -> usize {
        24 * self.positions.len() + 100 * self.triangles.len()
    }

    /// Calls `found` for each triangle whose box comes within `reach` of `bounds`.
    pub(crate) fn around(&self, bounds: Bounds, reach: f64, mut found: impl FnMut(usize)) {
        let [min, max] =
            [bounds.min - reach, bounds.max + reach].map(|end| ((end - self.centre) / self.size).as_vec3());
        if self.triangles.is_empty() {
            return;
        }
        self.tree.aabb_traverse(Aabb::new(min.into(), max.into()), |tree, node| {
            let node = &tree.nodes[node as usize];
            let leaves = &tree.primitive_indices[node.first_index as usize..][..node.prim_count as usize];
            leaves.iter().for_each(|&triangle| found(triangle as usize));
            true
        });
    }

    /// Calls `found` for each triangle that `is_wanted` and comes within `reach` of the segment `from` to `to`.
    pub fn along(
        &self,
        [from, to]: [DVec3; 2],
        reach: f64,
        is_wanted: impl Fn(usize) -> bool,
        mut found: impl FnMut(usize),
    ) {
        self.around(Bounds::of([from, to]), reach, |triangle| {
            if is_wanted(triangle) && segment_to_triangle(from, to, self.corners(triangle)) <= reach {
                found(triangle);
            }
        });
    }

    /// The nearest point of the surface, if it is within `reach` of `point`.
    pub fn nearest(&self, point: DVec3, reach: f64) -> Option<DVec3> {
        let mut best = (reach, None);
        self.around(Bounds::of([point]), reach, |triangle| {
            let found = on_triangle(point, self.corners(triangle));
            if found.distance(point) < best.0 {
                best = (found.distance(point), Some(found));
            }
        });
        best.1
    }

    /// Whether `point` is inside the surface: whether a ray from it leaves more often than it enters.
    pub fn encloses(&self, point: DVec3) -> bool {
        // No edge of a real model lies along this.
        const SKEW: DVec3 = DVec3::new(0.381_966_011, 0.754_877_666, 0.533_158_943);
        let mut depth = 0;
        if point.distance(self.centre) <= self.size {
            self.cast(point, SKEW, 2.0 * self.size, |hit| depth += if hit.leaving { 1 } else { -1 });
        }
        depth != 0
    }

    /// Calls `found` for each hit up to `limit`, in no set order. A ray through an edge hits both its triangles.
    pub fn cast(&self, origin: DVec3, direction: DVec3, limit: f64, mut found: impl FnMut(Hit)) {
        let Some(unit) = direction.try_normalize().filter(|_| !self.triangles.is_empty()) else { return };
        let start = ((origin - self.centre) / self.size).as_vec3();
        let ray = Ray::new(
            start.into(),
            unit.as_vec3().into(),
            0.0,
            (limit * direction.length() / self.size) as f32,
        );
        self.tree.ray_traverse_anyhit(ray, |_, leaf| {
            let triangle = self.tree.primitive_indices[leaf] as usize;
            if let Some((distance, leaving)) = intersect(origin, direction, self.corners(triangle))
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
