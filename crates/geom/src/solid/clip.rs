//! Clips a solid by a plane.
//!
//! Each polygon is clipped by the Sutherland–Hodgman method. The kept edges that lie in the plane and have no opposite
//! become the outline of a new cap. So the result is a cycle again, whatever the rounding did.

use flinders_job::{Context, Result};
use flinders_mesh::NONE;
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::bodies::TriangleId;
use super::cycle::{Cap, Plane, Solid, push_edge, unmatched_edges};

/// The part of `solid` behind `plane`, or `None` if that is all of it.
///
/// Points within `tolerance` count as on the plane, so a cut through a point, an edge or a face leaves no sliver.
pub(crate) fn clip(solid: &Solid, plane: Plane, tolerance: f64, context: &Context) -> Result<Option<Solid>> {
    if solid.points.iter().all(|&point| plane.height(point) <= tolerance) {
        return Ok(None);
    }
    let snapped_height = |&point: &DVec3| {
        let height = plane.height(point);
        if height.abs() > tolerance { height } else { 0.0 }
    };
    let heights: Vec<f64> = solid.points.iter().map(snapped_height).collect();
    let kept_points = heights.iter().filter(|&&height| height < 0.0).count();
    if kept_points == 0 {
        return Ok(Some(Solid::default()));
    }

    let mut clipper = Clipper::new(solid, plane, heights, kept_points);
    for (index, (points, source)) in solid.polygons().enumerate() {
        context.check_at(index)?;
        clipper.clip_polygon(points, source);
    }
    for cap in &solid.caps {
        clipper.clip_cap(cap);
    }
    Ok(Some(clipper.close()))
}

/// Whether `solid` reaches further than `tolerance` to both sides of `plane`.
pub(crate) fn crosses(solid: &Solid, plane: Plane, tolerance: f64) -> bool {
    let reaches = |side: Plane| solid.points.iter().any(|&point| side.height(point) > tolerance);
    reaches(plane) && reaches(plane.reversed())
}

/// One clip under way.
struct Clipper<'a> {
    old: &'a Solid,
    new: Solid,
    plane: Plane,
    /// The height of each old point. It is exactly 0 for one that counts as on the plane.
    heights: Vec<f64>,
    /// The new index of each old point, or `NONE` until a kept face uses it.
    new_point: Vec<u32>,
    /// The new point on each old edge that passes through the plane, by the edge's kept and removed end.
    crossings: FxHashMap<[u32; 2], u32>,
    /// The edges of the kept faces that lie in the plane.
    edges_in_plane: Vec<[u32; 2]>,
    /// Scratch space for one cap.
    on_line: Vec<PointOnLine>,
}

/// A corner of a clipped polygon.
#[derive(Clone, Copy)]
struct Corner {
    point: u32,
    is_on_plane: bool,
}

/// A new point of a clipped cap, on the line in which the cap's plane and the clipping plane meet.
struct PointOnLine {
    point: u32,
    /// How many of the kept edges arrive there, less how many leave.
    arrivals: i32,
}

impl<'a> Clipper<'a> {
    fn new(old: &'a Solid, plane: Plane, heights: Vec<f64>, kept_points: usize) -> Self {
        /// Room for what the clip adds.
        const SPARE: usize = 32;
        let capacity = |old_count: usize| old_count * kept_points / heights.len() + SPARE;
        let new = Solid {
            points: Vec::with_capacity(kept_points + SPARE),
            corners: Vec::with_capacity(capacity(old.corners.len())),
            polygons: Vec::with_capacity(capacity(old.polygons.len())),
            caps: Vec::with_capacity(old.caps.len() + 1),
        };
        let new_point = vec![NONE; heights.len()];
        // An outline has about as many edges as the square root of the faces' number, times a few.
        let outline_length = 4 * old.polygons.len().isqrt() + old.caps.len();
        Self {
            old,
            new,
            plane,
            heights,
            new_point,
            crossings: FxHashMap::with_capacity_and_hasher(outline_length, Default::default()),
            edges_in_plane: Vec::with_capacity(outline_length),
            on_line: Vec::new(),
        }
    }

    /// Copies an old point to the new solid if it is not there yet, and returns its new index.
    #[inline]
    fn keep(&mut self, point: u32) -> u32 {
        let new_point = &mut self.new_point[point as usize];
        if *new_point == NONE {
            *new_point = self.new.add_point(self.old.points[point as usize]);
        }
        *new_point
    }

    /// The new point where the edge between two old points meets the plane, if it passes right through.
    #[inline]
    fn crossing(&mut self, a: u32, b: u32) -> Option<u32> {
        let is_ascending = self.heights[a as usize] < self.heights[b as usize];
        let [kept, removed] = if is_ascending { [a, b] } else { [b, a] };
        let kept_height = self.heights[kept as usize];
        let removed_height = self.heights[removed as usize];
        let passes_through = kept_height < 0.0 && removed_height > 0.0;
        if !passes_through {
            return None;
        }
        let point = self.crossings.entry([kept, removed]).or_insert_with(|| {
            let from = self.old.points[kept as usize];
            let to = self.old.points[removed as usize];
            self.new.add_point(from + (to - from) * (kept_height / (kept_height - removed_height)))
        });
        Some(*point)
    }

    /// Whether a polygon in the plane faces the way that the plane does, and so has the kept side behind it.
    fn faces_with_plane(&self, points: &[u32]) -> bool {
        let first = self.old.points[points[0] as usize];
        let offset = |point: u32| self.old.points[point as usize] - first;
        let area: DVec3 = points.array_windows().map(|&[from, to]| offset(from).cross(offset(to))).sum();
        area.dot(self.plane.normal) > 0.0
    }

