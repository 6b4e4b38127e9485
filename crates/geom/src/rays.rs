//! Ray and distance queries against triangles, through a bounding volume hierarchy from `obvhs`.
//!
//! The hierarchy's boxes are 32-bit and a little too large. They only choose candidates: every answer comes from a
//! 64-bit test of the triangle itself.

use std::borrow::Cow;

use flinders_mesh::{Bounds, Mesh, tabulate};
use flinders_value::Random;
use glam::DVec3;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::node::Bvh2Node;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use obvhs::ray::Ray;

use crate::nearest::{on_triangle, segment_to_triangle};
use crate::triangulate::triangle_points;

/// Triangles with a hierarchy of boxes over them.
pub struct Rays<'a> {
    positions: Cow<'a, [DVec3]>,
    triangles: Cow<'a, [[u32; 3]]>,
    /// It is built with `centre` moved to the origin and `size` scaled to 1, where 32 bits are enough.
    tree: Bvh2,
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

impl Hit {
    /// What it adds to the winding number at the ray's origin.
    pub fn winding(&self) -> i32 {
        if self.leaving { 1 } else { -1 }
    }
}

impl<'a> Rays<'a> {
    /// An arbitrary direction, along which no edge of a real model lies.
    pub const SKEW: DVec3 = DVec3::new(0.381_966_011, 0.754_877_666, 0.533_158_943);

    pub fn of_mesh(mesh: &Mesh) -> Self {
        Self::new(mesh.positions.to_vec(), triangle_points(mesh))
    }

