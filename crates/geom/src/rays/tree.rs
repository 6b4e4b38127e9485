//! Ray and distance queries against triangles, through a bounding volume hierarchy from `obvhs`.
//!
//! The hierarchy's boxes are 32-bit and a little too large. They only choose candidates: every answer comes from a
//! 64-bit test of the triangle itself. Where long, thin triangles prevail, each node has a second box that is turned
//! to fit them (`oriented`).

use std::borrow::Cow;

use flinders_mesh::math::double_area;
use flinders_mesh::{Bounds, Mesh, tabulate};
use flinders_value::Random;
use glam::DVec3;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::node::Bvh2Node;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use obvhs::ray::Ray;

use super::oriented::OrientedBox;
use crate::nearest::{on_triangle, segment_to_triangle};
use crate::triangulate::triangle_points;

/// A box is grown by at least this share of the whole size, which covers the rounding to 32 bits.
const MARGIN: f64 = 1e-6;

/// Triangles with a hierarchy of boxes over them.
pub struct Rays<'a> {
    positions: Cow<'a, [DVec3]>,
    pub(super) triangles: Cow<'a, [[u32; 3]]>,
    /// It is built with `centre` moved to the origin and `size` scaled to 1, where 32 bits are enough.
    pub(super) tree: Bvh2,
    /// One for each node of the tree, or none at all.
    pub(super) oriented_boxes: Vec<OrientedBox>,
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
        let mut rays = Self { positions, triangles, tree, oriented_boxes: Vec::new(), centre, size };
        if rays.is_mostly_slivers(&boxes) {
            rays.oriented_boxes = rays.fit_oriented_boxes();
        }
        rays
    }

    /// Whether the triangles' `boxes` are so much larger than they that each holds many others. It goes by a sample.
    fn is_mostly_slivers(&self, boxes: &[Aabb]) -> bool {
        const LEAST_TRIANGLES: usize = 512;
        const LEAST_RATIO: f64 = 100.0;
        let mut box_area = 0.0;
        let mut own_area = 0.0;
        for triangle in (0..boxes.len()).step_by(boxes.len() / 4096 + 1) {
            box_area += f64::from(boxes[triangle].half_area()) * self.size * self.size;
            own_area += double_area(self.corners(triangle)).length();
        }
        boxes.len() >= LEAST_TRIANGLES && box_area > LEAST_RATIO * own_area
    }

    /// For each node, a box around its triangles that lies along the middle one of them.
    fn fit_oriented_boxes(&self) -> Vec<OrientedBox> {
        let counts = self.per_node(|_| 1, |left, right| left + right);
        // In this order, the triangles of each node are one run.
        let mut triangles = Vec::with_capacity(self.len());
        let mut starts = vec![0; counts.len()];
        for index in self.depth_first() {
            starts[index] = triangles.len();
            if self.tree.nodes[index].is_leaf() {
                triangles.extend(self.triangles_in(&self.tree.nodes[index]));
            }
        }
        tabulate(counts.len(), |node| {
            let own = &triangles[starts[node]..][..counts[node]];
            let corners = own.iter().flat_map(|&triangle| self.corners(triangle));
            OrientedBox::along(self.corners(own[own.len() / 2]), corners, 2.0 * MARGIN * self.size)
        })
    }

    /// Whether long, thin triangles prevail.
    pub(crate) fn has_slivers(&self) -> bool {
        !self.oriented_boxes.is_empty()
    }

    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|point| self.positions[point as usize])
    }

    /// An estimate of the memory that it holds.
    pub fn bytes(&self) -> usize {
        /// A triangle with its share of the tree.
        const BYTES_PER_TRIANGLE: usize = 100;
        size_of_val(&self.positions[..])
            + BYTES_PER_TRIANGLE * self.triangles.len()
            + size_of_val(&self.oriented_boxes[..])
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

    /// Calls `found` for each triangle that may come within `reach` of the one with these `corners`. It looks only
    /// into the nodes that `is_worth` it, which it asks by their index in [`per_node`](Self::per_node).
    pub(crate) fn near_triangle(
        &self,
        corners: [DVec3; 3],
        reach: f64,
        is_worth: impl Fn(usize) -> bool,
        found: impl FnMut(usize),
    ) {
        let bounds = Bounds::of(corners).grown(reach);
        let aabb = Aabb::new(self.to_tree_space(bounds.min).into(), self.to_tree_space(bounds.max).into());
        let enters = |node: usize| {
            self.tree.nodes[node].aabb().intersect_aabb(&aabb)
                && is_worth(node)
                && self.oriented_boxes.get(node).is_none_or(|fitted| fitted.may_meet(&corners, reach))
        };
        self.descend(enters, found);
    }

    /// Calls `found` for the triangles of each leaf that is reached through nodes that it `enters`.
    fn descend(&self, enters: impl Fn(usize) -> bool, mut found: impl FnMut(usize)) {
        if self.triangles.is_empty() {
            return;
        }
        let mut to_visit = Vec::with_capacity(32);
        to_visit.push(0);
        while let Some(index) = to_visit.pop() {
            if !enters(index) {
                continue;
            }
            let node = &self.tree.nodes[index];
            if node.is_leaf() {
                self.triangles_in(node).for_each(&mut found);
            } else {
                to_visit.extend(children(node));
            }
        }
    }

    /// The indices of the nodes, each before all below it, and those together.
    fn depth_first(&self) -> Vec<usize> {
        let order = std::cell::RefCell::new(Vec::with_capacity(self.tree.nodes.len()));
        let record = |node: usize| {
            order.borrow_mut().push(node);
            true
        };
        self.descend(record, |_| {});
        order.into_inner()
    }

    /// For each node, the values of all its triangles merged into one.
    pub(crate) fn per_node<T: Copy>(
        &self,
        of_triangle: impl Fn(usize) -> T,
        merge: impl Fn(T, T) -> T,
    ) -> Vec<T> {
        if self.triangles.is_empty() {
            return Vec::new();
        }
        let mut values = vec![of_triangle(0); self.tree.nodes.len()];
        for index in self.depth_first().into_iter().rev() {
            let node = &self.tree.nodes[index];
            if !node.is_leaf() {
                let [left, right] = children(node);
                values[index] = merge(values[left], values[right]);
            } else if let Some(value) = self.triangles_in(node).map(&of_triangle).reduce(&merge) {
                values[index] = value;
            }
        }
        values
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

    pub(super) fn triangles_in(&self, leaf: &Bvh2Node) -> impl Iterator<Item = usize> {
        let triangles = &self.tree.primitive_indices[leaf.first_index as usize..][..leaf.prim_count as usize];
        triangles.iter().map(|&triangle| triangle as usize)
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
        let mut test = |triangle: usize| {
            if let Some(hit) = self.intersect(origin, direction, triangle)
                && (0.0..=limit).contains(&hit.distance)
            {
                found(hit);
            }
        };
        if self.has_slivers() {
            return self.descend(|node| self.oriented_boxes[node].meets_ray(origin, direction, limit), test);
        }
        let length = (limit * direction.length() / self.size) as f32;
        let ray = Ray::new(self.to_tree_space(origin).into(), unit_direction.as_vec3().into(), 0.0, length);
        self.tree.ray_traverse_anyhit(ray, |_, leaf| test(self.tree.primitive_indices[leaf] as usize));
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

/// The indices of the two children of a node that is no leaf.
pub(super) fn children(node: &Bvh2Node) -> [usize; 2] {
    [node.first_index as usize, node.first_index as usize + 1]
}