    fn clip_polygon(&mut self, points: &[u32], source: TriangleId) {
        // Most polygons are whole triangles, well to one side.
        if let [a, b, c] = *points {
            let heights =
                DVec3::new(self.heights[a as usize], self.heights[b as usize], self.heights[c as usize]);
            if heights.cmpgt(DVec3::ZERO).all() {
                return;
            }
            if heights.cmplt(DVec3::ZERO).all() {
                let kept = [self.keep(a), self.keep(b), self.keep(c)];
                self.new.corners.extend_from_slice(&kept);
                return self.new.end_polygon(source);
            }
        }
        let mut lowest = f64::MAX;
        let mut highest = f64::MIN;
        for &point in points {
            // `f64::min` and `max` would be slower here, since they look for NaN.
            let height = self.heights[point as usize];
            lowest = if height < lowest { height } else { lowest };
            highest = if height > highest { height } else { highest };
        }
        if highest < 0.0 {
            for &point in points {
                let point = self.keep(point);
                self.new.corners.push(point);
            }
            self.new.end_polygon(source);
        } else if lowest < 0.0 || (highest == 0.0 && self.faces_with_plane(points)) {
            self.clip_polygon_at_plane(points, source);
        }
    }

    /// Keeps what is not in front of the plane, of a polygon that touches or crosses it.
    fn clip_polygon_at_plane(&mut self, points: &[u32], source: TriangleId) {
        let mut first = None;
        let mut last = None;
        for (index, &point) in points.iter().enumerate() {
            let next = *points.get(index + 1).unwrap_or(&points[0]);
            let height = self.heights[point as usize];
            if height <= 0.0 {
                let corner = Corner { point: self.keep(point), is_on_plane: height == 0.0 };
                self.add_corner(corner, last.replace(corner));
                first = first.or(last);
            }
            if let Some(crossing) = self.crossing(point, next) {
                let corner = Corner { point: crossing, is_on_plane: true };
                self.add_corner(corner, last.replace(corner));
                first = first.or(last);
            }
        }
        if let (Some(last), Some(first)) = (last, first) {
            self.record_if_in_plane(last, first);
        }
        self.new.end_polygon(source);
    }

    #[inline]
    fn add_corner(&mut self, corner: Corner, previous: Option<Corner>) {
        self.new.corners.push(corner.point);
        if let Some(previous) = previous {
            self.record_if_in_plane(previous, corner);
        }
    }

    #[inline]
    fn record_if_in_plane(&mut self, from: Corner, to: Corner) {
        if from.is_on_plane && to.is_on_plane {
            self.edges_in_plane.push([from.point, to.point]);
        }
    }

    /// Keeps the edges of `cap` that reach behind the plane, and closes its outline again.
    fn clip_cap(&mut self, cap: &Cap) {
        let mut edges = Vec::with_capacity(cap.edges.len() + 1);
        self.on_line.clear();
        let mut old_points_on_line = Vec::new();
        for &[from, to] in &cap.edges {
            let from_height = self.heights[from as usize];
            let to_height = self.heights[to as usize];
            if from_height < 0.0 && to_height < 0.0 {
                edges.push([self.keep(from), self.keep(to)]);
            } else if from_height == 0.0 && to_height == 0.0 {
                old_points_on_line.extend([from, to]);
            } else if from_height < 0.0 || to_height < 0.0 {
                let [new_from, new_to] = match self.crossing(from, to) {
                    Some(crossing) if from_height > 0.0 => [crossing, self.keep(to)],
                    Some(crossing) => [self.keep(from), crossing],
                    None => [self.keep(from), self.keep(to)],
                };
                if from_height >= 0.0 {
                    self.on_line.push(PointOnLine { point: new_from, arrivals: -1 });
                }
                if to_height >= 0.0 {
                    self.on_line.push(PointOnLine { point: new_to, arrivals: 1 });
                }
                edges.push([new_from, new_to]);
            }
        }
        if edges.is_empty() {
            return;
        }
        for old_point in old_points_on_line {
            // The outline must pass through such a point if a kept face has it, and must not add it otherwise.
            let point = self.new_point[old_point as usize];
            if point != NONE {
                self.on_line.push(PointOnLine { point, arrivals: 0 });
            }
        }
        let kept_edges = edges.len();
        self.join_along_line(cap.plane, &mut edges);
        self.edges_in_plane.extend(&edges[kept_edges..]);
        self.new.caps.push(Cap { plane: cap.plane, edges });
    }

    /// Sweeps along the line in which `cap_plane` meets the clipping plane, and adds the edges between successive
    /// points that make as many edges leave each point as arrive.
    fn join_along_line(&mut self, cap_plane: Plane, edges: &mut Vec<[u32; 2]>) {
        let direction = cap_plane.normal.cross(self.plane.normal);
        let along = |point: u32| (self.new.points[point as usize] - self.plane.point).dot(direction);
        self.on_line
            .sort_unstable_by(|a, b| along(a.point).total_cmp(&along(b.point)).then(a.point.cmp(&b.point)));
        let mut open_edges = 0;
        for [from, to] in self.on_line.array_windows() {
            open_edges += from.arrivals;
            if from.point != to.point {
                push_edge(edges, [from.point, to.point], open_edges);
            }
        }
    }

    /// Closes the new solid with a cap in the plane.
    fn close(mut self) -> Solid {
        let mut edges = unmatched_edges(self.edges_in_plane);
        for edge in &mut edges {
            edge.reverse();
        }
        if !edges.is_empty() {
            self.new.caps.push(Cap { plane: self.plane, edges });
        }
        self.new
    }
}
