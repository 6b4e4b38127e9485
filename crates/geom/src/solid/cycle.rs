//! A closed surface in the form in which it is clipped.
//!
//! The one invariant is that a solid is a cycle: each edge is run along as often one way as the other. It need not be
//! manifold, and it may pass through itself. Its outer faces stay convex polygons, and its cut faces unordered sets of
//! edges, until the last clip is done.

use flinders_job::{Context, Result};
use flinders_mesh::Bounds;
use glam::{BVec3, DVec3};
use rustc_hash::FxHashMap;

use super::bodies::{Bodies, TriangleId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    pub point: DVec3,
    /// A unit vector towards the side that a clip removes.
    pub normal: DVec3,
}

impl Plane {
    /// The signed distance of `point`. It is exactly the opposite for the opposite plane, so two neighbouring cells
    /// agree on which side each point is.
    #[inline]
    pub fn height(&self, point: DVec3) -> f64 {
        (point - self.point).dot(self.normal)
    }

    pub fn reversed(self) -> Self {
        Self { normal: -self.normal, ..self }
    }

    /// Whether it faces along the largest component of its normal, and not against it. Of a plane and its reverse,
    /// exactly one does.
    pub fn is_forward(&self) -> bool {
        self.normal[self.normal.abs().max_position()] > 0.0
    }

    /// A key that the two sides of one cut share.
    pub fn key(&self) -> [u64; 4] {
        let normal = if self.is_forward() { self.normal } else { -self.normal };
        // Adding zero turns −0 into 0.
        (normal.extend(normal.dot(self.point)) + 0.0).to_array().map(f64::to_bits)
    }

    /// The lower and the upper side of a box along one axis. They face outward.
    pub(crate) fn box_sides(bounds: &Bounds, axis: usize) -> [Self; 2] {
        let normal = DVec3::AXES[axis];
        [Self { point: bounds.min, normal: -normal }, Self { point: bounds.max, normal }]
    }

    /// All six sides of a box, in the order −x, +x, −y, +y, −z, +z.
    pub fn around(bounds: &Bounds) -> impl Iterator<Item = Self> {
        (0..3).flat_map(|axis| Self::box_sides(bounds, axis))
    }
}

/// A cut face. It is flat, and may have any outline and any holes.
#[derive(Clone)]
pub(crate) struct Cap {
    pub plane: Plane,
    /// The start and the end of each edge of the outline, in no order.
    pub edges: Vec<[u32; 2]>,
}

/// An outer face: a convex part of one of the source's triangles.
#[derive(Clone, Copy)]
pub(crate) struct Polygon {
    /// Where its run of [`Solid::corners`] ends. The next polygon's starts there.
    pub end: u32,
    pub source: TriangleId,
}

#[derive(Clone, Default)]
pub(crate) struct Solid {
    pub points: Vec<DVec3>,
    /// The points of the polygons, one polygon after another.
    pub corners: Vec<u32>,
    pub polygons: Vec<Polygon>,
    pub caps: Vec<Cap>,
}

impl Solid {
    /// The solid of one body's `triangles`, with only the points that they use.
    pub fn of_triangles(bodies: &Bodies, triangles: &[u32], context: &Context) -> Result<Self> {
        let mut solid = Self::default();
        let mut own_points = FxHashMap::default();
        for (index, &triangle) in triangles.iter().enumerate() {
            context.check_at(index)?;
            let source = TriangleId(triangle);
            for mesh_point in bodies.points(source) {
                let position = bodies.mesh.positions[mesh_point as usize];
                let point = *own_points.entry(mesh_point).or_insert_with(|| solid.add_point(position));
                solid.corners.push(point);
            }
            solid.end_polygon(source);
        }
        Ok(solid)
    }

    /// A box, made of six caps.
    pub fn of_box(bounds: &Bounds) -> Self {
        /// The corners of each side, in the order of [`Plane::around`].
        const SIDES: [[u32; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let corner = |bits: usize| {
            let is_upper = BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
            DVec3::select(is_upper, bounds.max, bounds.min)
        };
        let caps = Plane::around(bounds)
            .zip(SIDES)
            .map(|(plane, [a, b, c, d])| Cap { plane, edges: vec![[a, b], [b, c], [c, d], [d, a]] });
        Self { points: (0..8).map(corner).collect(), caps: caps.collect(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.polygons.is_empty() && self.caps.is_empty()
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.points.iter().copied())
    }

    /// How near to a plane a point counts as on it. This is a little over the rounding of a 32-bit file, so that its
    /// flat faces count as flat.
    pub fn tolerance(&self) -> f64 {
        let bounds = self.bounds();
        (2e-7 * bounds.size()).max(1e-13 * bounds.reach())
    }

    /// The sum of the cones from one of its points to each face.
    pub fn volume(&self) -> f64 {
        let Some(&apex) = self.points.first() else { return 0.0 };
        let offset = |point: u32| self.points[point as usize] - apex;
        let cone =
            |first: u32, &[from, to]: &[u32; 2]| offset(first).dot(offset(from).cross(offset(to))) / 6.0;
        let mut volume = 0.0;
        for (points, _) in self.polygons() {
            volume += points[1..].array_windows().map(|edge| cone(points[0], edge)).sum::<f64>();
        }
        for cap in &self.caps {
            volume += cap.edges.iter().map(|edge| cone(cap.edges[0][0], edge)).sum::<f64>();
        }
        volume
    }

    /// The points of each polygon, and its source.
    pub fn polygons(&self) -> impl Iterator<Item = (&[u32], TriangleId)> {
        let mut start = 0;
        self.polygons.iter().map(move |polygon| {
            let end = polygon.end as usize;
            let points = &self.corners[start..end];
            start = end;
            (points, polygon.source)
        })
    }

    /// Adds a point, and returns its index.
    #[inline]
    pub fn add_point(&mut self, position: DVec3) -> u32 {
        self.points.push(position);
        self.points.len() as u32 - 1
    }

    /// Makes a polygon of the corners that were pushed since the last one.
    #[inline]
    pub fn end_polygon(&mut self, source: TriangleId) {
        self.polygons.push(Polygon { end: self.corners.len() as u32, source });
    }
}

/// The edges that are left when each has cancelled one that runs the other way. They are sorted by their points.
pub(crate) fn unmatched_edges(mut edges: Vec<[u32; 2]>) -> Vec<[u32; 2]> {
    let undirected = |&[from, to]: &[u32; 2]| [from.min(to), from.max(to)];
    edges.sort_unstable_by_key(undirected);
    let mut unmatched = Vec::new();
    for run in edges.chunk_by(|a, b| undirected(a) == undirected(b)) {
        // An edge counts 1 if it runs towards the higher point, and −1 if it runs back.
        let net_count: i32 = run.iter().map(|[from, to]| to.cmp(from) as i32).sum();
        push_edge(&mut unmatched, undirected(&run[0]), net_count);
    }
    unmatched
}

/// Pushes an edge `count` times, or its reverse if `count` is negative.
#[inline]
pub(crate) fn push_edge(edges: &mut Vec<[u32; 2]>, [from, to]: [u32; 2], count: i32) {
    let edge = if count > 0 { [from, to] } else { [to, from] };
    edges.extend(std::iter::repeat_n(edge, count.unsigned_abs() as usize));
}

/// The three edges of a triangle.
#[inline]
pub(crate) fn edges_of([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}
