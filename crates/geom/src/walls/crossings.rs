//! Finds where walls pass through the surface of a solid.
//!
//! Two triangles that cross share a segment, and each end of that is where an edge of one passes through the other.
//! Whether it does is decided by exact predicates (Shewchuk, "Adaptive precision floating-point arithmetic and fast
//! robust geometric predicates"). So all triangles at an edge agree, and the segments join up into closed curves. The
//! walls are in general position, so a tie does not come up.

use flinders_job::{Context, Result};
use flinders_mesh::Bounds;
use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::Rays;
use crate::cancel::try_concat_chunks;
use crate::solid::cycle::edges_of;

/// Which of the two surfaces an edge belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Surface {
    Solid,
    Walls,
}

/// An edge of one surface that passes through a triangle of the other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Passage {
    surface: Surface,
    /// The lower point first.
    edge: [u32; 2],
    triangle: u32,
    /// The edge's lower point is behind the triangle.
    starts_behind: bool,
}

/// Where an edge passes through a triangle.
pub(super) struct Crossing {
    /// An index into [`Crossings::points`].
    pub point: u32,
    pub triangle: u32,
    /// The edge's lower point is on the side behind the triangle.
    pub starts_behind: bool,
    /// How far it is from the edge's lower point to its higher.
    share: f64,
}

/// What a triangle of the solid and one of the walls have in common.
pub(super) struct Segment {
    pub solid_triangle: u32,
    pub wall_triangle: u32,
    /// Seen from outside the solid, it has what is behind the wall on its left.
    pub ends: [u32; 2],
}

/// The crossings along each edge that has any, in order from its lower point. An edge is known by its sorted points.
pub(super) type EdgeCrossings = FxHashMap<[u32; 2], Vec<Crossing>>;

#[derive(Default)]
pub(super) struct Crossings {
    pub points: Vec<DVec3>,
    /// They are in the order of the solid's triangles.
    pub segments: Vec<Segment>,
    pub on_solid_edges: EdgeCrossings,
    pub on_wall_edges: EdgeCrossings,
}

impl Crossings {
    pub fn find(solid: &Rays, walls: &Rays, context: &Context) -> Result<Self> {
        let found = try_concat_chunks(solid.len(), context, |triangles| {
            let mut found = Vec::new();
            for own in triangles {
                let first = found.len();
                walls.around(Bounds::of(solid.corners(own)), 0.0, |wall| {
                    found.extend(
                        shared_segment(solid, own, walls, wall).map(|ends| (own as u32, wall as u32, ends)),
                    );
                });
                found[first..].sort_unstable_by_key(|&(_, wall, _)| wall);
            }
            found
        })?;

        let mut crossings = Self::default();
        let mut point_of_passage = FxHashMap::default();
        for (index, (solid_triangle, wall_triangle, passages)) in found.into_iter().enumerate() {
            context.check_at(index)?;
            let ends = passages.map(|passage| {
                *point_of_passage.entry(passage).or_insert_with(|| crossings.add(passage, solid, walls))
            });
            crossings.segments.push(Segment { solid_triangle, wall_triangle, ends });
        }
        for along_edge in crossings.on_solid_edges.values_mut().chain(crossings.on_wall_edges.values_mut()) {
            along_edge.sort_by(|a, b| a.share.total_cmp(&b.share));
        }
        Ok(crossings)
    }

    fn add(&mut self, passage: Passage, solid: &Rays, walls: &Rays) -> u32 {
        let Passage { surface, edge, triangle, starts_behind } = passage;
        let (own, other, along_edges) = match surface {
            Surface::Solid => (solid, walls, &mut self.on_solid_edges),
            Surface::Walls => (walls, solid, &mut self.on_wall_edges),
        };
        let [from, to] = edge.map(|point| own.position(point));
        let [from_depth, to_depth] = [from, to].map(|point| depth(other.corners(triangle as usize), point));
        let share = from_depth / (from_depth - to_depth);
        let point = self.points.len() as u32;
        self.points.push(from.lerp(to, share));
        along_edges.entry(edge).or_default().push(Crossing { point, triangle, starts_behind, share });
        point
    }
}

/// It is positive if `point` is behind the triangle, and in proportion to its distance. Its sign is exact.
#[inline]
fn depth([a, b, c]: [DVec3; 3], point: DVec3) -> f64 {
    let [a, b, c, point] = [a, b, c, point].map(|DVec3 { x, y, z }| robust::Coord3D { x, y, z });
    robust::orient3d(a, b, c, point)
}

/// The start and the end of what two triangles have in common.
fn shared_segment(solid: &Rays, own: usize, walls: &Rays, wall: usize) -> Option<[Passage; 2]> {
    let [own_corners, wall_corners] = [solid.corners(own), walls.corners(wall)];
    let sides = |corners: [DVec3; 3], of: [DVec3; 3]| {
        let is_behind = corners.map(|corner| depth(of, corner) > 0.0);
        (is_behind.contains(&true) && is_behind.contains(&false)).then_some(is_behind)
    };
    let own_sides = sides(own_corners, wall_corners)?;
    let wall_sides = sides(wall_corners, own_corners)?;

    let mut start = None;
    let mut end = None;
    let cases = [
        (Surface::Solid, solid.points(own), own_corners, own_sides, wall, wall_corners),
        (Surface::Walls, walls.points(wall), wall_corners, wall_sides, own, own_corners),
    ];
    for (surface, points, corners, is_behind, triangle, other) in cases {
        for [from, to] in edges_of([0, 1, 2]).map(|edge| edge.map(|corner| corner as usize)) {
            if is_behind[from] == is_behind[to] {
                continue;
            }
            let [lower, higher] = if points[from] < points[to] { [from, to] } else { [to, from] };
            if !passes_through([corners[lower], corners[higher]], other) {
                continue;
            }
            let edge = [points[lower], points[higher]];
            let passage =
                Passage { surface, edge, triangle: triangle as u32, starts_behind: is_behind[lower] };
            // The segment starts where the solid's triangle leaves the back of the wall, or the wall enters the solid.
            let is_start = is_behind[from] == (surface == Surface::Solid);
            *(if is_start { &mut start } else { &mut end }) = Some(passage);
        }
    }
    Some([start?, end?])
}

/// Whether the line through an edge passes within a triangle: it then winds the same way past each of its sides.
fn passes_through([from, to]: [DVec3; 2], [a, b, c]: [DVec3; 3]) -> bool {
    let winds_left = |start: DVec3, end: DVec3| depth([from, to, start], end) > 0.0;
    let first = winds_left(a, b);
    first == winds_left(b, c) && first == winds_left(c, a)
}