    /// Builds the hierarchy. That is one library call, which can't be cancelled.
    pub fn new(positions: impl Into<Cow<'a, [DVec3]>>, triangles: impl Into<Cow<'a, [[u32; 3]]>>) -> Self {
        /// A box is grown by at least this share of the whole size, which covers the rounding to 32 bits.
        const MARGIN: f64 = 1e-6;

        let positions = positions.into();
        let triangles = triangles.into();
        let bounds = Bounds::of(positions.iter().copied());
        let centre = bounds.centre();
        let size = bounds.size().max(f64::MIN_POSITIVE);
        let boxes = tabulate(triangles.len(), |triangle| {
            let corners = triangles[triangle].map(|point| (positions[point as usize] - centre) / size);
            let bounds = Bounds::of(corners);
            // The margin varies because many equal boxes would make the tree as deep as a list.
            let margin = MARGIN * (1.0 + Random::new(triangle as u64).unit());
            Aabb::new((bounds.min - margin).as_vec3().into(), (bounds.max + margin).as_vec3().into())
        });
        // This is the library's fastest build, without its look at the clock, which WebAssembly lacks.
        let numbers = (0..boxes.len() as u32).collect();
        let tree = PlocBuilder::with_capacity(boxes.len()).build(
            PlocSearchDistance::Minimum,
            &boxes,
            numbers,
            SortPrecision::U64,
            0,
        );
        Self { positions, triangles, tree, centre, size }
    }

    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|point| self.positions[point as usize])
    }

    /// An estimate of the memory that it holds.
    pub fn bytes(&self) -> usize {
        /// A triangle with its share of the tree.
        const BYTES_PER_TRIANGLE: usize = 100;
        size_of::<DVec3>() * self.positions.len() + BYTES_PER_TRIANGLE * self.triangles.len()
    }

    fn to_tree_space(&self, point: DVec3) -> glam::Vec3 {
        ((point - self.centre) / self.size).as_vec3()
    }

    /// Calls `found` for each triangle whose box comes within `reach` of `bounds`.
    pub(crate) fn around(&self, bounds: Bounds, reach: f64, mut found: impl FnMut(usize)) {
        if self.triangles.is_empty() {
            return;
        }
        let min = self.to_tree_space(bounds.min - reach);
        let max = self.to_tree_space(bounds.max + reach);
        self.tree.aabb_traverse(Aabb::new(min.into(), max.into()), |tree, leaf| {
            self.triangles_in(&tree.nodes[leaf as usize]).for_each(&mut found);
            // The traversal goes on.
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

    /// The nearest point of the surface, if it is within `reach` of `point`. The search goes into the nearer box first,
    /// and passes over those that are further than the best point so far.
    pub fn nearest(&self, point: DVec3, reach: f64) -> Option<DVec3> {
        self.search(point, reach, 0.0).map(|(_, nearest)| nearest)
    }

    /// The nearest triangle, and its nearest point.
    pub(crate) fn nearest_triangle(&self, point: DVec3) -> Option<(usize, DVec3)> {
        self.search(point, f64::INFINITY, 0.0)
    }

    /// Whether any point of the surface is within `reach` of `point`.
    pub fn is_within(&self, point: DVec3, reach: f64) -> bool {
        self.search(point, reach, reach).is_some()
    }

    /// [`nearest`](Self::nearest), which is content with the first point that is nearer than `near_enough`.
    fn search(&self, point: DVec3, reach: f64, near_enough: f64) -> Option<(usize, DVec3)> {
        if self.triangles.is_empty() {
            return None;
        }
        let place: glam::Vec3A = self.to_tree_space(point).into();
        let distance_to = |node: u32| {
            let aabb = self.tree.nodes[node as usize].aabb();
            f64::from(place.clamp(aabb.min, aabb.max).distance(place)) * self.size
        };
        let mut nearest = None;
        let mut least_distance = reach;
        let mut to_visit = Vec::with_capacity(32);
        to_visit.push((0, distance_to(0)));
        while let Some((node, box_distance)) = to_visit.pop() {
            if box_distance >= least_distance {
                continue;
            }
            let node = &self.tree.nodes[node as usize];
            if node.is_leaf() {
                for triangle in self.triangles_in(node) {
                    let candidate = on_triangle(point, self.corners(triangle));
                    let distance = candidate.distance(point);
                    if distance < near_enough {
                        return Some((triangle, candidate));
                    }
                    if distance < least_distance {
                        least_distance = distance;
                        nearest = Some((triangle, candidate));
                    }
                }
            } else {
                let [left, right] =
                    [0, 1].map(|side| (node.first_index + side, distance_to(node.first_index + side)));
                let ((_, left_distance), (_, right_distance)) = (left, right);
                to_visit.extend(if left_distance < right_distance { [right, left] } else { [left, right] });
            }
        }
        nearest
    }

    fn triangles_in(&self, leaf: &Bvh2Node) -> impl Iterator<Item = usize> {
        let triangles = &self.tree.primitive_indices[leaf.first_index as usize..][..leaf.prim_count as usize];
        triangles.iter().map(|&triangle| triangle as usize)
    }

    /// Calls `visit` once for each two triangles whose boxes overlap, in no set order and on several threads. It
    /// descends the hierarchy against itself. It gives up when `is_stopped`.
    pub(crate) fn each_close_pair(
        &self,
        is_stopped: &(impl Fn() -> bool + Sync),
        visit: &(impl Fn(usize, usize) + Sync),
    ) {
        if !self.triangles.is_empty() {
            self.pairs_within(0, 0, is_stopped, visit);
        }
    }

    fn pairs_within(
        &self,
        node: u32,
        depth: usize,
        is_stopped: &(impl Fn() -> bool + Sync),
        visit: &(impl Fn(usize, usize) + Sync),
    ) {
        /// Subtrees down to this depth are tasks of their own.
        const PARALLEL_DEPTH: usize = 6;
        let node = &self.tree.nodes[node as usize];
        if node.is_leaf() {
            for (index, first) in self.triangles_in(node).enumerate() {
                self.triangles_in(node).skip(index + 1).for_each(|second| visit(first, second));
            }
            return;
        }
        let [left, right] = [node.first_index, node.first_index + 1];
        let within = |child: u32| self.pairs_within(child, depth + 1, is_stopped, visit);
        if depth < PARALLEL_DEPTH {
            rayon::join(|| within(left), || within(right));
        } else {
            within(left);
            within(right);
        }
        if !is_stopped() {
            self.pairs_between(&self.tree.nodes[left as usize], &self.tree.nodes[right as usize], visit);
        }
    }

    fn pairs_between(&self, first: &Bvh2Node, second: &Bvh2Node, visit: &impl Fn(usize, usize)) {
        if !first.aabb().intersect_aabb(second.aabb()) {
            return;
        }
        if first.is_leaf() && second.is_leaf() {
            for a in self.triangles_in(first) {
                self.triangles_in(second).for_each(|b| visit(a, b));
            }
            return;
        }
        let splits_first =
            second.is_leaf() || (!first.is_leaf() && first.aabb().half_area() > second.aabb().half_area());
        let [split, whole] = if splits_first { [first, second] } else { [second, first] };
        for child in &self.tree.nodes[split.first_index as usize..][..2] {
            self.pairs_between(child, whole, visit);
        }
    }

    /// How many triangles it has.
    pub(crate) fn len(&self) -> usize {
        self.triangles.len()
    }

    pub fn position(&self, point: u32) -> DVec3 {
        self.positions[point as usize]
    }

    pub fn points(&self, triangle: usize) -> [u32; 3] {
        self.triangles[triangle]
    }

    /// Whether `point` is inside the surface, by the non-zero winding rule: a ray from it does not leave the surface
    /// as often as it enters.
    pub fn encloses(&self, point: DVec3) -> bool {
        let mut winding = 0;
        self.cast_out(point, |hit| winding += hit.winding());
        winding != 0
    }

    /// Calls `found` for each hit of a ray from `point` to beyond the surface. Their [`winding`](Hit::winding)s add up
    /// to the winding number there.
    pub fn cast_out(&self, point: DVec3, found: impl FnMut(Hit)) {
        if point.distance(self.centre) <= self.size {
            self.cast(point, Self::SKEW, 2.0 * self.size, found);
        }
    }

    /// Calls `found` for each hit up to `limit` lengths of `direction`, in no set order. A ray through an edge hits
    /// both its triangles.
    pub fn cast(&self, origin: DVec3, direction: DVec3, limit: f64, mut found: impl FnMut(Hit)) {
        if self.triangles.is_empty() {
            return;
        }
        let Some(unit_direction) = direction.try_normalize() else { return };
        let length = (limit * direction.length() / self.size) as f32;
        let ray = Ray::new(self.to_tree_space(origin).into(), unit_direction.as_vec3().into(), 0.0, length);
        self.tree.ray_traverse_anyhit(ray, |_, primitive| {
            let triangle = self.tree.primitive_indices[primitive] as usize;
            if let Some(hit) = self.intersect(origin, direction, triangle)
                && (0.0..=limit).contains(&hit.distance)
            {
                found(hit);
            }
        });
    }

    /// Where a line meets a triangle, by Möller and Trumbore's test.
    fn intersect(&self, origin: DVec3, direction: DVec3, triangle: usize) -> Option<Hit> {
        /// Each triangle counts as larger by this share, so that no ray slips between two.
        const TOLERANCE: f64 = 1e-9;

        let [a, b, c] = self.corners(triangle);
        let ab = b - a;
        let ac = c - a;
        let to_origin = origin - a;
        let p = direction.cross(ac);
        let q = to_origin.cross(ab);
        let determinant = ab.dot(p);
        // The barycentric coordinates of the hit.
        let u = to_origin.dot(p) / determinant;
        let v = direction.dot(q) / determinant;
        let is_parallel =
            determinant * determinant <= TOLERANCE * TOLERANCE * ab.length_squared() * p.length_squared();
        let is_inside = u >= -TOLERANCE && v >= -TOLERANCE && u + v <= 1.0 + TOLERANCE;
        if is_parallel || !is_inside {
            return None;
        }
        Some(Hit { triangle, distance: ac.dot(q) / determinant, leaving: determinant < 0.0 })
    }
}
